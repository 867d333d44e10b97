"""Travel time and distance by mode, learned from a survey's reported trips."""

from functools import cache

import numpy as np
import pandas as pd
from pydantic import BaseModel

from albatross_sim.region.distance import ROUTE_KM_PER_CROW_KM, crow_km_matrix
from albatross_sim.region.skims import UNREACHABLE, Skims, quickest_of
from albatross_sim.vocabulary import BIKE, CAR, MODES, PASSENGER, PERIODS, TOP_KM_PER_HOUR, WALK

FEWEST_TRIPS_PER_KNOT = 30
MOST_KNOTS = 16
REACH_QUANTILE = 0.998
ROWS_AT_ONCE = 256

# For a mode that the survey hardly has: minutes before moving, km/h, and reach in crow-fly km.
ASSUMED = {
    "car": (4, 40, None),
    "passenger": (4, 40, None),
    "transit": (12, 20, None),
    "bike": (2, 14, 20.0),
    "walk": (1, 4.5, 5.0),
}
# A learned time implies no more than this, which is quick for the mode but not its top speed.
BRISK_KM_PER_HOUR = {"car": 110, "passenger": 110, "transit": 160, "bike": 22, "walk": 6}
# Respondents round their times by this many minutes.
ROUNDING_MINUTES = 5


class Curve(BaseModel):
    """Straight lines through rising knots, level before the first and at `slope` after the last."""

    x: list[float]
    y: list[float]
    slope: float

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return np.interp(x, self.x, self.y) + self.slope * np.maximum(x - self.x[-1], 0)


class ModeCurves(BaseModel):
    """One mode's trips: between zones by crow-fly distance, within a zone by its radius."""

    minutes: Curve
    km: Curve
    minutes_within: Curve
    km_within: Curve
    reach_km: float | None
    learned: bool


def _knots(x: np.ndarray, y: np.ndarray, weight: np.ndarray, least_slope: float) -> tuple[list[float], list[float]]:
    """Weighted means over groups of similar x, with each group's wildest values of y pulled in."""
    groups = min(MOST_KNOTS, len(x) // FEWEST_TRIPS_PER_KNOT)
    # Groups shrink towards the long trips, which are few but span most of the range.
    shares = 1 - np.linspace(1, 0, groups + 1)[1:-1] ** 1.5
    group = np.searchsorted(np.quantile(x, shares), x)
    xs, ys = [], []
    for members in (group == g for g in np.unique(group)):
        tamed = np.clip(y[members], *np.quantile(y[members], [0.1, 0.9]))
        xs.append(float(np.average(x[members], weights=weight[members])))
        ys.append(float(np.average(tamed, weights=weight[members])))
    rise = least_slope * np.array(xs)
    return xs, (np.maximum.accumulate(ys - rise) + rise).tolist()


def _fit_curves(trips: pd.DataFrame, mode: str, within: bool) -> tuple[Curve, Curve]:
    """Minutes and kilometres against `crow`."""
    start_minutes, km_per_hour, _ = ASSUMED[mode]
    if len(trips) < FEWEST_TRIPS_PER_KNOT:
        pace = ROUTE_KM_PER_CROW_KM * 60 / km_per_hour
        return Curve(x=[0], y=[start_minutes], slope=pace), Curve(x=[0], y=[0], slope=ROUTE_KM_PER_CROW_KM)
    crow, weight = trips["crow"].to_numpy(), trips["weight"].to_numpy()
    # Nobody covers a further kilometre at more than the mode's top speed.
    x, minutes = _knots(crow, trips["minutes"].to_numpy(), weight, 0 if within else 60 / TOP_KM_PER_HOUR[mode])
    _, km = _knots(crow, trips["km"].to_numpy(), weight, 0)
    km_slope = 0.0 if within else ROUTE_KM_PER_CROW_KM
    pace = minutes[-1] / km[-1] if km[-1] > 0 else 60 / km_per_hour
    return Curve(x=x, y=minutes, slope=km_slope * pace), Curve(x=x, y=km, slope=km_slope)


def learn_travel(
    trips: pd.DataFrame, weight: np.ndarray, zones: pd.DataFrame, given: Skims | None = None
) -> list[ModeCurves]:
    """Curves for each mode from the reported durations, and from `distance_km` where trips have it."""
    origin, destination = (pd.Index(zones["zone_id"]).get_indexer(trips[c]) for c in ("origin", "destination"))
    within, matrix = origin == destination, crow_km_matrix(zones, given)
    crow = matrix[origin, destination]
    minutes = (trips["arrive"] - trips["depart"]).clip(lower=1)
    # Walkers and cyclists cross only a corner of a large zone, which their time gives away.
    speed_limit = trips["mode"].map({mode: ASSUMED[mode][1] for mode in (MODES[WALK], MODES[BIKE])})
    inferred_km = pd.Series(np.fmin(ROUTE_KM_PER_CROW_KM * crow, minutes * speed_limit / 60), trips.index)
    km = trips.get("distance_km", inferred_km).fillna(inferred_km)
    facts = pd.DataFrame({"crow": crow, "minutes": minutes, "km": km, "weight": weight}, dtype=float)
    # A trip that could not have bridged the gap between its zones' edges has a wrong zone.
    gap = crow - matrix[origin, origin] - matrix[destination, destination]
    is_possible = 60 * gap <= trips["mode"].map(TOP_KM_PER_HOUR) * (minutes + ROUNDING_MINUTES)
    counts = (weight > 0) & is_possible.to_numpy()

    curves = []
    for mode in MODES:
        used = (trips["mode"] == mode).to_numpy() & counts
        between = facts[used & ~within]
        learned = len(between) >= FEWEST_TRIPS_PER_KNOT
        reach = ASSUMED[mode][2]
        if reach and learned:
            reach = max(reach, float(between["crow"].quantile(REACH_QUANTILE)))
        minutes_between, km_between = _fit_curves(between, mode, within=False)
        minutes_within, km_within = _fit_curves(facts[used & within], mode, within=True)
        curves.append(
            ModeCurves(
                minutes=minutes_between, km=km_between, minutes_within=minutes_within, km_within=km_within,
                reach_km=reach, learned=learned,
            )
        )  # fmt: skip
    return curves


def _on_curves(between: Curve, within: Curve, crow: np.ndarray, least: np.ndarray | float = 0) -> np.ndarray:
    """`least` holds between zones only."""
    matrix = np.empty(crow.shape, np.float32)
    for first in range(0, len(crow), ROWS_AT_ONCE):
        matrix[first : first + ROWS_AT_ONCE] = between(crow[first : first + ROWS_AT_ONCE])
    np.maximum(matrix, least, out=matrix, casting="same_kind")
    np.fill_diagonal(matrix, within(np.diag(crow)))
    return matrix


def _learned_minutes(curves: ModeCurves, crow: np.ndarray, km: np.ndarray, km_per_hour: float) -> np.ndarray:
    minutes = np.maximum(_on_curves(curves.minutes, curves.minutes_within, crow), km * np.float32(60 / km_per_hour))
    if curves.reach_km is not None:
        minutes[(crow > curves.reach_km) & ~np.eye(len(crow), dtype=bool)] = UNREACHABLE
    return np.clip(minutes, 1, UNREACHABLE, out=minutes)


def build_skims(curves: list[ModeCurves], zones: pd.DataFrame, given: Skims | None = None) -> Skims:
    """A region's own skims, with the learned curves for what they lack. A passenger goes as a driver does.

    Only short trips between far zones get reported, so curves flatten. Here no trip is shorter than the straight
    line, and a time or distance that is inferred gives way where the two would make too high a speed.
    """
    minutes, km = (dict(given.minutes), dict(given.km)) if given else ({}, {})
    if CAR in minutes:
        minutes.setdefault(PASSENGER, minutes[CAR])
    crow, road_km = cache(lambda: crow_km_matrix(zones, given)), km.get(CAR)
    for mode, curve in enumerate(curves):
        if mode not in km:
            km[mode] = _on_curves(curve.km, curve.km_within, crow(), crow()) if road_km is None else road_km
            if mode in minutes:
                most = quickest_of(minutes[mode]) * np.float32(TOP_KM_PER_HOUR[MODES[mode]] / 60)
                km[mode] = km[mode] if (km[mode] <= most).all() else np.minimum(km[mode], most)
        if mode not in minutes:
            minutes[mode] = (_learned_minutes(curve, crow(), km[mode], BRISK_KM_PER_HOUR[MODES[mode]]),) * len(PERIODS)
    return Skims(dict(sorted(minutes.items())), dict(sorted(km.items())), given.tolls if given else ())
