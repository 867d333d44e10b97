"""Members waiting for each other before a joint trip.

Nobody waits for ever. Joint trips follow each other as in the plan, no stop that one depends on is dropped, and a wait
for a vehicle or a space has its own end. The members meet before they take a vehicle, so none stands idle at home.
"""

from collections.abc import Iterable

import simpy

from albatross_sim.execution import events
from albatross_sim.execution.actor import Actor
from albatross_sim.execution.resources import Deadline, Steps
from albatross_sim.execution.travellers import Travellers
from albatross_sim.execution.trips import make_trip
from albatross_sim.survey.diaries import UNSHARED


def _drives(member: Actor) -> bool:
    return member.day.roles.is_driven[member.ahead.mode] and not member.ahead.needs_a_way


class Meeting:
    """The start of one planned joint trip."""

    __slots__ = ("_arrivals", "_expected", "_has_child", "_has_driver", "_waiting")

    def __init__(self, members: int, has_child: bool, has_driver: bool) -> None:
        self._expected, self._has_child, self._has_driver = members, has_child, has_driver
        self._waiting: list[Actor] = []
        # By person.
        self._arrivals: dict[int, simpy.Event] = {}

    def attend(self, actor: Actor) -> Steps[None]:
        """Wait for the others, and make the trip."""
        env = actor.shared.env
        yield actor.join_the_clock()
        self._waiting.append(actor)
        self._arrivals[actor.number] = arrival = env.event()
        if len(self._waiting) == self._expected:
            self._leave()
        elif len(self._waiting) == 1 and not self._has_child:
            Deadline(env, actor.day.settings.member_wait).callbacks.append(lambda _: self._leave())
        yield arrival

    def _leave(self) -> None:
        """Those who are there set out. Any who come later wait for each other in turn."""
        present, self._waiting = sorted(self._waiting, key=lambda member: (not _drives(member), member.number)), []
        self._expected -= len(present)
        lacks_driver = self._has_driver and not any(map(_drives, present))
        for member in present:
            came, member.now, stop = member.now, int(member.shared.env.now), member.ahead
            stop.needs_a_way |= lacks_driver
            stop.member_minutes = member.now - came
            if stop.member_minutes:
                member.note(events.WAITS_FOR_MEMBER, member.day.stops[member.at].zone, stop, came)
        # Those who have their bikes must ride them, even if another has none.
        for needs_a_way in (False, True):
            if members := [member for member in present if member.ahead.needs_a_way == needs_a_way]:
                members[0].shared.env.process(self._travel(members))

    def _travel(self, members: list[Actor]) -> Steps[None]:
        for member in members:
            if len(members) < member.ahead.members:
                member.ahead.is_apart = True
                member.note(events.GOES_APART, member.day.stops[member.at].zone, member.ahead)
        yield from make_trip(Travellers(members))
        for member in members:
            self._arrivals.pop(member.number).succeed()


def _share_limits(members: list[tuple[Actor, int]]) -> None:
    """A joint trip arrives in time for the day of each. Whoever comes to its start apart from the others is awaited."""
    stops = [member.day.stops[position] for member, position in members]
    before = {member.day.stops[position - 1].joint for member, position in members}
    came_together = len(before) == 1 and UNSHARED not in before
    expected_by = min(stop.wanted_by if came_together else stop.planned_start for stop in stops)
    arrive_by = min(stop.last_start for stop in stops)
    for (member, _), stop in zip(members, stops, strict=True):
        stop.members, stop.expected_by, stop.arrive_by = len(members), expected_by, arrive_by
        member.day.set_limits()


def arrange_meetings(actors: Iterable[Actor]) -> dict[int, Meeting]:
    """By the number of the joint trip. Each member's limits then allow for the days of the others."""
    trips: dict[tuple[int, int], list[tuple[Actor, int]]] = {}
    for actor in actors:
        for position, stop in enumerate(actor.day.stops):
            if stop.joint != UNSHARED:
                trips.setdefault((stop.planned_start, stop.joint), []).append((actor, position))
    meetings = {}
    # A limit depends on those later in the day.
    for (_, joint), members in sorted(trips.items(), reverse=True):
        _share_limits(members)
        has_driver = any(member.day.roles.is_driven[member.day.stops[position].mode] for member, position in members)
        meetings[joint] = Meeting(len(members), any(member.is_child for member, _ in members), has_driver)
    return meetings
