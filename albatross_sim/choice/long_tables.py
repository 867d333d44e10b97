"""Tables with a row for each alternative of each choice, as xlogit, larch and mlogit have them."""

from contextlib import suppress

import numpy as np
import pandas as pd

from albatross_sim.choice.columns import Columns
from albatross_sim.choice.expressions import columns_in
from albatross_sim.choice.specification import Specification
from albatross_sim.errors import InputError
from albatross_sim.survey.cells import FLAGS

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


def _case_numbers(columns: Columns, names: list[str]) -> np.ndarray:
    labels = pd.DataFrame({name: columns.labels(name) for name in names})
    return labels.groupby(list(labels), sort=False, dropna=False).ngroup().to_numpy()


def _is_chosen(specification: Specification, columns: Columns, case: np.ndarray, position: np.ndarray) -> np.ndarray:
    """By row: 1, 0, or NaN for a faulty cell. The column flags the chosen row, or names the choice in every row."""
    labels = columns.labels(specification.choice)
    flags, named = labels.str.lower().map(FLAGS).to_numpy(float), _positions(specification, labels)
    by_name = np.where(named == ABSENT, np.nan, named == position)
    is_steady = np.bincount(case, named != named[np.unique(case, return_index=True)[1]][case]) == 0
    by_name[~is_steady[case]] = np.nan
    return max(flags, by_name, key=lambda chosen: (np.bincount(case, chosen) == 1).sum())


def _soundness(specification: Specification, columns: Columns, case: np.ndarray, position: np.ndarray) -> float:
    """The share of rows in cases that offer different alternatives and choose one."""
    repeats = pd.DataFrame({"case": case, "position": position}).duplicated().to_numpy() & (position != ABSENT)
    chosen = np.bincount(case, _is_chosen(specification, columns, case, position))
    return float(((chosen == 1) & (np.bincount(case, repeats) == 0))[case].mean())


def _labels_by_header(columns: Columns) -> dict[str, pd.Series]:
    found = {}
    for header in map(str, columns.table.frame):
        # The specification may not use the column at all.
        with suppress(InputError):
            found[header] = columns.labels(header)
    return found


def with_layout(specification: Specification, columns: Columns) -> Specification:
    """With `case` and `alternative` filled in, if the table plainly has a row for each alternative."""
    uses = [[text for text in specification.expressions_of(term) if columns_in(text)] for term in specification.terms]
    # With one row for each choice, a term that reads the same column for every alternative could not be estimated.
    must_be_long = any(len(use) == len(specification.alternatives) and len(set(use)) == 1 for use in uses)
    if specification.case or (not must_be_long and any(len(set(use)) > 1 for use in uses)):
        return specification
    choice, glance = columns.header(specification.choice), columns.keeping(np.arange(len(columns)) < ROWS_GLANCED_AT)
    offers = {header: _positions(specification, labels) for header, labels in _labels_by_header(glance).items()}
    offers = {
        header: _positions(specification, columns.labels(header))
        for header, position in offers.items()
        if header != choice and (position != ABSENT).mean() >= 0.5
    }
    headers = list(_labels_by_header(columns)) if offers else []
    keys = [[header] for header in headers]
    keys += [[specification.respondent, header] for header in headers if specification.respondent]
    scores = {}
    for key in keys:
        case = _case_numbers(columns, key)
        if max(FEWEST_CASES, len(case) / (2 * len(specification.alternatives))) <= case.max() + 1 <= 0.75 * len(case):
            for header, position in offers.items():
                scores[tuple(key), header] = _soundness(specification, columns, case, position)
    # A panel of people who seldom change their choice comes close, with its waves for alternatives.
    is_flagged = columns.labels(choice).str.lower().isin(list(FLAGS)).all() and len(specification.alternatives) > 2
    best = max(scores.values(), default=0)
    if best < (SOUND_CASES if must_be_long or is_flagged else 1):
        return specification
    (case_columns, alternative), *others = (layout for layout, score in scores.items() if score == best)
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
