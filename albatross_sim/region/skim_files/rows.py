"""Which row is which zone, in a matrix that does not say."""

from pathlib import Path

import numpy as np

from albatross_sim.errors import InputError
from albatross_sim.region.skim_files.checks import FEWEST_ZONES_TO_COMPARE, SkimZones, likeness
from albatross_sim.region.skim_files.settings import FileSettings

# The reading that the centroids settle on is this like them, and has at most this share of any other's misfit.
LEAST_LIKENESS, MOST_MISFIT = 0.7, 0.7
ZONES_COMPARED = 200
EXTERNALS_LAST, EXTERNALS_FIRST = 'externals = "last"', 'externals = "first"'


def _readings(numbers: np.ndarray, size: int, settings: FileSettings) -> dict[str, np.ndarray]:
    """Each zone's row, by the line of skims.toml that asks for it. The first is the usual one."""
    rank = np.argsort(np.argsort(numbers))
    in_order = {EXTERNALS_LAST: rank, EXTERNALS_FIRST: rank + size - len(rank)}
    if settings.first_zone is not None:
        return {f"first_zone = {settings.first_zone}": numbers - settings.first_zone}
    if settings.externals or size == len(numbers):
        line = EXTERNALS_FIRST if settings.externals == "first" else EXTERNALS_LAST
        return {line: in_order[line]}
    return {f"first_zone = {first}": numbers - first for first in (min(int(numbers.min()), 1), 0)} | in_order


def _is_closer(rows: np.ndarray, others: np.ndarray, matrix: np.ndarray, crow: np.ndarray) -> bool:
    """Whether one reading is plainly more like the centroids than another, in the zones where they differ."""
    zones = np.flatnonzero(rows != others)
    zones = zones[:: len(zones) // ZONES_COMPARED + 1]
    own, other = (np.nan_to_num(likeness(matrix[np.ix_(at[zones], at)], crow[zones])).mean() for at in (rows, others))
    return bool(own >= LEAST_LIKENESS and 1 - own < MOST_MISFIT * (1 - other))


def _possible(readings: dict[str, np.ndarray], size: int) -> dict[str, np.ndarray]:
    """The different readings that stay within the matrix."""
    possible: dict[str, np.ndarray] = {}
    for line, rows in readings.items():
        if rows.min() >= 0 and rows.max() < size and not any((rows == known).all() for known in possible.values()):
            possible[line] = rows
    return possible


def _is_plain(rows: np.ndarray, matrix: np.ndarray) -> bool:
    """Whether finding the zones by their numbers leaves no doubt, even with no centroids to compare."""
    # A tool fills the row of a number that no zone has with one value.
    skipped = matrix[np.setdiff1d(np.arange(rows.min(), rows.max()), rows)]
    skipped[~(skipped > 0)] = np.nan
    are_unused = not (np.fmin.reduce(skipped, axis=1) < np.fmax.reduce(skipped, axis=1)).any()
    return are_unused and (len(skipped) > 0 or rows.min() == 0 or rows.max() == len(matrix) - 1)


def rows_by_number(path: Path, matrix: np.ndarray, zones: SkimZones, settings: FileSettings) -> tuple[np.ndarray, str]:
    """Each zone's row, or -1, and the line of skims.toml that says the same. `matrix` holds distances or times."""
    if not zones.ids.str.fullmatch(r"\d{1,15}").all():
        raise InputError(f"{path} has no lookup, and the zone ids are not numbers. Add a lookup of the ids.")
    numbers, size = zones.ids.astype("int64").to_numpy(), len(matrix)
    readings = _readings(numbers, size, settings)
    usual, possible = next(iter(readings)), _possible(readings, size)
    if len(readings) == 1 or not possible:
        return np.where((readings[usual] >= 0) & (readings[usual] < size), readings[usual], -1), usual
    if zones.crow is not None and len(numbers) >= FEWEST_ZONES_TO_COMPARE:
        for line, rows in possible.items():
            if all(_is_closer(rows, other, matrix, zones.crow) for other in possible.values() if other is not rows):
                return rows, line
    if usual in possible and _is_plain(readings[usual], matrix):
        return readings[usual], usual
    why = "the zones have no lon and lat to" if zones.crow is None else "the zones' lon and lat do not"
    raise InputError(
        f"{path} has {size:,} rows for {len(numbers):,} zones and no lookup, and {why} show which row is which zone. "
        "Add a lookup of the zone ids, or write one line in skims.toml: first_zone = 1 if row n is zone n, or "
        f'{EXTERNALS_LAST} (or "first") if the zones follow each other in rising order with the other rows after '
        "(or before) them."
    )
