"""The times of a day: what room it leaves, and the timetable closest to the person's wishes.

A day is always feasible. Facets ask how much room there is before they change it, and `retime`
then finds times within that room. A trip takes the time of the minute at which it leaves, so
the room allows for waiting until a road opens or a service starts.
"""

import numpy as np

from albatross_sim.compiled.jit import helper, pasted
from albatross_sim.schedule.state import MINUTES, MINUTES_TO, NONE, Record, World
from albatross_sim.vocabulary import FIRST_MINUTE, HOME, LAST_MINUTE, NOON

# How far an activity with a wished start may move to make room for travel or another stop.
LEEWAY = 30
# Later than any day ends.
NEVER = 20_000


@helper
def clamp(value: int, low: int, high: int) -> int:
    return min(max(value, low), high)


@helper
def whole_minutes(minutes: float) -> int:
    return int(minutes + np.float32(0.5))


@pasted
def usual_market(world: World) -> int:
    """The one that meets no levers and no congestion."""
    return len(world.regimes) - 1


@pasted
def regime_in(world: World, market: int, minute: int) -> int:
    return world.regimes[market, clamp(minute, FIRST_MINUTE, LAST_MINUTE)].regime


@pasted
def regime_at(world: World, plan: Record, minute: int) -> int:
    """The times and costs that the member meets on leaving at a minute."""
    return world.regimes[plan.travel_market, clamp(minute, FIRST_MINUTE, LAST_MINUTE)].regime


@pasted
def skim(world: World, kind: int, regime: int, mode: int, origin: int, destination: int) -> float:
    return world.matrices[world.layers[regime, mode, kind], origin, world.column_of[destination]]


@pasted
def travel_minutes(world: World, regime: int, mode: int, origin: int, destination: int) -> int:
    return whole_minutes(skim(world, MINUTES, regime, mode, origin, destination))


@pasted
def can_stop(world: World, pace: int, zone: int) -> bool:
    """Park and ride leaves the car behind, so its stops lie in the zones that it serves. Only there does it run."""
    if not world.paces[pace].parks_and_rides:
        return True
    return bool(
        zone < world.zones
        and skim(world, MINUTES, world.regimes[usual_market(world), NOON].regime, pace, zone, zone) < NEVER / 4
    )


@pasted
def soonest_arrival(world: World, market: int, pace: int, origin: int, destination: int, first: int, last: int) -> int:
    """Of a trip that leaves between two minutes of the day."""
    arrival = NEVER
    while first <= last and first < arrival:
        stretch = world.regimes[market, first]
        arrival = min(arrival, first + travel_minutes(world, stretch.regime, pace, origin, destination))
        first = stretch.ends
    return arrival


@pasted
def latest_departure(world: World, market: int, pace: int, origin: int, destination: int, last: int, by: int) -> int:
    """Of a trip that leaves at the `last` minute or before, and arrives `by` another. 0 if there is none."""
    last = min(last, by)
    while last >= FIRST_MINUTE:
        stretch = world.regimes[market, last]
        # Many origins are tried for one destination, whose row is then at hand.
        leaves = min(last, by - whole_minutes(skim(world, MINUTES_TO, stretch.regime, pace, destination, origin)))
        if leaves >= stretch.begins:
            return leaves
        last = stretch.begins - 1
    return 0


@pasted
def _arrival(world: World, plan: Record, day: np.ndarray, trip: int, first: int, last: int) -> int:
    """The soonest, of the trip that leads to an episode."""
    if day[trip].is_pinned:
        return day[trip].opens
    return soonest_arrival(world, plan.travel_market, day[trip].mode, day[trip - 1].zone, day[trip].zone, first, last)


@pasted
def _departure(world: World, plan: Record, day: np.ndarray, trip: int, last: int, by: int) -> int:
    """The latest, of the trip that leads to an episode."""
    if day[trip].is_pinned:
        return day[trip - 1].closes
    return latest_departure(world, plan.travel_market, day[trip].mode, day[trip - 1].zone, day[trip].zone, last, by)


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
def tour_around(diary: np.ndarray, position: int) -> tuple[int, int]:
    """The stays at home before and after a stop of a diary, or else the diary's ends."""
    first = last = position
    while first > 0 and diary[first].activity != HOME:
        first -= 1
    while last < len(diary) - 1 and diary[last].activity != HOME:
        last += 1
    return first, last


@helper
def _update_bounds(world: World, plan: Record, day: np.ndarray) -> None:
    count, time = plan.episodes, plan.day_start
    for k in range(count):
        episode = day[k]
        episode.earliest_start = max(time, episode.opens)
        episode.earliest_end = max(episode.earliest_start + episode.shortest, episode.stay_until)
        if k + 1 < count:
            time = _arrival(world, plan, day, k + 1, episode.earliest_end, episode.closes)
    time = plan.day_end
    for k in range(count - 1, -1, -1):
        episode = day[k]
        episode.latest_end = time
        episode.latest_start = min(time - episode.shortest, episode.start_by)
        if k > 0:
            time = _departure(world, plan, day, k, day[k - 1].closes, episode.latest_start)


@helper
def _wished_end(world: World, plan: Record, day: np.ndarray, k: int) -> int:
    following = day[k + 1]
    if day[k].activity != HOME:
        # Nobody waits outside: a stop lasts until it is time to leave for the next.
        by = max(following.wished_start, following.opens)
        return max(day[k].start + day[k].duration, _departure(world, plan, day, k + 1, LAST_MINUTE, by))
    # Leave just in time for the first stop of the tour that has a wished start.
    stop = k + 1
    while day[stop].wished_start == NONE:
        stop += 1
    leaves = _departure(world, plan, day, stop, LAST_MINUTE, day[stop].wished_start)
    for earlier in range(stop - 1, k, -1):
        leaves = _departure(
            world, plan, day, earlier, LAST_MINUTE, max(leaves - day[earlier].duration, day[earlier].opens)
        )
    return leaves


@helper
def _in_quicker_hours(world: World, plan: Record, day: np.ndarray, trip: int, first: int, wished: int) -> int:
    """The departure nearest to the wished one, from `first` on, at which a trip is not held up."""
    last = day[trip - 1].latest_end
    arrival = _arrival(world, plan, day, trip, wished, last)
    later = _departure(world, plan, day, trip, last, arrival)
    earlier = _departure(world, plan, day, trip, wished, min(wished + arrival - later + LEEWAY, day[trip].latest_start))
    return earlier if earlier >= first and wished - earlier < later - wished else later


@helper
def retime(world: World, plan: Record, day: np.ndarray) -> None:
    _update_bounds(world, plan, day)
    day[0].start = plan.day_start
    for k in range(plan.episodes - 1):
        episode, following = day[k], day[k + 1]
        first = max(episode.start + episode.shortest, episode.stay_until)
        leaves = clamp(_wished_end(world, plan, day, k), first, episode.latest_end)
        arrives = _arrival(world, plan, day, k + 1, leaves, leaves)
        if arrives > min(
            following.latest_start, _arrival(world, plan, day, k + 1, leaves, episode.latest_end) + LEEWAY
        ):
            leaves = _in_quicker_hours(world, plan, day, k + 1, first, leaves)
            arrives = _arrival(world, plan, day, k + 1, leaves, leaves)
        # Who must set out early to miss slower hours takes their time on the way.
        episode.end, following.start = leaves, max(arrives, following.opens)
    day[plan.episodes - 1].end = plan.day_end


@pasted
def _soonest_start(world: World, plan: Record, day: np.ndarray, trip: int, pace: int, leave: int) -> int:
    here, stop = day[trip - 1], day[trip]
    if stop.is_pinned:
        return stop.opens if leave <= here.closes else NEVER
    if stop.activity != HOME and not can_stop(world, pace, stop.zone):
        return NEVER
    return max(soonest_arrival(world, plan.travel_market, pace, here.zone, stop.zone, leave, here.closes), stop.opens)


@helper
def soonest_end(world: World, plan: Record, day: np.ndarray, first: int, last: int, pace: int, leave: int) -> int:
    """Of episode `last`, if the trips from episode `first` go at a pace from a time on. NEVER if one comes too late."""
    time = max(day[first].earliest_end, leave)
    for k in range(first + 1, last + 1):
        start = _soonest_start(world, plan, day, k, pace, time)
        if start > day[k].start_by:
            return NEVER
        time = max(start + day[k].shortest, day[k].stay_until)
    return time


@helper
def trips_fit(
    world: World, plan: Record, day: np.ndarray, first: int, last: int, pace: int, leave: int, back: int
) -> bool:
    """Whether the trips from episode `first` to episode `last` can go at a pace, between two times."""
    time = soonest_end(world, plan, day, first, last - 1, pace, leave)
    return bool(_soonest_start(world, plan, day, last, pace, time) <= min(day[last].latest_start, back))


@helper
def set_trips(day: np.ndarray, first: int, last: int, pace: int) -> None:
    for k in range(first + 1, last + 1):
        if not day[k].is_pinned:
            day[k].mode = pace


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
