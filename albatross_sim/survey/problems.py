"""Faults in input tables, gathered so that the user sees them all at once."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from albatross_sim.errors import InputError

ROWS_SHOWN = 5

# Takes the cells at fault (as a mask), what is wrong with them, and the cure.
Complain = Callable[[pd.Series, str, str], None]


@dataclass
class Table:
    """A table as it was read. Its index holds the row numbers that the user sees."""

    source: str
    frame: pd.DataFrame
    # "." where the format suggests it, None where it could be either, and "," or "point" where the user stated it.
    decimal_mark: str | None = "."
    # What a bare number means in a time column: one of cells.TIME_SPELLINGS, or "unstated" if the file must prove it.
    # None is for tables made in Python, whose numbers are minutes unless they plainly look otherwise.
    times: str | None = None
    # Of the zones' geometry, x and y: anything that pyproj takes.
    crs: Any = None
    # What was left out or adjusted while reading, with counts.
    notes: dict[str, int] = field(default_factory=dict)


@dataclass
class Problems:
    messages: list[str] = field(default_factory=list)
    _details: dict[str, dict[str, Any]] = field(default_factory=dict)
    _rows: list[tuple[str, str, pd.Index]] = field(default_factory=list)

    def add(self, source: str, column: str, bad_values: pd.Series, fault: str, cure: str) -> None:
        """Record one fault for all of `bad_values`, which are indexed by row number."""
        if bad_values.empty:
            return
        first, rows = bad_values.iloc[0], bad_values.index[:ROWS_SHOWN].tolist()
        value = "an empty cell" if pd.isna(first) else repr(str(first)[:60])
        message = f"{source}, row {rows[0]}, column {column}: {value} {fault}. {cure}"
        if len(bad_values) > 1:
            more = ", ..." if len(bad_values) > ROWS_SHOWN else ""
            message += f" ({len(bad_values):,} rows have this fault: {', '.join(map(str, rows))}{more})"
        self.messages.append(message)
        self._details[message] = {
            "file": source,
            "column": column,
            "count": len(bad_values),
            "rows": rows,
            "cure": cure,
        }
        self._rows.append((source, column, bad_values.index))

    def add_whole(self, source: str, fault: str, cure: str, column: str | None = None) -> None:
        """Record a fault that lies in no one row."""
        self.messages.append(f"{source} {fault}. {cure}")
        self._details[self.messages[-1]] = {"file": source, "column": column, "cure": cure}

    @contextmanager
    def gathering(self, source: object, column: str = "", rows: pd.Index | None = None) -> Iterator[None]:
        """Record an InputError from the block, and carry on after it. It spoils these `rows` of `column`."""
        try:
            yield
        except InputError as error:
            self.messages.append(str(error))
            self._details[str(error)] = {"file": str(source)}
            if rows is not None:
                self._rows.append((str(source), column, rows))

    def rows_at_fault(self, source: str, column: str | None = None) -> pd.Index:
        """The rows already complained of, so that one mistake is not reported as several."""
        found = [rows for file, name, rows in self._rows if file == source and column in (None, name)]
        return pd.Index([], dtype=int).append(found)

    def as_records(self) -> list[dict[str, Any]]:
        unknown: dict[str, Any] = {"file": None, "column": None, "count": 1, "rows": [], "cure": None}
        return [{"message": message} | unknown | self._details.get(message, {}) for message in self.messages]

    def raise_if_any(self) -> None:
        if self.messages:
            raise InputError("\n".join(self.messages))
