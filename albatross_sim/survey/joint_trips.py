"""Gathering the trips of a household's members into joint trips, the surest matches first."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np
import pandas as pd

from albatross_sim.survey.near_trips import SAME_TIME_MINUTES, near_pairs

# Members who say that they were together may differ by this much in their times.
REPORTED_MINUTES = 30
ROUTE = ["household", "origin", "destination", "way"]


class Round(NamedTuple):
    needs_report: bool
    minutes: float
    # Whether one may be going home and the other not, and whether a report holds though the other leaves it out.
    is_lenient: bool = False


ROUNDS = (
    *(Round(True, minutes) for minutes in (0, SAME_TIME_MINUTES, 15, REPORTED_MINUTES)),
    Round(True, SAME_TIME_MINUTES, is_lenient=True),
    *(Round(False, minutes) for minutes in (0, 2, SAME_TIME_MINUTES)),
    Round(False, SAME_TIME_MINUTES, is_lenient=True),
)


@dataclass(eq=False, slots=True)
class Group:
    """Trips that were made together. Each begins as a group of its own."""

    rows: list[int]
    persons: set[str]
    # Whom its trips name, whom they all allow (None for anybody), and who is said to drive.
    named: set[str]
    allowed: set[str] | None
    drivers: set[str]
    is_driven: bool
    # How many people the driver counted in the vehicle.
    occupants: float
    goes_home: bool
    # The earliest and the latest.
    departs: tuple[float, float]
    arrives: tuple[float, float]
    is_inferred: bool = False

    def spread_with(self, other: "Group") -> float:
        return max(
            max(self.departs[1], other.departs[1]) - min(self.departs[0], other.departs[0]),
            max(self.arrives[1], other.arrives[1]) - min(self.arrives[0], other.arrives[0]),
        )

    def allows(self, other: "Group") -> bool:
        return self.allowed is None or other.persons <= self.allowed

    def matches(self, other: "Group", test: Round) -> bool:
        if test.needs_report and self.named.isdisjoint(other.persons) and other.named.isdisjoint(self.persons):
            return False
        return (
            self.persons.isdisjoint(other.persons)
            and len(self.drivers | other.drivers) <= 1
            and self.spread_with(other) <= test.minutes
            and (test.is_lenient or self.goes_home == other.goes_home)
            and ((test.is_lenient and test.needs_report) or (self.allows(other) and other.allows(self)))
        )

    def preference(self, other: "Group") -> tuple[bool, bool, float, int]:
        """Lowest for the one to join. Where nothing else decides, passengers spread over the cars of a convoy."""
        is_full = len(self.rows) + len(other.rows) > other.occupants
        return not other.is_driven, is_full, self.spread_with(other), len(other.rows)

    def take_in(self, other: "Group", test: Round) -> None:
        self.rows += other.rows
        self.persons |= other.persons
        self.named |= other.named
        self.drivers |= other.drivers
        if other.allowed is not None:
            self.allowed = other.allowed if self.allowed is None else self.allowed & other.allowed
        self.departs = min(self.departs[0], other.departs[0]), max(self.departs[1], other.departs[1])
        self.arrives = min(self.arrives[0], other.arrives[0]), max(self.arrives[1], other.arrives[1])
        self.is_inferred |= other.is_inferred or not test.needs_report


class DayOrder:
    """Keeps the links from crossing, so that all the members make their joint trips in the same order.

    Each trip has a time, which is the mean of its group's, and every day must stay in the order of these times.
    """

    def __init__(self, legs: pd.DataFrame) -> None:
        self.time = ((legs["depart"] + legs["arrive"]) / 2).tolist()
        self.is_first, self.is_last = ((~legs["person_id"].duplicated(keep=end)).tolist() for end in ("first", "last"))

    def joins(self, rows: list[int]) -> bool:
        """Give these trips one time, if their days allow it."""
        time = self.time
        mean = sum(time[row] for row in rows) / len(rows)
        for row in rows:
            if not ((self.is_first[row] or time[row - 1] < mean) and (self.is_last[row] or mean < time[row + 1])):
                return False
        for row in rows:
            time[row] = mean
        return True


def _gathered(alone: list[Group], rounds: list[Round], day_order: DayOrder) -> list[Group]:
    """`alone` are the trips of one route, in the order in which they leave."""
    departs, group_of = [group.departs[0] for group in alone], {group.rows[0]: group for group in alone}
    rows, groups = list(group_of), dict.fromkeys(alone)
    for test in rounds:
        # No two drivers are ever joined, so it is the others who look for a group.
        seekers = [group for group in groups if not group.is_driven] if len(groups) > 1 else []
        for group in seekers:
            while group in groups and not group.is_driven:
                first = bisect_left(departs, group.departs[1] - test.minutes)
                last = bisect_right(departs, group.departs[0] + test.minutes)
                near = dict.fromkeys(map(group_of.__getitem__, rows[first:last]))
                options = sorted((other for other in near if group.matches(other, test)), key=group.preference)
                if (host := next((one for one in options if day_order.joins(one.rows + group.rows)), None)) is None:
                    break
                host.take_in(group, test)
                group_of.update(dict.fromkeys(group.rows, host))
                del groups[group]
                group = host
    return [group for group in groups if len(group.rows) > 1]


def _alone(row: int, leg: tuple) -> Group:
    person, named, is_closed, driver, is_driven, occupants, goes_home, depart, arrive = leg
    allowed = {person, *named} if is_closed else None
    drivers, times = {driver} if driver else set(), ((depart, depart), (arrive, arrive))
    return Group([row], {person}, set(named), allowed, drivers, is_driven, occupants, goes_home, *times)


def gather_joint_trips(legs: pd.DataFrame, is_free: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """By trip: the position of the first trip in its group or -1, and whether any of that group is inferred.

    `legs` are sorted by person and time. Only those that are free are gathered.
    """
    has_reports = legs["named"].map(len).any()
    rounds = [test for test in ROUNDS if has_reports or not test.needs_report]
    is_near = np.zeros(len(legs), bool)
    for one, other in near_pairs(legs, ROUTE, max(test.minutes for test in rounds)):
        is_near[one] = is_near[other] = True
    rows = np.flatnonzero(is_near & is_free)
    route = legs.iloc[rows].groupby(ROUTE).ngroup().to_numpy()
    order = np.lexsort((legs["depart"].to_numpy()[rows], route))
    rows, sizes = rows[order], np.bincount(route)
    facts = ["person_id", "named", "is_closed", "driver", "is_driven", "occupants", "goes_home", "depart", "arrive"]
    alone = map(_alone, rows.tolist(), zip(*(legs[name].iloc[rows].tolist() for name in facts), strict=True))
    day_order, first, is_inferred = DayOrder(legs), np.full(len(legs), -1), np.zeros(len(legs), bool)
    routes = ([next(alone) for _ in range(size)] for size in sizes)
    for group in chain.from_iterable(_gathered(trips, rounds, day_order) for trips in routes):
        first[group.rows], is_inferred[group.rows] = min(group.rows), group.is_inferred
    return first, is_inferred
