"""The skeleton, in time order: which fixed activity comes next, and how it follows the last."""

import numpy as np

from albatross_sim.compiled.jit import helper
from albatross_sim.schedule.day.slots import slot_is_open, slot_window, span_at
from albatross_sim.schedule.day.summaries import is_telework
from albatross_sim.schedule.day.timetable import LEEWAY, clamp
from albatross_sim.schedule.draws import episode_name, minute_share
from albatross_sim.schedule.facets.fixed_timing import follows_another
from albatross_sim.schedule.facets.steps import Steps
from albatross_sim.schedule.state import (
    AFTER_BREAK,
    FIXED_LOST,
    LATER_STARTS,
    NONE,
    STRAIGHT_ON,
    VIA_HOME,
    Answer,
    Turn,
    World,
    answer_of,
)
from albatross_sim.vocabulary import ALONE, DAY_END, HOME

# The alternative that ends the skeleton.
NO_MORE = 0
LEAST_SHARE_TO_COME = 0.01


@helper
def _needs_own_tour(world: World, turn: Turn, activity: int, link: int) -> bool:
    """Whatever its link, a stop before or after work at home is by way of home."""
    return link == VIA_HOME or is_telework(world, turn, activity) or turn.day[turn.plan.episodes - 2].at_home == 1


@helper
def _link_is_open(world: World, turn: Turn, activity: int, link: int) -> bool:
    plan, person, day = turn.plan, turn.person, turn.day
    last = plan.episodes - 1
    if (link != VIA_HOME and last == 0) or (world.activities[activity].is_work and person.work_percent == 0):
        return False
    if is_telework(world, turn, activity):
        start, end = span_at(world, slot_window(world, plan, day, activity, last, 1), person.home)
        return end - start >= world.activities[activity].shortest
    own_tour = int(_needs_own_tour(world, turn, activity, link))
    return slot_is_open(world, plan, day, activity, last - 1 + own_tour, own_tour)


@helper
def _sum_up_work(world: World, turn: Turn, percent: int) -> int:
    """Count work as it was before it was scaled to this percentage, and give the minutes that this adds."""
    minutes = added = 0
    for k in range(turn.plan.episodes):
        episode = turn.day[k]
        if world.activities[episode.activity].is_work_or_study:
            minutes += episode.duration
        if world.activities[episode.activity].is_work:
            added += episode.duration * 100 // percent - episode.duration
    turn.conditions.work_minutes = minutes + added
    return added


@helper
def describe_selection(world: World, turn: Turn, offer: np.ndarray) -> None:
    plan, person, day, x = turn.plan, turn.person, turn.day, turn.conditions
    previous = day[max(plan.episodes - 2, 0)]
    plan.name = episode_name(world, previous.activity, previous.ordinal)
    x.previous_activity, x.previous_link, x.previous_duration = (
        previous.activity,
        previous.link,
        previous.duration,
    )
    # The choice goes by the usual day. People would otherwise make up for shorter hours by going to work again.
    usual_end = previous.end + _sum_up_work(world, turn, max(person.work_percent, 1))
    if world.activities[previous.activity].is_work:
        x.previous_duration = previous.duration * 100 // person.work_percent
    x.now = usual_end if plan.episodes > 1 else NONE
    x.previous_at_usual_place = previous.activity != HOME and previous.zone == person.usual_zone
    x.previous_km_from_home = world.road_km[previous.zone, person.home]
    if previous.at_home:
        x.previous_at_usual_place, x.previous_km_from_home = 1, max(x.commute_km, 0)
    offer[NO_MORE] = 1
    for choice in range(NO_MORE + 1, len(offer)):
        activity = world.fixed_activities[choice]
        if _link_is_open(world, turn, activity, VIA_HOME) or _link_is_open(world, turn, activity, STRAIGHT_ON):
            # The later it gets, the fewer of the activity's usual starts are still to come.
            since = clamp(usual_end, previous.end, DAY_END) - LEEWAY if plan.episodes > 1 else 0
            offer[choice] = minute_share(world, LATER_STARTS, activity, since, DAY_END) + LEAST_SHARE_TO_COME


@helper
def apply_selection(world: World, turn: Turn, choice: int, detail: int) -> bool:
    plan, day, x = turn.plan, turn.day, turn.conditions
    activity = world.fixed_activities[choice]
    if choice == NO_MORE:
        _sum_up_work(world, turn, 100)
        return False
    plan.activity, plan.ordinal, plan.party, plan.mode, plan.duration = activity, 0, ALONE, NONE, 0
    for k in range(plan.episodes):
        plan.ordinal += day[k].activity == activity
    plan.name = episode_name(world, activity, plan.ordinal)
    x.activity, x.ordinal = activity, plan.ordinal
    return follows_another(world, turn) or apply_link(world, turn, VIA_HOME, detail)


@helper
def _last_source(turn: Turn) -> int:
    return turn.day[turn.plan.episodes - 2].source if turn.plan.episodes > 1 else 0


@helper
def _observed_link(world: World, turn: Turn, diary: np.ndarray, source: int) -> int:
    previous = _last_source(turn)
    if diary[source].tour != diary[previous].tour:
        return VIA_HOME
    for between in range(previous + 1, source):
        if world.activities[diary[between].activity].is_flexible:
            return AFTER_BREAK
    return STRAIGHT_ON


@helper
def observe_selection(world: World, turn: Turn, diary: np.ndarray, offer: np.ndarray) -> Answer:
    true = True
    for source in range(_last_source(turn) + 1, len(diary)):
        activity = diary[source].activity
        if world.activities[activity].is_fixed:
            if _link_is_open(world, turn, activity, _observed_link(world, turn, diary, source)):
                turn.plan.source = source
                return answer_of(world.activities[activity].alternative, NONE, true)
            turn.person.lost, true = FIXED_LOST, False
    return answer_of(NO_MORE, NONE, true)


@helper
def describe_link(world: World, turn: Turn, offer: np.ndarray) -> None:
    offer[VIA_HOME] = _link_is_open(world, turn, turn.plan.activity, VIA_HOME)
    offer[STRAIGHT_ON] = offer[AFTER_BREAK] = _link_is_open(world, turn, turn.plan.activity, STRAIGHT_ON)


@helper
def apply_link(world: World, turn: Turn, link: int, detail: int) -> bool:
    plan, person, x = turn.plan, turn.person, turn.conditions
    plan.link = x.link = link
    plan.own_tour = _needs_own_tour(world, turn, plan.activity, link)
    plan.position = plan.episodes - 2 + plan.own_tour
    plan.zone = NONE
    if is_telework(world, turn, plan.activity):
        # It keeps the hours of a day at the workplace.
        plan.zone, x.at_usual_place, x.km_from_home = person.home, 1, max(x.commute_km, 0)
    return True


@helper
def observe_link(world: World, turn: Turn, diary: np.ndarray, offer: np.ndarray) -> Answer:
    return answer_of(_observed_link(world, turn, diary, turn.plan.source), NONE, True)


SELECTION = Steps(describe_selection, apply_selection, observe_selection)
LINK = Steps(describe_link, apply_link, observe_link, follows_another)
