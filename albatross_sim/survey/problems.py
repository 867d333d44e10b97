"""Faults in input tables, gathered so that the user sees them all at once."""

from dataclasses import dataclass, field

import pandas as pd

from albatross_sim.errors import InputError

ROWS_SHOWN = 5


@dataclass
class Table:
    """A table as it was read. Its index holds the row numbers that the user sees."""

    source: str
    frame: pd.DataFrame
    # "." or "," where the file's separator settles it, and None where it could be either.
    decimal_mark: str | None = "."


@dataclass
class Problems:
    messages: list[str] = field(default_factory=list)

    def add(self, source: str, column: str, bad_values: pd.Series, fault: str, cure: str) -> None:
        """Record one fault for all of `bad_values`, which are indexed by row number."""
        if bad_values.empty:
            return
        first = bad_values.iloc[0]
        value = "an empty cell" if pd.isna(first) else repr(str(first)[:60])
        message = f"{source}, row {bad_values.index[0]}, column {column}: {value} {fault}. {cure}"
        if len(bad_values) > 1:
            rows = ", ".join(str(row) for row in bad_values.index[:ROWS_SHOWN])
            more = ", ..." if len(bad_values) > ROWS_SHOWN else ""
            message += f" ({len(bad_values):,} rows have this fault: {rows}{more})"
        self.messages.append(message)

    def raise_if_any(self) -> None:
        if self.messages:
            raise InputError("\n".join(self.messages))
