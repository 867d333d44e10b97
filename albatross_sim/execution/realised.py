"""What happened, in the forms that a run's writer takes."""

from dataclasses import dataclass, fields
from operator import attrgetter

import numpy as np

from albatross_sim.execution.stops import REACHED, STAYED_ON, Leg, Stop
from albatross_sim.region.tariff import Tariff
from albatross_sim.survey.diaries import UNSHARED, Diaries
from albatross_sim.vocabulary import ALONE, DAY_END, HOME, WITH_HOUSEHOLD

RESULTS = (
    "outcome", "mode", "depart", "start", "end", "opens", "closes", "made_joint", "is_apart",
    "member_minutes", "vehicle_minutes", "search_minutes", "access_minutes", "opening_minutes",
)  # fmt: skip


def results_of(stops: list[Stop]) -> np.ndarray:
    """A record for each planned episode."""
    return np.fromiter(map(attrgetter(*RESULTS), stops), [(name, np.int32) for name in RESULTS], len(stops))


def realised_days(planned: Diaries, results: np.ndarray) -> Diaries:
    """Missed stops are left out, and a stay that goes on into the next becomes one with it."""
    is_kept = results["outcome"] == REACHED
    is_kept[planned.first[:-1]] = True
    episodes, first = planned.episodes[is_kept], np.concatenate([[0], np.cumsum(is_kept)])[planned.first]
    episodes["start"], episodes["mode"] = results["start"][is_kept], results["mode"][is_kept]
    was_joint, episodes["joint"] = episodes["joint"] != UNSHARED, results["made_joint"][is_kept]
    episodes["party"][was_joint & (episodes["joint"] == UNSHARED) & (episodes["party"] == WITH_HOUSEHOLD)] = ALONE
    ends = np.where(results["outcome"] <= STAYED_ON, results["end"], 0)
    episodes["end"] = np.maximum.reduceat(ends, np.flatnonzero(is_kept)).clip(max=DAY_END)
    at_home = episodes["activity"] == HOME
    stays_before = np.cumsum(at_home) - at_home
    episodes["tour"] = stays_before - np.repeat(stays_before[first[:-1]], np.diff(first))
    return Diaries(first, episodes)


@dataclass(frozen=True, kw_only=True)
class DetourTariff(Tariff):
    """For the trips of one part, in order. A trip with several legs costs what they do."""

    # A row for each leg: its trip, and then the fields of `Leg`.
    legs: np.ndarray

    @classmethod
    def of(cls, tariff: Tariff, stops: list[Stop]) -> "DetourTariff":
        trips = (stop for stop in stops if stop.outcome == REACHED)
        legs = [(trip, *leg) for trip, stop in enumerate(trips) for leg in stop.legs or ()]
        usual = {field.name: getattr(tariff, field.name) for field in fields(Tariff)}
        return cls(**usual, legs=np.array(legs, np.int64).reshape(-1, 1 + len(Leg._fields)))

    def trip_costs(
        self,
        mode: np.ndarray,
        origin: np.ndarray,
        destination: np.ndarray,
        depart: np.ndarray,
        groups: np.ndarray,
        parks: np.ndarray,
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        by_trip = super().trip_costs(mode, origin, destination, depart, groups, parks)
        trip, leg_mode, leg_origin, leg_destination, leg_depart, leg_parks, is_access = self.legs.T
        km, cost, charge = super().trip_costs(
            leg_mode, leg_origin, leg_destination, leg_depart, groups[trip], leg_parks == 1
        )
        # The way to and from a parked car is not driven.
        km = km * (1 - is_access)
        for values, by_leg, decimals in zip(by_trip, (km, cost, charge), (3, 4, 4), strict=True):
            values[trip] = np.bincount(trip, by_leg)[trip].round(decimals)
        return by_trip
