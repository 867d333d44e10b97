"""Whether a flexible activity gets a tour of its own or joins one."""

import numpy as np

from albatross_sim.jit import helper
from albatross_sim.schedule.facets import ids
from albatross_sim.schedule.slots import slot_is_open
from albatross_sim.schedule.state import NONE, STRAIGHT_ON, Answer, Turn, World
from albatross_sim.schedule.summaries import is_open_break
from albatross_sim.vocabulary import HOME

OWN_TOUR, BEFORE, AFTER, BETWEEN, IN_BREAK = range(5)

# Keeps a tour of its own on offer to someone who is out at all the usual times.
LEAST_FREE_SHARE = 0.05


@helper
def chaining_after(turn: Turn, position: int) -> int:
    """What a stop on the trip that leaves a position would be, or NONE if it can have none."""
    day = turn.day
    if position == turn.plan.episodes - 1 or day[position + 1].link == STRAIGHT_ON:
        return NONE
    if day[position].activity == HOME:
        return BEFORE
    if day[position + 1].activity == HOME:
        return AFTER
    return IN_BREAK if is_open_break(day, position) else BETWEEN


@helper
def is_usable(world: World, turn: Turn, position: int, chaining: int) -> bool:
    """Whether the plan's activity can be chained in this way at this position."""
    if chaining == OWN_TOUR:
        exists = turn.day[position].activity == HOME
    else:
        exists = chaining != NONE and chaining == chaining_after(turn, position)
    plan = turn.plan
    return exists and slot_is_open(world, plan, turn.day, plan.activity, position, int(chaining == OWN_TOUR))


@helper
def describe(world: World, turn: Turn, offer: np.ndarray) -> None:
    for position in range(turn.plan.first_position, turn.plan.end_position):
        if is_usable(world, turn, position, OWN_TOUR):
            offer[OWN_TOUR] = turn.conditions.free_share + LEAST_FREE_SHARE
        chaining = chaining_after(turn, position)
        if is_usable(world, turn, position, chaining):
            offer[chaining] = 1


@helper
def apply(turn: Turn, chaining: int) -> int:
    turn.plan.chaining = turn.conditions.chaining = chaining
    turn.plan.own_tour = chaining == OWN_TOUR
    return ids.START_TIME


@helper
def observe(turn: Turn) -> Answer:
    return Answer(turn.plan.chaining, NONE, True)
