"""A member's stops at the ends of joint trips: whether they stay between two, what they do, and for how long."""

import numpy as np

from albatross_sim.compiled.jit import helper
from albatross_sim.schedule.day.household import their_destination, their_origin
from albatross_sim.schedule.day.joining import add_meeting, add_trip, arrival_offer, can_meet, can_stay, meeting_offer
from albatross_sim.schedule.day.slots import squeezed
from albatross_sim.schedule.day.summaries import day_changed
from albatross_sim.schedule.day.timetable import LEEWAY, clamp
from albatross_sim.schedule.draws import (
    ENDS_BY_THE_CLOCK,
    class_of,
    class_range,
    draw_duration,
    draw_minute,
    duration_share,
    episode_name,
    minute_share,
)
from albatross_sim.schedule.facets.fixed_timing import DURATION_EDGES
from albatross_sim.schedule.facets.joint_trip import set_off
from albatross_sim.schedule.facets.steps import Steps
from albatross_sim.schedule.state import DURATIONS, FIRST_STARTS, NONE, Answer, Record, Turn, World, answer_of

NO, YES = 0, 1


@helper
def _may_have_stayed(world: World, turn: Turn) -> bool:
    return not turn.plan.is_at_origin and can_stay(world, turn, turn.plan.mode)


@helper
def describe_staying(world: World, turn: Turn, offer: np.ndarray) -> None:
    offer[NO], offer[YES] = can_meet(world, turn, turn.plan.mode), 1


@helper
def apply_staying(world: World, turn: Turn, choice: int, detail: int) -> bool:
    turn.plan.is_at_origin = choice == YES
    return choice == NO or set_off(world, turn)


@helper
def observe_staying(world: World, turn: Turn, diary: np.ndarray, offer: np.ndarray) -> Answer:
    plan = turn.plan
    return answer_of(plan.source == NONE or turn.day[plan.episodes - 2].source == plan.source - 1, NONE, True)


@helper
def _describe_place(turn: Turn, theirs: Record) -> None:
    x = turn.conditions
    x.their_activity, x.at_usual_place = theirs.activity, theirs.zone == turn.person.usual_zone
    x.duration = theirs.end - theirs.start


@helper
def _observed_activity(world: World, diary: np.ndarray, source: int, offer: np.ndarray) -> Answer:
    """Beside an observed skeleton, a simulated trip brings no fixed activity."""
    if source >= 0:
        return answer_of(diary[source].activity, NONE, True)
    has_flexible = False
    for activity in range(len(offer)):
        has_flexible |= offer[activity] > 0 and world.activities[activity].is_flexible
    for activity in range(len(offer) if has_flexible else 0):
        offer[activity] *= world.activities[activity].is_flexible
    return answer_of(NONE, NONE, True)


@helper
def _is_not_at_origin(world: World, turn: Turn) -> bool:
    return not turn.plan.is_at_origin


@helper
def describe_meeting(world: World, turn: Turn, offer: np.ndarray) -> None:
    _describe_place(turn, their_origin(turn))
    for activity in range(len(offer)):
        offer[activity] = meeting_offer(world, turn, turn.plan.mode, activity)


@helper
def apply_meeting(world: World, turn: Turn, activity: int, detail: int) -> bool:
    plan = turn.plan
    plan.activity = activity
    add_meeting(world, turn)
    turn.day[plan.episodes - 2].source = max(plan.source - 1, NONE)
    return set_off(world, turn)


@helper
def observe_meeting(world: World, turn: Turn, diary: np.ndarray, offer: np.ndarray) -> Answer:
    return _observed_activity(world, diary, turn.plan.source - 1, offer)


@helper
def describe_arrival(world: World, turn: Turn, offer: np.ndarray) -> None:
    _describe_place(turn, their_destination(turn))
    for activity in range(len(offer)):
        offer[activity] = arrival_offer(world, turn, turn.plan.mode, activity)


@helper
def apply_arrival(world: World, turn: Turn, activity: int, detail: int) -> bool:
    turn.plan.activity = activity
    add_trip(world, turn)
    return True


@helper
def observe_arrival(world: World, turn: Turn, diary: np.ndarray, offer: np.ndarray) -> Answer:
    return _observed_activity(world, diary, turn.plan.source, offer)


@helper
def _durations(world: World, stop: Record) -> tuple[int, int]:
    return world.activities[stop.activity].shortest, stop.latest_end - stop.earliest_start


@helper
def describe_duration(world: World, turn: Turn, offer: np.ndarray) -> None:
    """The stop's start is pinned, or else its end."""
    plan, x = turn.plan, turn.conditions
    stop = turn.day[plan.position]
    plan.name, plan.activity, plan.start = episode_name(world, stop.activity, stop.ordinal), stop.activity, stop.start
    shortest, longest = _durations(world, stop)
    x.activity, x.came_together, x.room = stop.activity, stop.is_pinned, longest
    x.start, x.at_usual_place = stop.start if stop.is_pinned else stop.end, stop.zone == turn.person.usual_zone
    x.mode = turn.day[plan.position + 1 - stop.is_pinned].mode
    for choice in range(len(offer)):
        low, high = class_range(DURATION_EDGES, choice, shortest, longest)
        if stop.is_pinned:
            offer[choice] = duration_share(world, plan, low, high)
        else:
            offer[choice] = minute_share(world, DURATIONS, stop.activity, low, high)


@helper
def apply_duration(world: World, turn: Turn, choice: int, duration: int) -> bool:
    plan, stop = turn.plan, turn.day[turn.plan.position]
    if duration == NONE:
        shortest, longest = _durations(world, stop)
        low, high = class_range(DURATION_EDGES, choice, shortest, longest)
        if stop.is_pinned:
            duration = draw_duration(world, plan, low, high)
        elif low < ENDS_BY_THE_CLOCK:
            duration = draw_minute(world, plan, DURATIONS, low, high)
        else:
            duration = stop.end - draw_minute(world, plan, FIRST_STARTS, stop.end - high, stop.end - low)
        if world.activities[stop.activity].is_work:
            duration = clamp(duration * turn.person.work_percent // 100, shortest, longest)
    stop.duration, stop.shortest = duration, squeezed(world, stop.activity, duration)
    if stop.is_pinned:
        stop.stay_until = stop.start + duration - LEEWAY
    else:
        stop.wished_start = stop.end - duration
        stop.start_by = stop.wished_start + LEEWAY
    day_changed(world, turn)
    return True


@helper
def observe_duration(world: World, turn: Turn, diary: np.ndarray, offer: np.ndarray) -> Answer:
    stop = turn.day[turn.plan.position]
    if stop.source == NONE:
        return answer_of(NONE, NONE, True)
    shortest, longest = _durations(world, stop)
    duration = clamp(diary[stop.source].end - diary[stop.source].start, shortest, longest)
    return answer_of(class_of(DURATION_EDGES, duration), duration, True)


STAYING = Steps(describe_staying, apply_staying, observe_staying, _may_have_stayed)
MEETING = Steps(describe_meeting, apply_meeting, observe_meeting, _is_not_at_origin)
ARRIVAL = Steps(describe_arrival, apply_arrival, observe_arrival)
DURATION = Steps(describe_duration, apply_duration, observe_duration)
