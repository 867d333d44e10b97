"""Travel time and distance by mode, learned from a survey's reported trips."""

from collections.abc import Mapping
from functools import cache

import numpy as np
import pandas as pd
from pydantic import BaseModel

from albatross_sim.region.curves import Curve
from albatross_sim.region.distance import ROUTE_KM_PER_CROW_KM, crow_km_matrix
from albatross_sim.region.matrices import least_of, row_spans
from albatross_sim.region.skims import UNREACHABLE, Skims
from albatross_sim.vocabulary import Mode, Vocabulary, first_among

FEWEST_TRIPS_PER_KNOT = 30
MOST_KNOTS = 16
REACH_QUANTILE = 0.998
# Respondents round their times by this many minutes.
ROUNDING_MINUTES = 5
# A trip within a zone that is longer than this went somewhere else on the way.
MOST_RADII, SPARE_KM = 6, 3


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


def _fit_curves(trips: pd.DataFrame, mode: Mode, within: bool) -> tuple[Curve, Curve]:
    """Minutes and kilometres against `crow`."""
    if len(trips) < FEWEST_TRIPS_PER_KNOT:
        pace = ROUTE_KM_PER_CROW_KM * 60 / mode.usual_km_per_hour
        return Curve(x=[0], y=[mode.start_minutes], slope=pace), Curve(x=[0], y=[0], slope=ROUTE_KM_PER_CROW_KM)
    crow, weight = trips["crow"].to_numpy(), trips["weight"].to_numpy()
    # Nobody covers a further kilometre at more than the mode's top speed.
    x, minutes = _knots(crow, trips["minutes"].to_numpy(), weight, 0 if within else 60 / mode.top_km_per_hour)
    _, km = _knots(crow, trips["km"].to_numpy(), weight, 0)
    km_slope = 0.0 if within else ROUTE_KM_PER_CROW_KM
    pace = minutes[-1] / km[-1] if km[-1] > 0 else 60 / mode.usual_km_per_hour
    return Curve(x=x, y=minutes, slope=km_slope * pace), Curve(x=x, y=km, slope=km_slope)


def learn_travel(
    trips: pd.DataFrame, weight: np.ndarray, zones: pd.DataFrame, vocabulary: Vocabulary, given: Skims | None = None
) -> dict[str, ModeCurves]:
    """Curves for each mode from the reported durations, and from `distance_km` where trips have it."""
    origin, destination = (pd.Index(zones["zone_id"]).get_indexer(trips[c]) for c in ("origin", "destination"))
    within, matrix = origin == destination, crow_km_matrix(zones, given)
    crow, modes = matrix[origin, destination], vocabulary.modes
    minutes = (trips["arrive"] - trips["depart"]).clip(lower=1)
    # Walkers and cyclists cross only a corner of a large zone, which their time gives away.
    speeds = {mode.name: mode.km_per_hour or mode.usual_km_per_hour for mode in modes if mode.is_active}
    inferred_km = pd.Series(np.fmin(ROUTE_KM_PER_CROW_KM * crow, minutes * trips["mode"].map(speeds) / 60), trips.index)
    km = trips.get("distance_km", inferred_km).fillna(inferred_km)
    facts = pd.DataFrame({"crow": crow, "minutes": minutes, "km": km, "weight": weight}, dtype=float)
    # A trip that could not have bridged the gap between its zones' edges has a wrong zone.
    gap = crow - matrix[origin, origin] - matrix[destination, destination]
    top_speed = trips["mode"].map({mode.name: mode.top_km_per_hour for mode in modes})
    counts = (weight > 0) & (60 * gap <= top_speed * (minutes + ROUNDING_MINUTES)).to_numpy()
    counts &= ~within | (km <= MOST_RADII * crow + SPARE_KM).to_numpy()

    def trips_like(mode: Mode, kind: np.ndarray) -> pd.DataFrame:
        """A mode with too few trips of its own goes as its nearest kin do."""
        families = ([modes.names[code] for code in modes.family(name)] for name in mode.ancestors)
        found = [facts[counts & kind & trips["mode"].isin(names).to_numpy()] for names in ([mode.name], *families)]
        return next((each for each in found if len(each) >= FEWEST_TRIPS_PER_KNOT), found[0])

    curves = {}
    for mode in modes:
        between, reach = trips_like(mode, ~within), mode.reach_km
        learned = len(between) >= FEWEST_TRIPS_PER_KNOT
        if reach and learned:
            reach = max(reach, float(between["crow"].quantile(REACH_QUANTILE)))
        minutes_between, km_between = _fit_curves(between, mode, within=False)
        minutes_within, km_within = _fit_curves(trips_like(mode, within), mode, within=True)
        curves[mode.name] = ModeCurves(
            minutes=minutes_between, km=km_between, minutes_within=minutes_within, km_within=km_within,
            reach_km=reach, learned=learned,
        )  # fmt: skip
    return curves


def _inferred_km(curves: ModeCurves, crow: np.ndarray) -> np.ndarray:
    km = curves.km(crow)
    np.maximum(km, crow, out=km, casting="same_kind")
    np.fill_diagonal(km, curves.km_within(np.diag(crow)))
    return km


def _cut_off(reach_km: float, minutes: np.ndarray, crow: np.ndarray) -> np.ndarray:
    """In place. Trips within a zone stay."""
    within = np.diag(minutes).copy()
    for rows in row_spans(len(crow)):
        np.putmask(minutes[rows], crow[rows] > reach_km, UNREACHABLE)
    np.fill_diagonal(minutes, within)
    return minutes


def _inferred_minutes(mode: Mode, curves: ModeCurves, crow: np.ndarray, km: np.ndarray) -> np.ndarray:
    if mode.km_per_hour:
        minutes = km * np.float32(60 / mode.km_per_hour)
        minutes += mode.start_minutes
    else:
        minutes = curves.minutes(crow)
        np.fill_diagonal(minutes, curves.minutes_within(np.diag(crow)))
        for rows in row_spans(len(crow)):
            np.maximum(minutes[rows], km[rows] * np.float32(60 / mode.brisk_km_per_hour), out=minutes[rows])
    np.clip(minutes, 1, UNREACHABLE, out=minutes)
    return _cut_off(max(mode.reach_km, curves.reach_km or 0), minutes, crow) if mode.reach_km else minutes


def build_skims(
    curves: Mapping[str, ModeCurves], zones: pd.DataFrame, vocabulary: Vocabulary, given: Skims | None = None
) -> Skims:
    """Every mode's skims: its own, or those of a mode that it is like, or else its curves. A lift goes as a drive.

    Only short trips between far zones get reported, so curves flatten. Here no trip is shorter than the straight
    line, and a time or distance that is inferred gives way where the two would make too high a speed.
    """
    crow, periods = cache(lambda: crow_km_matrix(zones, given)), vocabulary.periods
    known, driving = (given or Skims({}, {})).in_periods(periods), vocabulary.main_mode("drive").lineage
    minutes, km = {}, {}
    for mode in vocabulary.modes:
        # A stated speed counts before the times of other modes.
        timed_as = [mode.name] if mode.km_per_hour else [*mode.lineage, *(driving if mode.kind == "lift" else ())]
        timed, measured = first_among(timed_as, known.minutes), first_among([*mode.lineage, *driving], known.km)
        own = curves[mode.name]
        distances = known.km[measured] if measured else _inferred_km(own, crow())
        if timed:
            minutes[mode.name] = known.minutes[timed]
            most = least_of(known.minutes[timed]) * np.float32(mode.top_km_per_hour / 60)
            distances = distances if measured == timed or (distances <= most).all() else np.minimum(distances, most)
        else:
            minutes[mode.name] = (_inferred_minutes(mode, own, crow(), distances),) * len(periods)
        if mode.most_km:
            # Periods that share a matrix go on sharing it.
            distinct = {id(matrix): matrix for matrix in minutes[mode.name]}
            cut = {key: _cut_off(mode.most_km, matrix.copy(), crow()) for key, matrix in distinct.items()}
            minutes[mode.name] = tuple(cut[id(matrix)] for matrix in minutes[mode.name])
        km[mode.name] = distances
    return Skims(minutes, km, known.tolls, periods)
