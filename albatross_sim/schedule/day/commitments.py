"""What a member has agreed to before planning the rest of the day: joint trips, nights away and minding children.

A pinned trip has its minutes and its mode, and nothing later moves it. The stops at its ends are commitments. Each run
of pinned trips begins as a tour of its own, and the skeleton then grows between those tours and may join them up.
"""

import math

import numpy as np

from albatross_sim.compiled.jit import helper, pasted
from albatross_sim.schedule.day.slots import clear_episode, split_stay
from albatross_sim.schedule.day.timetable import (
    NEVER,
    home_after,
    home_before,
    regime_at,
    set_trips,
    skim,
    soonest_arrival,
    soonest_end,
    usual_market,
)
from albatross_sim.schedule.day.vehicles import hold_vehicle, is_held, usable_spell
from albatross_sim.schedule.mode_hybrid import LEAST_WEIGHT_OF_A_MINUTE
from albatross_sim.schedule.state import EFFORT, NONE, Record, Turn, World
from albatross_sim.vocabulary import FIRST_MINUTE, LAST_MINUTE

# Commitments are counted from here, so that their random numbers differ from those of the member's own episodes.
FIRST_ORDINAL = 128
LEAST_APPEAL = 1e-12


@pasted
def is_in_skeleton(world: World, episode: Record) -> bool:
    return bool(episode.is_committed or world.activities[episode.activity].is_fixed)


@helper
def pin_trip(day: np.ndarray, trip: int, depart: int, arrive: int) -> None:
    here, there = day[trip - 1], day[trip]
    here.stay_until = here.closes = depart
    there.opens = there.start_by = arrive
    there.is_pinned = 1


@helper
def add_commitment(world: World, plan: Record, day: np.ndarray, position: int, own_tour: int, zone: int) -> None:
    """A stop for the plan's activity after a position, as short as it may be. The caller pins and times it."""
    ordinal = FIRST_ORDINAL
    for k in range(plan.episodes):
        ordinal += day[k].is_committed and day[k].activity == plan.activity
    for k in range(plan.episodes - 1, position, -1):
        day[k + 1 + own_tour] = day[k]
    plan.episodes += 1 + own_tour
    if own_tour:
        split_stay(day, position)
    stop = day[position + 1]
    clear_episode(stop, plan.activity, zone)
    stop.is_committed, stop.ordinal, stop.source = 1, ordinal, plan.source
    stop.shortest = stop.duration = world.activities[plan.activity].shortest


@helper
def joint_mode(day: np.ndarray, position: int) -> int:
    """The mode of the first joint trip on the tour that the trip leaving a position belongs to, or NONE."""
    home = home_before(day, position)
    for k in range(home + 1, home_after(day, home) + 1):
        if day[k].joint != NONE:
            return day[k].mode
    return NONE


@pasted
def can_share_a_tour(world: World, one: int, other: int) -> bool:
    """Whether a tour can have joint trips by both modes. A vehicle goes all the way round."""
    return bool(one == NONE or (one == other if is_held(world, one) else not is_held(world, other)))


@pasted
def pace_around(world: World, plan: Record, mode: int) -> int:
    """Of a tour's other trips, where it has a joint one by a mode, or NONE."""
    return plan.open_pace if mode == NONE else mode if is_held(world, mode) else plan.mixed_pace


@helper
def mode_going_on(day: np.ndarray, last: int, stay: int) -> int:
    """That of the joint trips, on one tour from `last` to the commitment that follows a stay at home."""
    mode = joint_mode(day, stay)
    return joint_mode(day, last) if mode == NONE else mode


@helper
def bind_tour(world: World, turn: Turn, home: int, mode: int, minute: int) -> None:
    """Make the tour from a stay at home one that has a joint trip by a mode at a minute."""
    day, back = turn.day, home_after(turn.day, home)
    begins, ends = usable_spell(world, turn.plan, turn.person, mode, minute)
    hold_vehicle(day, home, back, begins, ends)
    set_trips(day, home, back, pace_around(world, turn.plan, mode))
    for k in range(home + 1, back + 1):
        day[k].tour_mode = mode if is_held(world, mode) else NONE


@pasted
def open_stay(plan: Record) -> int:
    """The position of the stay at home that the skeleton has come to."""
    return int(plan.last_stop + (plan.last_stop > 0))


@pasted
def has_commitment_ahead(plan: Record) -> bool:
    return bool(open_stay(plan) < plan.episodes - 1)


@helper
def pass_commitment(plan: Record, day: np.ndarray, position: int) -> None:
    """Move the skeleton on to the end of the commitments that begin at a position."""
    plan.last_stop = home_after(day, position) - 1


@helper
def soonest_to_go_on(world: World, turn: Turn, last: int, stay: int) -> int:
    """When the stop or the stay at home at `last` can end, on one tour with the commitment that follows a later stay.

    NEVER where they cannot be on one tour.
    """
    plan, day = turn.plan, turn.day
    if day[stay + 1].is_pinned or (last < stay and (day[stay].is_pinned or day[last].at_home)):
        return NEVER
    mode = mode_going_on(day, last, stay)
    if last < stay and not can_share_a_tour(world, joint_mode(day, last), mode):
        return NEVER
    begins, _ = usable_spell(world, plan, turn.person, mode, day[stay + 1].end)
    return soonest_end(world, plan, day, home_before(day, last), last, pace_around(world, plan, mode), begins)


@helper
def can_go_on(world: World, turn: Turn) -> bool:
    """Whether the skeleton's last stop can lead to the next commitment without going home."""
    plan, day = turn.plan, turn.day
    if plan.last_stop == 0:
        return False
    stop, following = day[plan.last_stop], day[plan.last_stop + 2]
    leaves = soonest_to_go_on(world, turn, plan.last_stop, plan.last_stop + 1)
    pace = pace_around(world, plan, mode_going_on(day, plan.last_stop, plan.last_stop + 1))
    arrives = soonest_arrival(world, plan.travel_market, pace, stop.zone, following.zone, leaves, stop.closes)
    return bool(arrives <= following.latest_start and following.opens <= stop.closes)


@helper
def go_on(world: World, turn: Turn, link: int) -> None:
    """Take out the stay at home between the skeleton's last stop and the next commitment, and pass that."""
    plan, day, stay = turn.plan, turn.day, turn.plan.last_stop + 1
    mode = mode_going_on(day, plan.last_stop, stay)
    for k in range(stay, plan.episodes - 1):
        day[k] = day[k + 1]
    plan.episodes -= 1
    day[stay].link = link
    bind_tour(world, turn, home_before(day, stay), mode, day[stay].end)
    pass_commitment(plan, day, stay)


@helper
def appeal_of_keeping(world: World, turn: Turn, mode: int, zone: int, minute: int) -> float:
    """Of taking a joint trip's vehicle to a zone and back: 1 unless levers or congestion change its time or cost.

    Such a tour has no choice of mode, so this is where it answers to them.
    """
    if zone == NONE or not is_held(world, mode):
        return 1.0
    home, minute, change = turn.person.home, min(max(minute, FIRST_MINUTE), LAST_MINUTE), 0.0
    for regime, sign in (
        (regime_at(world, turn.plan, minute), 1.0),
        (world.regimes[usual_market(world), minute].regime, -1.0),
    ):
        parking = world.parking[regime, world.column_of[zone]] if world.paces[mode].parks else 0.0
        change += sign * (skim(world, EFFORT, regime, mode, home, zone) + skim(world, EFFORT, regime, mode, zone, home))
        change += sign * parking
    return max(math.exp(min(-LEAST_WEIGHT_OF_A_MINUTE * change, 1.0)), LEAST_APPEAL)
