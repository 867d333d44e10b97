"""Typing the columns of a table of nodes, links or demand."""

from collections.abc import Mapping

import pandas as pd

from albatross_sim.survey.schema import Column, parse_column
from albatross_sim.tables.grid import header_key
from albatross_sim.tables.problems import Problems, Table


def parse_columns(table: Table, columns: Mapping[str, Column], problems: Problems) -> pd.DataFrame:
    """Those of `columns` that the table has, in any letter case. The rest of the table is left out."""
    keys, parsed = pd.Index([header_key(header) for header in table.frame]), {}
    for name, column in columns.items():
        found = table.frame.loc[:, keys == header_key(name)]
        if found.shape[1] == 1:
            parsed[name] = parse_column(table, found.iloc[:, 0], column, problems)
        elif found.shape[1] > 1:
            problems.add_whole(table.source, f"has two columns named {name}", "Remove or rename one.", name)
        elif column.required:
            problems.add_whole(table.source, f"has no column {name}", "Add it, or rename the one that is it.", name)
    return pd.DataFrame(parsed, table.frame.index)
