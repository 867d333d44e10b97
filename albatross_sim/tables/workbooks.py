"""Reading one sheet of an Excel workbook as the text that its cells show."""

import re
import warnings
import zipfile
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from datetime import datetime, time, timedelta
from itertools import islice
from pathlib import Path
from typing import Any

import openpyxl
import pandas as pd

from albatross_sim.errors import InputError
from albatross_sim.tables import grid
from albatross_sim.tables.problems import Table

MOST_UNPACKED_BYTES = 2**30
MOST_SHEET_ROWS = 1_048_576
# Excel keeps 15 digits, and turns any further ones to zeros.
ROUNDED_FROM = 10**15
# Excel stores 25:10 as 01:10 on the day after this.
DAY_ZERO = datetime(1899, 12, 31)


def _clock(span: timedelta) -> str:
    minutes, seconds = divmod(round(span.total_seconds()), 60)
    return f"{minutes // 60:02d}:{minutes % 60:02d}:{seconds:02d}"


def _text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, str | bool):
        return str(value).strip()
    if isinstance(value, time):
        value = datetime.combine(DAY_ZERO, value)
    if isinstance(value, datetime) and abs(value - DAY_ZERO) < timedelta(days=3):
        value -= DAY_ZERO
    if isinstance(value, timedelta):
        return _clock(value)
    if not isinstance(value, int | float) or value % 1 != 0:
        return str(value)
    if abs(value) >= ROUNDED_FROM:
        return f"{value:.14E}"
    # The format 000 shows 1 as 001, which is how many people keep an id's zeros.
    return str(int(value)).zfill(len(cell.number_format) if re.fullmatch("0+", cell.number_format) else 0)


def _rows(sheet: Any) -> Iterator[tuple[Any, ...]]:
    # Some programs state a wrong size, by which openpyxl would cut the sheet short.
    sheet.reset_dimensions()
    return islice(sheet.iter_rows(), MOST_SHEET_ROWS)


def _texts(row: tuple[Any, ...]) -> list[str]:
    cells = list(map(_text, row))
    while cells and not cells[-1]:
        cells.pop()
    return cells


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    with zipfile.ZipFile(path) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
    grid.require_fair_packing(path, path.stat().st_size, unpacked)
    if unpacked > MOST_UNPACKED_BYTES:
        raise InputError(f"{path} unpacks to more than 1 GiB, which is the limit for a workbook. Save it as CSV.")
    try:
        # openpyxl warns of styles and extensions that it would lose on saving.
        with (
            warnings.catch_warnings(action="ignore", category=UserWarning),
            closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book,
        ):
            yield book
    except InputError:
        raise
    # openpyxl lets through whatever its XML parser and its own look-ups raise.
    except (SyntaxError, LookupError, ValueError, TypeError) as error:
        raise InputError(f"{path} is not a sound workbook ({error}). Save it again as .xlsx.") from error


def _find_header(sheet: Any, columns: Collection[str]) -> tuple[int, int]:
    return grid.find_header(map(_texts, islice(_rows(sheet), grid.MOST_TITLE_ROWS)), columns)


def sheets_with_headers(path: Path) -> list[str]:
    with _opened(path) as book:
        return [sheet.title for sheet in book.worksheets if _find_header(sheet, ())[0]]


def _find_sheet(path: Path, book: Any, columns: Collection[str], sheet: str | None) -> tuple[str, int]:
    """The sheet's name and the position of its header."""
    titles = [each.title for each in book.worksheets]
    if sheet is not None and sheet not in titles:
        raise InputError(f"{path} has no sheet '{sheet}'. Name one of: {', '.join(titles)}.")
    found = {title: _find_header(book[title], columns) for title in (titles if sheet is None else [sheet])}
    most = max((named for named, _ in found.values()), default=0)
    if not most:
        raise grid.no_header(path, columns)
    # A sheet with a column less may still be the rest of the table, or a newer version of it.
    likely = [title for title, (named, _) in found.items() if named > most / 2]
    if likely[1:]:
        raise InputError(
            f"{path} has the table's columns on several sheets: {', '.join(likely)}. Keep one, or name it: "
            f'in a folder, write sheets.{path.stem.lower()} = "{likely[0]}" in input.toml.'
        )
    return likely[0], found[likely[0]][1]


def _require_worked_out(path: Path, title: str, empty: set[tuple[int, int]]) -> None:
    """A formula that no spreadsheet has worked out yet reads as an empty cell."""
    with closing(openpyxl.load_workbook(path, read_only=True)) as book:
        for row in _rows(book[title]):
            for cell in row:
                if cell.data_type == "f" and (cell.row, cell.column) in empty:
                    raise InputError(
                        f"{path}, sheet {title}, cell {cell.coordinate}: the formula has no stored result. "
                        "Open the file in a spreadsheet and save it."
                    )


def read_sheet(path: Path, columns: Collection[str], sheet: str | None) -> Table:
    rows, empty = {}, set()
    with _opened(path) as book:
        title, position = _find_sheet(path, book, columns, sheet)
        for number, row in enumerate(islice(_rows(book[title]), position, None), position + 1):
            if cells := _texts(row):
                grid.require_few_columns(path, len(cells))
                rows[number] = cells
            empty |= {(number, c.column) for c in row if c.value is None and c.data_type == "n" and hasattr(c, "row")}
        if empty:
            _require_worked_out(path, title, empty)
    width = max(map(len, rows.values()))
    padded = [cells + [""] * (width - len(cells)) for cells in rows.values()]
    sheet_cells = pd.DataFrame(padded, list(rows), dtype="str")
    header = sheet_cells.iloc[0].tolist()
    return Table(str(path), grid.with_names(grid.filled_rows(sheet_cells, header), header))
