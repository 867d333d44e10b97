"""Tables with a row for each alternative of each choice, as xlogit, larch and mlogit have them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from albatross_sim.choice.specification import Specification
from albatross_sim.errors import InputError
from albatross_sim.tables.cells import FLAGS
from albatross_sim.tables.expression_columns import Columns
from albatross_sim.tables.expressions import columns_in

ABSENT = -1
LONG_CURE = "If the table has a row for each alternative, name its columns with `case` and `alternative`."
# A table is known by this share of its cases, so that a fault in the others is named for what it is.
SOUND_CASES = 0.9
FEWEST_CASES = 5
ROWS_GLANCED_AT = 200


def _positions(specification: Specification, labels: pd.Series) -> np.ndarray:
    """Of the alternatives with these codes, or else with these names."""
    names = {name: position for position, name in enumerate(specification.alternatives)}
    codes = {str(one.code): position for position, one in enumerate(specification.alternatives.values())}
    return labels.map(names | codes).fillna(ABSENT).to_numpy(int)


def _case_numbers(columns: Columns, names: Sequence[str]) -> np.ndarray:
    case = np.zeros(len(columns), np.int64)
    for name in names:
        own = pd.factorize(columns.table.frame[columns.header(name)], use_na_sentinel=False)[0][columns.rows]
        case = pd.factorize(case * len(columns.table.frame) + own)[0]
    return case


def _is_steady(case: np.ndarray, values: np.ndarray) -> np.ndarray:
    """By row: whether all the rows of its case have one value."""
    first = np.unique(case, return_index=True)[1]
    return (np.bincount(case, values != values[first][case]) == 0)[case]


def _is_chosen(specification: Specification, columns: Columns, case: np.ndarray, position: np.ndarray) -> np.ndarray:
    """By row: 1, 0, or NaN for a faulty cell. The column flags the chosen row, or names the choice in every row."""
    labels = columns.labels(specification.choice)
    flags, named = labels.str.lower().map(FLAGS).to_numpy(float), _positions(specification, labels)
    by_name = np.where((named != ABSENT) & _is_steady(case, named), named == position, np.nan)
    return max(flags, by_name, key=lambda chosen: (np.bincount(case, chosen) == 1).sum())


def _soundness(specification: Specification, columns: Columns, case: np.ndarray, position: np.ndarray) -> float:
    """The share of rows in cases that offer different alternatives and choose one."""
    repeats = pd.DataFrame({"case": case, "position": position}).duplicated().to_numpy() & (position != ABSENT)
    chosen = np.bincount(case, _is_chosen(specification, columns, case, position))
    return float(((chosen == 1) & (np.bincount(case, repeats) == 0))[case].mean())


def _offers(specification: Specification, columns: Columns) -> list[str]:
    """The columns whose first rows could say which alternative a row describes."""
    first = columns.table.frame.head(ROWS_GLANCED_AT)
    glance, found = Columns(replace(columns.table, frame=first), np.arange(len(first))), []
    for header in map(str, first):
        # The specification may not use the column at all.
        with suppress(InputError):
            if (_positions(specification, glance.labels(header)) != ABSENT).mean() >= 0.5:
                found.append(header)
    return [header for header in found if header != columns.header(specification.choice)]


def _groupings(specification: Specification, columns: Columns) -> Iterator[tuple[tuple[str, ...], np.ndarray]]:
    """The columns that part the rows into cases of about the right size, alone or within a respondent."""
    fewest = max(FEWEST_CASES, len(columns) / (2 * len(specification.alternatives)))
    owners = [(), (columns.header(specification.respondent),)] if specification.respondent else [()]
    for key in ((*owner, str(header)) for owner in owners for header in columns.table.frame):
        # Parquet cells that hold lists cannot be compared.
        with suppress(InputError, TypeError):
            case = _case_numbers(columns, key)
            if fewest <= case.max() + 1 <= 0.75 * len(case):
                yield key, case


def with_layout(specification: Specification, columns: Columns) -> Specification:
    """With `case` and `alternative` filled in, if the table plainly has a row for each alternative."""
    uses = [[text for text in specification.expressions_of(term) if columns_in(text)] for term in specification.terms]
    # With one row for each choice, a term that reads the same column for every alternative could not be estimated.
    must_be_long = any(len(use) == len(specification.alternatives) and len(set(use)) == 1 for use in uses)
    if specification.case or (not must_be_long and any(len(set(use)) > 1 for use in uses)):
        return specification
    # A panel of people who seldom change their choice comes close to a long table, with its waves for alternatives.
    is_flagged = columns.labels(specification.choice).str.lower().isin(list(FLAGS)).mean() >= SOUND_CASES
    needed = SOUND_CASES if must_be_long or (is_flagged and len(specification.alternatives) > 2) else 1
    headers = _offers(specification, columns)
    groupings = dict(_groupings(specification, columns)) if headers else {}
    choices = pd.factorize(columns.labels(specification.choice))[0]
    groupings = {
        key: case for key, case in groupings.items() if is_flagged or _is_steady(case, choices).mean() >= needed
    }
    offers = {header: _positions(specification, columns.labels(header)) for header in headers if groupings}
    scores = {
        (key, header): _soundness(specification, columns, case, position)
        for key, case in groupings.items()
        for header, position in offers.items()
    }
    best = max(scores.values(), default=0)
    if best < needed:
        return specification
    known = {layout: (offers[layout[1]] != ABSENT).sum() for layout, score in scores.items() if score == best}
    (case_columns, alternative), *others = (layout for layout in known if known[layout] == max(known.values()))
    for _, other in others:
        if not np.array_equal(offers[other], offers[alternative]):
            raise InputError(
                f"{columns.table.source} has a row for each alternative, and either {alternative} or {other} could "
                f'say which. Add `case = "{case_columns[-1]}"` and `alternative` to the specification.'
            )
    return specification.model_copy(update={"case": list(case_columns), "alternative": alternative})


def alternative_rows(specification: Specification, columns: Columns) -> np.ndarray:
    """[case, alternative]: the position of its row in the table, or ABSENT."""
    assert specification.alternative
    for name in specification.case:
        columns.refuse(columns.labels(name).isna(), name, "does not say which choice the row is part of", "Fill it in.")
    case = _case_numbers(columns, specification.case)
    position = _positions(specification, columns.labels(specification.alternative))
    codes = ", ".join(str(one.code) for one in specification.alternatives.values())
    cure = f"Use one of {codes}, or leave such rows out with `filter`."
    columns.refuse(position == ABSENT, specification.alternative, "is not the code of an alternative", cure)
    cure = "Remove one of the rows, or list under `case` all the columns that tell one choice from another."
    repeats = pd.DataFrame({"case": case, "position": position}).duplicated()
    columns.refuse(repeats, specification.alternative, "is offered twice in one choice", cure)
    rows = np.full((case.max() + 1, len(specification.alternatives)), ABSENT)
    rows[case, position] = columns.rows
    return rows


def choices_made(specification: Specification, everything: Columns) -> tuple[np.ndarray, np.ndarray]:
    """By row of the whole table: the number of its case, and whether it is chosen."""
    assert specification.alternative
    case = _case_numbers(everything, specification.case)
    position = _positions(specification, everything.labels(specification.alternative))
    return case, _is_chosen(specification, everything, case, position)
