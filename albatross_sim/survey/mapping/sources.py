"""The user's files, as columns that rules and expressions can read."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from albatross_sim.choice.columns import Columns
from albatross_sim.survey.files import plain_name
from albatross_sim.survey.mapping.codes import is_among
from albatross_sim.survey.problems import Table


class Notes(dict[str, int]):
    """What was dropped, filled in or changed, with counts."""

    def count(self, what: str, number: int) -> None:
        if number:
            self[what] = self.get(what, 0) + int(number)

    def most(self, what: str, number: int) -> None:
        """For what several rules can each come across in the same rows."""
        self.count(what, max(0, number - self.get(what, 0)))


def all_rows(table: Table) -> Columns:
    return Columns(table, np.arange(len(table.frame)))


def with_columns(source: Columns, columns: dict[str, pd.Series]) -> Columns:
    return Columns(replace(source.table, frame=source.table.frame.assign(**columns)), source.rows)


def joined(source: Columns, names: Sequence[str], separator: str = "") -> pd.Series:
    """The text of these columns end to end, or NaN where any is empty."""
    first, *others = (source.labels(name) for name in names)
    text = first.str.cat(others, sep=separator) if others else first
    return text.rename(" + ".join(map(source.header, names)))


def without_codes(source: Columns, names: Sequence[str], codes: Sequence[str], notes: Notes) -> Columns:
    """With the missing-value `codes` emptied, in those of the named columns that the file has."""
    if not codes:
        return source
    frame, present, emptied = source.table.frame, set(map(plain_name, source.table.frame.columns)), {}
    for header in (source.header(name) for name in names if plain_name(name) in present):
        is_missing = is_among(frame[header], codes)
        what = f"missing-value codes in {header} of {Path(source.table.source).name}"
        notes.most(what, is_missing.iloc[source.rows].sum())
        emptied[header] = frame[header].mask(is_missing)
    return with_columns(source, emptied)
