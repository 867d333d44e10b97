"""Travel time, distance and cost by mode, learned from a survey's reported trips."""

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, NonNegativeFloat, PositiveFloat

from albatross_sim.region.distance import crow_km, paired_crow_km, zone_radius_km
from albatross_sim.region.skims import UNREACHABLE, Skims
from albatross_sim.vocabulary import BIKE, MODES, WALK

ROUTE_KM_PER_CROW_KM = 1.3
FEWEST_TRIPS_PER_KNOT = 30
MOST_KNOTS = 16
REACH_QUANTILE = 0.998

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


def learn_travel(trips: pd.DataFrame, weight: np.ndarray, zones: pd.DataFrame) -> list[ModeCurves]:
    """Curves for each mode from the reported durations, and from `distance_km` where trips have it."""
    origin, destination = (pd.Index(zones["zone_id"]).get_indexer(trips[c]) for c in ("origin", "destination"))
    within = origin == destination
    crow = paired_crow_km(zones.iloc[origin], zones.iloc[destination])
    crow = np.where(within, zone_radius_km(zones)[origin], crow)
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


def build_skims(curves: list[ModeCurves], zones: pd.DataFrame) -> Skims:
    """Apply learned curves to the centroids of any region."""
    crow, radius = crow_km(zones, zones), zone_radius_km(zones)
    shape = (len(MODES), len(zones), len(zones))
    minutes, km = np.empty(shape, np.float32), np.empty(shape, np.float32)
    for mode, curve in enumerate(curves):
        minutes[mode], km[mode] = curve.minutes(crow), curve.km(crow)
        if curve.reach_km is not None:
            minutes[mode][crow > curve.reach_km] = UNREACHABLE
        np.fill_diagonal(minutes[mode], curve.minutes_within(radius))
        np.fill_diagonal(km[mode], curve.km_within(radius))
    return Skims.all_day(list(np.clip(minutes, 1, UNREACHABLE, out=minutes)), list(km))
