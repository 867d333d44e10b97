"""Opening files of which not even a column's name is known."""

import csv
import gzip
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import pandas as pd

from albatross_sim.errors import InputError
from albatross_sim.storage.geoparquet import GEOMETRY
from albatross_sim.survey.zone_files import GDAL_SUFFIXES, GIS_SUFFIXES, read_raw_zones
from albatross_sim.tables.cells import without_missing_marks
from albatross_sim.tables.delimited import SEPARATORS
from albatross_sim.tables.files import DAMAGE, SUFFIXES, is_parquet, read_table
from albatross_sim.tables.grid import MOST_TITLE_ROWS, header_key, require_fair_packing

LONGEST_LINE = 100_000


@dataclass(frozen=True, eq=False)
class Found:
    """One table, as text."""

    path: Path
    sheet: str | None
    frame: pd.DataFrame
    has_shapes: bool = False


def _header_among(rows: Iterable[Sequence[object]]) -> list[str]:
    """The first row with the most different cells that are not numbers."""
    words = (
        [str(cell).strip() for cell in row if cell is not None and re.search(r"[^\W\d]", str(cell))] for row in rows
    )
    return max(words, key=lambda cells: len(set(cells)), default=[])


def _text_header(path: Path, encoding: str) -> list[str]:
    lines = []
    # `read_table` meets the same fault, and words it.
    with suppress(LookupError, UnicodeError, *DAMAGE):
        opener = gzip.open if path.suffix.lower() == ".gz" else open
        with opener(path, "rt", encoding=encoding) as file:
            lines = [file.readline(LONGEST_LINE).lstrip("\ufeff") for _ in range(MOST_TITLE_ROWS)]
    return _header_among(row for mark in SEPARATORS for line in lines for row in csv.reader([line], delimiter=mark))


def _sheet_headers(path: Path) -> dict[str | None, list[str]]:
    import openpyxl

    with suppress(SyntaxError, LookupError, TypeError, *DAMAGE):
        with zipfile.ZipFile(path) as archive:
            require_fair_packing(path, path.stat().st_size, sum(member.file_size for member in archive.infolist()))
        with closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book:
            tops = {
                sheet.title: islice(sheet.iter_rows(values_only=True), MOST_TITLE_ROWS) for sheet in book.worksheets
            }
            return {title: header for title, top in tops.items() if (header := _header_among(top))}
    return {None: []}


def _as_text(frame: pd.DataFrame) -> pd.DataFrame:
    frame = frame.loc[:, ~frame.columns.duplicated()].drop(columns=GEOMETRY, errors="ignore").astype("str")
    return frame.apply(lambda cells: without_missing_marks(cells).str.replace(r"^(-?\d+)\.0$", r"\1", regex=True))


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
    headers: dict[str | None, list[str]] = {None: []}
    if path.suffix.lower() == ".xlsx":
        headers = _sheet_headers(path)
    elif not is_parquet(path):
        headers = {None: _text_header(path, encoding)}
    for sheet, header in headers.items():
        frame = read_table(path, header, encoding=encoding, sheet=sheet).frame
        if frame.empty:
            continue
        yield Found(path, sheet, _as_text(frame), GEOMETRY in frame)


def files_among(paths: Iterable[Path]) -> list[Path]:
    """The named files, and the tables in the named folders."""
    files = []
    for path in paths:
        if not path.exists():
            raise InputError(f"{path} does not exist. Check the path.")
        if path.is_dir() and path.suffix.lower() != ".parquet":
            files += sorted(file for file in path.iterdir() if file.name.lower().endswith((*SUFFIXES, *GIS_SUFFIXES)))
        else:
            files.append(path)
    return [file for file in dict.fromkeys(files) if not file.name.startswith((".", "~$"))]
