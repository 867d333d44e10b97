"""The skeleton, in time order: which fixed activity comes next, and how it follows the last."""

import numpy as np

from albatross_sim.jit import helper
from albatross_sim.schedule.draws import episode_name, minute_share
from albatross_sim.schedule.facets import ids
from albatross_sim.schedule.slots import slot_is_open
from albatross_sim.schedule.state import AFTER_BREAK, LATER_STARTS, NONE, STRAIGHT_ON, VIA_HOME, Answer, Turn, World
from albatross_sim.schedule.summaries import is_fixed
from albatross_sim.schedule.timetable import LEEWAY
from albatross_sim.vocabulary import ALONE, CAR, DAY_END, GROCERY, HOME, PASSENGER, WORK

# Alternative 0 ends the skeleton. The others are the codes of the fixed activities.
NO_MORE = 0
LEAST_SHARE_TO_COME = 0.01


@helper
def _link_is_open(world: World, turn: Turn, activity: int, link: int) -> bool:
    last = turn.plan.episodes - 1
    if link == VIA_HOME:
        return slot_is_open(world, turn.plan, turn.day, activity, last, 1)
    return last > 0 and slot_is_open(world, turn.plan, turn.day, activity, last - 1, 0)


@helper
def describe_selection(world: World, turn: Turn, offer: np.ndarray) -> None:
    plan, person, day, x = turn
    previous = day[max(plan.episodes - 2, 0)]
    plan.name = episode_name(previous.activity, previous.ordinal)
    x.previous_activity, x.previous_link, x.previous_duration = (
        previous.activity,
        previous.link,
        previous.duration,
    )
    x.now = previous.end if plan.episodes > 1 else NONE
    x.previous_at_usual_place = previous.activity != HOME and previous.zone == person.usual_zone
    x.previous_km_from_home = world.km[CAR, previous.zone, person.home]
    offer[NO_MORE] = 1
    for activity in range(WORK, GROCERY):
        if _link_is_open(world, turn, activity, VIA_HOME) or _link_is_open(world, turn, activity, STRAIGHT_ON):
            # The later it gets, the fewer of the activity's usual starts are still to come.
            since = previous.end - LEEWAY if plan.episodes > 1 else 0
            offer[activity] = minute_share(world, LATER_STARTS, activity, since, DAY_END) + LEAST_SHARE_TO_COME


@helper
def apply_selection(turn: Turn, activity: int) -> int:
    plan, _, day, x = turn
    if activity == NO_MORE:
        return ids.END_OF_SKELETON
    plan.activity, plan.ordinal, plan.party, plan.mode, plan.duration = activity, 0, ALONE, PASSENGER, 0
    for k in range(plan.episodes):
        plan.ordinal += day[k].activity == activity
    plan.name = episode_name(activity, plan.ordinal)
    x.activity, x.ordinal = activity, plan.ordinal
    return ids.FIXED_LINK if plan.episodes > 1 else apply_link(turn, VIA_HOME)


@helper
def _last_source(turn: Turn) -> int:
    return turn.day[turn.plan.episodes - 2].source if turn.plan.episodes > 1 else 0


@helper
def _observed_link(turn: Turn, diary: np.ndarray, source: int) -> int:
    previous = _last_source(turn)
    if diary[source].tour != diary[previous].tour:
        return VIA_HOME
    for between in range(previous + 1, source):
        if diary[between].activity >= GROCERY:
            return AFTER_BREAK
    return STRAIGHT_ON


@helper
def observe_selection(world: World, turn: Turn, diary: np.ndarray) -> Answer:
    true = True
    for source in range(_last_source(turn) + 1, len(diary)):
        activity = diary[source].activity
        if is_fixed(activity):
            if _link_is_open(world, turn, activity, _observed_link(turn, diary, source)):
                turn.plan.source = source
                return Answer(activity, NONE, true)
            turn.person.lost, true = ids.FIXED_LOST, False
    return Answer(NO_MORE, NONE, true)


@helper
def describe_link(world: World, turn: Turn, offer: np.ndarray) -> None:
    offer[VIA_HOME] = _link_is_open(world, turn, turn.plan.activity, VIA_HOME)
    offer[STRAIGHT_ON] = offer[AFTER_BREAK] = _link_is_open(world, turn, turn.plan.activity, STRAIGHT_ON)


@helper
def apply_link(turn: Turn, link: int) -> int:
    plan = turn.plan
    plan.link = turn.conditions.link = link
    plan.own_tour = link == VIA_HOME
    plan.position = plan.episodes - 2 + plan.own_tour
    return ids.FIXED_RULE


@helper
def observe_link(turn: Turn, diary: np.ndarray) -> Answer:
    return Answer(_observed_link(turn, diary, turn.plan.source), NONE, True)
