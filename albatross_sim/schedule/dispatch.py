"""One household's step at one facet. Which code runs, and which facet comes next, is read from the table of facets."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from albatross_sim.compiled.jit import helper, inlined
from albatross_sim.schedule.day.slots import clear_episode
from albatross_sim.schedule.day.summaries import day_changed, summarise_others
from albatross_sim.schedule.day.vehicles import find_busy_spells, may_use
from albatross_sim.schedule.draws import stream
from albatross_sim.schedule.facets.location import share_out
from albatross_sim.schedule.facets.table import ROWS, STAGES
from albatross_sim.schedule.state import ANY_TIME, ANY_TIME_WITHOUT_CAR, NONE, Answer, Chunk, Turn, World, answer_of
from albatross_sim.vocabulary import HOME

# In place of a facet: the member's day is complete; and so are all the household's.
DONE, FINISHED = len(ROWS), len(ROWS) + 1

STREAMS = np.array([row.stream for row in ROWS])
# Added to a facet's stream when it is asked again.
AGAIN_STREAM = 1000
STAGE_OF = np.array([number for number, stage in enumerate(STAGES) for _ in stage.rows])
# By stage, and then the number of facets.
FIRST_FACET = np.cumsum([0, *(len(stage.rows) for stage in STAGES)])


def _switch(functions: Sequence[Callable[..., Any]]) -> Callable[[int, tuple], Any]:
    """Compiled code that calls the function at a position. Numba cannot index functions, so this builds the `if`s."""
    distinct = list(dict.fromkeys(functions))

    def branch(some: list[Callable[..., Any]]) -> Callable[[int, tuple], Any]:
        function = some[0]
        if len(some) == 1:
            return inlined(lambda position, arguments: function(*arguments))
        half = some[: len(some) // 2]
        positions = sum(1 << position for position, each in enumerate(functions) if each in half)
        first, second = branch(half), branch(some[len(half) :])

        def call(position: int, arguments: tuple) -> Any:
            if positions >> position & 1:
                return first(position, arguments)
            return second(position, arguments)

        return inlined(call)

    return branch(distinct)


_describe, _apply, _observe, _is_due = map(_switch, zip(*(row.steps for row in ROWS), strict=True))
_next_round = _switch([stage.next_round for stage in STAGES])


@inlined
def _turn(chunk: Chunk, household: int) -> Turn:
    plan = chunk.plans[household]
    person, day = chunk.persons[plan.member], chunk.episodes[:, plan.member]
    return Turn(plan, person, day, chunk.conditions[household], chunk)


@helper
def _next_facet(world: World, turn: Turn, stage: int, facet: int, is_first: bool) -> int:
    """The first that is due, from this facet of a stage's round on. `is_first` if the stage has had no round yet."""
    while stage < len(FIRST_FACET) - 1:
        if facet < FIRST_FACET[stage + 1]:
            if _is_due(facet, (world, turn)):
                return facet
            facet += 1
        elif _next_round(stage, (world, turn, is_first)):
            facet, is_first = FIRST_FACET[stage], False
        else:
            stage, facet, is_first = stage + 1, DONE, True
    return DONE


@helper
def _begin_day(world: World, chunk: Chunk, household: int) -> int:
    turn = _turn(chunk, household)
    plan, person = turn.plan, turn.person
    for column in range(chunk.profiles.shape[1]):
        chunk.condition_table[household, column] = chunk.profiles[plan.member, column]
    clear_episode(turn.day[0], HOME, person.home)
    plan.episodes, plan.source, plan.market, plan.travel_market = 1, NONE, person.market, person.market
    plan.any_time = ANY_TIME if may_use(person, world.drive) else ANY_TIME_WITHOUT_CAR
    turn.conditions.first_stay = turn.conditions.last_stay = NONE
    day_changed(world, turn)
    if not person.plans_a_day:
        return DONE
    find_busy_spells(world, chunk.persons, chunk.episodes, plan)
    summarise_others(world, turn)
    # As literals, these would have `_next_facet` compiled a second time.
    return _next_facet(world, turn, STAGE_OF[0], FIRST_FACET[len(FIRST_FACET) - 1], person.plans_a_day > 0)


@helper
def next_member(world: World, chunk: Chunk, household: int) -> None:
    """Begin the day of the household's next member, or mark the household as finished."""
    plan, facet = chunk.plans[household], DONE
    while facet == DONE and plan.member + 1 < plan.end_member:
        plan.member += 1
        facet = _begin_day(world, chunk, household)
        chunk.persons[plan.member].episodes = 1
    chunk.next_facet[household] = FINISHED if facet == DONE else facet


@helper
def describe(world: World, chunk: Chunk, facet: int, household: int, offer: np.ndarray) -> None:
    """Fill in the conditions, and how strongly each alternative is on offer. `offer` comes as zeros."""
    turn = _turn(chunk, household)
    _describe(facet, (world, turn, offer))
    turn.plan.key = stream(stream(turn.person.key, STREAMS[facet] + AGAIN_STREAM * turn.plan.is_again), turn.plan.name)


@helper
def apply(world: World, chunk: Chunk, facet: int, household: int, choice: int, detail: int) -> None:
    """Carry out a choice, drawing its minute or zone if `detail` is NONE."""
    turn = _turn(chunk, household)
    goes_on = _apply(facet, (world, turn, choice, detail))
    following = facet + 1 - turn.plan.facets_back if goes_on else DONE
    turn.plan.is_declined, turn.plan.facets_back = not goes_on, 0
    chunk.next_facet[household] = _next_facet(world, turn, STAGE_OF[facet], following, facet < 0)
    turn.person.episodes = turn.plan.episodes


@helper
def observe(world: World, chunk: Chunk, facet: int, household: int, offer: np.ndarray, diaries: np.ndarray) -> Answer:
    """Read the answer from the member's diary."""
    turn = _turn(chunk, household)
    diary = diaries[turn.person.diary_first : turn.person.diary_end]
    if len(diary) == 0:
        return answer_of(NONE, NONE, True)
    return _observe(facet, (world, turn, diary, offer))


@helper
def add_places(world: World, chunk: Chunk, household: int, shares: np.ndarray, totals: np.ndarray) -> None:
    share_out(world, _turn(chunk, household), shares, totals)
