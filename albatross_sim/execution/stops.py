"""One planned activity, with the trip that leads to it and what became of both."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from albatross_sim.execution.delays import delay_factors
from albatross_sim.execution.plans import PlannedPart
from albatross_sim.execution.settings import ExecutionSettings
from albatross_sim.policy.scene import Scene
from albatross_sim.schedule.state import NONE
from albatross_sim.survey.diaries import UNSHARED
from albatross_sim.vocabulary import HOME, LAST_MINUTE

# A shorter fixed activity, such as an escort, keeps its whole length.
LONG_FIXED_MINUTES = 60

OUTCOMES = ("reached", "stayed on", "dropped", "no parking", "closed")
# A person stays on where all that lay between two stays at the same place was dropped.
REACHED, STAYED_ON, DROPPED, NO_PARKING, CLOSED = range(5)


class Leg(NamedTuple):
    """A part of a trip that did not go straight to its destination."""

    mode: int
    origin: int
    destination: int
    depart: int
    parks: bool
    # Whether it is the way to or from a car that stands in another zone.
    is_access: bool


@dataclass(slots=True)
class Stop:
    activity: int
    zone: int
    planned_start: int
    planned_end: int
    opens: int
    closes: int
    # The length that it must have, and that for which it is still worth going.
    shortest: int
    least: int
    is_flexible: bool
    # The trip here: its mode, its time if it leaves at `timed_for`, and its draw.
    mode: int
    travel: int
    timed_for: int
    delay: float
    # The number that the members on that trip share in the plan.
    joint: int = UNSHARED
    # Whether the stop is beyond the region's boundary.
    is_outside: bool = False
    # How many members plan to make the trip.
    members: int = 1
    # For the sake of all on that trip: when it should arrive, and when it must.
    expected_by: int = LAST_MINUTE
    arrive_by: int = LAST_MINUTE
    # Whether the trip has lost its vehicle or its driver, so that its mode is chosen on setting out.
    needs_a_way: bool = False

    # Leaving by then, the person is on time for the next fixed activity.
    due: int = 0
    # Within these, the person can still reach the last stop by the end of the day.
    last_start: int = 0
    last_end: int = 0

    outcome: int = DROPPED
    depart: int = NONE
    start: int = NONE
    end: int = NONE
    # The number that those who did make the trip together share, and whether they were not all who had planned to.
    made_joint: int = UNSHARED
    is_apart: bool = False
    member_minutes: int = 0
    vehicle_minutes: int = 0
    search_minutes: int = 0
    access_minutes: int = 0
    opening_minutes: int = 0
    legs: list[Leg] | None = None

    @property
    def is_fixed(self) -> bool:
        return not self.is_flexible and self.activity != HOME

    @property
    def wanted_by(self) -> int:
        """Arriving by then makes nobody late for a fixed activity or a joint trip."""
        return min(self.planned_start if self.is_fixed else self.due, self.expected_by)


def planned_stops(
    part: PlannedPart, is_played: np.ndarray, keys: np.ndarray, scene: Scene, settings: ExecutionSettings
) -> list[Stop]:
    """A stop for each episode of the persons who are played."""
    days, episodes, vocabulary = part.days, part.days.episodes, part.vocabulary
    activity, start, end = episodes["activity"], episodes["start"], episodes["end"]
    length, depart = end - start, np.roll(end, 1)
    # Like home, a place to stay the night is always open, takes a stay of any length and is never dropped.
    is_lodging = (activity == HOME) | np.logical_or(*days.overnight_stays())
    opens, closes = part.opening_hours(scene.world)
    opens[is_lodging], closes[is_lodging] = vocabulary.day_start, vocabulary.day_end
    shortest = np.where(is_lodging, 1, scene.world.activities["shortest"][activity].clip(1, length))
    least = np.maximum(np.ceil(settings.least_share * length).astype(np.int64), shortest)
    least = np.select([is_lodging, days.is_fixed(vocabulary) & (length < LONG_FIXED_MINUTES)], [1, length], least)
    columns = (
        activity, episodes["zone"], start, end, opens, closes,
        shortest, least, vocabulary.activities.array("is_flexible")[activity] & ~is_lodging,
        episodes["mode"], start - depart, depart, delay_factors(days, vocabulary, keys, settings.delay),
        episodes["joint"], episodes["zone"] >= len(part.region.zones),
    )  # fmt: skip
    rows = is_played[days.owner]
    return list(map(Stop, *(column[rows].tolist() for column in columns)))
