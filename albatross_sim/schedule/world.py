"""A region as the kernels see it."""

import numpy as np
import pandas as pd

from albatross_sim.hashing import text_keys
from albatross_sim.region.attraction import Attraction
from albatross_sim.region.travel import Skims
from albatross_sim.schedule.habits import Habits
from albatross_sim.schedule.state import NONE, World
from albatross_sim.vocabulary import HOME, MODES, PASSENGER, TRANSIT, WALK

# Access is the log of the people's worth of attraction in reach, which fades by e in this many minutes.
ACCESS_MINUTES = np.float32(8)
# Keeps rounding in the sum, which differs between machines, away from the trees' thresholds.
ACCESS_DECIMALS = 2


def _access(skims: Skims, attraction: Attraction) -> np.ndarray:
    sizes = attraction.shares * attraction.population
    sizes[HOME] = sizes[HOME + 1 :].mean(axis=0)
    reach = [np.exp(-skims.minutes[mode] / ACCESS_MINUTES) @ sizes.T for mode in range(len(MODES))]
    return np.log1p(np.stack(reach, axis=2)).round(ACCESS_DECIMALS).astype(np.float32)


def _nearest_offering(lift_minutes: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    nearest = np.tile(np.arange(sizes.shape[1]), (len(sizes), 1))
    for activity, offers in enumerate(sizes > 0):
        offering, lacking = np.flatnonzero(offers), np.flatnonzero(~offers)
        if len(offering) == 0:
            nearest[activity] = NONE
        elif len(lacking):
            nearest[activity, lacking] = offering[lift_minutes[np.ix_(lacking, offering)].argmin(axis=1)]
    return nearest


def build_world(zones: pd.DataFrame, skims: Skims, attraction: Attraction, habits: Habits) -> World:
    minutes = np.concatenate([skims.minutes, np.minimum(skims.minutes[TRANSIT], skims.minutes[WALK])[None]])
    reverse = minutes.transpose(0, 2, 1)
    sizes = np.ascontiguousarray(attraction.shares, np.float32)
    zone_of_rank = np.argsort(sizes, axis=1, kind="stable")
    return World(
        minutes=minutes,
        minutes_to=minutes if np.array_equal(minutes, reverse) else np.ascontiguousarray(reverse),
        km=skims.km,
        attraction=sizes,
        attraction_rank=np.argsort(zone_of_rank, axis=1).astype(np.int32),
        zone_of_rank=zone_of_rank,
        nearest_offering=_nearest_offering(skims.minutes[PASSENGER], sizes),
        access=_access(skims, attraction),
        zone_keys=text_keys(zones["zone_id"]),
        activities=habits.activity_rules(),
        minute_shares=habits.cumulative_shares(),
    )
