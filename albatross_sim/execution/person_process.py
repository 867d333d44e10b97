"""A person's day as a SimPy process."""

from albatross_sim.execution import events
from albatross_sim.execution.actor import Actor
from albatross_sim.execution.day import VEHICLES
from albatross_sim.execution.parking import fetch_car, park
from albatross_sim.execution.resources import Steps
from albatross_sim.execution.stops import CLOSED, NO_PARKING, REACHED, STAYED_ON, Leg, Stop
from albatross_sim.schedule.state import NONE
from albatross_sim.vocabulary import BIKE, CAR, DAY_END, HOME, PASSENGER, TRANSIT

# Walkers and cyclists keep their own pace.
DELAYED_MODES = (CAR, PASSENGER, TRANSIT)
MODE_ORDER = [0, 3, 2, 1, 4]  # TO BE DELETED: go by `Mode.precedence`.
WAITS = {CAR: events.WAITS_FOR_CAR, BIKE: events.WAITS_FOR_BIKE}
TAKES = {CAR: events.TAKES_CAR, BIKE: events.TAKES_BIKE}
RETURNS = {CAR: events.RETURNS_CAR, BIKE: events.RETURNS_BIKE}
GOES_WITHOUT = {CAR: events.GOES_WITHOUT_CAR, BIKE: events.GOES_WITHOUT_BIKE}


def _take_vehicle(actor: Actor, at: int, to: int, mode: int) -> Steps[tuple[int, int]]:
    """Returns the next stop and mode, which a wait can change."""
    day, home, stop, came = actor.day, actor.day.stops[at], actor.day.stops[to], actor.now
    patience = min(day.settings.vehicle_wait, home.last_end - came)
    # A household has no pool for vehicles that nobody competes for.
    has_vehicle = mode not in actor.vehicles or (yield from actor.queue(actor.vehicles[mode], 1, patience))
    if actor.now > came:
        stop.vehicle_minutes = actor.now - came
        actor.note(WAITS[mode], home.zone, stop, came)
    if has_vehicle:
        actor.holds = mode
        actor.note(TAKES[mode], home.zone, stop)
    else:
        actor.note(GOES_WITHOUT[mode], home.zone, stop)
        day.go_without_vehicle(at, actor.now)
    return (to, mode) if has_vehicle and actor.now == came else day.next_stop(at, actor.now)


def _return_vehicle(actor: Actor, home: Stop) -> Steps[None]:
    if actor.holds in actor.vehicles:
        yield from actor.release(actor.vehicles[actor.holds], 1)
    actor.note(RETURNS[actor.holds], home.zone, home)
    actor.holds = NONE


def _ride_minutes(actor: Actor, at: int, to: int, mode: int, origin: int) -> int:
    stop, minutes = actor.day.stops[to], actor.day.ride_minutes(at, to, mode, origin, actor.now)
    if mode in DELAYED_MODES:
        minutes = max(round(minutes * stop.delay), min(minutes, actor.day.times.least(mode, origin, stop.zone)), 1)
    if actor.now + minutes > stop.last_start:
        actor.shared.counts["trips_hurried_to_end_the_day"] += 1
        return stop.last_start - actor.now
    return minutes


def _travel(actor: Actor, at: int, to: int, mode: int) -> Steps[int]:
    """Make one trip, which goes on past any stop that is closed or has no parking. Returns where it ends."""
    day, depart, origin, legs, modes = actor.day, actor.now, actor.day.stops[at].zone, list[Leg](), [mode]
    actor.note(events.DEPARTS, origin, day.stops[at])
    if mode == CAR:
        origin = yield from fetch_car(actor, at, to, legs)
    while True:
        stop = day.stops[to]
        actor.move(legs, mode, origin, stop.zone, _ride_minutes(actor, at, to, mode, origin))
        if actor.now + stop.shortest > stop.closes and stop.is_flexible and day.can_pass(to, mode):
            actor.note(events.FINDS_CLOSED, stop.zone, stop)
            outcome = CLOSED
        elif mode == CAR and stop.activity != HOME and not (yield from park(actor, to, legs)):
            outcome = NO_PARKING
        else:
            break
        visit = day.visit(to, mode)
        for missed in visit:
            missed.outcome = outcome
        at = to + len(visit) - 1
        to, origin, mode = at + 1, stop.zone, day.stops[at + 1].mode
        modes.append(mode)
    if (until_open := min(stop.opens, stop.last_start) - actor.now) > 0:
        stop.opening_minutes = until_open
        actor.now += until_open
    stop.outcome, stop.depart, stop.start = REACHED, depart, actor.now
    if len(legs) > 1:
        stop.legs, mode = legs, min(modes, key=MODE_ORDER.index)
    stop.mode = mode
    actor.note(events.ARRIVES, stop.zone, stop)
    return to


def live(actor: Actor) -> Steps[None]:
    day, stops, at = actor.day, actor.day.stops, 0
    stops[0].outcome, stops[0].start = STAYED_ON, actor.now
    while at < len(stops) - 1:
        here = stops[at]
        actor.now = day.leaving_time(here)
        to, mode = day.next_stop(at, actor.now)
        actor.now = day.departure_for(at, to, mode, actor.now)
        if here.activity == HOME and mode in VEHICLES and stops[to].activity != HOME:
            to, mode = yield from _take_vehicle(actor, at, to, mode)
        here.end = actor.now
        for dropped in stops[at + 1 : to]:
            actor.note(events.DROPS, dropped.zone, dropped)
        if day.is_same_place(at, to):
            at, stops[to].outcome, stops[to].start = to, STAYED_ON, actor.now
        else:
            at = yield from _travel(actor, at, to, mode)
        if actor.holds != NONE and stops[at].activity == HOME:
            yield from _return_vehicle(actor, stops[at])
    stops[-1].end = DAY_END
