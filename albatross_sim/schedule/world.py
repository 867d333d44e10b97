"""A region as the kernels see it."""

import numpy as np
import pandas as pd

from albatross_sim.hashing import text_keys
from albatross_sim.region.attraction import Attraction
from albatross_sim.region.travel import Prices, Skims
from albatross_sim.schedule.habits import Habits
from albatross_sim.schedule.state import NONE, World
from albatross_sim.vocabulary import CAR, HOME, PASSENGER, TRANSIT, WALK

# Access is the log of the people's worth of attraction in reach, which fades by e in this many minutes.
ACCESS_MINUTES = 8
# Density is the same by distance, so that no change to travel times can move it.
DENSITY_KM = 1.5
# The effort to reach an activity is that of a round trip to this much attraction that is worth as much.
REFERENCE_PEOPLE = 1e6
# Keeps rounding in the sum, which differs between machines, away from the trees' thresholds.
ACCESS_DECIMALS = 2


def _people_in_reach(separation: np.ndarray, fading: float, attraction: Attraction) -> np.ndarray:
    """By zone and activity: the people's worth of attraction, fading by e over each `fading` of separation."""
    sizes = attraction.shares * attraction.population
    sizes[HOME] = sizes[HOME + 1 :].mean(axis=0)
    return np.exp(separation / np.float32(-fading)) @ sizes.T


def _by_mode(minutes: np.ndarray, attraction: Attraction) -> np.ndarray:
    return np.stack([_people_in_reach(matrix, ACCESS_MINUTES, attraction) for matrix in minutes], axis=2)


def _logged(people: np.ndarray) -> np.ndarray:
    return np.log1p(people).round(ACCESS_DECIMALS).astype(np.float32)


def _both_ways(by_mode: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """With the planning mode added: by origin first, and by destination first."""
    forward = np.concatenate([by_mode, np.minimum(by_mode[TRANSIT], by_mode[WALK])[None]])
    reverse = forward.transpose(0, 2, 1)
    return forward, forward if np.array_equal(forward, reverse) else np.ascontiguousarray(reverse)


def _nearest_offering(lift_minutes: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    nearest = np.tile(np.arange(sizes.shape[1]), (len(sizes), 1))
    for activity, offers in enumerate(sizes > 0):
        offering, lacking = np.flatnonzero(offers), np.flatnonzero(~offers)
        if len(offering) == 0:
            nearest[activity] = NONE
        elif len(lacking):
            nearest[activity, lacking] = offering[lift_minutes[np.ix_(lacking, offering)].argmin(axis=1)]
    return nearest


def parking_costs(zones: pd.DataFrame) -> np.ndarray:
    return zones.reindex(columns=["parking_cost"])["parking_cost"].fillna(0).to_numpy()


def build_world(zones: pd.DataFrame, skims: Skims, prices: Prices, attraction: Attraction, habits: Habits) -> World:
    generalised, parking = prices.generalised_minutes(skims), prices.minutes_worth(parking_costs(zones))
    (minutes, minutes_to), (effort, effort_to) = _both_ways(skims.minutes), _both_ways(generalised)
    # Parking is paid once for the trip there and the trip back.
    generalised[CAR] += parking / 2
    within_reach = np.maximum(_by_mode(generalised, attraction) / REFERENCE_PEOPLE, np.finfo(np.float32).tiny)
    sizes = np.ascontiguousarray(attraction.shares, np.float32)
    zone_of_rank = np.argsort(sizes, axis=1, kind="stable")
    return World(
        minutes=minutes,
        minutes_to=minutes_to,
        effort=effort,
        effort_to=effort_to,
        km=skims.km,
        attraction=sizes,
        attraction_rank=np.argsort(zone_of_rank, axis=1).astype(np.int32),
        zone_of_rank=zone_of_rank,
        nearest_offering=_nearest_offering(skims.minutes[PASSENGER], sizes),
        access=_logged(_by_mode(skims.minutes, attraction)),
        effort_to_reach=(-2 * ACCESS_MINUTES * np.log(within_reach)).astype(np.float32),
        parking=parking.astype(np.float32),
        density=_logged(_people_in_reach(skims.km[CAR], DENSITY_KM, attraction)[:, HOME]),
        zone_keys=text_keys(zones["zone_id"]),
        activities=habits.activity_rules(),
        minute_shares=habits.cumulative_shares(),
    )
