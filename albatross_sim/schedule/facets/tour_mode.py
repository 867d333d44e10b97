"""The mode of a tour: first of those in the skeleton, then of each tour that a flexible activity opens."""

import numpy as np

from albatross_sim.compiled.jit import helper
from albatross_sim.schedule.day.slots import likely_regimes, narrowed, plan_window, proven_span, squeezed
from albatross_sim.schedule.day.summaries import day_changed, km_class, summarise_tour, walking_access
from albatross_sim.schedule.day.timetable import home_after, pace_of, regime_at, set_trips, skim, trips_fit
from albatross_sim.schedule.day.vehicles import hold_vehicle, is_vehicle, usable_spell
from albatross_sim.schedule.draws import episode_name
from albatross_sim.schedule.facets import ids
from albatross_sim.schedule.state import EFFORT, MINUTES, NONE, WITHOUT_VEHICLE, Answer, Turn, World, answer_of
from albatross_sim.vocabulary import BIKE, CAR, HOME, PASSENGER, TRANSIT, WALK

# A mode that is out of reach shows as this many minutes, and as twice as many for a tour.
LONGEST_SHOWN = 600
# Until `_settle_offers`, the offer of a mode that fits only by waiting for other hours, or that nobody could afford.
LAST_RESORT = 0.5


@helper
def _offer_mode(turn: Turn, offer: np.ndarray, mode: int, fits: bool, minutes: float) -> None:
    """`minutes` is the mode's generalised time."""
    offer[mode] = fits * (1 if minutes < 2 * LONGEST_SHOWN else LAST_RESORT)
    x, minutes = turn.conditions, min(minutes, 2 * LONGEST_SHOWN)
    if mode == CAR:
        x.car_generalised = minutes
    elif mode == PASSENGER:
        x.passenger_generalised = minutes
    elif mode == TRANSIT:
        x.transit_generalised = minutes
    elif mode == BIKE:
        x.bike_generalised = minutes
    else:
        x.walk_generalised = minutes


@helper
def _settle_offers(offer: np.ndarray) -> None:
    """Where no one mode serves the whole tour, it mixes those that are open to everybody, as a transit tour may."""
    best = 0.0
    for mode in range(len(offer)):
        best = max(best, offer[mode])
    for mode in range(len(offer)):
        offer[mode] = offer[mode] == best if best else mode == TRANSIT


@helper
def _skeleton_spell(turn: Turn, mode: int) -> tuple[int, int]:
    return usable_spell(turn.plan, turn.person, mode, turn.day[turn.plan.position + 1].start)


@helper
def _skeleton_fits(world: World, turn: Turn, mode: int) -> bool:
    plan, _, day, _ = turn
    begins, ends = _skeleton_spell(turn, mode)
    return trips_fit(world, plan, day, plan.position, home_after(day, plan.position), pace_of(mode), begins, ends)


@helper
def _new_tour_fits(world: World, turn: Turn, mode: int) -> bool:
    plan, person, day, _ = turn
    begins, ends = usable_spell(plan, person, mode, plan.start)
    start, end, _ = proven_span(
        world, narrowed(plan_window(world, plan, day), pace_of(mode), begins, ends), plan.activity
    )
    return end - start >= squeezed(world, plan.activity, plan.duration)


@helper
def _skim(world: World, turn: Turn, kind: int, mode: int, trip: int) -> float:
    here, there = turn.day[trip - 1], turn.day[trip]
    return skim(world, kind, regime_at(world, turn.plan, here.end), mode, here.zone, there.zone)


@helper
def describe_for_skeleton(world: World, turn: Turn, offer: np.ndarray) -> None:
    plan, _, day, x = turn
    home, back = plan.position, home_after(day, plan.position)
    summarise_tour(turn, home)
    main = home + 1
    x.km = x.longest_leg_km = x.car_minutes = x.transit_minutes = x.bike_minutes = x.walk_minutes = 0
    for k in range(home + 1, back + 1):
        origin, destination = day[k - 1].zone, day[k].zone
        main = k if day[k].duration > day[main].duration else main
        x.km += world.road_km[origin, destination]
        x.longest_leg_km = max(x.longest_leg_km, world.road_km[origin, destination])
        x.car_minutes += _skim(world, turn, MINUTES, CAR, k)
        x.transit_minutes += _skim(world, turn, MINUTES, pace_of(TRANSIT), k)
        x.bike_minutes += _skim(world, turn, MINUTES, BIKE, k)
        x.walk_minutes += _skim(world, turn, MINUTES, WALK, k)
    plan.name = episode_name(day[main].activity, day[main].ordinal)
    plan.source, x.km_class = day[main].source, km_class(x.longest_leg_km)
    x.bike_minutes, x.walk_minutes = min(x.bike_minutes, LONGEST_SHOWN), min(x.walk_minutes, LONGEST_SHOWN)
    x.activity, x.start, x.destination_density = day[main].activity, day[home + 1].start, world.density[day[main].zone]
    x.km_from_home = world.road_km[day[home].zone, day[main].zone]
    x.destination_access = walking_access(world, day[main].zone)
    for mode in range(len(offer)):
        effort = 0.0
        for k in range(home + 1, back + 1):
            effort += _skim(world, turn, EFFORT, mode, k)
            effort += (
                world.parking[regime_at(world, plan, day[k - 1].end), world.column_of[day[k].zone]]
                if mode == CAR and k < back
                else 0
            )
        _offer_mode(turn, offer, mode, _skeleton_fits(world, turn, mode), effort)
    _settle_offers(offer)


@helper
def apply_to_skeleton(world: World, turn: Turn, mode: int) -> int:
    plan, _, day, _ = turn
    home, back = plan.position, home_after(day, plan.position)
    begins, ends = _skeleton_spell(turn, mode)
    is_mixed = mode == TRANSIT and not _skeleton_fits(world, turn, mode)
    hold_vehicle(day, home, back, begins, ends)
    set_trips(day, home, back, WITHOUT_VEHICLE if is_mixed else pace_of(mode))
    for k in range(home + 1, back + 1):
        day[k].tour_mode = mode
    day_changed(world, turn)
    plan.position = back
    return ids.NEXT_WORK_TOUR


@helper
def describe_for_new_tour(world: World, turn: Turn, offer: np.ndarray) -> None:
    plan, person, day, x = turn
    access = world.access[person.home, plan.activity]
    x.car_access, x.transit_access, x.bike_access = access[CAR], access[TRANSIT], access[BIKE]
    x.walk_access = access[WALK]
    out, back = likely_regimes(world, plan, day)
    for mode in range(len(offer)):
        effort = world.effort_to_reach[world.reach_rows[out, back, mode], person.home, plan.activity]
        _offer_mode(turn, offer, mode, _new_tour_fits(world, turn, mode), effort)
    _settle_offers(offer)


@helper
def apply_to_new_tour(world: World, turn: Turn, mode: int) -> int:
    turn.plan.mode = turn.conditions.tour_mode = mode
    turn.plan.pace = WITHOUT_VEHICLE if mode == TRANSIT and not _new_tour_fits(world, turn, mode) else pace_of(mode)
    return ids.LOCATION_RULE


@helper
def _observed_tour_mode(diary: np.ndarray, source: int) -> int:
    """The vehicle that sets out or makes most of the rides; or else transit, then a lift, then walking."""
    first = source
    while diary[first - 1].activity != HOME:
        first -= 1
    if is_vehicle(diary[first].mode):
        return diary[first].mode
    rides = by_car = by_bike = by_transit = 0
    for k in range(first, home_after(diary, source) + 1):
        rides += diary[k].mode != WALK
        by_car += diary[k].mode == CAR
        by_bike += diary[k].mode == BIKE
        by_transit += diary[k].mode == TRANSIT
    if 2 * max(by_car, by_bike) > rides:
        return CAR if by_car > by_bike else BIKE
    return TRANSIT if by_transit else PASSENGER if rides else WALK


@helper
def observe(turn: Turn, diary: np.ndarray, offer: np.ndarray) -> Answer:
    mode = _observed_tour_mode(diary, turn.plan.source)
    if offer[mode] > 0:
        return answer_of(mode, NONE, True)
    return answer_of(PASSENGER if offer[PASSENGER] > 0 else NONE, NONE, False)
