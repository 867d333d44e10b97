"""Reading one CSV or Parquet file into a table of raw cells."""

import csv
import re
from collections.abc import Collection
from itertools import islice
from pathlib import Path

import pandas as pd
import pyarrow as pa

from albatross_sim.errors import InputError
from albatross_sim.survey.problems import Table

SEPARATORS = ",;\t|"
MOST_TITLE_ROWS = 30


def plain_name(text: object) -> str:
    """A header or label without regard to case, padding, spaces or hyphens."""
    return re.sub(r"[\s_-]+", "_", str(text).strip().lower())


def find_table(folder: Path, name: str) -> Path | None:
    """The file in `folder` that holds the table `name`, if there is one."""
    found = sorted(p for p in folder.iterdir() if p.name.lower() in (f"{name}.csv", f"{name}.parquet"))
    if len(found) > 1:
        raise InputError(f"{folder} has both {found[0].name} and {found[1].name}. Remove one of them.")
    return found[0] if found else None


def read_table(path: Path, columns: Collection[str]) -> Table:
    """Read a file whose header is the row that names most of `columns`."""
    if not path.exists():
        raise InputError(f"{path} does not exist. Check the path.")
    try:
        if path.suffix.lower() == ".parquet":
            return frame_table(pd.read_parquet(path), str(path))
        return _read_csv(path, columns)
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as 'CSV UTF-8'.") from error
    except (pa.ArrowException, csv.Error, pd.errors.ParserError) as error:
        raise InputError(
            f"{path} cannot be read: {str(error).strip()}. Mend that row, or save the table again."
        ) from error


def frame_table(frame: pd.DataFrame, source: str) -> Table:
    """A DataFrame as a table, its rows numbered from 1."""
    named_levels = [name for name in frame.index.names if name is not None and name not in frame]
    frame = frame.reset_index(named_levels) if named_levels else frame
    return Table(source, frame.set_axis(pd.RangeIndex(1, len(frame) + 1)))


def _find_header(path: Path, columns: Collection[str]) -> tuple[int, str]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        lines = list(islice(file, MOST_TITLE_ROWS))
    # A zone's polygon can be longer than the csv module expects a field to be.
    csv.field_size_limit(max(csv.field_size_limit(), sum(map(len, lines))))
    best, header_row, separator = 0, 0, ","
    for candidate in SEPARATORS:
        for row, cells in enumerate(csv.reader(lines, delimiter=candidate, skipinitialspace=True)):
            named = len({plain_name(cell) for cell in cells}.intersection(columns))
            if named > best:
                best, header_row, separator = named, row, candidate
    if best == 0:
        raise InputError(
            f"{path} has no header in its first {MOST_TITLE_ROWS} rows. Add a row that names the "
            f"columns ({', '.join(columns)}), separated by commas, semicolons or tabs."
        )
    return header_row, separator


def _read_csv(path: Path, columns: Collection[str]) -> Table:
    header_row, separator = _find_header(path, columns)
    cells = pd.read_csv(
        path, sep=separator, header=None, skiprows=header_row, dtype=str, encoding="utf-8-sig",
        na_filter=False, skip_blank_lines=False, skipinitialspace=True,
    )  # fmt: skip
    cells.index += header_row + 1
    cells = cells.apply(lambda column: column.str.strip())
    header, body = cells.iloc[0], cells.iloc[1:]
    filled = body != ""
    repeats_header = (body == header).all(axis=1)
    body = body.where(filled).loc[filled.any(axis=1) & ~repeats_header, filled.any() | (header != "")]
    body.columns = [header[position] or f"column_{position + 1}" for position in body.columns]
    return Table(str(path), body, decimal_mark="." if separator == "," else None)
