"""Some households' days on one clock."""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import simpy

from albatross_sim.execution.actor import Actor, Shared
from albatross_sim.execution.day import Day
from albatross_sim.execution.events import EventLog
from albatross_sim.execution.meetings import Meeting, arrange_meetings
from albatross_sim.execution.person_process import live
from albatross_sim.execution.plans import PlannedPart
from albatross_sim.execution.resources import CarParks, Pool, Steps, space_taken
from albatross_sim.execution.roles import Roles
from albatross_sim.execution.settings import ExecutionSettings
from albatross_sim.execution.stops import STAYED_ON, Stop, planned_stops
from albatross_sim.execution.travel_times import TravelTimes
from albatross_sim.garbage import without_garbage_collection
from albatross_sim.policy.scene import Scene
from albatross_sim.progress import Progress

DAYS_BETWEEN_REPORTS = 2000


@dataclass(frozen=True)
class Played:
    """By part: what became of the households that were played."""

    # For each of their planned episodes.
    stops: list[list[Stop]]
    # Persons are numbered within their part.
    events: list[np.ndarray]
    # Each event's place among those of all the parts.
    places: list[np.ndarray]
    counts: Counter[str]


def _vehicle_pools(env: simpy.Environment, part: PlannedPart, roles: Roles) -> dict[int, dict[int, Pool]]:
    """By household and kind of vehicle, where more members want a vehicle during the day than there are vehicles."""
    pools: dict[int, dict[int, Pool]] = {}
    household, trips = part.people.household, part.days.arrivals
    used = np.take(roles.vehicle, part.days.episodes["mode"][trips])
    for vehicle, owned in enumerate(part.vehicles):
        is_user = np.bincount(part.days.owner[trips], used == vehicle, len(household)) > 0
        competes = is_user & (np.bincount(household, is_user)[household] > owned)
        for number, size in dict(zip(household[competes].tolist(), owned[competes].tolist(), strict=True)).items():
            pools.setdefault(number, {})[vehicle] = Pool(env, size)
    return pools


def _actors(
    shared: Shared,
    part: PlannedPart,
    stops: list[Stop],
    who: np.ndarray,
    first_number: int,
    times: Sequence[TravelTimes],
    settings: ExecutionSettings,
) -> Iterator[Actor]:
    """One for each of these persons who makes a trip. The stops are theirs, end to end."""
    pools, no_pools = _vehicle_pools(shared.env, part, times[0].roles), dict[int, Pool]()
    left, day_start, day_end = iter(stops), part.vocabulary.day_start, part.vocabulary.day_end
    people, lengths = part.people, np.diff(part.days.first)
    columns = lengths, people.household, people.home, part.market, space_taken(people.weight), part.is_child
    facts = zip(who.tolist(), *(column[who].tolist() for column in columns), strict=True)
    for person, length, household, home, market, car_size, is_child in facts:
        own = list(itertools.islice(left, length))
        if len(own) == 1:
            own[0].outcome, own[0].start, own[0].end = STAYED_ON, day_start, day_end
        else:
            day, vehicles = Day(own, home, times[market], settings), pools.get(household, no_pools)
            yield Actor(shared, first_number + person, day, car_size, vehicles, day_start, is_child)


def _run(env: simpy.Environment, actors: Sequence[tuple[Actor, dict[int, Meeting]]], progress: Progress) -> None:
    finished = itertools.count(1)

    def process(actor: Actor, meetings: dict[int, Meeting]) -> Steps[None]:
        yield from live(actor, meetings)
        if (done := next(finished)) % DAYS_BETWEEN_REPORTS == 0:
            progress("Playing the days", done, len(actors))

    progress("Playing the days", 0, len(actors))
    for actor, meetings in actors:
        env.process(process(actor, meetings))
    env.run()


def play(
    casts: Iterable[tuple[PlannedPart, np.ndarray]],
    scene: Scene,
    spaces: np.ndarray,
    settings: ExecutionSettings,
    seed: int,
    joint_numbers: Iterator[int],
    progress: Progress,
) -> Played:
    """A cast is a part, and a mark on each person to be played. `spaces` is by zone, with NaN for unlimited."""
    env = simpy.Environment(scene.model.vocabulary.day_start)
    shared = Shared(env, CarParks(env, spaces), EventLog(), Counter(), joint_numbers)
    km, roles = scene.tariff.skims.km, Roles(scene.model.vocabulary)
    times = [TravelTimes(scene.world, km, roles, market, settings.lift_saves) for market in range(len(scene.markets))]
    keys, stops, actors, first_persons = [], [], [], [0]
    with without_garbage_collection():
        for part, is_played in casts:
            keys.append(part.keys(seed))
            stops.append(planned_stops(part, is_played, keys[-1], scene, settings))
            own = list(_actors(shared, part, stops[-1], np.flatnonzero(is_played), first_persons[-1], times, settings))
            meetings = arrange_meetings(own)
            actors += [(actor, meetings) for actor in own]
            first_persons.append(first_persons[-1] + len(is_played))
        # Ties within a minute follow from this order, which owes nothing to the order of ids or to chunks.
        order = np.argsort(np.concatenate(keys)[[actor.number for actor, _ in actors]], kind="stable")
        _run(env, [actors[index] for index in order.tolist()], progress)
    events = shared.log.in_order()
    part_of = np.searchsorted(first_persons, events["person"], "right") - 1
    events["person"] -= np.take(first_persons, part_of)
    places = np.split(np.argsort(part_of, kind="stable"), np.cumsum(np.bincount(part_of, minlength=len(stops)))[:-1])
    return Played(stops, [events[own] for own in places], places, shared.counts)
