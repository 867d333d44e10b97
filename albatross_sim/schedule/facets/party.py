"""Who a stop is made with: a flexible one before its duration and mode, a fixed one once the day is set."""

import numpy as np

from albatross_sim.compiled.jit import helper
from albatross_sim.schedule.day.summaries import summarise_tour
from albatross_sim.schedule.draws import episode_name
from albatross_sim.schedule.facets.steps import Steps
from albatross_sim.schedule.state import NONE, Answer, Turn, World, answer_of
from albatross_sim.vocabulary import ALONE, HOME, WITH_HOUSEHOLD, WITH_OTHERS


@helper
def describe(world: World, turn: Turn, offer: np.ndarray) -> None:
    offer[ALONE], offer[WITH_HOUSEHOLD], offer[WITH_OTHERS] = 1, turn.person.company, 1


@helper
def apply(world: World, turn: Turn, party: int, detail: int) -> bool:
    turn.plan.party = turn.conditions.party = party
    return True


@helper
def describe_fixed(world: World, turn: Turn, offer: np.ndarray) -> None:
    plan, day, x = turn.plan, turn.day, turn.conditions
    previous, stop, following = day[plan.position - 1], day[plan.position], day[plan.position + 1]
    plan.name, plan.source = episode_name(world, stop.activity, stop.ordinal), stop.source
    summarise_tour(world, turn, plan.position)
    x.activity, x.ordinal, x.start, x.duration = stop.activity, stop.ordinal, stop.start, stop.duration
    x.previous_activity, x.next_activity = previous.activity, following.activity
    x.previous_party = NONE if previous.activity == HOME else previous.party
    x.mode, x.next_mode, x.km = stop.mode, following.mode, world.road_km[previous.zone, stop.zone]
    describe(world, turn, offer)


@helper
def apply_to_fixed(world: World, turn: Turn, party: int, detail: int) -> bool:
    turn.day[turn.plan.position].party = party
    return True


@helper
def observe(world: World, turn: Turn, diary: np.ndarray, offer: np.ndarray) -> Answer:
    party = diary[turn.plan.source].party
    return answer_of(party, NONE, True) if offer[party] > 0 else answer_of(WITH_OTHERS, NONE, False)


OF_FLEXIBLE = Steps(describe, apply, observe)
OF_FIXED = Steps(describe_fixed, apply_to_fixed, observe)
