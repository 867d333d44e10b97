"""Whether a flexible activity is short, average or long: the terciles of that activity."""

import numpy as np

from albatross_sim.compiled.jit import helper
from albatross_sim.schedule.day.slots import plan_window, proven_span
from albatross_sim.schedule.day.timetable import clamp
from albatross_sim.schedule.draws import class_of, class_range, draw_minute, duration_share
from albatross_sim.schedule.facets.start_time import MARGIN
from albatross_sim.schedule.facets.steps import Steps
from albatross_sim.schedule.state import DURATIONS, NONE, Answer, Turn, World, answer_of

# The share of its usual weight that a class keeps if it only fits by moving other activities.
TIGHT_FIT = 0.1


@helper
def _durations(world: World, turn: Turn) -> tuple[int, int]:
    plan = turn.plan
    start, end, _ = proven_span(world, plan_window(world, plan, turn.day), plan.activity)
    return world.activities[plan.activity].shortest, end - start


@helper
def _room(turn: Turn) -> int:
    """How long it can last without moving anything, or turning a stay at home into a call there."""
    plan, room = turn.plan, int(turn.conditions.room)
    return max(min(room, turn.day[plan.position].end - MARGIN - plan.start), 0) if plan.own_tour else room


@helper
def describe(world: World, turn: Turn, offer: np.ndarray) -> None:
    activity, room = turn.plan.activity, _room(turn)
    shortest, longest = _durations(world, turn)
    for choice in range(len(offer)):
        low, high = class_range(world.activities[activity].duration_edges, choice, shortest, longest)
        offer[choice] = max(
            duration_share(world, turn.plan, low, min(high, room)),
            TIGHT_FIT * duration_share(world, turn.plan, low, high),
        )


@helper
def apply(world: World, turn: Turn, choice: int, duration: int) -> bool:
    plan, x = turn.plan, turn.conditions
    if duration == NONE:
        shortest, longest = _durations(world, turn)
        low, high = class_range(world.activities[plan.activity].duration_edges, choice, shortest, longest)
        duration = draw_minute(world, plan, DURATIONS, low, clamp(_room(turn), low, high))
    plan.duration = x.duration = duration
    x.spare = max(x.room - duration, 0)
    return True


@helper
def observe(world: World, turn: Turn, diary: np.ndarray, offer: np.ndarray) -> Answer:
    shortest, longest = _durations(world, turn)
    episode = diary[turn.plan.source]
    duration = clamp(episode.end - episode.start, shortest, longest)
    return answer_of(class_of(world.activities[turn.plan.activity].duration_edges, duration), duration, True)


STEPS = Steps(describe, apply, observe)
