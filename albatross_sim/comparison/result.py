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

    Attributes
    ----------
    differences
        A table with the columns scenario, by, group, indicator, base, value, change, low, high and percent. The rows
        whose `by` is "all" are for everybody.
    switches
        A table of the trips that changed mode, with the columns scenario, from_mode, to_mode, trips, by and group.
    about
        What was compared, and how.
    warnings
        Sentences on what to keep in mind when reading the differences.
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
    """Write a comparison's two tables and `comparison.json`, which repeats the differences for everybody.

    Parameters
    ----------
    comparison
        What `compare_runs` gave.
    folder
        A folder that exists.
    """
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
    """Open a stored comparison.

    Parameters
    ----------
    folder
        A folder that `compare` or `write_comparison` wrote.

    Returns
    -------
    Comparison
        Its tables, description and warnings.

    Examples
    --------
    >>> albatross.write_comparison(albatross.compare_runs([run], {"again": [run]}), ".")
    >>> len(albatross.read_comparison(".").switches)
    0
    """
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
