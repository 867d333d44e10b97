"""Finding the table in a grid of text cells, as a CSV file or a sheet holds it."""

import re
from collections.abc import Collection, Iterable, Sequence

import pandas as pd

from albatross_sim.errors import InputError

MOST_TITLE_ROWS = 30
MOST_COLUMNS = 5_000
# Real tables pack to a fifth or a thirtieth. A file that packs far better is made to exhaust memory.
MOST_UNPACKING = 200
HARMLESS_BYTES = 50_000_000


def plain_name(text: object) -> str:
    """A header or label without regard to case, padding, spaces or hyphens."""
    return re.sub(r"[\s_-]+", "_", str(text).strip().lower())


def header_key(text: object) -> str:
    """A header as it is matched, so that `ZoneID` is `zone_id`."""
    return plain_name(text).replace("_", "")


def find_header(rows: Iterable[Sequence[str]], columns: Collection[str]) -> tuple[int, int]:
    """How many of `columns` the best row names, and the position of the first such row. With none, any word counts."""
    wanted = set(map(header_key, columns))

    def is_name(key: str) -> bool:
        return key in wanted if wanted else bool(re.search(r"[^\W\d]", key))

    named = [sum(map(is_name, set(map(header_key, set(cells))))) for cells in rows] or [0]
    return max(named), named.index(max(named))


def no_header(source: object, columns: Collection[str], more: str = "") -> InputError:
    names = f" ({', '.join(columns)})" if columns else ""
    return InputError(
        f"{source} has no header in its first {MOST_TITLE_ROWS} rows. Add a row that names the columns{names}{more}."
    )


def require_few_columns(source: object, count: int) -> None:
    if count > MOST_COLUMNS:
        raise InputError(f"{source} has {count:,} columns, and the limit is {MOST_COLUMNS:,}. Remove unused ones.")


def require_fair_packing(source: object, packed: int, unpacked: int) -> None:
    if unpacked > max(HARMLESS_BYTES, packed * MOST_UNPACKING):
        raise InputError(
            f"{source} unpacks to more than {MOST_UNPACKING} times its size, which is the limit. "
            "If it is a real table, save it as plain CSV."
        )


def filled_rows(cells: pd.DataFrame, header: Sequence[str]) -> pd.DataFrame:
    """The rows that are neither empty nor the header again, without padding. Empty cells become missing."""
    cells = cells.apply(lambda column: column.str.strip()) if len(cells) else cells
    filled = cells != ""
    repeats_header = pd.Series(True, cells.index)
    for position, name in enumerate(header):
        repeats_header &= cells[position] == name
    return cells.where(filled)[filled.any(axis=1) & ~repeats_header]


def with_names(body: pd.DataFrame, header: Sequence[str]) -> pd.DataFrame:
    """The columns under their headers, less those that have neither a header nor a value."""
    kept = [position for position, name in enumerate(header) if name or body[position].notna().any()]
    return body[kept].set_axis([header[position] or f"column_{position + 1}" for position in kept], axis=1)
