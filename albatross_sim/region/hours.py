"""Opening hours."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from albatross_sim.errors import InputError, suggestion
from albatross_sim.vocabulary import ACTIVITIES, DAY_END, DAY_START, HOME, clock

SHARE_OUTSIDE_HOURS = 0.01

OpeningHours = dict[str, tuple[int, int]]


def learn_opening_hours(activity: np.ndarray, start: np.ndarray, end: np.ndarray) -> OpeningHours:
    """For each activity that occurs, the span that holds 99% of its episodes."""
    hours = {}
    for code in np.unique(activity[activity != HOME]):
        opens = np.quantile(start[activity == code], SHARE_OUTSIDE_HOURS / 2, method="lower")
        closes = np.quantile(end[activity == code], 1 - SHARE_OUTSIDE_HOURS / 2, method="higher")
        hours[ACTIVITIES[code]] = (int(opens), int(min(max(closes, opens + 1), DAY_END)))
    return hours


def checked_opening_hours(hours: Mapping[str, tuple[int, int]]) -> OpeningHours:
    """Opening hours that a user has set, in minutes after midnight."""
    for activity, (opens, closes) in hours.items():
        if activity not in ACTIVITIES[1:]:
            raise InputError(f"'{activity}' cannot have opening hours. {suggestion(activity, ACTIVITIES[1:])}")
        if not DAY_START <= opens < closes <= DAY_END:
            raise InputError(
                f"The opening hours of {activity} run from {clock(opens)} to {clock(closes)}. "
                "Give an opening and a later closing time between 04:00 and 28:00."
            )
    return {activity: (int(opens), int(closes)) for activity, (opens, closes) in hours.items()}


@dataclass(frozen=True)
class HoursChange:
    """New opening hours in some zones. `group` is as for a `TravelChange`."""

    activity: int
    area: np.ndarray
    opens: int | None
    closes: int | None
    group: int = 0

    def applied(self, hours: np.ndarray) -> np.ndarray:
        """`hours` has a row of opening and closing minute for each zone."""
        hours = hours.copy()
        for side, minute in enumerate((self.opens, self.closes)):
            if minute is not None:
                hours[self.area, side] = minute
        return hours
