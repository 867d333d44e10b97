"""Simulating a survey's households, with a record of every real choice that its diarists faced."""

from collections import defaultdict
from functools import partial
from typing import NamedTuple

import numpy as np

from albatross_sim.model.classifier import segments_of
from albatross_sim.model.simulator import Simulator
from albatross_sim.parallel import available_cores, in_threads
from albatross_sim.schedule.conditions import COLUMN
from albatross_sim.schedule.engine import Question, build_days
from albatross_sim.schedule.state import LOG_CHOICE, LOG_CONDITIONS, LOG_FACET, LOG_MEMBER, NONE
from albatross_sim.survey.diaries import Diaries

CHUNK_HOUSEHOLDS = 1024
# Several times what people need.
LOGGED_FOR_A_PERSON = 200


class Decisions(NamedTuple):
    """Of one facet."""

    # [decision, alternative], [decision, set of constants] and [decision, condition that was asked for].
    probabilities: np.ndarray
    segments: np.ndarray
    conditions: np.ndarray
    choices: np.ndarray
    weights: np.ndarray
    # Who decided, in the population's order.
    persons: np.ndarray

    @classmethod
    def joined(cls, parts: list["Decisions"]) -> "Decisions":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


def _of_chunk(
    simulator: Simulator, weight: np.ndarray, profiles: np.ndarray, columns: list[list[int]], households: range
) -> tuple[list[tuple[int, Decisions]], Diaries]:
    """The kernel logs the facets that it answers, and the others are noted as they are asked."""
    driver, first, seen = simulator.driver, simulator.population.first_member[households.start], []

    def note(facet: int, members: np.ndarray, odds: np.ndarray, conditions: np.ndarray, choices: np.ndarray) -> None:
        row = driver.classifiers[facet].facet
        own, sets = weight[first + members] * row.is_shown(profiles[first + members]), len(row.segments)
        rows = (own > 0) & ((odds > 0).sum(axis=1) > 1)
        probabilities, conditions = odds[rows] / odds[rows].sum(axis=1)[:, None], conditions[rows]
        segments = segments_of(conditions[:, :sets])
        persons, asked = first + members[rows], conditions[:, sets:]
        seen.append((facet, Decisions(probabilities, segments, asked, choices[rows], own[rows], persons)))

    def answer(question: Question) -> tuple[np.ndarray, np.ndarray]:
        odds, (choices, details) = driver.weights(question), np.full((2, len(question.households)), NONE)
        question.draw(odds, choices)
        conditions = question.chunk.condition_table[question.households][:, columns[question.facet]]
        note(question.facet, question.members, odds, conditions, choices)
        return choices, details

    world, widest = simulator.world, max(map(len, columns))
    chunk = simulator.population.chunk(world, households)
    room = LOGGED_FOR_A_PERSON * len(chunk.persons), LOG_CONDITIONS + widest + world.alternatives.max()
    padded = np.array([own + [0] * (widest - len(own)) for own in columns])
    chunk = chunk._replace(log=np.zeros(room, np.float32), logged_columns=padded)
    build_days(world, chunk, answer, driver.packed)
    log = chunk.log[: chunk.logged[0]]
    facets = log[:, LOG_FACET].astype(np.int8)
    for facet in np.unique(facets).tolist():
        whole, conditions, odds = np.split(log[facets == facet], [LOG_CONDITIONS, LOG_CONDITIONS + widest], axis=1)
        members, choices = whole[:, [LOG_MEMBER, LOG_CHOICE]].T.astype(int)
        weights = odds[:, : world.alternatives[facet]].astype(float)
        note(facet, members, weights, conditions[:, : len(columns[facet])], choices)
    return seen, simulator.finished(chunk, households)


def simulate_decisions(
    simulator: Simulator, weight: np.ndarray, profiles: np.ndarray, *, with_conditions: bool = False
) -> tuple[dict[int, Decisions], Diaries]:
    """`weight` and `profiles` are of the persons, as replay had them. No question may need translating."""
    columns = [
        [*(COLUMN[name] for name in each.facet.segments), *(each.columns if with_conditions else ())]
        for each in simulator.driver.classifiers
    ]
    by_facet, days, chunks = defaultdict(list), [], simulator.population.chunks(CHUNK_HOUSEHOLDS)
    for seen, own in in_threads(partial(_of_chunk, simulator, weight, profiles, columns), chunks, available_cores()):
        days.append(own)
        for facet, decisions in seen:
            by_facet[facet].append(decisions)
    return {facet: Decisions.joined(parts) for facet, parts in by_facet.items()}, Diaries.joined(days)
