"""The scheduler's compiled entry points."""

import numpy as np

from albatross_sim.jit import helper, kernel, pasted
from albatross_sim.references import by_reference
from albatross_sim.schedule import steps
from albatross_sim.schedule.draws import draw_alternative, only_alternative
from albatross_sim.schedule.facets import ids
from albatross_sim.schedule.mode_hybrid import hybrid_answer
from albatross_sim.schedule.quick_trees import quick_walk
from albatross_sim.schedule.state import A_TREE, LEAST_RATE, MOST_SEGMENTS, NONE, Chunk, FacetTrees, World


@kernel
def describe(world: World, chunk: Chunk, facet: int, households: np.ndarray, offers: np.ndarray) -> None:
    world_at, chunk_at = by_reference(world), by_reference(chunk)
    for row in range(len(households)):
        steps.describe(world_at, chunk_at, facet, households[row], offers[row])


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
        answer = steps.observe(world_at, chunk_at, facet, households[row], offers[row], diaries)
        answers[0, row], answers[1, row], answers[2, row] = answer


@kernel
def draw(plans: np.ndarray, households: np.ndarray, weights: np.ndarray, choices: np.ndarray) -> None:
    for row in range(len(households)):
        if choices[row] == NONE:
            choices[row] = draw_alternative(plans[households[row]].key, weights[row])


@pasted
def _weigh(trees: FacetTrees, chunk: Chunk, facet: int, household: int, offer: np.ndarray) -> None:
    """Turn offers into weights, as `FacetClassifier.weights` does."""
    conditions, number = chunk.condition_table[household], trees.answerers[facet]
    if number == A_TREE:
        rates = trees.rates[quick_walk(trees.nodes, trees.roots[facet], conditions)]
        for alternative in range(len(offer)):
            offer[alternative] *= rates[alternative]
    else:
        hybrid = trees.hybrids[number]
        hybrid_answer(hybrid, conditions, trees.hybrid_columns[number], chunk.workspace)
        for mode in range(len(offer)):
            rate = LEAST_RATE
            for k in range(len(hybrid.modes)):
                rate += chunk.workspace[k] if hybrid.modes[k] == mode else 0.0
            offer[mode] *= rate
    for each in range(trees.first_sets[facet], trees.first_sets[facet + 1]):
        constants = trees.constants[each, min(int(conditions[trees.segment_columns[each]]), MOST_SEGMENTS - 1)]
        for alternative in range(len(offer)):
            offer[alternative] *= constants[alternative]


@helper
def _advance_one(world: World, chunk: Chunk, trees: FacetTrees, household: int, choice: int, detail: int) -> None:
    while True:
        facet = chunk.next_facet[household]
        if facet == ids.DONE:
            steps.next_member(world, chunk, household)
            continue
        if choice == NONE:
            if facet == ids.FINISHED or trees.answerers[facet] == NONE:
                return
            offer = chunk.offers[: trees.alternatives[facet]]
            offer[:] = 0
            steps.describe(world, chunk, facet, household, offer)
            choice = only_alternative(offer)
            if choice == NONE:
                _weigh(trees, chunk, facet, household, offer)
                choice = draw_alternative(chunk.plans[household].key, offer)
        steps.apply(world, chunk, facet, household, choice, detail)
        choice = detail = NONE


@kernel
def advance(
    world: World, chunk: Chunk, trees: FacetTrees, households: np.ndarray, choices: np.ndarray, details: np.ndarray
) -> None:
    """Apply each household's choice, if it has one, and go on until a facet comes that is not answered here."""
    world_at, chunk_at, trees_at = by_reference(world), by_reference(chunk), by_reference(trees)
    for row in range(len(households)):
        _advance_one(world_at, chunk_at, trees_at, households[row], choices[row], details[row])
