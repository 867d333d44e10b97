"""A finished comparison, and its files."""

from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from albatross_sim.comparison.indicators import INDICATORS, Indicator
from albatross_sim.errors import InputError
from albatross_sim.reprs import outline
from albatross_sim.storage.outputs import read_json, require_format, write_json

FORMAT_VERSION = 1
ABOUT_FILE = "comparison.json"
TABLES = ("differences", "switches")


@dataclass(frozen=True)
class Comparison:
    """What changes from a base to each other scenario. The intervals cover simulation noise only.

    `differences` has scenario, by, group, indicator, base, value, change, low, high and percent.
    `switches` has scenario, from_mode, to_mode, trips, by and group. Trips that keep their mode are not in it.
    """

    differences: pd.DataFrame
    switches: pd.DataFrame
    about: dict[str, Any]
    warnings: list[str]

    __repr__ = outline

    @property
    def indicators(self) -> dict[str, Indicator]:
        """What each indicator in `differences` is, by its name."""
        listed = self.about.get("indicators")
        return {name: Indicator(**fields) for name, fields in listed.items()} if listed else INDICATORS

    def contrasts(self, scenario: str) -> list[str]:
        """What sets the scenario apart from the base besides levers, in sentences."""
        return list(chain.from_iterable(self.about["scenarios"][scenario].get("contrasts", {}).values()))

    def to_dict(self) -> dict[str, Any]:
        """Everything, ready for JSON."""
        tables = {name: _records(getattr(self, name)) for name in TABLES}
        return {"about": self.about, "warnings": self.warnings} | tables


def _records(table: pd.DataFrame) -> list[dict[str, Any]]:
    return table.astype(object).where(table.notna(), None).to_dict("records")


def write_comparison(comparison: Comparison, folder: Path | str) -> None:
    """Write into a folder that exists. The JSON file repeats the differences for all people."""
    for name in TABLES:
        getattr(comparison, name).to_parquet(Path(folder) / f"{name}.parquet", index=False)
    content = {
        "format_version": FORMAT_VERSION,
        "about": comparison.about,
        "warnings": comparison.warnings,
        "headline": _records(comparison.differences[comparison.differences["by"] == "all"]),
    }
    write_json(Path(folder) / ABOUT_FILE, content)


def read_comparison(folder: Path | str) -> Comparison:
    """Open a folder that `compare` wrote."""
    path = Path(folder) / ABOUT_FILE
    if not path.is_file():
        raise InputError(f"{folder} has no {ABOUT_FILE}. Name a folder that `albatross compare` wrote.")
    content = read_json(path)
    require_format(path, content, FORMAT_VERSION)
    try:
        differences, switches = (pd.read_parquet(path.with_name(f"{name}.parquet")) for name in TABLES)
        return Comparison(differences, switches, content["about"], content["warnings"])
    except (OSError, KeyError, pa.ArrowException) as error:
        raise InputError(f"{folder} is incomplete or damaged ({error}). Compare the runs again.") from error
