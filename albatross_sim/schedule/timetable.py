"""The times of a day: what room it leaves, and the timetable closest to the person's wishes.

A day is always feasible. Facets ask how much room there is before they change it, and `retime`
then finds times within that room.
"""

import numpy as np

from albatross_sim.jit import helper, pasted
from albatross_sim.schedule.state import MINUTES, NONE, TRANSIT_OR_WALK, Record, World
from albatross_sim.vocabulary import DAY_END, DAY_START, HOME, TRANSIT

# How far an activity with a wished start may move to make room for travel or another stop.
LEEWAY = 30


@helper
def clamp(value: int, low: int, high: int) -> int:
    return min(max(value, low), high)


@helper
def whole_minutes(minutes: float) -> int:
    return int(minutes + np.float32(0.5))


@helper
def regime_at(world: World, plan: Record, minute: int) -> int:
    """The times and costs that the member meets on leaving at a minute."""
    return world.regimes[plan.market, clamp(minute, DAY_START, DAY_END)]


@pasted
def skim(world: World, kind: int, regime: int, mode: int, origin: int, destination: int) -> float:
    return world.matrices[world.layers[regime, mode, kind], origin, world.slot_of[destination]]


@pasted
def travel_minutes(world: World, regime: int, mode: int, origin: int, destination: int) -> int:
    return whole_minutes(skim(world, MINUTES, regime, mode, origin, destination))


@helper
def trip_minutes(world: World, day: np.ndarray, trip: int, mode: int) -> int:
    """How long the trip that leads to an episode takes by a mode."""
    return travel_minutes(world, day[trip].regime, mode, day[trip - 1].zone, day[trip].zone)


@helper
def planning_mode(tour_mode: int) -> int:
    return TRANSIT_OR_WALK if tour_mode == TRANSIT else tour_mode


@helper
def home_before(day: np.ndarray, position: int) -> int:
    """The stay at home at or before a position."""
    while day[position].activity != HOME:
        position -= 1
    return position


@helper
def home_after(day: np.ndarray, position: int) -> int:
    """The first stay at home after a position."""
    position += 1
    while day[position].activity != HOME:
        position += 1
    return position


@helper
def _update_bounds(day: np.ndarray, count: int) -> None:
    time = DAY_START
    for k in range(count):
        episode = day[k]
        episode.earliest_start = max(time + episode.travel, episode.opens)
        time = episode.earliest_end = max(episode.earliest_start + episode.shortest, episode.stay_until)
    time = DAY_END
    for k in range(count - 1, -1, -1):
        episode = day[k]
        episode.latest_end = min(time, episode.closes)
        episode.latest_start = min(episode.latest_end - episode.shortest, episode.start_by)
        time = episode.latest_start - episode.travel


@helper
def _wished_end(day: np.ndarray, k: int) -> int:
    if day[k].activity == HOME:
        # Leave just in time for the first stop of the tour that has a wished start.
        lead, k = day[k + 1].travel, k + 1
        while day[k].wished_start == NONE:
            lead += day[k].duration + day[k + 1].travel
            k += 1
        return day[k].wished_start - lead
    # Nobody waits outside: a stop lasts until it is time to leave for the next.
    return max(day[k].start + day[k].duration, day[k + 1].wished_start - day[k + 1].travel)


@helper
def retime(day: np.ndarray, count: int) -> None:
    _update_bounds(day, count)
    day[0].start = DAY_START
    for k in range(count - 1):
        episode, following = day[k], day[k + 1]
        soonest = max(episode.start + episode.shortest, episode.stay_until, following.opens - following.travel)
        episode.end = clamp(_wished_end(day, k), soonest, episode.latest_end)
        following.start = episode.end + following.travel
    day[count - 1].end = DAY_END


@helper
def retime_by_the_clock(world: World, plan: Record, day: np.ndarray) -> None:
    """Retime the day, and give each trip the travel time of its hour wherever that leaves the day feasible."""
    retime(day, plan.episodes)
    for k in range(1, plan.episodes if len(world.layers) > 1 else 0):
        here, there = day[k - 1], day[k]
        regime = regime_at(world, plan, here.end)
        minutes = travel_minutes(world, regime, there.mode, here.zone, there.zone)
        if minutes == there.travel:
            there.regime = regime
        elif here.earliest_end + minutes <= there.latest_start:
            there.regime, there.travel = regime, minutes
            retime(day, plan.episodes)


@helper
def trips_fit(world: World, day: np.ndarray, first: int, last: int, mode: int, leave: int, back: int) -> bool:
    """Whether the trips from episode `first` to episode `last` can go by `mode`, between two times."""
    time = max(day[first].earliest_end, leave)
    for k in range(first + 1, last):
        stop = day[k]
        start = max(time + trip_minutes(world, day, k, mode), stop.opens)
        time = max(start + stop.shortest, stop.stay_until)
        if start > stop.start_by or time > stop.closes:
            return False
    arrival = time + trip_minutes(world, day, last, mode)
    return arrival <= min(day[last].latest_start, back)


@helper
def set_trips(world: World, day: np.ndarray, first: int, last: int, mode: int) -> None:
    for k in range(first + 1, last + 1):
        day[k].mode = mode
        day[k].travel = trip_minutes(world, day, k, mode)


@helper
def free_minutes_after(day: np.ndarray, position: int) -> int:
    """How long a stop after `position` could take without moving or shortening anything wished for."""
    right = position + 1
    while day[right].activity != HOME and day[right].wished_start == NONE:
        right += 1
    if day[right].activity == HOME:
        return day[right].end - day[right].start
    free, k = 0, right
    while True:
        k -= 1
        free += day[k].end - day[k].start - day[k].duration
        if day[k].activity == HOME or day[k].wished_start != NONE:
            return max(free, 0)
