"""Trips that depart from their tour's mode: a walk at lunch, or a lift there and the bus back.

A vehicle can be left at a stop only if the tour comes back to that zone, and it goes on from there.
"""

import math

import numpy as np

from albatross_sim.compiled.jit import helper
from albatross_sim.schedule.day.summaries import ends_outside, km_class, summarise_tour, walking_access
from albatross_sim.schedule.day.timetable import (
    home_after,
    home_before,
    regime_at,
    retime,
    set_trips,
    skim,
    trips_fit,
    usual_market,
)
from albatross_sim.schedule.day.vehicles import is_held, may_use
from albatross_sim.schedule.draws import episode_name
from albatross_sim.schedule.facets.steps import Steps
from albatross_sim.schedule.mode_hybrid import LEAST_WEIGHT_OF_A_MINUTE
from albatross_sim.schedule.state import (
    EFFORT,
    MINUTES,
    NONE,
    ON_FOOT,
    OTHER_RIDE,
    PUBLIC,
    Answer,
    Turn,
    World,
    answer_of,
)
from albatross_sim.vocabulary import FIRST_MINUTE, HOME, LAST_MINUTE, WITH_HOUSEHOLD

# Until the offers are settled, that of a mode which does not run at the trip's hour.
NOT_RUNNING = -1.0
# The offer of leaving a stop with the household by another mode than they came by, which often means parting there.
PARTING = 0.2


@helper
def _last_trip_affected(world: World, day: np.ndarray, trip: int) -> int:
    """Leaving a vehicle changes every trip until the tour is back at it. NONE if it never is, or one is pinned."""
    if day[trip].is_pinned:
        return NONE
    if not is_held(world, day[trip].mode):
        return trip
    stop = trip
    while day[trip - 1].activity != HOME and day[stop].activity != HOME and not day[stop].is_pinned:
        if day[stop].zone == day[trip - 1].zone:
            return stop
        stop += 1
    return NONE


@helper
def has_choice(world: World, day: np.ndarray, trip: int) -> bool:
    tour_mode, is_mixed = day[trip].tour_mode, day[trip].mode >= world.modes
    if tour_mode == NONE or (world.paces[tour_mode].group == ON_FOOT and not is_mixed):
        return False
    return _last_trip_affected(world, day, trip) != NONE


@helper
def _appeal(world: World, turn: Turn, mode: int) -> float:
    """1 unless levers or congestion change the mode's time or cost, and 0 where it does not run at this hour."""
    here, there = turn.day[turn.plan.position - 1], turn.day[turn.plan.position]
    regime = regime_at(world, turn.plan, here.end)
    if skim(world, MINUTES, regime, mode, here.zone, there.zone) > LAST_MINUTE:
        return 0.0
    effort = skim(world, EFFORT, regime, mode, here.zone, there.zone)
    usual = skim(world, EFFORT, world.regimes[usual_market(world), here.end].regime, mode, here.zone, there.zone)
    return 1.0 if effort == usual else math.exp(min(LEAST_WEIGHT_OF_A_MINUTE * (usual - effort), 1.0))


@helper
def describe(world: World, turn: Turn, offer: np.ndarray) -> None:
    plan, day, x = turn.plan, turn.day, turn.conditions
    trip = plan.position
    here, there, last = day[trip - 1], day[trip], _last_trip_affected(world, day, trip)
    stop = here if there.activity == HOME else there
    plan.name = 2 * episode_name(world, stop.activity, stop.ordinal) + (there.activity == HOME)
    summarise_tour(world, turn, trip - 1)
    x.previous_activity, x.next_activity, x.start = here.activity, there.activity, here.end
    x.party = stop.party if world.activities[stop.activity].is_flexible else NONE
    x.previous_mode = NONE if here.activity == HOME else here.mode
    x.trips_left = home_after(day, trip - 1) - trip
    x.trips_to_vehicle = last - trip + 1 if is_held(world, there.mode) else NONE
    x.tour_mode_used = 0
    for earlier in range(home_before(day, trip - 1) + 1, trip):
        x.tour_mode_used = max(x.tour_mode_used, day[earlier].mode == there.tour_mode)
    x.km = world.road_km[here.zone, there.zone]
    x.km_class, x.outside = km_class(x.km), ends_outside(world, here, there)
    x.origin_access, x.destination_access = (
        walking_access(world, here.zone),
        walking_access(world, there.zone),
    )
    x.minutes[world.walk] = skim(world, MINUTES, regime_at(world, plan, here.end), world.walk, here.zone, there.zone)
    # A tour with a public mode on it would have been that mode's.
    is_ride, is_served = world.paces[there.tour_mode].group == OTHER_RIDE and there.mode < world.modes, False
    is_together = world.activities[here.activity].is_flexible and here.party == WITH_HOUSEHOLD
    for mode in range(len(offer)):
        # A tour that no one mode serves was timed with all the open ones, even a shared vehicle.
        if is_held(world, mode) and not (world.paces[mode].is_open and there.mode == plan.mixed_pace):
            offer[mode] = mode == there.mode
        elif may_use(turn.person, mode) and not (is_ride and world.paces[mode].group == PUBLIC):
            offer[mode] = trips_fit(world, plan, day, trip - 1, last, mode, FIRST_MINUTE, LAST_MINUTE)
        if world.paces[mode].has_kin:
            # For a classifier that cannot tell them apart.
            effort = skim(world, EFFORT, regime_at(world, plan, here.end), mode, here.zone, there.zone)
            x.generalised[mode] = min(effort, LAST_MINUTE)
        if offer[mode] > 0:
            appeal = _appeal(world, turn, mode) * (PARTING if is_together and mode != here.mode else 1.0)
            offer[mode], is_served = appeal if appeal > 0 else NOT_RUNNING, is_served or appeal > 0
    # A mode that fits only by waiting for other hours is the last resort.
    for mode in range(len(offer)):
        if offer[mode] == NOT_RUNNING:
            offer[mode] = not is_served


@helper
def apply(world: World, turn: Turn, mode: int, detail: int) -> bool:
    plan, day = turn.plan, turn.day
    if mode != day[plan.position].mode:
        set_trips(day, plan.position - 1, _last_trip_affected(world, day, plan.position), mode)
        retime(world, plan, day)
    return True


@helper
def observe(world: World, turn: Turn, diary: np.ndarray, offer: np.ndarray) -> Answer:
    here, there = turn.day[turn.plan.position - 1], turn.day[turn.plan.position]
    source = here.source + 1 if there.activity == HOME else there.source
    mode = diary[source].mode if 0 < source < len(diary) else NONE
    if mode != NONE and offer[mode] > 0:
        return answer_of(mode, NONE, True)
    return answer_of(NONE if there.mode >= world.modes else there.mode, NONE, False)


STEPS = Steps(describe, apply, observe)
