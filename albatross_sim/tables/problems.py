"""Faults in input tables, gathered so that the user sees them all at once."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from albatross_sim.errors import InputError
from albatross_sim.reprs import outline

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
    # Of a batch: for a column of numbers, cells from the whole file that show what its marks mean.
    telling: dict[str, list[str]] = field(default_factory=dict)
    # By column, the numbers that stand for no answer.
    missing: dict[str, list[float]] = field(default_factory=dict)
    # Where timestamps in UTC are to be read.
    timezone: str | None = None
    # Whether albatross wrote it. Its ids and headers are then what models and runs know them by.
    is_stored: bool = False

    __repr__ = outline


@dataclass(frozen=True)
class Fault:
    """What is wrong with some cells of one column."""

    source: str
    column: str
    fault: str
    # Tells apart faults that are worded alike and cured differently.
    variant: str
    cure: str
    # The first few of the `count` cells, indexed by row number.
    shown: pd.Series
    count: int

    @property
    def kind(self) -> tuple[str, ...]:
        return self.source, self.column, self.fault, self.variant

    def joined(self, other: "Fault") -> "Fault":
        """With more cells that have the same kind of fault. The cure is that of the first row."""
        first = min(self, other, key=lambda fault: fault.shown.index[0])
        shown = pd.concat([self.shown.astype(object), other.shown.astype(object)]).sort_index().iloc[:ROWS_SHOWN]
        return replace(first, shown=shown, count=self.count + other.count)

    def message(self) -> str:
        first, rows = self.shown.iloc[0], self.shown.index.tolist()
        value = "an empty cell" if pd.isna(first) else repr(str(first)[:60])
        message = f"{self.source}, row {rows[0]}, column {self.column}: {value} {self.fault}. {self.cure}"
        if self.count > 1:
            more = ", ..." if self.count > ROWS_SHOWN else ""
            message += f" ({self.count:,} rows have this fault: {', '.join(map(str, rows))}{more})"
        return message


@dataclass
class Problems:
    messages: list[str] = field(default_factory=list)
    _details: dict[str, dict[str, Any]] = field(default_factory=dict)
    _rows: list[tuple[str, str, pd.Index]] = field(default_factory=list)
    _faults: dict[str, Fault] = field(default_factory=dict)

    def add(
        self, source: str, column: str, bad_values: pd.Series, fault: str, cure: str, variant: str = "", count: int = 0
    ) -> None:
        """Record one fault for all of `bad_values`, which are indexed by row number and may be the first of `count`."""
        if bad_values.empty:
            return
        shown, count = bad_values.take(range(min(len(bad_values), ROWS_SHOWN))), max(count, len(bad_values))
        self.messages.append(self._described(Fault(source, column, fault, variant, cure, shown, count)))
        self._rows.append((source, column, bad_values.index))

    def _described(self, fault: Fault) -> str:
        message = fault.message()
        self._faults[message] = fault
        self._details[message] = {
            "file": fault.source,
            "column": fault.column,
            "count": fault.count,
            "rows": fault.shown.index.tolist(),
            "cure": fault.cure,
        }
        return message

    def absorb(self, batch: "Problems") -> None:
        """Take in the problems of other rows of the same tables, as if all had been checked together."""
        for message in batch.messages:
            fault = batch._faults.get(message)
            alike = next((own for own, known in self._faults.items() if fault and known.kind == fault.kind), None)
            if fault and alike:
                del self._details[alike]
                self.messages[self.messages.index(alike)] = self._described(self._faults.pop(alike).joined(fault))
            elif message not in self.messages:
                self.messages.append(self._described(fault) if fault else message)
                self._details[message] = batch._details.get(message, {})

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
