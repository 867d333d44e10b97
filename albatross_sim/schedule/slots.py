"""Places in a day where one more stop could go, and putting it there.

A slot is a position and a flag. With the flag, the stop is a tour of its own in the middle of the stay
at home at that position. Without, it goes on the trip that leaves that position.
"""

from typing import NamedTuple

import numpy as np

from albatross_sim.jit import helper
from albatross_sim.schedule.state import MOST_EPISODES, NONE, Record, World
from albatross_sim.schedule.timetable import LEEWAY, clamp, planning_mode, set_trips, travel_minutes
from albatross_sim.vocabulary import ALONE, DAY_END, DAY_START, HOME, PASSENGER

SHORTEST_STAY_AT_HOME = 1


class Window(NamedTuple):
    """The bounds on a new stop: where and when the trip there can begin, and the trip on must end."""

    origin: int
    destination: int
    leave: int
    back: int
    opens: int
    closes: int
    mode: int


@helper
def slot_window(world: World, plan: Record, day: np.ndarray, activity: int, position: int, own_tour: int) -> Window:
    """A tour that has no mode yet is timed as a lift, which is open to everybody."""
    rules, here = world.activities[activity], day[position]
    if own_tour:
        leave, back = here.earliest_start + SHORTEST_STAY_AT_HOME, here.latest_end - SHORTEST_STAY_AT_HOME
        destination, mode = here.zone, PASSENGER
    else:
        there = day[position + 1]
        leave, back = here.earliest_end, there.latest_start
        destination, mode = there.zone, planning_mode(there.tour_mode)
        # With nobody waiting outside, neighbouring stops must be open at the same time.
        if here.closes < rules.opens or rules.closes < there.opens:
            back = DAY_START
    if plan.episodes + 1 + own_tour > MOST_EPISODES:
        back = DAY_START
    return Window(here.zone, destination, leave, back, rules.opens, rules.closes, mode)


@helper
def plan_window(world: World, plan: Record, day: np.ndarray) -> Window:
    return slot_window(world, plan, day, plan.activity, plan.position, plan.own_tour)


@helper
def narrowed(window: Window, mode: int, begins: int, ends: int) -> Window:
    """The window of a new tour once it has a mode, which can be used between two times."""
    leave, back = max(window.leave, begins), min(window.back, ends)
    return Window(window.origin, window.destination, leave, back, window.opens, window.closes, planning_mode(mode))


@helper
def span_at(world: World, window: Window, zone: int) -> tuple[int, int]:
    """The earliest start and the latest end of a stop in a zone."""
    start = max(window.leave + travel_minutes(world, window.mode, window.origin, zone), window.opens)
    end = min(window.back - travel_minutes(world, window.mode, zone, window.destination), window.closes)
    return start, end


@helper
def proven_span(world: World, window: Window, activity: int) -> tuple[int, int]:
    """The span at the better of the zones that offer the activity nearest to either end of the slot.

    Facets that come before location offer only what fits here, so location always has a zone left.
    """
    near_origin = world.nearest_offering[activity, window.origin]
    if near_origin == NONE:
        return DAY_END, DAY_START
    start, end = span_at(world, window, near_origin)
    if window.destination != window.origin:
        other_start, other_end = span_at(world, window, world.nearest_offering[activity, window.destination])
        if other_end - other_start > end - start:
            return other_start, other_end
    return start, end


@helper
def start_range(
    world: World, plan: Record, day: np.ndarray, activity: int, position: int, own_tour: int
) -> tuple[int, int]:
    """The first and last minute at which the shortest episode could start. Backwards if it cannot."""
    start, end = proven_span(world, slot_window(world, plan, day, activity, position, own_tour), activity)
    return start, end - world.activities[activity].shortest


@helper
def slot_is_open(world: World, plan: Record, day: np.ndarray, activity: int, position: int, own_tour: int) -> bool:
    first, last = start_range(world, plan, day, activity, position, own_tour)
    return first <= last


@helper
def squeezed(world: World, activity: int, duration: int) -> int:
    """The least that an episode can be cut to, to make room for travel or another stop."""
    return max(world.activities[activity].shortest, duration // 2)


@helper
def clear_episode(episode: Record, activity: int, zone: int) -> None:
    """Make an episode that nothing binds, as a stay at home is."""
    episode.activity, episode.zone, episode.party = activity, zone, ALONE
    episode.mode = episode.tour_mode = episode.link = episode.wished_start = episode.source = NONE
    episode.travel = episode.duration = episode.ordinal = 0
    episode.shortest = SHORTEST_STAY_AT_HOME
    episode.opens = episode.stay_until = DAY_START
    episode.closes = episode.start_by = DAY_END


@helper
def insert_stop(world: World, plan: Record, day: np.ndarray, window: Window, zone: int, pinned: bool) -> None:
    """Put the plan's episode into its slot. A pinned stop stays within `LEEWAY` of its start.

    The caller must `retime` the day.
    """
    position, added = plan.position, 1 + plan.own_tour
    for k in range(plan.episodes - 1, position, -1):
        day[k + added] = day[k]
    plan.episodes += added
    stop, following = day[position + 1], day[position + 2]
    if plan.own_tour:
        clear_episode(following, HOME, day[position].zone)
        following.stay_until, day[position].stay_until = day[position].stay_until, DAY_START
        following.tour_mode = plan.mode
    clear_episode(stop, plan.activity, zone)
    stop.party, stop.tour_mode, stop.link = plan.party, following.tour_mode, plan.link
    stop.ordinal, stop.source = plan.ordinal, plan.source
    stop.duration, stop.shortest = plan.duration, squeezed(world, plan.activity, plan.duration)
    stop.opens, stop.closes = window.opens, window.closes
    if pinned:
        start, end = span_at(world, window, zone)
        stop.wished_start = clamp(plan.start, start, end - stop.shortest)
        stop.start_by = stop.wished_start + LEEWAY
        stop.stay_until = min(stop.wished_start + stop.duration - LEEWAY, end)
    set_trips(world, day, position, position + 2, window.mode)
