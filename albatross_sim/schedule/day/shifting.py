"""Travelling earlier or later, to miss a charge or a jam.

The planned times are what the person would like. A chain of trips, from one long stay to the next, moves as a whole if
that saves more than the move costs. With no levers or congestion there is nothing to save, and nothing moves.
"""

import math

import numpy as np

from albatross_sim.compiled.jit import helper
from albatross_sim.hashing import uniform
from albatross_sim.schedule.day.timetable import regime_in, skim, travel_minutes, usual_market
from albatross_sim.schedule.draws import episode_name, stream
from albatross_sim.schedule.state import EFFORT, Record, Turn, World
from albatross_sim.vocabulary import FIRST_MINUTE, HOME, LAST_MINUTE

# In minutes.
STEP, FURTHEST, LONG_STAY = 5, 90, 90
# Differs from every facet's.
SHIFT_STREAM = 99


@helper
def _can_stretch(stay: Record) -> bool:
    return bool(stay.activity == HOME or stay.is_committed or stay.at_home or stay.end - stay.start >= LONG_STAY)


@helper
def _may_gain(world: World, turn: Turn, first: int, last: int) -> bool:
    """Whether the chain is the member's own to move, and meets a change in times or prices within reach."""
    day, is_near_change = turn.day, False
    for k in range(first + 1, last + 1):
        if day[k].is_pinned or day[k].at_home or day[k - 1].at_home:
            return False
        stretch = world.regimes[turn.plan.travel_market, min(max(day[k - 1].end, FIRST_MINUTE), LAST_MINUTE)]
        is_near_change |= day[k - 1].end - FURTHEST < stretch.begins or stretch.ends <= day[k - 1].end + FURTHEST
    return is_near_change


@helper
def _change(world: World, turn: Turn, trip: int, depart: int) -> float:
    """The generalised minutes that levers and congestion add to a trip."""
    here, there = turn.day[trip - 1], turn.day[trip]
    now, usual = regime_in(world, turn.plan.travel_market, depart), regime_in(world, usual_market(world), depart)
    change = skim(world, EFFORT, now, there.mode, here.zone, there.zone)
    change -= skim(world, EFFORT, usual, there.mode, here.zone, there.zone)
    if world.paces[there.mode].parks and there.activity != HOME:
        change += world.parking[now, world.column_of[there.zone]] - world.parking[usual, world.column_of[there.zone]]
    return np.float64(change)


@helper
def _moved(world: World, turn: Turn, first: int, last: int, shift: int, is_done: bool) -> float:
    """What changes add to the chain if it sets out so much later. Infinite if it cannot. `is_done` makes the move."""
    day, added = turn.day, 0.0
    time = day[first].end + shift
    # A stay at home ends no sooner than its vehicle is free.
    if time < max(day[first].start + day[first].shortest, day[first].stay_until * (day[first].activity == HOME)):
        return math.inf
    for k in range(first + 1, last + 1):
        here, there = day[k - 1], day[k]
        regime = regime_in(world, turn.plan.travel_market, time)
        arrives = time + travel_minutes(world, regime, there.mode, here.zone, there.zone)
        leaves = there.end if k == last else arrives + there.end - there.start
        is_late = leaves - arrives < there.shortest or (there.activity == HOME and arrives > there.start_by)
        if time > here.closes or arrives < there.opens or is_late:
            return math.inf
        added += _change(world, turn, k, time)
        if is_done:
            here.end, there.start = time, arrives
        time = leaves
    return added


@helper
def _stiffness(world: World, turn: Turn, first: int, last: int) -> tuple[float, float]:
    """What a minute earlier costs, and a minute later. Leaving work early is as bad as coming late."""
    costs = world.shifting[0]
    earlier = later = costs.flexible
    for k in range(first, last + 1):
        if world.activities[turn.day[k].activity].is_fixed:
            earlier = max(earlier, costs.late if k == first else costs.early)
            later = max(later, costs.early if k == first else costs.late)
    return earlier, later


@helper
def _shift_chain(world: World, turn: Turn, first: int, last: int) -> None:
    day, (earlier, later) = turn.day, _stiffness(world, turn, first, last)
    planned, best, most, is_done = 0.0, 0, 0.0, first < 0
    for k in range(first + 1, last + 1):
        planned += _change(world, turn, k, np.int64(day[k - 1].end))  # type: ignore[arg-type]
    for shift in range(-FURTHEST, FURTHEST + 1, STEP):
        saving = planned - _moved(world, turn, first, last, shift, is_done) - max(later * shift, -earlier * shift)
        if shift != 0 and saving > most:
            best, most = shift, saving
    stop = day[first] if day[first + 1].activity == HOME else day[first + 1]
    name = 2 * episode_name(world, stop.activity, stop.ordinal) + (day[first + 1].activity == HOME)
    if uniform(stream(stream(turn.person.key, SHIFT_STREAM), name)) > math.exp(-world.shifting[0].shifting * most):
        _moved(world, turn, first, last, best, not is_done)


@helper
def shift_times(world: World, turn: Turn) -> None:
    """The day has all its stops and modes. Nothing may `retime` it afterwards."""
    first = np.int64(0)
    for last in range(1, turn.plan.episodes):
        if _can_stretch(turn.day[last]):
            if _may_gain(world, turn, first, last):  # type: ignore[arg-type]
                _shift_chain(world, turn, first, last)  # type: ignore[arg-type]
            first = np.int64(last)
