"""A table as the choices that a specification sees in it, whether it has a row for each choice or each alternative."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self, TypeAlias

import numpy as np
import pandas as pd

from albatross_sim.choice.false_values import refuse_false_values
from albatross_sim.choice.long_tables import ABSENT, alternative_rows, choices_made, with_layout
from albatross_sim.choice.specification import Specification
from albatross_sim.errors import InputError
from albatross_sim.tables.expression_columns import Columns
from albatross_sim.tables.expressions import quantities_in
from albatross_sim.tables.files import frame_table, plain_name, read_table
from albatross_sim.tables.problems import Table

Data: TypeAlias = pd.DataFrame | Table | Path | str
# By purpose and column: the values that were found sound.
Accepted: TypeAlias = dict[tuple[str, str], np.ndarray]


@dataclass(frozen=True)
class ChoiceTable:
    specification: Specification
    # One row for each choice.
    columns: Columns
    # [choice, alternative]: the position of the row that describes it, or ABSENT.
    rows: np.ndarray
    # In the table that the model is fitted to, by which later tables are judged.
    accepted: Accepted
    nudged_alternative: int | None = None

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def has_row(self) -> np.ndarray:
        return self.rows != ABSENT

    @property
    def rows_filtered_out(self) -> int:
        return len(self.columns.table.frame) - (int(self.has_row.sum()) if self.specification.case else len(self))

    def nudged(self, header: str, factor: float, alternative: int | None) -> Self:
        return replace(self, columns=replace(self.columns, nudge=(header, factor)), nudged_alternative=alternative)

    def of(self, alternative: int, choices: np.ndarray) -> Columns:
        """The rows that describe an alternative in some of the choices."""
        columns = self.columns if self.nudged_alternative in (None, alternative) else self.columns.unscaled()
        return columns.at(self.rows[choices, alternative])

    def differs_within_choice(self, name: str) -> np.ndarray:
        """For each of `rows` that is not absent: whether its cell is not that of its choice's first."""
        choice = np.nonzero(self.has_row)[0]
        cells = pd.factorize(self.columns.table.frame[self.columns.header(name)])[0][self.rows[self.has_row]]
        return cells != cells[np.searchsorted(choice, choice)]

    def per_choice(self, *names: str) -> Columns:
        """The rows of the choices, for reading columns that describe a choice as a whole."""
        for name in names if self.specification.case else ():
            fault = "differs from another row of the same choice, though it describes the choice as a whole"
            cure = "Give them all the same value, or use the column only in utilities."
            self.columns.at(self.rows[self.has_row]).refuse(self.differs_within_choice(name), name, fault, cure)
        return self.columns

    def quantity(self, columns: Columns, expression: str, purpose: str) -> np.ndarray:
        """The values of an expression, which must be finite and rest on no false value."""
        values, as_written = columns.finite(expression, purpose), set(map(plain_name, self.specification.as_written))
        for name in quantities_in(expression):
            if plain_name(name) not in as_written and not self.columns.nudge[0]:
                refuse_false_values(columns, expression, name, self.accepted.get((purpose, name), np.empty(0)))
                numbers = columns.numbers(name)
                self.accepted.setdefault((purpose, name), numbers[np.isfinite(numbers)])
        return values


def read_data(data: Data, specification: Specification) -> Table:
    """Read a table of choices once, so that many fits can share it.

    Parameters
    ----------
    data
        A DataFrame, or the path of a CSV or Parquet file.
    specification
        The specification, whose column names show which row of a file is the header.

    Returns
    -------
    Table
        The table, which every function here takes as `data`.

    Examples
    --------
    >>> table = choice.read_data(data, specification)
    >>> len(choice.fit(specification, table).predict(table))
    400
    """
    if isinstance(data, Table):
        return data
    if isinstance(data, pd.DataFrame):
        return frame_table(data, "The table")
    names = [specification.choice, *specification.linear_columns]
    return read_table(Path(data), dict.fromkeys(map(plain_name, names)))


def read_choices(data: Data, specification: Specification, accepted: Accepted | None = None) -> ChoiceTable:
    """The choices that pass the filter. `accepted` is that of a fitted model, whose layout is settled."""
    table = read_data(data, specification)
    if table.frame.empty:
        raise InputError(f"{table.source} has no rows. Give one row for each choice.")
    columns = Columns(table, np.arange(len(table.frame)))
    kept = columns.flags(specification.filter, "the filter")
    if accepted is None:
        specification = with_layout(specification, columns)
    if specification.case and plain_name(specification.choice) in map(plain_name, table.frame):
        # Without its chosen row, a choice says nothing.
        case, is_chosen = choices_made(specification, columns)
        kept &= ~np.isin(case, case[(is_chosen == 1) & ~kept])
    if not kept.any():
        raise InputError(f"{table.source}: the filter `{specification.filter}` keeps none of its rows. Loosen it.")
    columns = columns.keeping(kept)
    if specification.case:
        rows = alternative_rows(specification, columns)
        columns = columns.at(np.where(rows == ABSENT, len(table.frame), rows).min(axis=1))
    else:
        rows = np.tile(columns.rows[:, None], len(specification.alternatives))
    return ChoiceTable(specification, columns, rows, dict(accepted or {}))
