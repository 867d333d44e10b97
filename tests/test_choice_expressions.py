from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from albatross_sim import InputError
from albatross_sim.tables.expression_columns import Columns
from albatross_sim.tables.expressions import evaluate, parse
from albatross_sim.tables.files import frame_table

nan = np.nan
FRAME = pd.DataFrame(
    {"a": [1, 2, 4], "gap": [0, nan, 3], "why": ["work", "shop", None], "time.car": [7, 8, 9], "Big Name": [1, 0, 1]}
)


def values(text):
    return evaluate(text, Columns(frame_table(FRAME, "The table"), np.arange(3)))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("-a ** 2 + 10 / a - a // 2 + a % 2", [10, 0, -15.5]),
        ("(a > 1) + (a > 2) - (a == 1)", [-1, 1, 2]),
        ("1 < a <= 2", [0, 1, 0]),
        ("a in (1, 4) and not a == 4 or a not in [1, 4]", [1, 1, 0]),
        ("max(a, 2) * min(a, 2) + abs(-1) + sqrt(a * a) + log(exp(a))", [5, 9, 17]),
        ("gap > 1", [0, nan, 1]),
        ("not missing(gap) and gap > 1", [0, 0, 1]),
        ("a == 2 or gap", [0, 1, 1]),
        ("where(missing(gap), -1, gap)", [0, -1, 3]),
        ("why == 'work'", [1, 0, nan]),
        ("why not in ('work', 'school')", [0, 1, nan]),
        ("missing(why)", [0, 0, 1]),
        ("column('time.car') * big_name", [7, 0, 9]),
        ("9 ** 9 ** 9 ** 9", [np.inf] * 3),
    ],
)
def test_values(text, expected):
    np.testing.assert_allclose(values(text), expected)


@pytest.mark.parametrize(
    "text",
    [
        "print(1)", "a.real", "a[0]", "lambda: 1", "[x for x in a]", "(b := 1)", "f'{a}'", "'text'", "a & 1", "a is 1",
        "log(a, base=2)", "log(*a)", "log()", "a if a else 1", "a in gap", "a in ()", "why < 'x'", "1j", "None", "",
        "a = 1", "a; a", "column(a)", "a\0", "9" * 400, "a + " * 600 + "a", "-" * 1500 + "a",
        "(" * 900 + "a" + ")" * 900, "a" + "+a" * 900, "a == 1 in (1, 2)", "a # + 1",
    ],
    ids=lambda text: repr(text[:20]),
)  # fmt: skip
def test_other_forms_are_refused(text):
    with pytest.raises(InputError):
        parse(text)


@given(st.lists(st.sampled_from([*"a1()-*,<", "why", "'x'", "==", "in", "not", "and", "log", "missing"]), max_size=7))
def test_any_text_gives_a_column_or_an_input_error(words):
    with suppress(InputError):
        assert values(" ".join(words)).shape == (3,)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("gaps", "no column gaps. Did you mean 'gap'"),
        ("why == 'Work'", "row 1, column why: 'work' differs from 'Work'"),
    ],
)
def test_near_misses_are_named(text, message):
    with pytest.raises(InputError, match=message):
        values(text)
