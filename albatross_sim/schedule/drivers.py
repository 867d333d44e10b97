"""The two ways to answer the scheduler: ask the classifiers, or read a diary."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from albatross_sim.schedule import kernels
from albatross_sim.schedule.classifier import FacetClassifier
from albatross_sim.schedule.engine import Question
from albatross_sim.schedule.facets import ids
from albatross_sim.schedule.state import NONE


def read_answers(question: Question, diaries: np.ndarray) -> np.ndarray:
    """The rows of `Answer` (choice, detail, true), with a column for each household."""
    answers = np.empty((3, len(question.households)), np.int64)
    kernels.observe(
        question.world, question.chunk, question.facet, question.households, question.offers, diaries, answers
    )
    return answers


@dataclass(frozen=True)
class Simulation:
    """Draws from the classifiers' probabilities. Given diaries, it takes the skeleton from them."""

    classifiers: Sequence[FacetClassifier]
    skeleton_diaries: np.ndarray | None = None

    def weights(self, question: Question) -> np.ndarray:
        table = question.chunk.condition_table
        return self.classifiers[question.facet].weights(table, question.households, question.offers)

    def __call__(self, question: Question) -> tuple[np.ndarray, np.ndarray]:
        if self.skeleton_diaries is not None and question.facet < ids.WORK_MODE:
            choices, details, _ = read_answers(question, self.skeleton_diaries)
        else:
            choices, details = np.full((2, len(question.households)), NONE)
        question.draw(self.weights(question), choices)
        return choices, details
