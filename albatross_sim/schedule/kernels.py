"""The scheduler's compiled entry points."""

from typing import Any

import numpy as np

from albatross_sim.compiled.jit import helper, kernel
from albatross_sim.compiled.references import by_reference
from albatross_sim.schedule import dispatch
from albatross_sim.schedule.draws import draw_alternative, draw_alternatives
from albatross_sim.schedule.mode_hybrid import hybrid_answer
from albatross_sim.schedule.neural import Span, weigh_by_neural
from albatross_sim.schedule.quick_trees import quick_walk
from albatross_sim.schedule.state import (
    A_NEURAL,
    A_TREE,
    LEAST_RATE,
    LOG_CHOICE,
    LOG_CONDITIONS,
    LOG_FACET,
    LOG_MEMBER,
    MOST_SEGMENTS,
    NONE,
    Chunk,
    Packed,
    World,
)

# Rows of `Chunk.batch`.
HOUSEHOLDS, CHOICES, ENDS, WALKING = range(4)


@kernel
def observe(
    world: World,
    chunk: Chunk,
    facet: int,
    households: np.ndarray,
    offers: np.ndarray,
    diaries: np.ndarray,
    answers: np.ndarray,
) -> None:
    world_at, chunk_at = by_reference(world), by_reference(chunk)
    for row in range(len(households)):
        answer = dispatch.observe(world_at, chunk_at, facet, households[row], offers[row], diaries)
        answers[0, row], answers[1, row], answers[2, row] = answer


@kernel
def draw(plans: np.ndarray, households: np.ndarray, weights: np.ndarray, bits: np.ndarray, choices: np.ndarray) -> None:
    for row in range(len(households)):
        if choices[row] == NONE:
            choices[row] = draw_alternative(plans[households[row]].key, weights[row], bits)


@helper
def _weigh_by_tree(packed: Packed, chunk: Chunk, facet: int, households: np.ndarray, alternatives: int) -> None:
    ends, rates, offers = chunk.batch[ENDS], packed.rates, chunk.offers
    for tree in range(packed.first_roots[facet], packed.first_roots[facet + 1]):
        quick_walk(packed.nodes, packed.roots[tree], chunk.condition_table, households, ends, chunk.batch[WALKING])
        for alternative in range(alternatives):
            for row in range(len(households)):
                offers[row, alternative] *= rates[np.uint64(ends[row]), alternative]


@helper
def _weigh_by_hybrid(packed: Packed, chunk: Chunk, facet: int, households: np.ndarray, alternatives: int) -> None:
    hybrid, columns = packed.hybrids[packed.answerers[facet]], packed.hybrid_columns[packed.answerers[facet]]
    for row in range(len(households)):
        hybrid_answer(hybrid, chunk.condition_table[households[row]], columns, chunk.workspace)
        for mode in range(alternatives):
            rate = LEAST_RATE
            for k in range(len(hybrid.modes)):
                rate += chunk.workspace[k] if hybrid.modes[k] == mode else 0.0
            chunk.offers[row, mode] *= rate


@helper
def _weigh_by_neural(packed: Packed, chunk: Chunk, facet: int, households: np.ndarray, alternatives: int) -> None:
    at, networks = packed.spans[facet], packed.networks
    span = Span(at[0], at[1], at[2], at[3], at[4], at[5])
    for row in range(len(households)):
        offer, on_offer = chunk.offers[row, :alternatives], 0
        for alternative in range(alternatives):
            on_offer += offer[alternative] > 0
        if on_offer > 1:
            weigh_by_neural(networks, span, chunk.condition_table[households[row]], offer)


@helper
def _weigh(packed: Packed, chunk: Chunk, facet: int, households: np.ndarray, alternatives: int) -> None:
    """Turn the batch's offers into weights, as `FacetClassifier.weights` does."""
    if packed.answerers[facet] == A_TREE:
        _weigh_by_tree(packed, chunk, facet, households, alternatives)
    elif packed.answerers[facet] == A_NEURAL:
        _weigh_by_neural(packed, chunk, facet, households, alternatives)
    else:
        _weigh_by_hybrid(packed, chunk, facet, households, alternatives)
    segments, table, offers = chunk.batch[ENDS], chunk.condition_table, chunk.offers
    for each in range(packed.first_sets[facet], packed.first_sets[facet + 1]):
        column, constants = packed.segment_columns[each], packed.constants[each]
        for row in range(len(households)):
            segment = min(int(table[np.uint64(households[row]), column]), MOST_SEGMENTS - 1)
            segments[row] = segment + MOST_SEGMENTS * (segment < 0)
        for alternative in range(alternatives):
            for row in range(len(households)):
                offers[row, alternative] *= constants[np.uint64(segments[row]), alternative]


@helper
def _log(world: World, chunk: Chunk, facet: int, count: int) -> None:
    """Those decisions of the batch that had two alternatives or more, as long as there is room."""
    columns = chunk.logged_columns[facet]
    for row in range(min(count, len(chunk.log) - chunk.logged[0])):
        entry, household, on_offer = chunk.log[chunk.logged[0]], chunk.batch[HOUSEHOLDS, row], 0
        entry[LOG_FACET], entry[LOG_MEMBER] = facet, chunk.plans[household].member
        entry[LOG_CHOICE], chosen = chunk.batch[CHOICES, row], chunk.offers[row, chunk.batch[CHOICES, row]]
        for each in range(len(columns)):
            entry[LOG_CONDITIONS + each] = chunk.condition_table[household, columns[each]]
        for alternative in range(world.alternatives[facet]):
            entry[LOG_CONDITIONS + len(columns) + alternative] = chunk.offers[row, alternative] / chosen
            on_offer += chunk.offers[row, alternative] > 0
        chunk.logged[0] += on_offer > 1


@helper
def _choose(world: World, chunk: Chunk, packed: Packed, facet: int, count: int) -> None:
    """For the first `count` households of the batch."""
    households, choices, alternatives = chunk.batch[HOUSEHOLDS], chunk.batch[CHOICES], world.alternatives[facet]
    offers = chunk.offers
    for row in range(count):
        for alternative in range(alternatives):
            offers[row, alternative] = 0
    for row in range(count):
        dispatch.describe(world, chunk, facet, households[row], offers[row, :alternatives])
    _weigh(packed, chunk, facet, households[:count], alternatives)
    for row in range(count):
        chunk.keys[row] = chunk.plans[households[row]].key
    draw_alternatives(chunk.keys[:count], offers[:, :alternatives], world.alternative_bits[facet], choices, chunk.races)
    _log(world, chunk, facet, count)


@helper
def _go_on(world: World, chunk: Chunk, packed: Packed, household: int, choice: int, detail: int) -> bool:
    """Apply a choice, if there is one. Returns whether the household then queues at a facet that is answered here."""
    if choice != NONE:
        dispatch.apply(world, chunk, chunk.next_facet[household], household, choice, detail)
    if chunk.next_facet[household] == dispatch.DONE:
        dispatch.next_member(world, chunk, household)
    facet = chunk.next_facet[household]
    if facet == dispatch.FINISHED:
        return False
    if packed.answerers[facet] == NONE:
        offer = chunk.offered[household, : world.alternatives[facet]]
        for alternative in range(len(offer)):
            offer[alternative] = 0
        dispatch.describe(world, chunk, facet, household, offer)
        return False
    chunk.queues[facet, chunk.queue_lengths[facet]] = household
    chunk.queue_lengths[facet] += 1
    return True


@kernel
def advance(
    world: World, chunk: Chunk, packed: Packed, households: np.ndarray, choices: np.ndarray, details: np.ndarray
) -> None:
    """Apply each household's choice, if it has one, and go on until a facet comes that is not answered here.

    A few households are under way at once, and each facet serves its whole queue. The processor then has that
    facet's code and tree at hand, and guesses its branches better.
    """
    world_at, chunk_at, packed_at = by_reference(world), by_reference(chunk), by_reference(packed)
    entered = under_way = 0
    # As a literal, it would have `_go_on` compiled a second time.
    drawn: Any = np.int64(NONE)
    while under_way or entered < len(households):
        while under_way < chunk.queues.shape[1] and entered < len(households):
            under_way += _go_on(world_at, chunk_at, packed_at, households[entered], choices[entered], details[entered])
            entered += 1
        for facet in range(len(chunk.queues)):
            count, chunk.queue_lengths[facet] = chunk.queue_lengths[facet], 0
            if count == 0:
                continue
            for row in range(count):
                chunk.batch[HOUSEHOLDS, row] = chunk.queues[facet, row]
            _choose(world_at, chunk_at, packed_at, facet, count)
            for row in range(count):
                household, choice = chunk.batch[HOUSEHOLDS, row], chunk.batch[CHOICES, row]
                # With no choice, it is left waiting at its facet, for the driver to find.
                under_way -= choice == NONE or not _go_on(world_at, chunk_at, packed_at, household, choice, drawn)


@kernel
def add_places(
    world: World, chunk: Chunk, households: np.ndarray, shares: np.ndarray, rows: np.ndarray, totals: np.ndarray
) -> None:
    """For households that wait for a rule: add each one's `shares` of the rules and bands to a row of `totals`."""
    world_at, chunk_at = by_reference(world), by_reference(chunk)
    for each in range(len(households)):
        dispatch.add_places(world_at, chunk_at, households[each], shares[each], totals[rows[each]])
