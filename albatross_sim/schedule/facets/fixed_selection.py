"""The skeleton, in time order: which fixed activity comes next, and how it follows the last."""

import numpy as np

from albatross_sim.compiled.jit import helper
from albatross_sim.schedule.day.slots import slot_is_open, slot_window, span_at
from albatross_sim.schedule.day.summaries import is_fixed, is_telework, is_work_or_study
from albatross_sim.schedule.day.timetable import LEEWAY, clamp
from albatross_sim.schedule.draws import episode_name, minute_share
from albatross_sim.schedule.facets import ids
from albatross_sim.schedule.facets.fixed_timing import start_facet
from albatross_sim.schedule.state import (
    AFTER_BREAK,
    LATER_STARTS,
    NONE,
    STRAIGHT_ON,
    VIA_HOME,
    Answer,
    Turn,
    World,
    answer_of,
)
from albatross_sim.vocabulary import ALONE, DAY_END, GROCERY, HOME, WORK

# Alternative 0 ends the skeleton. The others are the codes of the fixed activities.
NO_MORE = 0
LEAST_SHARE_TO_COME = 0.01


@helper
def _needs_own_tour(turn: Turn, activity: int, link: int) -> bool:
    """Whatever its link, a stop before or after work at home is by way of home."""
    return link == VIA_HOME or is_telework(turn, activity) or turn.day[turn.plan.episodes - 2].at_home == 1


@helper
def _link_is_open(world: World, turn: Turn, activity: int, link: int) -> bool:
    plan, person, day, _ = turn
    last = plan.episodes - 1
    if (link != VIA_HOME and last == 0) or (activity == WORK and person.work_percent == 0):
        return False
    if is_telework(turn, activity):
        start, end = span_at(world, slot_window(world, plan, day, activity, last, 1), person.home)
        return end - start >= world.activities[activity].shortest
    own_tour = int(_needs_own_tour(turn, activity, link))
    return slot_is_open(world, plan, day, activity, last - 1 + own_tour, own_tour)


@helper
def _sum_up_work(turn: Turn, percent: int) -> int:
    """Count work as it was before it was scaled to this percentage, and give the minutes that this adds."""
    minutes = added = 0
    for k in range(turn.plan.episodes):
        episode = turn.day[k]
        if is_work_or_study(episode.activity):
            minutes += episode.duration
        if episode.activity == WORK:
            added += episode.duration * 100 // percent - episode.duration
    turn.conditions.work_minutes = minutes + added
    return added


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
    # The choice goes by the usual day. People would otherwise make up for shorter hours by going to work again.
    usual_end = previous.end + _sum_up_work(turn, max(person.work_percent, 1))
    if previous.activity == WORK:
        x.previous_duration = previous.duration * 100 // person.work_percent
    x.now = usual_end if plan.episodes > 1 else NONE
    x.previous_at_usual_place = previous.activity != HOME and previous.zone == person.usual_zone
    x.previous_km_from_home = world.road_km[previous.zone, person.home]
    if previous.at_home:
        x.previous_at_usual_place, x.previous_km_from_home = 1, max(x.commute_km, 0)
    offer[NO_MORE] = 1
    for activity in range(WORK, GROCERY):
        if _link_is_open(world, turn, activity, VIA_HOME) or _link_is_open(world, turn, activity, STRAIGHT_ON):
            # The later it gets, the fewer of the activity's usual starts are still to come.
            since = clamp(usual_end, previous.end, DAY_END) - LEEWAY if plan.episodes > 1 else 0
            offer[activity] = minute_share(world, LATER_STARTS, activity, since, DAY_END) + LEAST_SHARE_TO_COME


@helper
def apply_selection(turn: Turn, activity: int) -> int:
    plan, _, day, x = turn
    if activity == NO_MORE:
        _sum_up_work(turn, 100)
        return ids.END_OF_SKELETON
    plan.activity, plan.ordinal, plan.party, plan.mode, plan.duration = activity, 0, ALONE, NONE, 0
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
                return answer_of(activity, NONE, true)
            turn.person.lost, true = ids.FIXED_LOST, False
    return answer_of(NO_MORE, NONE, true)


@helper
def describe_link(world: World, turn: Turn, offer: np.ndarray) -> None:
    offer[VIA_HOME] = _link_is_open(world, turn, turn.plan.activity, VIA_HOME)
    offer[STRAIGHT_ON] = offer[AFTER_BREAK] = _link_is_open(world, turn, turn.plan.activity, STRAIGHT_ON)


@helper
def apply_link(turn: Turn, link: int) -> int:
    plan, person, _, x = turn
    plan.link = x.link = link
    plan.own_tour = _needs_own_tour(turn, plan.activity, link)
    plan.position = plan.episodes - 2 + plan.own_tour
    if not is_telework(turn, plan.activity):
        return ids.FIXED_RULE
    # It keeps the hours of a day at the workplace.
    plan.zone, x.at_usual_place, x.km_from_home = person.home, 1, max(x.commute_km, 0)
    return start_facet(plan)


@helper
def observe_link(turn: Turn, diary: np.ndarray) -> Answer:
    return answer_of(_observed_link(turn, diary, turn.plan.source), NONE, True)
