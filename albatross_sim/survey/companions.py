"""The columns in which a survey reports who came along and who drove."""

import numpy as np
import pandas as pd

from albatross_sim.tables.cells import Id
from albatross_sim.tables.problems import Complain

NAMING_COLUMNS = ("companions", "driver_id")
# In place of a person's id: no member at all, and a member who is not in the table of persons.
NOBODY, UNLISTED = "none", "unlisted"
SEPARATOR = ";"
# What else may stand between ids, also where a program has printed a list.
OTHER_SEPARATORS = r"""[\s,|\[\]'"]+"""


class Ids:
    """The kind of a cell that lists ids, as text or as a list."""

    def parse(self, cells: pd.Series, decimal_mark: str | None, complain: Complain) -> pd.Series:
        if cells.dtype == object or isinstance(cells.dtype, pd.ArrowDtype):
            cells = cells.astype(object).map(_as_text)
        return Id().parse(cells, decimal_mark, complain)


def _as_text(cell: object) -> object:
    if isinstance(cell, list | tuple | set | np.ndarray):
        return SEPARATOR.join(sorted(map(str, cell))) or NOBODY
    return cell


def listed(cells: pd.Series, separators: str = SEPARATOR) -> pd.Series:
    """Each entry of each cell, on the cell's own index."""
    entries = cells.dropna().str.split(separators, regex=True).explode().astype("str").str.strip()
    return entries[entries != ""]


def relisted(entries: pd.Series, index: pd.Index) -> pd.Series:
    """The reverse of `listed`."""
    cells = (entries.astype(object) + SEPARATOR).groupby(level=0).sum().astype("str")
    return cells.str.removesuffix(SEPARATOR).reindex(index)


def named_members(trips: pd.DataFrame) -> pd.Series:
    """The other members whom each trip names as a companion or as its driver, on the trip's index."""
    columns = trips.reindex(columns=list(NAMING_COLUMNS)).astype("str")
    named = pd.concat([listed(columns["companions"]), columns["driver_id"].dropna()])
    return named[(named != NOBODY) & (named != trips["person_id"][named.index])]
