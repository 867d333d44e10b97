"""The headline figures of days that were played out."""

from collections.abc import Mapping
from typing import Any

from albatross_sim.report.charts import Cell, Figure, Table
from albatross_sim.report.style import number, words


def _headline(about: Mapping[str, Any]) -> Mapping[str, float | None]:
    return about.get("execution", {}).get("headline", {})


def _written(value: float | None) -> str:
    """With about three figures, and no decimals on a whole number."""
    size = abs(value or 0)
    return number(value, 0 if size >= 100 or not size % 1 else 1 if size >= 10 else 2 if size >= 0.1 else 3)


def execution_figures(about: Mapping[str, Any]) -> list[Figure]:
    return [Figure(words(name), _written(value)) for name, value in _headline(about).items()]


def execution_table(base: Mapping[str, Any], others: Mapping[str, Mapping[str, Any]]) -> Table | None:
    """From each run's `about`. None if no run was played out."""
    headlines = [_headline(about) for about in (base, *others.values())]
    names = dict.fromkeys(name for headline in headlines for name in headline)
    rows = [(words(name), [Cell(_written(headline.get(name))) for headline in headlines]) for name in names]
    note = "From the first replication, with no intervals."
    return Table("The day as played out", note, ["", "Base", *others], rows) if rows else None
