"""Travel time, distance and cost by mode, learned from a survey's reported trips."""

from functools import cache

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, NonNegativeFloat, PositiveFloat

from albatross_sim.region.distance import ROUTE_KM_PER_CROW_KM, crow_km_matrix
from albatross_sim.region.skims import UNREACHABLE, Skims
from albatross_sim.vocabulary import BIKE, CAR, MODES, PASSENGER, PERIODS, WALK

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


class Prices(BaseModel):
    """What travel costs. Surveys do not record this, so these are stated, in euros by default."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    car_per_km: NonNegativeFloat = 0.12
    transit_fare: NonNegativeFloat = 1.0
    transit_per_km: NonNegativeFloat = 0.05
    # Money an hour. It turns cost into minutes, so every response to cost rests on it.
    value_of_time: PositiveFloat = 10.0

    def minutes_worth(self, money: np.ndarray) -> np.ndarray:
        return money * (60 / self.value_of_time)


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


def _knots(x: np.ndarray, y: np.ndarray, weight: np.ndarray) -> tuple[list[float], list[float]]:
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
    return xs, np.maximum.accumulate(ys).tolist()


def _fit_curves(trips: pd.DataFrame, mode: str, within: bool) -> tuple[Curve, Curve]:
    """Minutes and kilometres against `crow`."""
    start_minutes, km_per_hour, _ = ASSUMED[mode]
    if len(trips) < FEWEST_TRIPS_PER_KNOT:
        pace = ROUTE_KM_PER_CROW_KM * 60 / km_per_hour
        return Curve(x=[0], y=[start_minutes], slope=pace), Curve(x=[0], y=[0], slope=ROUTE_KM_PER_CROW_KM)
    x, minutes = _knots(*trips[["crow", "minutes", "weight"]].to_numpy().T)
    _, km = _knots(*trips[["crow", "km", "weight"]].to_numpy().T)
    km_slope = 0.0 if within else ROUTE_KM_PER_CROW_KM
    pace = minutes[-1] / km[-1] if km[-1] > 0 else 60 / km_per_hour
    return Curve(x=x, y=minutes, slope=km_slope * pace), Curve(x=x, y=km, slope=km_slope)


def learn_travel(
    trips: pd.DataFrame, weight: np.ndarray, zones: pd.DataFrame, given: Skims | None = None
) -> list[ModeCurves]:
    """Curves for each mode from the reported durations, and from `distance_km` where trips have it."""
    origin, destination = (pd.Index(zones["zone_id"]).get_indexer(trips[c]) for c in ("origin", "destination"))
    within = origin == destination
    crow = crow_km_matrix(zones, given)[origin, destination]
    minutes = (trips["arrive"] - trips["depart"]).clip(lower=1)
    # Walkers and cyclists cross only a corner of a large zone, which their time gives away.
    speed_limit = trips["mode"].map({mode: ASSUMED[mode][1] for mode in (MODES[WALK], MODES[BIKE])})
    inferred_km = pd.Series(np.fmin(ROUTE_KM_PER_CROW_KM * crow, minutes * speed_limit / 60), trips.index)
    km = trips.get("distance_km", inferred_km).fillna(inferred_km)
    facts = pd.DataFrame({"crow": crow, "minutes": minutes, "km": km, "weight": weight}, dtype=float)

    curves = []
    for mode in MODES:
        used = (trips["mode"] == mode).to_numpy() & (weight > 0)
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


def _on_curves(between: Curve, within: Curve, crow: np.ndarray) -> np.ndarray:
    matrix = np.empty(crow.shape, np.float32)
    for first in range(0, len(crow), ROWS_AT_ONCE):
        matrix[first : first + ROWS_AT_ONCE] = between(crow[first : first + ROWS_AT_ONCE])
    np.fill_diagonal(matrix, within(np.diag(crow)))
    return matrix


def build_skims(curves: list[ModeCurves], zones: pd.DataFrame, given: Skims | None = None) -> Skims:
    """A region's own skims, with the learned curves for what they lack. A passenger goes as a driver does."""
    minutes, km = (dict(given.minutes), dict(given.km)) if given else ({}, {})
    if CAR in minutes:
        minutes.setdefault(PASSENGER, minutes[CAR])
    if CAR in km:
        km = dict.fromkeys(range(len(MODES)), km[CAR]) | km
    crow = cache(lambda: crow_km_matrix(zones, given))
    for mode, curve in enumerate(curves):
        if mode not in km:
            km[mode] = _on_curves(curve.km, curve.km_within, crow())
        if mode not in minutes:
            matrix = _on_curves(curve.minutes, curve.minutes_within, crow())
            if curve.reach_km is not None:
                matrix[(crow() > curve.reach_km) & ~np.eye(len(zones), dtype=bool)] = UNREACHABLE
            minutes[mode] = (np.clip(matrix, 1, UNREACHABLE, out=matrix),) * len(PERIODS)
    return Skims(dict(sorted(minutes.items())), dict(sorted(km.items())), given.tolls if given else ())
