"""What each stage of a day goes round for. Each function sets up the next round, or says that none is left."""

import numpy as np

from albatross_sim.compiled.jit import helper
from albatross_sim.schedule.day.commitments import is_in_skeleton, joint_mode
from albatross_sim.schedule.day.household import TRIP_NUMBERS, next_trip
from albatross_sim.schedule.day.pace import travel_in
from albatross_sim.schedule.day.shifting import shift_times
from albatross_sim.schedule.day.slots import slot_is_open
from albatross_sim.schedule.day.summaries import count_lifts_wanted, day_changed, summarise_usual_place
from albatross_sim.schedule.day.timetable import home_after, usual_market
from albatross_sim.schedule.draws import episode_name
from albatross_sim.schedule.facets.minding import find_spell
from albatross_sim.schedule.facets.trip_mode import has_choice
from albatross_sim.schedule.state import (
    FIRST_STAY,
    FIXED,
    FLEXIBLE,
    LAST_STAY,
    MOST_EPISODES,
    NONE,
    OVERNIGHT,
    USUAL,
    Turn,
    World,
)
from albatross_sim.vocabulary import HOME, PUPIL


@helper
def usual_place(world: World, turn: Turn, is_first: bool) -> bool:
    """One round, if the workplace or school is not known."""
    plan, person, day = turn.plan, turn.person, turn.day
    activity = person.usual_activity
    if is_first and person.usual_zone == NONE and activity != NONE:
        travel_in(world, turn, person.market if world.places_move else usual_market(world))
        if slot_is_open(world, plan, day, activity, 0, 1):
            plan.activity = activity
            plan.name, plan.position, plan.own_tour = episode_name(world, activity, 0), 0, 1
            plan.duration, plan.zone, plan.placing = 0, NONE, USUAL
            # As in the base, or one member's move would send the other to a third place.
            fellow = turn.chunk.persons[plan.member - person.fellow]
            plan.fellow_zone = fellow.moved_from if fellow.has_moved else fellow.usual_zone
            return True
    if turn.conditions.occupation == PUPIL and person.usual_zone < world.zones:
        # The youngest plans first, and that school is where the others' escorts usually go.
        for member in range(plan.member, plan.end_member):
            if turn.chunk.persons[member].escort_zone == NONE:
                turn.chunk.persons[member].escort_zone = person.usual_zone
    plan.fellow_zone = NONE
    travel_in(world, turn, person.market)
    summarise_usual_place(world, turn)
    return False


@helper
def _overnight(turn: Turn, is_first: bool, end: int) -> bool:
    plan = turn.plan
    plan.placing, plan.overnight, plan.position, plan.own_tour = OVERNIGHT, end, plan.episodes - 1, 1
    plan.source = plan.fellow_zone = NONE
    is_settled = turn.day[max(plan.episodes - 2, 0)].overnight == LAST_STAY
    return is_first and not is_settled and plan.episodes + 2 <= MOST_EPISODES


@helper
def first_stay(world: World, turn: Turn, is_first: bool) -> bool:
    return _overnight(turn, is_first, np.int64(FIRST_STAY))  # type: ignore[arg-type]


@helper
def last_stay(world: World, turn: Turn, is_first: bool) -> bool:
    """One round, unless a joint trip has already led to it."""
    return _overnight(turn, is_first, np.int64(LAST_STAY))  # type: ignore[arg-type]


@helper
def earlier_trip(world: World, turn: Turn, is_first: bool) -> bool:
    """Each trip of the members who have planned, in the order of time. This member cannot be on two at once."""
    plan, day = turn.plan, turn.day
    last = day[plan.episodes - 1] if plan.episodes == 1 or day[plan.episodes - 1].is_pinned else day[plan.episodes - 2]
    plan.trip_order = next_trip(turn, NONE if is_first else plan.trip_order, last.earliest_end)
    plan.joint = plan.trip_order % TRIP_NUMBERS
    if plan.trip_order == NONE:
        count_lifts_wanted(world, turn)
    return bool(plan.trip_order != NONE)


@helper
def joint_stop(world: World, turn: Turn, is_first: bool) -> bool:
    """Each stop that has a joint trip at one end only."""
    plan, day = turn.plan, turn.day
    for position in range(1 if is_first else plan.position + 1, plan.episodes - 1):
        stop = day[position]
        if stop.is_committed and not stop.overnight and stop.is_pinned != day[position + 1].is_pinned:
            plan.position = position
            return True
    return False


@helper
def spell_alone(world: World, turn: Turn, is_first: bool) -> bool:
    return find_spell(turn, turn.plan.day_start if is_first else turn.plan.start + turn.plan.duration)


@helper
def fixed_activity(world: World, turn: Turn, is_first: bool) -> bool:
    """Until the person wants no more, and has no commitment left."""
    if is_first:
        turn.plan.last_stop, turn.plan.placing = 0, FIXED
    return is_first or bool(turn.plan.activity != NONE)


@helper
def skeleton_tour(world: World, turn: Turn, is_first: bool) -> bool:
    """Each tour that has a mode to choose. `position` is the stay at home before it."""
    plan, day = turn.plan, turn.day
    plan.position = 0 if is_first else plan.position
    while plan.position < plan.episodes - 1:
        back, has_own_trip = home_after(day, plan.position), False
        for k in range(plan.position + 1, back + 1):
            has_own_trip |= not day[k].is_pinned
        if not day[back - 1].at_home and day[back].tour_mode == NONE:
            if has_own_trip:
                return True
            for k in range(plan.position + 1, back + 1):
                day[k].tour_mode = joint_mode(day, plan.position)
            day_changed(world, turn)
        plan.position = back
    return False


@helper
def flexible_episode(world: World, turn: Turn, is_first: bool) -> bool:
    """The flexible activities take their turns, and each goes on until the person wants no more of it."""
    plan = turn.plan
    if is_first or plan.is_declined:
        plan.activity = world.activities[HOME if is_first else plan.activity].next_flexible
        plan.ordinal, plan.first_position, plan.link, plan.source = 0, 0, NONE, NONE
    plan.zone, plan.placing = NONE, FLEXIBLE
    return bool(plan.activity != NONE)


@helper
def trip(world: World, turn: Turn, is_first: bool) -> bool:
    """Each trip that could depart from its tour's mode."""
    plan = turn.plan
    for position in range(1 if is_first else plan.position + 1, plan.episodes):
        if has_choice(world, turn.day, position):
            plan.position = position
            return True
    return False


@helper
def shifting(world: World, turn: Turn, is_first: bool) -> bool:
    """It has no facets, as no survey shows it."""
    if world.has_changes:
        shift_times(world, turn)
    return False


@helper
def fixed_stop(world: World, turn: Turn, is_first: bool) -> bool:
    plan, day = turn.plan, turn.day
    for position in range(1 if is_first else plan.position + 1, plan.episodes):
        if is_in_skeleton(world, day[position]) and not (day[position].at_home or day[position].is_pinned):
            plan.position = position
            return True
    return False


@helper
def loop(world: World, turn: Turn, is_first: bool) -> bool:
    """In the order of time, until the person wants no more."""
    plan = turn.plan
    if is_first:
        plan.activity, plan.ordinal, plan.first_position, plan.source = HOME, 0, 0, NONE
    return (is_first or not plan.is_declined) and plan.episodes < MOST_EPISODES
