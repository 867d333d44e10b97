"""The user's files, as columns that rules and expressions can read."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from albatross_sim.survey.importers.mapping.codes import is_among
from albatross_sim.survey.importers.mapping.layouts import read_layout
from albatross_sim.survey.importers.mapping.settings import File, ZoneMapping
from albatross_sim.survey.schema import schema_for
from albatross_sim.survey.zone_files import GIS_SUFFIXES, read_raw_zones
from albatross_sim.tables.expression_columns import Columns
from albatross_sim.tables.files import is_parquet, plain_name, read_table
from albatross_sim.tables.fixed_width import read_fixed_width
from albatross_sim.tables.problems import Table
from albatross_sim.vocabulary import Vocabulary


class Notes(dict[str, int]):
    """What was dropped, filled in or changed, with counts."""

    def __init__(self) -> None:
        self._rows: dict[str, pd.Index] = {}

    def count(self, what: str, number: int) -> None:
        if number:
            self[what] = self.get(what, 0) + int(number)

    def count_once(self, what: str, is_meant: pd.Series) -> None:
        """For what several rules can each come across in the same rows."""
        if is_meant.any():
            rows = is_meant.index[is_meant]
            self._rows[what] = self._rows.get(what, rows).union(rows)
            self[what] = len(self._rows[what])


def open_file(folder: Path, file: File, headers: Sequence[str], usual_encoding: str, vocabulary: Vocabulary) -> Table:
    path, encoding = folder / file.file, file.encoding or usual_encoding
    if file.layout:
        table = read_fixed_width(path, read_layout(folder, file.layout, headers, usual_encoding), encoding)
        table = replace(table, crs=file.crs if isinstance(file, ZoneMapping) else None)
    elif not isinstance(file, ZoneMapping):
        table = read_table(path, headers, encoding=encoding, sheet=file.sheet)
    elif path.suffix.lower() in GIS_SUFFIXES or is_parquet(path):
        id_column = next(iter(file.columns["zone_id"].reads()), "zone_id")
        table = read_raw_zones(
            path, crs=file.crs, id_column=id_column, layer=file.layer, encoding=encoding, vocabulary=vocabulary
        )
        table = replace(table, frame=table.frame.rename(columns={"zone_id": id_column}))
    else:
        table = read_table(path, [*headers, *schema_for(vocabulary)["zones"]], encoding=encoding, sheet=file.sheet)
        table = replace(table, crs=file.crs)
    stated = "point" if file.decimal_mark == "." else file.decimal_mark
    return replace(table, decimal_mark=stated or table.decimal_mark)


def all_rows(table: Table) -> Columns:
    return Columns(table, np.arange(len(table.frame)))


def with_columns(source: Columns, columns: dict[str, pd.Series]) -> Columns:
    return Columns(replace(source.table, frame=source.table.frame.assign(**columns)), source.rows)


def text_of(source: Columns, name: str) -> pd.Series:
    """A column that holds no ids, so that 1.05E+01 is a number like any other."""
    cells = source.table.frame[source.header(name)].iloc[source.rows]
    return cells.astype("str").str.strip().str.replace(r"^(-?\d+)\.0$", r"\1", regex=True).replace("", None)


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
        notes.count_once(what, is_missing.iloc[source.rows])
        emptied[header] = frame[header].mask(is_missing)
    return with_columns(source, emptied)
