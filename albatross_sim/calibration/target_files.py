"""Reading targets from TOML or from a table, as values by kind and name. `Targets` checks what they say."""

from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import Field

from albatross_sim.errors import InputError
from albatross_sim.tables.cells import Kind, Label, Number, without_missing_marks
from albatross_sim.tables.files import plain_name, read_table
from albatross_sim.tables.problems import Problems
from albatross_sim.tables.toml import Section, read_settings

SHARES, RATES, LENGTHS = KINDS = ("mode_shares", "trips_per_person", "mean_km")
COLUMNS = ("kind", "name", "value")


class _TargetFile(Section):
    mode_shares: dict[str, Any] = Field(default_factory=dict)
    trips_per_person: dict[str, Any] = Field(default_factory=dict)
    mean_km: dict[str, Any] = Field(default_factory=dict)


def read_target_toml(path: Path) -> dict[str, dict[str, Any]]:
    return read_settings(path, _TargetFile).model_dump()


def read_target_table(path: Path) -> dict[str, dict[str, Any]]:
    table, problems = read_table(path, COLUMNS), Problems()
    frame = table.frame.rename(columns=plain_name)
    for column in COLUMNS:
        if list(frame).count(column) != 1:
            raise InputError(f"{path} needs exactly one column named {column}. Its columns are {', '.join(COLUMNS)}.")

    def complain(column: str, bad: pd.Series, fault: str, cure: str) -> None:
        problems.add(table.source, column, frame[column][bad], fault, cure)

    def parsed(column: str, kind: Kind, cells: pd.Series) -> pd.Series:
        return kind.parse(cells, table.decimal_mark, lambda bad, fault, cure: complain(column, bad, fault, cure))

    cells = {column: without_missing_marks(frame[column].astype("str")) for column in COLUMNS}
    for column in COLUMNS:
        complain(column, cells[column].isna(), "is not allowed here", "Fill it in, or remove the row.")
    is_percent = cells["value"].str.endswith("%", na=False)
    kinds = parsed("kind", Label(KINDS, {"mode_share": SHARES}), cells["kind"])
    values = parsed("value", Number(), cells["value"].str.removesuffix("%").str.strip())
    problems.raise_if_any()
    names = cells["name"].map(plain_name)
    complain("name", pd.concat([kinds, names], axis=1).duplicated(), "is given twice", "Remove one of the rows.")
    problems.raise_if_any()

    parts: dict[str, dict[str, Any]] = {kind: {} for kind in KINDS}
    for kind, name, value, percent in zip(kinds, names, values, is_percent, strict=True):
        parts[kind][name] = f"{value}%" if percent else value
    return parts
