"""The scheduler's compiled entry points."""

import numpy as np

from albatross_sim.jit import kernel
from albatross_sim.learners.flat_tree import walk
from albatross_sim.schedule import steps
from albatross_sim.schedule.draws import draw_alternative
from albatross_sim.schedule.facets import ids
from albatross_sim.schedule.state import MOST_SEGMENTS, NONE, Chunk, FacetTrees, World


@kernel
def describe(world: World, chunk: Chunk, facet: int, households: np.ndarray, offers: np.ndarray) -> None:
    for row in range(len(households)):
        steps.describe(world, chunk, facet, households[row], offers[row])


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
    for row in range(len(households)):
        answer = steps.observe(world, chunk, facet, households[row], offers[row], diaries)
        answers[0, row], answers[1, row], answers[2, row] = answer


@kernel
def draw(plans: np.ndarray, households: np.ndarray, weights: np.ndarray, choices: np.ndarray) -> None:
    for row in range(len(households)):
        if choices[row] == NONE:
            choices[row] = draw_alternative(plans[households[row]].key, weights[row])


@kernel
def advance(
    world: World, chunk: Chunk, trees: FacetTrees, households: np.ndarray, choices: np.ndarray, details: np.ndarray
) -> None:
    """Apply each household's choice, if it has one, and go on until a facet comes that has no tree here."""
    for row in range(len(households)):
        household, choice, detail = households[row], choices[row], details[row]
        while True:
            facet = chunk.next_facet[household]
            if facet == ids.DONE:
                steps.next_member(world, chunk, household)
                continue
            if choice == NONE:
                if facet == ids.FINISHED or trees.roots[facet] == NONE:
                    break
                offer = chunk.offers[: trees.alternatives[facet]]
                offer[:] = 0
                steps.describe(world, chunk, facet, household, offer)
                conditions = chunk.condition_table[household]
                rates = trees.rates[walk(trees.nodes, trees.branches, trees.roots[facet], conditions)]
                for alternative in range(len(offer)):
                    offer[alternative] *= rates[alternative]
                for each in range(trees.first_sets[facet], trees.first_sets[facet + 1]):
                    segment = min(int(conditions[trees.segment_columns[each]]), MOST_SEGMENTS - 1)
                    for alternative in range(len(offer)):
                        offer[alternative] *= trees.constants[each, segment, alternative]
                choice = draw_alternative(chunk.plans[household].key, offer)
            steps.apply(world, chunk, facet, household, choice, detail)
            choice = detail = NONE
