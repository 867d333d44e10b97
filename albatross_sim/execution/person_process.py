"""A person's day as a SimPy process."""

from albatross_sim.execution import events
from albatross_sim.execution.actor import Actor
from albatross_sim.execution.parking import fetch_car, park
from albatross_sim.execution.resources import Steps
from albatross_sim.execution.stops import CLOSED, NO_PARKING, REACHED, STAYED_ON, Leg, Stop
from albatross_sim.schedule.state import NONE
from albatross_sim.vocabulary import DAY_END, HOME


def _take_vehicle(actor: Actor, at: int, to: int, mode: int) -> Steps[tuple[int, int]]:
    """Returns the next stop and mode, which a wait can change."""
    day, home, stop, came = actor.day, actor.day.stops[at], actor.day.stops[to], actor.now
    patience = min(day.settings.vehicle_wait, home.last_end - came)
    # A household has no pool for vehicles that nobody competes for.
    pool = actor.vehicles.get(day.roles.vehicle[mode])
    has_vehicle = pool is None or (yield from actor.queue(pool, 1, patience))
    if actor.now > came:
        stop.vehicle_minutes = actor.now - came
        actor.note(events.of_mode(events.WAITS_FOR, mode), home.zone, stop, came)
    if has_vehicle:
        actor.holds = mode
        actor.note(events.of_mode(events.TAKES, mode), home.zone, stop)
    else:
        actor.note(events.of_mode(events.GOES_WITHOUT, mode), home.zone, stop)
        day.go_without_vehicle(at, actor.now)
    return (to, mode) if has_vehicle and actor.now == came else day.next_stop(at, actor.now)


def _return_vehicle(actor: Actor, home: Stop) -> Steps[None]:
    if (pool := actor.vehicles.get(actor.day.roles.vehicle[actor.holds])) is not None:
        yield from actor.release(pool, 1)
    actor.note(events.of_mode(events.RETURNS, actor.holds), home.zone, home)
    actor.holds = NONE


def _ride_minutes(actor: Actor, at: int, to: int, mode: int, origin: int) -> int:
    stop, minutes = actor.day.stops[to], actor.day.ride_minutes(at, to, mode, origin, actor.now)
    if actor.day.roles.is_delayed[mode]:
        minutes = max(round(minutes * stop.delay), min(minutes, actor.day.times.least(mode, origin, stop.zone)), 1)
    if actor.now + minutes > stop.last_start:
        actor.shared.counts["trips_hurried_to_end_the_day"] += 1
        return stop.last_start - actor.now
    return minutes


def _travel(actor: Actor, at: int, to: int, mode: int) -> Steps[int]:
    """Make one trip, which goes on past any stop that is closed or has no parking. Returns where it ends."""
    day, depart, origin, legs, modes = actor.day, actor.now, actor.day.stops[at].zone, list[Leg](), [mode]
    actor.note(events.DEPARTS, origin, day.stops[at])
    if day.roles.has_vehicle(mode):
        origin = yield from fetch_car(actor, at, to, legs)
    while True:
        stop = day.stops[to]
        actor.move(legs, mode, origin, stop.zone, _ride_minutes(actor, at, to, mode, origin))
        if actor.now + stop.shortest > stop.closes and stop.is_flexible and day.can_pass(to, mode):
            actor.note(events.FINDS_CLOSED, stop.zone, stop)
            outcome = CLOSED
        elif day.roles.needs_space[mode] and stop.activity != HOME and not (yield from park(actor, to, mode, legs)):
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
        if not day.roles.needs_space[mode]:
            # A shared car takes no space here, but it pays for one.
            legs[-1] = legs[-1]._replace(parks=stop.activity != HOME)
        stop.legs, mode = legs, min(modes, key=day.roles.precedence.__getitem__)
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
        if here.activity == HOME and day.roles.has_vehicle(mode) and stops[to].activity != HOME:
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
