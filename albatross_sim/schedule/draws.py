"""Draws inside kernels. Every random number is a hash of the decision and the thing on offer."""

import math

import numpy as np

from albatross_sim.hashing import scramble, uniform
from albatross_sim.jit import helper, pasted
from albatross_sim.schedule.state import DURATIONS, ENDS, MOST_ALTERNATIVES, NONE, Record, World
from albatross_sim.vocabulary import DAY_END

# Streams of a decision beyond its alternatives, which take the numbers from 0.
MINUTE_STREAM, SLOT_STREAM, ZONE_STREAM = 100, 101, 102
GOLDEN_BITS = np.uint64(0x9E3779B97F4A7C15)
# What `stream` mixes into a key for each alternative.
STREAM_BITS = scramble(np.arange(MOST_ALTERNATIVES, dtype=np.uint64) + GOLDEN_BITS)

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
    return scramble(key ^ scramble(np.uint64(number) + GOLDEN_BITS))


@helper
def race_time(key: int, weight: float) -> float:
    """The option with the least time wins, in proportion to its weight. This is the Gumbel-max draw."""
    return -math.log(uniform(key)) / weight


@pasted
def only_alternative(offers: np.ndarray) -> int:
    """The one that is on offer, or NONE if there are more."""
    count = position = 0
    for alternative in range(len(offers)):
        count += offers[alternative] > 0
        position += alternative * (offers[alternative] > 0)
    return position if count == 1 else NONE


@helper
def draw_alternative(key: int, weights: np.ndarray) -> int:
    # -log(u) lies between 1 - u and (1 - u) / u, which settles most races without a logarithm.
    leader, leaders_luck, least, second = NONE, 1.0, np.inf, np.inf
    for alternative in range(len(weights)):
        luck = uniform(scramble(key ^ STREAM_BITS[np.uint64(alternative)]))
        bound = (1 - luck) / weights[alternative]
        leads = bound < least
        leader, leaders_luck = alternative if leads else leader, luck if leads else leaders_luck
        least, second = min(least, bound), min(second, max(least, bound))
    if least < second * leaders_luck:
        return leader
    winner, best = leader, -math.log(leaders_luck) / weights[leader]
    for alternative in range(len(weights)):
        luck = uniform(scramble(key ^ STREAM_BITS[np.uint64(alternative)]))
        if (1 - luck < best * weights[alternative]) & (alternative != leader):
            time = -math.log(luck) / weights[alternative]
            winner, best = alternative if time < best else winner, min(time, best)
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
