"""The columns of a choice table, turned into numbers or labels as expressions ask for them."""

from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from typing import Self

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from albatross_sim.errors import InputError
from albatross_sim.tables.cells import Id, Number, without_missing_marks
from albatross_sim.tables.expressions import columns_in, evaluate
from albatross_sim.tables.files import plain_name
from albatross_sim.tables.problems import Problems, Table

NAMES_SHOWN = 30
# Sums of squares of anything smaller stay finite.
LARGEST_VALUE = 1e30
TRUTH_WORDS = {"true": "1", "false": "0"}


@dataclass(frozen=True)
class Columns:
    table: Table
    # The positions of the rows in use. Faults in other rows do not count.
    rows: np.ndarray
    # A column, and the factor by which it is nudged to measure an elasticity.
    nudge: tuple[str, float] = ("", 1.0)
    _numbers: dict[str, np.ndarray] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def row_numbers(self) -> pd.Index:
        return self.table.frame.index[self.rows]

    def keeping(self, kept: np.ndarray) -> Self:
        return self.at(self.rows[kept])

    def at(self, rows: np.ndarray) -> Self:
        return replace(self, rows=rows, _numbers={})

    def unscaled(self) -> Self:
        return replace(self, nudge=("", 1.0))

    def header(self, name: str) -> str:
        """The column of this name or, failing that, the one that differs only by case, spaces or hyphens."""
        headers = list(self.table.frame.columns)
        found = [header for header in headers if header == name]
        found = found or [header for header in headers if plain_name(header) == plain_name(name)]
        if len(found) > 1:
            raise InputError(f"{self.table.source} has {len(found)} columns named {name}. Rename all but one.")
        if not found:
            by_plain_name = {plain_name(header): str(header) for header in headers}
            close = get_close_matches(plain_name(name), by_plain_name, n=1)
            listed = ", ".join(map(str, headers[:NAMES_SHOWN])) + (", ..." if len(headers) > NAMES_SHOWN else ".")
            cure = f"Did you mean '{by_plain_name[close[0]]}'?" if close else f"Add it, or use one of: {listed}"
            raise InputError(f"{self.table.source} has no column {name}. {cure}")
        return found[0]

    def _cells(self, name: str) -> pd.Series:
        return self.table.frame[self.header(name)]

    def refuse(self, bad: np.ndarray | pd.Series, name: str, fault: str, cure: str) -> None:
        """Stop if any of the rows in use is `bad`, and show its cell in this column."""
        if bad.any():
            problems = Problems()
            problems.add(self.table.source, name, self._cells(name).iloc[self.rows[np.asarray(bad)]], fault, cure)
            problems.raise_if_any()

    def _parsed(self, name: str, kind: Number | Id, cells: pd.Series) -> pd.Series:
        def complain(bad: pd.Series, fault: str, cure: str) -> None:
            self.refuse(bad.iloc[self.rows], name, fault, cure)

        return kind.parse(cells, self.table.decimal_mark, complain).iloc[self.rows]

    def numbers(self, name: str) -> np.ndarray:
        if name not in self._numbers:
            cells = without_missing_marks(self._cells(name))
            if is_numeric_dtype(cells):
                self._numbers[name] = cells.to_numpy(float, na_value=np.nan)[self.rows]
            else:
                cells = cells.str.lower().replace(TRUTH_WORDS)
                self._numbers[name] = self._parsed(name, Number(low=-np.inf), cells).to_numpy()
        is_nudged = self.nudge[0] and self.header(name) == self.nudge[0]
        return self._numbers[name] * self.nudge[1] if is_nudged else self._numbers[name]

    def labels(self, name: str) -> pd.Series:
        """Text, with 2 and 2.0 the same label, so that CSV, Parquet and DataFrames agree."""
        return self._parsed(name, Id(), self._cells(name)).str.replace(r"^(-?\d+)\.0$", r"\1", regex=True)

    def holds(self, name: str, texts: list[str]) -> np.ndarray:
        labels = self.labels(name)
        for text in texts:
            # A label that is simply absent is fine. One that differs by case would silently match nothing.
            lookalike = (labels.str.lower() == text.lower()) & ~labels.isin(texts)
            self.refuse(lookalike, name, f"differs from '{text}' only by case", "Spell both the same way.")
        return np.where(labels.isna(), np.nan, labels.isin(texts))

    def is_empty(self, name: str) -> np.ndarray:
        return without_missing_marks(self._cells(name)).isna().to_numpy()[self.rows]

    def finite(self, expression: str, purpose: str) -> np.ndarray:
        """The values of an expression, which must be finite."""
        values = evaluate(expression, self)
        bad = ~(np.abs(values) < LARGEST_VALUE)
        if not bad.any():
            return values
        for name in columns_in(expression):
            cure = f"Fill it in, or leave such rows out with `not missing({name})` in the filter."
            self.refuse(bad & self.is_empty(name), name, f"leaves {purpose} without a value", cure)
        fault = f"makes {purpose}, `{expression}`, undefined or larger than {LARGEST_VALUE:g}"
        cure = "Look for a division by zero or the log of zero."
        for name in columns_in(expression):
            self.refuse(bad, name, fault, cure)
        raise InputError(f"The specification {fault}. {cure}")

    def flags(self, expression: str, purpose: str) -> np.ndarray:
        values = self.finite(expression, purpose)
        neither = (values != 0) & (values != 1)
        fault, cure = f"makes {purpose}, `{expression}`, neither 0 nor 1", "Write a comparison, such as `X > 0`."
        for name in columns_in(expression):
            self.refuse(neither, name, fault, cure)
        if neither.any():
            raise InputError(f"The specification {fault}. {cure}")
        return values == 1
