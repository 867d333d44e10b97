"""The mode of a tour: first of those in the skeleton, then of each tour that a flexible activity opens."""

import numpy as np

from albatross_sim.compiled.jit import helper
from albatross_sim.schedule.day.commitments import can_share_a_tour, joint_mode
from albatross_sim.schedule.day.overnight import is_made
from albatross_sim.schedule.day.slots import (
    USUAL_TRIP_MINUTES,
    likely_regimes,
    narrowed,
    plan_window,
    proven_span,
    squeezed,
)
from albatross_sim.schedule.day.summaries import day_changed, density_class, km_class, summarise_tour, walking_access
from albatross_sim.schedule.day.timetable import (
    home_after,
    regime_at,
    regime_in,
    set_trips,
    skim,
    tour_around,
    trips_fit,
    usual_market,
)
from albatross_sim.schedule.day.vehicles import hold_vehicle, usable_spell
from albatross_sim.schedule.draws import episode_name
from albatross_sim.schedule.facets.steps import Steps
from albatross_sim.schedule.state import (
    EFFORT,
    MINUTES,
    NONE,
    ON_FOOT,
    OTHER_RIDE,
    OWN_VEHICLE,
    PUBLIC,
    Answer,
    Turn,
    World,
    answer_of,
)

# A mode that is out of reach shows as this many minutes, and as twice as many for a tour.
LONGEST_SHOWN = 600
# Until `_settle_offers`, the offer of a mode that fits only by waiting for other hours, or that nobody could afford.
LAST_RESORT = 0.5


@helper
def _offer_mode(
    turn: Turn, offer: np.ndarray, mode: int, fits: bool, now: float, usual: float, response: float
) -> None:
    """`now` is the mode's generalised time, and `usual` the same without levers and congestion."""
    offer[mode] = fits * (1 if now < 2 * LONGEST_SHOWN else LAST_RESORT)
    minutes = now if max(now, usual) >= 2 * LONGEST_SHOWN else usual + response * (now - usual)
    turn.conditions.generalised[mode] = min(minutes, 2 * LONGEST_SHOWN)


@helper
def _settle_offers(world: World, offer: np.ndarray) -> None:
    """Where no one mode serves the whole tour, it mixes those that are open to everybody, as a public mode's may."""
    best = 0.0
    for mode in range(len(offer)):
        best = max(best, offer[mode])
    for mode in range(len(offer)):
        offer[mode] = offer[mode] == best if best else mode == world.mixed


@helper
def _skeleton_spell(world: World, turn: Turn, mode: int) -> tuple[int, int]:
    return usable_spell(world, turn.plan, turn.person, mode, turn.day[turn.plan.position + 1].start)


@helper
def _skeleton_fits(world: World, turn: Turn, mode: int) -> bool:
    plan, day = turn.plan, turn.day
    begins, ends = _skeleton_spell(world, turn, mode)
    return can_share_a_tour(world, joint_mode(day, plan.position), mode) and trips_fit(
        world, plan, day, plan.position, home_after(day, plan.position), world.paces[mode].of_tour, begins, ends
    )


@helper
def _new_tour_fits(world: World, turn: Turn, mode: int) -> bool:
    plan, person, day = turn.plan, turn.person, turn.day
    begins, ends = usable_spell(world, plan, person, mode, plan.start)
    start, end, _ = proven_span(
        world, narrowed(plan_window(world, plan, day), world.paces[mode].of_tour, begins, ends), plan.activity
    )
    return end - start >= squeezed(world, plan.activity, plan.duration)


@helper
def _tour_effort(world: World, day: np.ndarray, home: int, back: int, mode: int, market: int) -> float:
    effort = 0.0
    for k in range(home + 1, back + 1):
        if is_made(day, k):
            regime = regime_in(world, market, day[k - 1].end)
            effort += skim(world, EFFORT, regime, mode, day[k - 1].zone, day[k].zone)
            effort += world.parking[regime, world.column_of[day[k].zone]] if world.paces[mode].parks and k < back else 0
    return effort


@helper
def describe_for_skeleton(world: World, turn: Turn, offer: np.ndarray) -> None:
    plan, day, x = turn.plan, turn.day, turn.conditions
    home, back = plan.position, home_after(day, plan.position)
    summarise_tour(world, turn, home)
    main = home + 1
    x.km = x.km_within = x.longest_leg_km = 0
    for k in range(home + 1, back + 1):
        origin, destination = day[k - 1].zone, day[k].zone
        main = k if day[k].duration > day[main].duration else main
        km = world.road_km[origin, destination] * is_made(day, k)
        x.km, x.longest_leg_km = x.km + km, max(x.longest_leg_km, km)
        x.km_within += km * (origin == destination)
    plan.name = episode_name(world, day[main].activity, day[main].ordinal)
    plan.source, x.km_class = day[main].source, km_class(x.longest_leg_km)
    x.activity, x.start, x.destination_density = day[main].activity, day[home + 1].start, world.density[day[main].zone]
    x.km_from_home = world.road_km[day[home].zone, day[main].zone]
    x.destination_access, x.density_class = walking_access(world, day[main].zone), density_class(x.destination_density)
    for mode in range(len(offer)):
        minutes, pace = np.float32(0), world.paces[mode].of_tour
        for k in range(home + 1, back + 1):
            if is_made(day, k):
                minutes += skim(
                    world, MINUTES, regime_at(world, plan, day[k - 1].end), pace, day[k - 1].zone, day[k].zone
                )
        x.minutes[mode] = min(minutes, LONGEST_SHOWN) if world.paces[mode].is_active else minutes
        now = _tour_effort(world, day, home, back, mode, np.int64(plan.travel_market))  # type: ignore[arg-type]
        usual = _tour_effort(world, day, home, back, mode, usual_market(world)) if world.has_changes else now
        _offer_mode(turn, offer, mode, _skeleton_fits(world, turn, mode), now, usual, world.responses[0, mode])
    _settle_offers(world, offer)


@helper
def apply_to_skeleton(world: World, turn: Turn, mode: int, detail: int) -> bool:
    plan, day = turn.plan, turn.day
    home, back = plan.position, home_after(day, plan.position)
    begins, ends = _skeleton_spell(world, turn, mode)
    is_mixed = mode == world.mixed and not _skeleton_fits(world, turn, mode)
    hold_vehicle(day, home, back, begins, ends)
    set_trips(day, home, back, plan.mixed_pace if is_mixed else world.paces[mode].of_tour)
    for k in range(home + 1, back + 1):
        day[k].tour_mode = mode
    day_changed(world, turn)
    plan.position = back
    return True


@helper
def describe_for_new_tour(world: World, turn: Turn, offer: np.ndarray) -> None:
    plan, person, day, x = turn.plan, turn.person, turn.day, turn.conditions
    out, back = likely_regimes(world, plan, day)
    usual_out = regime_in(world, usual_market(world), plan.start - USUAL_TRIP_MINUTES)
    usual_back = regime_in(world, usual_market(world), plan.start + plan.duration)
    for mode in range(len(offer)):
        x.access[mode] = world.access[person.home, plan.activity, mode]
        now = world.effort_to_reach[world.reach_rows[out, back, mode], person.home, plan.activity]
        usual = world.effort_to_reach[world.reach_rows[usual_out, usual_back, mode], person.home, plan.activity]
        fits = _new_tour_fits(world, turn, mode)
        _offer_mode(turn, offer, mode, fits, np.float64(now), np.float64(usual), world.responses[1, mode])
    _settle_offers(world, offer)


@helper
def apply_to_new_tour(world: World, turn: Turn, mode: int, detail: int) -> bool:
    turn.plan.mode = turn.conditions.tour_mode = mode
    turn.plan.pace = (
        turn.plan.mixed_pace
        if mode == world.mixed and not _new_tour_fits(world, turn, mode)
        else world.paces[mode].of_tour
    )
    return True


@helper
def _opens_a_tour(world: World, turn: Turn) -> bool:
    return bool(turn.plan.own_tour)


@helper
def _commonest(world: World, trips: np.ndarray, group: int) -> tuple[int, int]:
    """The mode of a group that makes most of the trips, or the first to be used of several, and how many."""
    mode, most = NONE, 0
    for k in range(len(trips)):
        count = 0
        for other in range(len(trips) if world.paces[trips[k].mode].group == group else 0):
            count += trips[other].mode == trips[k].mode
        if count > most:
            mode, most = trips[k].mode, count
    return mode, most


@helper
def _observed_tour_mode(world: World, trips: np.ndarray) -> int:
    """The vehicle that sets out or makes most of the rides; or else a public mode, then another ride, then walking."""
    if world.paces[trips[0].mode].group == OWN_VEHICLE:
        return trips[0].mode
    rides = 0
    for k in range(len(trips)):
        rides += world.paces[trips[k].mode].group != ON_FOOT
    for group in (OWN_VEHICLE, PUBLIC, OTHER_RIDE):
        mode, count = _commonest(world, trips, group)
        if 2 * count > (rides if group == OWN_VEHICLE else 0):
            return mode
    return world.lift if rides else trips[0].mode


@helper
def observe(world: World, turn: Turn, diary: np.ndarray, offer: np.ndarray) -> Answer:
    first, last = tour_around(diary, max(turn.plan.source, 0))
    if first == last:
        return answer_of(NONE, NONE, True)
    mode = _observed_tour_mode(world, diary[first + 1 : last + 1])
    if offer[mode] > 0:
        return answer_of(mode, NONE, True)
    return answer_of(world.lift if offer[world.lift] > 0 else NONE, NONE, False)


OF_SKELETON = Steps(describe_for_skeleton, apply_to_skeleton, observe)
OF_NEW_TOUR = Steps(describe_for_new_tour, apply_to_new_tour, observe, _opens_a_tour)
