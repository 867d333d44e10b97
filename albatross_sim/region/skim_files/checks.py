"""Refusing skims that cannot be right: wrong units, rows of other zones, impossible speeds and coded tolls."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from albatross_sim.errors import InputError
from albatross_sim.region.distance import ROUTE_KM_PER_CROW_KM, crow_km, has_coordinates, zone_radius_km
from albatross_sim.vocabulary import Mode

MOST_PAIRS_WITHOUT_ROAD = 0.25
MOST_MARKS = 2
# Of the median pair. Below this speed, or above this share of its top speed, a unit is wrong.
SLOWEST_KM_PER_HOUR = {"drive": 3, "lift": 3, "public": 1, "cycle": 4, "walk": 1}
MOST_SHARE_OF_TOP = {"public": 0.5}
# Route over crow-fly distance: the least for the median pair, and the most for the straightest twentieth.
LEAST_DETOUR, MOST_DETOUR = 0.9, 1.7
# A route may start anywhere in a zone, so it can be somewhat shorter than the line between the centroids.
SHORTEST_SHARE_OF_CROW = 0.7
# A mode may have a short cut, such as a footbridge, that the others lack.
SHORTEST_SHARE_OF_OTHERS = 0.5
# Of one zone's distances, the share that may be shorter still.
MOST_TOO_SHORT = 0.15
FEWEST_ZONES_TO_COMPARE = 8
LEAST_LIKENESS_OF_ALL, LEAST_LIKENESS_OF_ONE = 0.5, 0.2
# A trip's time is rounded to whole minutes.
ROUNDING_MINUTES = 0.5
ROWS_AT_ONCE = 256
ROWS_CURE = "Check which row is which zone (lookup, first_zone or externals in skims.toml), and the zones' lon and lat."


@dataclass(frozen=True)
class SkimZones:
    """The zones that skims are read for, in the order of their rows."""

    ids: pd.Series
    # Their lon and lat, in the same order.
    places: pd.DataFrame | None = None

    @cached_property
    def crow(self) -> np.ndarray | None:
        """Kilometres between the centroids, with NaN where two are one point. None without coordinates."""
        if self.places is None or not has_coordinates(self.places):
            return None
        blocks = (self.places.iloc[rows] for rows in _blocks(len(self.ids)))
        crow = np.concatenate([crow_km(block, self.places).astype(np.float32) for block in blocks])
        crow[crow == 0] = np.nan
        return crow

    @cached_property
    def shortest_km(self) -> np.ndarray | None:
        """No route between two zones is shorter than this."""
        if self.places is None or self.crow is None:
            return None
        radius = zone_radius_km(self.places).astype(np.float32)
        return SHORTEST_SHARE_OF_CROW * self.crow - radius[:, None] - radius

    def refuse_pairs(self, path: Path, bad: np.ndarray, fault: Callable[[tuple[int, int]], str], cure: str) -> None:
        if count := np.count_nonzero(bad):
            origin, destination = divmod(int(bad.argmax()), len(bad))
            pair = f"from zone '{self.ids.iloc[origin]}' to zone '{self.ids.iloc[destination]}'"
            more = f" ({count:,} pairs have this fault)" if count > 1 else ""
            raise InputError(f"{path}, {pair}: {fault((origin, destination))}. {cure}{more}")


def _blocks(count: int) -> list[slice]:
    return [slice(first, first + ROWS_AT_ONCE) for first in range(0, count, ROWS_AT_ONCE)]


def ratios(above: np.ndarray, below: np.ndarray) -> pd.Series:
    """For a sample of the pairs that have both values."""
    step = len(above) // 100 + 1
    ratio = (above[::step] / below[::step]).ravel()
    return pd.Series(ratio[np.isfinite(ratio) & (ratio > 0)])


def likeness(rows: np.ndarray, crow: np.ndarray) -> np.ndarray:
    """By row: the correlation of its logarithms with those of the crow-fly distances. NaN if too few vary."""
    known = np.isfinite(rows) & (rows > 0) & (crow > 0)
    count = known.sum(axis=1, keepdims=True)
    logs = [np.log(np.where(known, values, 1), dtype=float) for values in (rows, crow)]
    x, y = ((values - values.sum(axis=1, keepdims=True) / count.clip(1)) * known for values in logs)
    spread = np.sqrt((x * x).sum(axis=1) * (y * y).sum(axis=1))
    return (x * y).sum(axis=1) / np.where(
        (spread > 1e-6) & (count[:, 0] >= FEWEST_ZONES_TO_COMPARE - 1), spread, np.nan
    )


def reach_km(mode: Mode, minutes: np.ndarray) -> np.ndarray:
    """The furthest that anybody gets in this time."""
    return (np.maximum(minutes, 1) + ROUNDING_MINUTES) * (mode.top_km_per_hour / 60)


def nearest_among(names: Iterable[str], modes: Iterable[Mode]) -> Mode | None:
    by_name = {mode.name: mode for mode in modes}
    return next((by_name[name] for name in names if name in by_name), None)


def rough_km(zones: SkimZones, km: Mapping[Mode, np.ndarray], mode: Mode) -> np.ndarray | None:
    """The mode's own distances, or else the best that stand in for them."""
    if km:
        return km[nearest_among(mode.lineage, km) or next(iter(km))]
    return None if zones.crow is None else zones.crow * ROUTE_KM_PER_CROW_KM


def require_roads(path: Path, mode: Mode, minutes: np.ndarray) -> None:
    # A mode of the user's own, such as a shared taxi, may be said to serve only a part of the region.
    lacking = ~np.isfinite(minutes) if mode.stream == mode.rank else np.isnan(minutes)
    np.fill_diagonal(lacking, False)
    if mode.is_in_traffic and lacking.mean() > MOST_PAIRS_WITHOUT_ROAD:
        raise InputError(
            f"{path}: {lacking.mean():.0%} of the pairs of zones have no {mode.name} time, or one of 0 or over "
            "a day. Give every pair in both directions, and check time_unit."
        )


def require_within_a_day(path: Path, mode: Mode, times: np.ndarray, day: float) -> None:
    """A few different values may be marks for no path, but not most of them. `day` is in the file's unit."""
    distinct = np.unique(times[:: len(times) // 100 + 1])
    if (distinct >= day).sum() > max((distinct < day).sum(), MOST_MARKS):
        raise InputError(f"{path}: most {mode.name} times are longer than a day. Check time_unit.")


def require_usual_speed(path: Path, mode: Mode, minutes: np.ndarray, km: np.ndarray) -> None:
    speeds = 60 * ratios(km, minutes)
    slowest = min(SLOWEST_KM_PER_HOUR[mode.kind], mode.usual_km_per_hour / 2)
    fastest = mode.top_km_per_hour * MOST_SHARE_OF_TOP.get(mode.kind, 1)
    if len(speeds) > 1 and not slowest <= speeds.median() <= fastest * 1.001:
        raise InputError(f"{path}: {mode.name} goes at {speeds.median():.3g} km/h. Check time_unit and distance_unit.")


def unlike_the_map(zones: SkimZones, matrix: np.ndarray, *, is_km: bool) -> np.ndarray:
    """By zone: whether its row seems to be another zone's. Distances and road times grow as the crow flies."""
    if (crow := zones.crow) is None or len(crow) < FEWEST_ZONES_TO_COMPARE:
        return np.zeros(len(matrix), bool)
    alike = np.concatenate([likeness(matrix[rows], crow[rows]) for rows in _blocks(len(matrix))])
    if (alike < LEAST_LIKENESS_OF_ALL).mean() > 0.5:
        return alike < LEAST_LIKENESS_OF_ALL
    too_short = (matrix < SHORTEST_SHARE_OF_CROW * crow).sum(axis=1) if is_km else 0
    return (alike < LEAST_LIKENESS_OF_ONE) | (too_short > max(1, MOST_TOO_SHORT * len(crow)))


def refuse_rows(path: Path, zones: SkimZones, what: str, unlike: np.ndarray) -> None:
    if unlike.any():
        raise InputError(
            f"{path}: the {what} from {unlike.sum():,} of the zones, first '{zones.ids.iloc[unlike.argmax()]}', do "
            f"not fit the distances between the centroids, so they seem to be other zones'. {ROWS_CURE}"
        )


def require_usual_detour(path: Path, zones: SkimZones, mode: Mode, km: np.ndarray) -> None:
    if (crow := zones.crow) is None:
        return
    detours = ratios(km, crow)
    is_off = len(detours) and (detours.median() < LEAST_DETOUR or detours.quantile(0.05) > MOST_DETOUR)
    # Public transport is often known for a few roundabout pairs only.
    if is_off and len(km) >= FEWEST_ZONES_TO_COMPARE and mode.kind != "public":
        raise InputError(
            f"{path}: the {mode.name} distances are {detours.median():.3g} times those between the centroids as the "
            f"crow flies, and about {ROUTE_KM_PER_CROW_KM} is usual. Check distance_unit, and the zones' lon and lat."
        )


def require_possible_distances(path: Path, zones: SkimZones, mode: Mode, km: np.ndarray) -> None:
    if (crow := zones.crow) is None:
        return
    zones.refuse_pairs(
        path,
        km < zones.shortest_km,
        lambda at: f"the {mode.name} distance is {km[at]:.3g} km, but the centroids are {crow[at]:.3g} km apart",
        f"Correct it, or leave it empty to have it inferred. {ROWS_CURE}",
    )


def require_possible_times(
    path: Path, zones: SkimZones, mode: Mode, minutes: np.ndarray, km: Mapping[Mode, np.ndarray]
) -> None:
    """`km` has the distances that the file gives, by mode."""
    least = np.full_like(minutes, np.nan)
    for other in (*km.values(), *(() if zones.crow is None else (zones.crow,))):
        np.fmin(least, other * SHORTEST_SHARE_OF_OTHERS, out=least)
    if zones.shortest_km is not None:
        np.fmax(least, zones.shortest_km, out=least)
    np.fill_diagonal(least, 0)
    if mode in km:
        np.copyto(least, km[mode], where=~np.isnan(km[mode]))
    zones.refuse_pairs(
        path,
        least > reach_km(mode, minutes),
        lambda at: (
            f"{mode.name} takes {minutes[at]:.3g} minutes for {least[at]:.3g} km or more, and no such trip is "
            f"faster than {mode.top_km_per_hour:g} km/h"
        ),
        f"Correct the time, or {'correct' if mode in km else 'give'} the {mode.name} distance.",
    )
