"""Places in a day where one more stop could go, and putting it there.

A slot is a position and a flag. With the flag, the stop is a tour of its own in the middle of the stay
at home at that position. Without, it goes on the trip that leaves that position.
"""

from typing import NamedTuple

import numpy as np

from albatross_sim.jit import helper, pasted
from albatross_sim.schedule.state import MOST_EPISODES, NONE, VIA_HOME, Record, World
from albatross_sim.schedule.timetable import LEEWAY, clamp, planning_mode, regime_at, set_trips, travel_minutes
from albatross_sim.vocabulary import ALONE, DAY_END, DAY_START, GROCERY, HOME, PASSENGER

SHORTEST_STAY_AT_HOME = 1
# Until its place is known, a tour is taken to leave this long before its stop starts.
USUAL_TRIP_MINUTES = 10
# Longer hours spread out the starts in this many minutes at that end of the usual hours. It is an assumption.
SPREAD_MINUTES = 240


class Window(NamedTuple):
    """The bounds on a new stop: where and when the trip there can begin, and the trip on must end."""

    origin: int
    destination: int
    leave: int
    back: int
    # The activity's opening hours, as in `OPENING`.
    opens: int
    closes: int
    hours_row: int
    # With nobody waiting outside, neighbouring stops must be open at the same time.
    opens_by: int
    closes_from: int
    mode: int
    regime_there: int
    regime_on: int


@pasted
def slot_window(world: World, plan: Record, day: np.ndarray, activity: int, position: int, own_tour: int) -> Window:
    """A tour that has no mode yet is timed as a lift, which is open to everybody, at its slowest hour."""
    hours, here = world.openings[plan.market, activity], day[position]
    if own_tour:
        leave, back = here.earliest_start + SHORTEST_STAY_AT_HOME, here.latest_end - SHORTEST_STAY_AT_HOME
        there, mode, regime = here, PASSENGER, world.regimes[plan.market, plan.any_time]
    else:
        there = day[position + 1]
        leave, back, mode, regime = here.earliest_end, there.latest_start, planning_mode(there.tour_mode), there.regime
    if plan.episodes + 1 + own_tour > MOST_EPISODES or here.closes < hours.opens or hours.closes < there.opens:
        back = DAY_START
    return Window(
        here.zone, there.zone, leave, back, hours.opens, hours.closes, hours.row, here.closes, there.opens,
        mode, regime, regime,
    )  # fmt: skip


@helper
def plan_window(world: World, plan: Record, day: np.ndarray) -> Window:
    return slot_window(world, plan, day, plan.activity, plan.position, plan.own_tour)


@helper
def tour_regimes(world: World, plan: Record) -> tuple[int, int]:
    """Those of the trips to and from the plan's episode, on a tour of its own."""
    return regime_at(world, plan, plan.start - USUAL_TRIP_MINUTES), regime_at(world, plan, plan.start + plan.duration)


@helper
def narrowed(world: World, plan: Record, window: Window, mode: int, begins: int, ends: int) -> Window:
    """The window of a new tour once it has its times and a mode, which can be used between two times."""
    there, on = tour_regimes(world, plan)
    return Window(
        window.origin, window.destination, max(window.leave, begins), min(window.back, ends), window.opens,
        window.closes, window.hours_row, window.opens_by, window.closes_from, planning_mode(mode), there, on,
    )  # fmt: skip


@pasted
def hours_at(world: World, window: Window, zone: int) -> tuple[int, int]:
    if window.hours_row == NONE:
        return window.opens, window.closes
    return world.zone_hours[window.hours_row, zone, 0], world.zone_hours[window.hours_row, zone, 1]


@pasted
def span_at(world: World, window: Window, zone: int) -> tuple[int, int]:
    """The earliest start and the latest end of a stop in a zone."""
    if zone == NONE:
        return DAY_END, DAY_START
    opens, closes = hours_at(world, window, zone)
    if opens > window.opens_by or closes < window.closes_from:
        return DAY_END, DAY_START
    start = window.leave + travel_minutes(world, window.regime_there, window.mode, window.origin, zone)
    end = window.back - travel_minutes(world, window.regime_on, window.mode, zone, window.destination)
    return max(start, opens), min(end, closes)


@pasted
def _wider(span: tuple[int, int], other: tuple[int, int]) -> tuple[int, int]:
    return other if other[1] - other[0] > span[1] - span[0] else span


@helper
def _span_where_open_longest(world: World, window: Window) -> tuple[int, int]:
    return span_at(world, window, world.nearest_open[window.hours_row, window.origin])


@pasted
def proven_span(world: World, window: Window, activity: int) -> tuple[int, int]:
    """The span at the better of the zones that offer the activity nearest to either end of the slot.

    Facets that come before location offer only what fits here, so location always has a zone left.
    """
    span = span_at(world, window, world.nearest_offering[activity, window.origin])
    if window.destination != window.origin:
        span = _wider(span, span_at(world, window, world.nearest_offering[activity, window.destination]))
    return span if window.hours_row == NONE else _wider(span, _span_where_open_longest(world, window))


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
    episode.travel = episode.duration = episode.ordinal = episode.regime = episode.at_home = 0
    episode.shortest = SHORTEST_STAY_AT_HOME
    episode.opens = episode.stay_until = DAY_START
    episode.closes = episode.start_by = DAY_END


@helper
def _start_in_longer_hours(world: World, plan: Record, stop: Record, stay_ends: int) -> int:
    """Nobody in the survey went at the new hours, so those who went nearest to them move out."""
    usual, start = world.activities[plan.activity], plan.start
    if plan.activity < GROCERY:
        return start
    late, early = start - (usual.closes - SPREAD_MINUTES), usual.opens + SPREAD_MINUTES - start
    later = clamp(late, 0, SPREAD_MINUTES) * max(stop.closes - usual.closes, 0) // SPREAD_MINUTES
    earlier = clamp(early, 0, SPREAD_MINUTES) * max(usual.opens - stop.opens, 0) // SPREAD_MINUTES
    return start + clamp(stay_ends - start - plan.duration - LEEWAY, 0, later) - earlier


@helper
def insert_stop(world: World, plan: Record, day: np.ndarray, window: Window, zone: int, pinned: bool) -> None:
    """Put the plan's episode into its slot. A pinned stop stays within `LEEWAY` of its start.

    The caller must `retime` the day.
    """
    position, added, stay_ends = plan.position, 1 + plan.own_tour, day[plan.position].end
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
    stop.opens, stop.closes = hours_at(world, window, zone)
    stop.regime, following.regime = tour_regimes(world, plan) if plan.own_tour else (following.regime, following.regime)
    if plan.own_tour and plan.activity < GROCERY:
        stop.link = VIA_HOME
    if pinned:
        start, end = span_at(world, window, zone)
        stop.wished_start = clamp(_start_in_longer_hours(world, plan, stop, stay_ends), start, end - stop.shortest)
        stop.start_by = stop.wished_start + LEEWAY
        stop.stay_until = min(stop.wished_start + stop.duration - LEEWAY, end)
    set_trips(world, day, position, position + 2, window.mode)
