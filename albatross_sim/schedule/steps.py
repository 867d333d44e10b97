"""One household's step at one facet: which facet's code runs, and which facet comes next."""

import numpy as np

from albatross_sim.compiled.jit import helper, inlined
from albatross_sim.schedule.day.pace import travel_in
from albatross_sim.schedule.day.slots import clear_episode, slot_is_open
from albatross_sim.schedule.day.summaries import day_changed, is_fixed, summarise_others, summarise_usual_place
from albatross_sim.schedule.day.vehicles import find_busy_spells
from albatross_sim.schedule.draws import episode_name, stream
from albatross_sim.schedule.facets import (
    chaining,
    duration,
    fixed_selection,
    fixed_timing,
    ids,
    location,
    party,
    selection,
    start_time,
    tour_mode,
    trip_mode,
)
from albatross_sim.schedule.state import (
    ANY_TIME,
    ANY_TIME_WITHOUT_CAR,
    NONE,
    Answer,
    Chunk,
    Turn,
    World,
    answer_of,
)
from albatross_sim.vocabulary import GROCERY, HOME


@inlined
def _turn(chunk: Chunk, household: int) -> Turn:
    plan = chunk.plans[household]
    return Turn(plan, chunk.persons[plan.member], chunk.episodes[:, plan.member], chunk.conditions[household])


@helper
def _is_rule(facet: int) -> bool:
    return (facet == ids.USUAL_RULE) | (facet == ids.FIXED_RULE) | (facet == ids.LOCATION_RULE)


@helper
def _is_band(facet: int) -> bool:
    return _is_rule(facet - 1)


@helper
def _begin_day(world: World, chunk: Chunk, household: int) -> int:
    turn = _turn(chunk, household)
    plan, person, day, x = turn
    for column in range(chunk.profiles.shape[1]):
        chunk.condition_table[household, column] = chunk.profiles[plan.member, column]
    clear_episode(day[0], HOME, person.home)
    plan.episodes, plan.source, plan.market = 1, NONE, person.market
    plan.any_time = ANY_TIME if person.cars * person.licence else ANY_TIME_WITHOUT_CAR
    plan.travel_market = person.market
    day_changed(world, turn)
    if not person.plans_a_day:
        return ids.DONE
    find_busy_spells(chunk.persons, chunk.episodes, plan)
    summarise_others(chunk.persons, chunk.episodes, turn)
    summarise_usual_place(world, turn)
    activity = person.usual_activity
    if person.usual_zone == NONE and activity != NONE:
        travel_in(world, turn, person.market if world.places_move else len(world.regimes) - 1)
        if slot_is_open(world, plan, day, activity, 0, 1):
            plan.activity = x.activity = activity
            plan.name, plan.position, plan.own_tour, plan.duration = episode_name(activity, 0), 0, 1, 0
            return ids.USUAL_RULE
    travel_in(world, turn, person.market)
    return ids.FIXED_SELECTION


@helper
def _next_in_day(turn: Turn, step: int) -> int:
    """Move from the end of a stage on to the next facet that has something to decide."""
    plan, _, day, _ = turn
    if step == ids.END_OF_SKELETON:
        plan.position, step = 0, ids.NEXT_WORK_TOUR
    if step == ids.NEXT_WORK_TOUR:
        while plan.position < plan.episodes - 1 and day[plan.position + 1].at_home:
            plan.position += 2
        return ids.WORK_MODE if plan.position < plan.episodes - 1 else selection.begin_activity(turn, GROCERY)
    if step == ids.NEXT_TRIP:
        for trip in range(plan.position + 1, plan.episodes):
            if trip_mode.has_choice(day, trip):
                plan.position = trip
                return ids.TRIP_MODE
        plan.position, step = 0, ids.NEXT_FIXED_STOP
    if step == ids.NEXT_FIXED_STOP:
        for stop in range(plan.position + 1, plan.episodes):
            if is_fixed(day[stop].activity) and not day[stop].at_home:
                plan.position = stop
                return ids.FIXED_PARTY
        return ids.DONE
    return step


@helper
def next_member(world: World, chunk: Chunk, household: int) -> None:
    """Begin the day of the household's next member, or mark the household as finished."""
    plan, facet = chunk.plans[household], ids.DONE
    while facet == ids.DONE and plan.member + 1 < plan.end_member:
        plan.member += 1
        facet = _begin_day(world, chunk, household)
        chunk.persons[plan.member].episodes = 1
    chunk.next_facet[household] = ids.FINISHED if facet == ids.DONE else facet


@helper
def describe(world: World, chunk: Chunk, facet: int, household: int, offer: np.ndarray) -> None:
    """Fill in the conditions, and how strongly each alternative is on offer. `offer` comes as zeros."""
    turn = _turn(chunk, household)
    if _is_rule(facet):
        location.describe_rule(world, turn, chunk.scratch, offer)
    elif _is_band(facet):
        location.describe_band(turn, offer)
    elif facet == ids.FIXED_SELECTION:
        fixed_selection.describe_selection(world, turn, offer)
    elif facet == ids.FIXED_LINK:
        fixed_selection.describe_link(world, turn, offer)
    elif ids.FIXED_START <= facet <= ids.FIXED_GAP:
        fixed_timing.describe_start(world, turn, facet, offer)
    elif facet == ids.FIXED_DURATION:
        fixed_timing.describe_duration(world, turn, offer)
    elif facet == ids.WORK_MODE:
        tour_mode.describe_for_skeleton(world, turn, offer)
    elif facet == ids.SELECTION:
        selection.describe(world, turn, offer)
    elif facet == ids.CHAINING:
        chaining.describe(world, turn, offer)
    elif facet == ids.START_TIME:
        start_time.describe(world, turn, offer)
    elif facet == ids.PARTY:
        party.describe(turn, offer)
    elif facet == ids.DURATION:
        duration.describe(world, turn, offer)
    elif facet == ids.OTHER_MODE:
        tour_mode.describe_for_new_tour(world, turn, offer)
    elif facet == ids.TRIP_MODE:
        trip_mode.describe(world, turn, offer)
    else:
        party.describe_fixed(world, turn, offer)
    turn.plan.key = stream(stream(turn.person.key, facet), turn.plan.name)


@helper
def apply(world: World, chunk: Chunk, facet: int, household: int, choice: int, detail: int) -> None:
    """Carry out a choice, drawing its minute or zone if `detail` is NONE."""
    turn = _turn(chunk, household)
    if _is_rule(facet) or _is_band(facet):
        step = location.apply(world, turn, chunk.scratch, facet, _is_band(facet), choice, detail)
    elif facet == ids.FIXED_SELECTION:
        step = fixed_selection.apply_selection(turn, choice)
    elif facet == ids.FIXED_LINK:
        step = fixed_selection.apply_link(turn, choice)
    elif ids.FIXED_START <= facet <= ids.FIXED_GAP:
        step = fixed_timing.apply_start(world, turn, facet, choice, detail)
    elif facet == ids.FIXED_DURATION:
        step = fixed_timing.apply_duration(world, turn, choice, detail)
    elif facet == ids.WORK_MODE:
        step = tour_mode.apply_to_skeleton(world, turn, choice)
    elif facet == ids.SELECTION:
        step = selection.apply(turn, choice)
    elif facet == ids.CHAINING:
        step = chaining.apply(turn, choice)
    elif facet == ids.START_TIME:
        step = start_time.apply(world, turn, choice, detail)
    elif facet == ids.PARTY:
        step = party.apply(turn, choice)
    elif facet == ids.DURATION:
        step = duration.apply(world, turn, choice, detail)
    elif facet == ids.OTHER_MODE:
        step = tour_mode.apply_to_new_tour(world, turn, choice)
    elif facet == ids.TRIP_MODE:
        step = trip_mode.apply(world, turn, choice)
    else:
        step = party.apply_to_fixed(turn, choice)
    chunk.next_facet[household] = _next_in_day(turn, step)
    turn.person.episodes = turn.plan.episodes


@helper
def observe(world: World, chunk: Chunk, facet: int, household: int, offer: np.ndarray, diaries: np.ndarray) -> Answer:
    """Read the answer from the member's diary."""
    turn = _turn(chunk, household)
    diary = diaries[turn.person.diary_first : turn.person.diary_end]
    if len(diary) == 0:
        return answer_of(NONE, NONE, True)
    if _is_rule(facet) or _is_band(facet):
        zone = turn.person.diary_usual_zone if facet <= ids.USUAL_BAND else diary[turn.plan.source].zone
        return location.observe(world, turn, _is_band(facet), zone)
    if facet == ids.FIXED_SELECTION:
        return fixed_selection.observe_selection(world, turn, diary)
    if facet == ids.FIXED_LINK:
        return fixed_selection.observe_link(turn, diary)
    if ids.FIXED_START <= facet <= ids.FIXED_GAP:
        return fixed_timing.observe_start(world, turn, facet, diary)
    if facet == ids.FIXED_DURATION:
        return fixed_timing.observe_duration(world, turn, diary)
    if facet == ids.SELECTION:
        return selection.observe(world, turn, diary, offer)
    if facet == ids.CHAINING:
        return chaining.observe(turn)
    if facet == ids.START_TIME:
        return start_time.observe(world, turn, diary)
    if facet == ids.DURATION:
        return duration.observe(world, turn, diary)
    if facet == ids.TRIP_MODE:
        return trip_mode.observe(turn, diary, offer)
    if (facet == ids.PARTY) | (facet == ids.FIXED_PARTY):
        return party.observe(turn, diary, offer)
    return tour_mode.observe(turn, diary, offer)
