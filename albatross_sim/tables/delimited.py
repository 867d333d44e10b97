"""Reading CSV and its relatives, plain or gzipped."""

import codecs
import csv
import gzip
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path
from typing import TextIO

import pandas as pd

from albatross_sim.errors import InputError
from albatross_sim.tables import grid
from albatross_sim.tables.problems import Table

SEPARATORS = ",;\t|"
BLOCK_BYTES = 2**24
# The parser holds a batch as Python strings, which take ten times the room of the finished columns.
CELLS_AT_ONCE = 2_000_000


def _is_gzip(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def require_fair_gzip(path: Path) -> None:
    if not _is_gzip(path):
        return
    with gzip.open(path) as file:
        while file.read(BLOCK_BYTES):
            grid.require_fair_packing(path, path.stat().st_size, file.tell())


def open_text(path: Path, encoding: str) -> TextIO:
    try:
        encoding = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
        if _is_gzip(path):
            return gzip.open(path, "rt", encoding=encoding, newline="")
        return path.open(encoding=encoding, newline="")
    except LookupError as error:
        raise InputError(f"'{encoding}', given for {path}, is no encoding. Try utf-8, cp1252 or utf-16.") from error


def _find_header(path: Path, columns: Collection[str], encoding: str) -> tuple[int, list[str], str]:
    """The header's row number, its cells and the separator."""
    with open_text(path, encoding) as file:
        lines = list(islice(file, grid.MOST_TITLE_ROWS))
    # A zone's polygon can be longer than the csv module expects a field to be.
    csv.field_size_limit(max(csv.field_size_limit(), sum(map(len, lines))))
    found = {
        mark: grid.find_header(csv.reader(lines, delimiter=mark, skipinitialspace=True), columns) for mark in SEPARATORS
    }
    separator = max(found, key=lambda mark: found[mark][0])
    named, position = found[separator]
    if not named:
        raise grid.no_header(path, columns, ", separated by commas, semicolons or tabs")
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    header = next(islice(rows, position, None))
    grid.require_few_columns(path, len(header))
    return position + 1, [name.strip() for name in header], separator


class Delimited:
    """A text file whose header has been found."""

    def __init__(self, path: Path, columns: Collection[str], encoding: str) -> None:
        require_fair_gzip(path)
        self.path, self.encoding = path, encoding
        self.header_row, self.header, self.separator = _find_header(path, columns, encoding)

    def _bodies(self, rows: int) -> Iterator[pd.DataFrame]:
        # pandas cuts a long row short if it opens a batch, so a spare column catches the overflow.
        spare = len(self.header)
        with open_text(self.path, self.encoding) as file:
            for cells in pd.read_csv(
                file, sep=self.separator, names=range(spare + 1), skiprows=self.header_row - 1, dtype=str,
                na_filter=False, skip_blank_lines=False, skipinitialspace=True, chunksize=rows, low_memory=False,
            ):  # fmt: skip
                cells.index += self.header_row
                body = grid.filled_rows(cells, self.header)
                if (row := body[spare].first_valid_index()) is not None:
                    raise csv.Error(
                        f"line {row} has more cells than the header (a '{self.separator}' in a cell needs quotes)"
                    )
                yield body

    def _table(self, body: pd.DataFrame) -> Table:
        return Table(str(self.path), grid.with_names(body, self.header), "." if self.separator == "," else None)

    def batches(self, rows: int) -> Iterator[Table]:
        return map(self._table, self._bodies(rows))

    def whole(self) -> Table:
        return self._table(pd.concat(self._bodies(CELLS_AT_ONCE // len(self.header))))
