"""Opening files of which not even a column's name is known."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from albatross_sim.errors import InputError
from albatross_sim.storage.geoparquet import GEOMETRY
from albatross_sim.survey.importers.mapping.profiles import MOST_ROWS_TRIED, Profiles, spread
from albatross_sim.survey.zone_files import GDAL_SUFFIXES, GIS_SUFFIXES, read_raw_zones
from albatross_sim.tables.cells import without_missing_marks
from albatross_sim.tables.files import STATISTICAL_SUFFIXES, SUFFIXES, read_table, sheets_in
from albatross_sim.tables.grid import header_key


@dataclass(frozen=True, eq=False)
class Found:
    """One table, as text."""

    path: Path
    sheet: str | None
    frame: pd.DataFrame
    has_shapes: bool = False

    @cached_property
    def whole(self) -> Profiles:
        return Profiles(self.frame)

    @cached_property
    def sampled_rows(self) -> np.ndarray:
        return spread(len(self.frame), MOST_ROWS_TRIED)

    @cached_property
    def sample(self) -> Profiles:
        return self.whole if len(self.frame) <= MOST_ROWS_TRIED else Profiles(self.frame.iloc[self.sampled_rows])


def _tidied(cells: pd.Series) -> pd.Series:
    codes, values = pd.factorize(cells.astype("str") if cells.dtype == object else cells)
    text = without_missing_marks(pd.Series(values).astype("str")).str.replace(r"^(-?\d+)\.0$", r"\1", regex=True)
    return pd.Series(text.array.take(codes, allow_fill=True), cells.index)


def _as_text(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.loc[:, ~frame.columns.duplicated()].drop(columns=GEOMETRY, errors="ignore").apply(_tidied)


def _gis_table(path: Path, encoding: str) -> Found:
    fields = []
    # `read_raw_zones` meets the same fault, and words it.
    with suppress(ImportError, RuntimeError):
        import pyogrio

        fields = list(pyogrio.read_info(path, layer=0)["fields"])
    # It wants to be told a column of ids, and any will do.
    any_column = min(fields, key=lambda name: header_key(name) != "zoneid", default="zone_id")
    frame = read_raw_zones(path, id_column=any_column, encoding=encoding).frame
    return Found(path, None, _as_text(frame.rename(columns={"zone_id": any_column})), has_shapes=True)


def tables_in(path: Path, encoding: str) -> Iterator[Found]:
    if path.suffix.lower() in GDAL_SUFFIXES:
        yield _gis_table(path, encoding)
        return
    for sheet in sheets_in(path):
        frame = read_table(path, (), encoding=encoding, sheet=sheet).frame
        if not frame.empty:
            yield Found(path, sheet, _as_text(frame), GEOMETRY in frame)


def files_among(paths: Iterable[Path]) -> list[Path]:
    """The named files, and the tables in the named folders."""
    files = []
    for path in paths:
        if not path.exists():
            raise InputError(f"{path} does not exist. Check the path.")
        if path.is_dir() and path.suffix.lower() != ".parquet":
            suffixes = (*SUFFIXES, *STATISTICAL_SUFFIXES, *GIS_SUFFIXES)
            files += sorted(file for file in path.iterdir() if file.name.lower().endswith(suffixes))
        else:
            files.append(path)
    return [file for file in dict.fromkeys(files) if not file.name.startswith((".", "~$"))]
