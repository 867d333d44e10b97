"""The table that says where each field of a fixed-width file is."""

from collections.abc import Collection
from pathlib import Path

import numpy as np
import pandas as pd

from albatross_sim.errors import InputError
from albatross_sim.survey.importers.mapping.settings import Layout
from albatross_sim.tables.expression_columns import Columns
from albatross_sim.tables.files import read_table
from albatross_sim.tables.grid import plain_name, require_few_columns

LONGEST_LINE = 100_000


def _positions(rows: Columns, name: str, cure: str) -> np.ndarray:
    numbers = rows.numbers(name)
    is_whole = (numbers >= 1) & (numbers <= LONGEST_LINE) & (numbers == np.floor(numbers))
    rows.refuse(~is_whole, name, f"is not a whole number from 1 to {LONGEST_LINE:,}", cure)
    return numbers.astype(int)


def read_layout(folder: Path, layout: Layout, wanted: Collection[str], encoding: str) -> dict[str, tuple[int, int]]:
    """Each field's first and last position. A name that is not `wanted`, such as FILLER, may repeat."""
    headers = [layout.field, layout.position, layout.end or layout.width]
    table = read_table(folder / layout.file, headers, encoding=layout.encoding or encoding, sheet=layout.sheet)
    rows = Columns(table, np.arange(len(table.frame)))
    # A heading between the fields has no position.
    rows = rows.keeping(~(rows.is_empty(headers[1]) & rows.is_empty(headers[2])))
    if layout.keep:
        rows = rows.keeping(rows.flags(layout.keep, "the layout's `keep`"))
    if not len(rows):
        cure = f"Loosen the layout's `keep`, `{layout.keep}`." if layout.keep else "Add a row for each."
        raise InputError(f"{table.source} gives no fields. {cure}")
    require_few_columns(table.source, len(rows))
    names = rows.labels(layout.field)
    names = names.fillna(pd.Series([f"row_{row} of the layout" for row in names.index], names.index))
    plain = names.map(plain_name)
    cure = "If the layout covers several files, choose this file's rows with the layout's `keep`."
    repeats = plain.duplicated() & plain.isin(set(map(plain_name, wanted)))
    rows.refuse(repeats, layout.field, "is also in an earlier row", cure)
    first = _positions(rows, layout.position, "Count the first character of a line as 1.")
    if layout.end:
        last = _positions(rows, layout.end, "Give the position of the field's last character.")
        rows.refuse(last < first, layout.end, "is before the field's start", "If it is a width, name it in `width`.")
    else:
        last = first + _positions(rows, layout.width, "Give the field's number of characters.") - 1
    return {name: (start, end) for start, end, name in sorted(zip(first.tolist(), last.tolist(), names, strict=True))}
