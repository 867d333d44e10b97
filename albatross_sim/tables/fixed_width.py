"""Reading a text file whose fields are known by their positions in each line."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from albatross_sim.errors import InputError
from albatross_sim.tables.delimited import open_text, require_fair_gzip
from albatross_sim.tables.files import reading
from albatross_sim.tables.grid import HARMLESS_BYTES, MOST_UNPACKING
from albatross_sim.tables.problems import Table

# DOS programs end a file with this character.
END_OF_FILE = "\x1a"


def _refuse(path: Path, bad: pd.Series, fault: str) -> None:
    if bad.any():
        more = f" ({bad.sum():,} rows have this fault)" if bad.sum() > 1 else ""
        raise InputError(f"{path}, row {bad.idxmax()}: {fault}{more}")


def _check_lines(path: Path, lines: pd.Series, width: int, encoding: str, is_ended: bool) -> None:
    """A field that is out of place still looks like a code, so whatever would shift one is refused."""
    lengths = lines.str.len()
    _refuse(
        path,
        lines.str.contains("\t", regex=False),
        "it has a tab, so its positions cannot be counted. Use the published file, or read it with no layout.",
    )
    _refuse(
        path,
        lines.str.rstrip().str.len() > width,
        f"it goes on after position {width}, where the layout ends. "
        "Check that the layout is this file's, that it lists the last field, and that `encoding` is right.",
    )
    if lengths.nunique() == 1:
        return
    if lines.str.encode(encoding).str.len().nunique() == 1:
        _refuse(
            path,
            lengths < lengths.max(),
            "it has a letter of several bytes, and this file's positions count bytes. "
            'Write encoding = "latin-1", which takes each byte for a letter.',
        )
    if not is_ended and (lengths.iloc[:-1] == width).all():
        _refuse(path, lengths < width, "the file ends in the middle of this row. Download or export it again.")


def read_fixed_width(path: Path, fields: Mapping[str, tuple[int, int]], encoding: str = "utf-8") -> Table:
    """Each field has its first and its last position, counted from 1. Cells come as text, without padding."""
    with reading(path, encoding):
        require_fair_gzip(path)
        with open_text(path, encoding) as file:
            written = list(file) or [""]
    lines = pd.Series(written, pd.RangeIndex(1, len(written) + 1), "str").str.rstrip("\r\n" + END_OF_FILE)
    lines = lines[lines.str.strip() != ""]
    if lines.empty:
        raise InputError(f"{path} is empty. Download or export it again.")
    _check_lines(path, lines, max(last for _, last in fields.values()), encoding, written[-1].endswith(("\r", "\n")))
    room = len(lines) * sum(last - first + 1 for first, last in fields.values())
    if room > max(HARMLESS_BYTES, MOST_UNPACKING * lines.str.len().sum()):
        raise InputError(
            f"{path} has a layout whose fields take over {MOST_UNPACKING} times the room of its lines, which is the "
            "limit. Check that the layout is this file's."
        )
    cells = pd.DataFrame({name: lines.str[first - 1 : last].str.strip() for name, (first, last) in fields.items()})
    return Table(str(path), cells.where(cells != ""), decimal_mark=None)
