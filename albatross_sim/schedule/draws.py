"""Draws inside kernels. Every random number is a hash of the decision and the thing on offer."""

import math

import numpy as np

from albatross_sim.hashing import scramble, uniform
from albatross_sim.jit import helper
from albatross_sim.schedule.state import DURATIONS, ENDS, NONE, Record, World
from albatross_sim.vocabulary import DAY_END

# Streams of a decision beyond its alternatives, which take the numbers from 0.
MINUTE_STREAM, SLOT_STREAM, ZONE_STREAM = 100, 101, 102

# The minutes from which a fixed activity counts as long.
ENDS_BY_THE_CLOCK = 60
# The last class is open-ended, and only the durations say how soon it thins out.
WIDEST_CLASS = 120
NEAR_END = 20


@helper
def episode_name(activity: int, ordinal: int) -> int:
    """A decision is named for what it is about, such as the second grocery stop."""
    return activity * 256 + ordinal


@helper
def stream(key: int, number: int) -> int:
    return scramble(key ^ scramble(np.uint64(number) + np.uint64(0x9E3779B97F4A7C15)))


@helper
def race_time(key: int, weight: float) -> float:
    """The option with the least time wins, in proportion to its weight. This is the Gumbel-max draw."""
    return -math.log(uniform(key)) / weight


@helper
def draw_alternative(key: int, weights: np.ndarray) -> int:
    winner, best = NONE, np.inf
    for alternative in range(len(weights)):
        if weights[alternative] > 0:
            time = race_time(stream(key, alternative), weights[alternative])
            if time < best:
                winner, best = alternative, time
    return winner


@helper
def class_of(edges: np.ndarray, minutes: int) -> int:
    """Class `c` runs from `edges[c]` up to `edges[c + 1]`. The first and last take anything beyond."""
    choice = 0
    while choice < len(edges) - 2 and minutes >= edges[choice + 1]:
        choice += 1
    return choice


@helper
def class_range(edges: np.ndarray, choice: int, first: int, last: int) -> tuple[int, int]:
    """The minutes from `first` to `last` that are in a class. The range runs backwards if none are."""
    return max(edges[choice], first), min(edges[choice + 1] - 1, last)


@helper
def minute_share(world: World, kind: int, activity: int, first: int, last: int) -> float:
    """The share of the survey's starts or durations from one minute to another. Above 0 unless backwards."""
    if last < first:
        return 0.0
    return world.minute_shares[kind, activity, last + 1] - world.minute_shares[kind, activity, first]


@helper
def draw_minute(world: World, plan: Record, kind: int, first: int, last: int) -> int:
    """A start or a duration from the survey's distribution between two minutes."""
    below = world.minute_shares[kind, plan.activity]
    target = below[first] + uniform(stream(plan.key, MINUTE_STREAM)) * (below[last + 1] - below[first])
    while first < last:
        middle = (first + last) // 2
        if below[middle + 1] < target:
            first = middle + 1
        else:
            last = middle
    return first


@helper
def draw_duration(world: World, plan: Record, shortest: int, longest: int) -> int:
    """A short activity takes as long as it takes. A long one ends by the clock, as school does."""
    if shortest < ENDS_BY_THE_CLOCK or longest - shortest > WIDEST_CLASS:
        return draw_minute(world, plan, DURATIONS, shortest, longest)
    return draw_minute(world, plan, ENDS, plan.start + shortest, plan.start + longest) - plan.start


@helper
def duration_share(world: World, plan: Record, shortest: int, longest: int) -> float:
    """How usual it is for the plan's activity to last that long, and to end when it then would."""
    if longest < shortest:
        return 0.0
    middle = plan.start + (shortest + min(longest, shortest + WIDEST_CLASS)) // 2
    near = min(max((longest - shortest) // 2, NEAR_END), WIDEST_CLASS // 2)
    ends = minute_share(world, ENDS, plan.activity, min(middle - near, DAY_END), min(middle + near, DAY_END))
    return minute_share(world, DURATIONS, plan.activity, shortest, longest) * math.sqrt(ends / near * NEAR_END)
