"""A region as the kernels see it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
import pandas as pd

from albatross_sim.hashing import text_keys
from albatross_sim.region.attraction import Attraction
from albatross_sim.region.hours import HoursChange
from albatross_sim.region.tariff import Tariff
from albatross_sim.schedule.habits import Habits
from albatross_sim.schedule.openings import build_openings, nearest_among
from albatross_sim.schedule.regimes import Regimes, build_regimes
from albatross_sim.schedule.state import EFFORT, EFFORT_TO, World
from albatross_sim.vocabulary import CAR, DAY_START, HOME, MODES, PASSENGER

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


def _logged(people: np.ndarray) -> np.ndarray:
    return np.log1p(people).round(ACCESS_DECIMALS).astype(np.float32)


def _efforts_to_reach(travel: Regimes, attraction: Attraction) -> tuple[np.ndarray, np.ndarray]:
    """`World.effort_to_reach` and `World.reach_rows`."""
    efforts: list[np.ndarray] = []

    @cache
    def row(there: int, back: int, parking: bytes) -> int:
        one_way = travel.matrices[there] if there == back else (travel.matrices[there] + travel.matrices[back]) / 2
        # Parking is paid once for the trip there and the trip back.
        one_way = one_way + np.frombuffer(parking, np.float32) / 2 if parking else one_way
        share = _people_in_reach(one_way, ACCESS_MINUTES, attraction) / REFERENCE_PEOPLE
        efforts.append(-2 * ACCESS_MINUTES * np.log(np.maximum(share, np.finfo(np.float32).tiny)))
        return len(efforts) - 1

    rows = np.zeros((len(travel.layers), len(travel.layers), len(MODES)), np.int64)
    for day in travel.regimes[:, DAY_START:]:
        spells = day[np.flatnonzero(np.diff(day, prepend=-1))]
        for out, back in {(out, back) for number, out in enumerate(spells) for back in spells[number:]}:
            for mode in range(len(MODES)):
                parking = travel.parking[out].tobytes() if mode == CAR else b""
                layers = travel.layers[out, mode, EFFORT], travel.layers[back, mode, EFFORT_TO]
                rows[out, back, mode] = row(*layers, parking)
    return np.array(efforts, np.float32), rows


@dataclass(frozen=True)
class Landscape:
    """All of a world but its attraction."""

    zone_ids: pd.Series
    tariff: Tariff
    habits: Habits
    hours_changes: Sequence[HoursChange] = ()
    # The group bits of each market, in rising order.
    markets: Sequence[int] = (0,)

    @cached_property
    def _travel(self) -> Regimes:
        return build_regimes(self.tariff, self.markets)

    def world(self, attraction: Attraction) -> World:
        skims, travel, rules = self.tariff.skims, self._travel, self.habits.activity_rules()
        sizes, lift_minutes = np.ascontiguousarray(attraction.shares, np.float32), skims.quickest(PASSENGER)
        zone_of_rank = np.argsort(attraction.standing.astype(np.float32), axis=1, kind="stable")
        # To the trees, access says what kind of place this is. So no lever on travel moves it.
        access = [_people_in_reach(skims.quickest(mode), ACCESS_MINUTES, attraction) for mode in range(len(MODES))]
        effort_to_reach, reach_rows = _efforts_to_reach(travel, attraction)
        return World(
            matrices=travel.matrices,
            layers=travel.layers,
            regimes=travel.regimes,
            road_km=skims.km[CAR],
            attraction=sizes,
            attraction_rank=np.argsort(zone_of_rank, axis=1).astype(np.int32),
            zone_of_rank=zone_of_rank,
            nearest_offering=np.array([nearest_among(lift_minutes, offers) for offers in sizes > 0]),
            access=_logged(np.stack(access, axis=2)),
            effort_to_reach=effort_to_reach,
            reach_rows=reach_rows,
            parking=travel.parking,
            density=_logged(_people_in_reach(skims.km[CAR], DENSITY_KM, attraction)[:, HOME]),
            zone_keys=text_keys(self.zone_ids),
            activities=rules,
            minute_shares=self.habits.cumulative_shares(),
            **build_openings(rules, self.hours_changes, self.markets, lift_minutes, sizes)._asdict(),
        )
