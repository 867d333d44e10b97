"""Draws inside kernels. Every random number is a hash of the decision and the thing on offer."""

import math

import numpy as np

from albatross_sim.hashing import scramble, uniform
from albatross_sim.jit import helper
from albatross_sim.schedule.state import NONE, Record, World

# Streams of a decision beyond its alternatives, which take the numbers from 0.
MINUTE_STREAM, SLOT_STREAM, ZONE_STREAM = 100, 101, 102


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
