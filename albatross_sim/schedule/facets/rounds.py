"""What each stage of a day goes round for. Each function sets up the next round, or says that none is left."""

from albatross_sim.compiled.jit import helper
from albatross_sim.schedule.day.pace import travel_in
from albatross_sim.schedule.day.slots import slot_is_open
from albatross_sim.schedule.day.summaries import summarise_usual_place
from albatross_sim.schedule.draws import episode_name
from albatross_sim.schedule.facets.trip_mode import has_choice
from albatross_sim.schedule.state import NONE, Turn, World
from albatross_sim.vocabulary import HOME


@helper
def usual_place(world: World, turn: Turn, is_first: bool) -> bool:
    """One round, if the workplace or school is not known."""
    plan, person, day = turn.plan, turn.person, turn.day
    activity = person.usual_activity
    if is_first and person.usual_zone == NONE and activity != NONE:
        travel_in(world, turn, person.market if world.places_move else len(world.regimes) - 1)
        if slot_is_open(world, plan, day, activity, 0, 1):
            plan.activity = activity
            plan.name, plan.position, plan.own_tour = episode_name(world, activity, 0), 0, 1
            plan.duration, plan.zone = 0, NONE
            return True
    travel_in(world, turn, person.market)
    summarise_usual_place(world, turn)
    return False


@helper
def fixed_activity(world: World, turn: Turn, is_first: bool) -> bool:
    """Until the person wants no more."""
    return is_first or not turn.plan.is_declined


@helper
def skeleton_tour(world: World, turn: Turn, is_first: bool) -> bool:
    """Each tour but those of work at home. `position` is the stay at home before it."""
    plan = turn.plan
    plan.position = 0 if is_first else plan.position
    while plan.position < plan.episodes - 1 and turn.day[plan.position + 1].at_home:
        plan.position += 2
    return bool(plan.position < plan.episodes - 1)


@helper
def flexible_episode(world: World, turn: Turn, is_first: bool) -> bool:
    """The flexible activities take their turns, and each goes on until the person wants no more of it."""
    plan = turn.plan
    if is_first or plan.is_declined:
        plan.activity = world.activities[HOME if is_first else plan.activity].next_flexible
        plan.ordinal, plan.first_position, plan.link = 0, 0, NONE
    plan.zone = NONE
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
def fixed_stop(world: World, turn: Turn, is_first: bool) -> bool:
    plan, day = turn.plan, turn.day
    for position in range(1 if is_first else plan.position + 1, plan.episodes):
        if world.activities[day[position].activity].is_fixed and not day[position].at_home:
            plan.position = position
            return True
    return False
