"""Setting the facets' constants so that the survey's own households, simulated, choose as they did.

Replay shows a classifier real days. In simulation it meets generated ones, whose members compete harder
for the cars, and small errors add up along the day. Constants take out what they can of that drift.
"""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from albatross_sim.model.classifier import BALANCING_ROUNDS, Cases, FacetClassifier, balancing_factors
from albatross_sim.model.drivers import Simulation
from albatross_sim.model.model import Model
from albatross_sim.model.simulator import Simulator, make_simulator
from albatross_sim.progress import Progress
from albatross_sim.schedule.engine import Question
from albatross_sim.schedule.facet import Facet
from albatross_sim.schedule.facets.table import NUMBER, USUAL_PLACE
from albatross_sim.schedule.state import MOST_SEGMENTS, NONE
from albatross_sim.survey.data import Survey
from albatross_sim.survey.diaries import survey_diaries
from albatross_sim.training.trip_totals import Shortfall, trip_totals
from albatross_sim.vocabulary import Vocabulary

# Each round draws afresh, so the later steps average its noise away.
STEPS = (1, 1, 1 / 2, 1 / 3, 1 / 4, 1 / 5)
# No round moves a constant by more than this factor. A share that needs more is out of reach.
LARGEST_FACTOR = 2
SLACK_CASES = 5
TINY = 1e-12


class _Decisions(NamedTuple):
    """The real choices that diarists faced at one facet."""

    # [decision, alternative] and [decision, set of constants].
    probabilities: np.ndarray
    segments: np.ndarray
    choices: np.ndarray
    weights: np.ndarray


@dataclass
class _Recorder:
    simulation: Simulation
    weight: np.ndarray = field(default_factory=lambda: np.empty(0))
    seen: dict[int, list[_Decisions]] = field(default_factory=lambda: defaultdict(list))

    def __call__(self, question: Question) -> tuple[np.ndarray, np.ndarray]:
        odds, weight = self.simulation.weights(question), self.weight[question.members]
        counts = (weight > 0) & ((question.offers > 0).sum(axis=1) > 1)
        classifier = self.simulation.classifiers[question.facet]
        segments = classifier.segments(question.chunk.condition_table, question.households[counts])
        probabilities = odds[counts] / odds[counts].sum(axis=1, keepdims=True)
        choices, details = np.full((2, len(odds)), NONE)
        question.draw(odds, choices)
        self.seen[question.facet].append(_Decisions(probabilities, segments.T, choices[counts], weight[counts]))
        return choices, details


def _simulate(
    simulator: Simulator, weight: np.ndarray, vocabulary: Vocabulary
) -> tuple[dict[int, _Decisions], np.ndarray]:
    recorder, trips = _Recorder(simulator.driver), []
    for households in simulator.population.chunks():
        recorder.weight = weight[simulator.population.rows[simulator.population.members(households)]]
        trips.append(trip_totals(simulator.days(households, recorder), recorder.weight, simulator.world, vocabulary))
    seen = {facet: _Decisions(*map(np.concatenate, zip(*parts, strict=True))) for facet, parts in recorder.seen.items()}
    return seen, np.sum(trips, axis=0)


def _totals(segments: np.ndarray, chosen: Cases | _Decisions, alternatives: int) -> np.ndarray:
    """The weight of each choice, [segment, alternative]."""
    totals = np.zeros((MOST_SEGMENTS, alternatives))
    np.add.at(totals, (segments, chosen.choices), chosen.weights)
    return totals


def _raked(totals: np.ndarray, by_segment: np.ndarray, by_alternative: np.ndarray) -> np.ndarray:
    for _ in range(BALANCING_ROUNDS):
        totals = totals * (by_segment / np.maximum(totals.sum(axis=1), TINY))[:, None]
        totals = totals * (by_alternative / np.maximum(totals.sum(axis=0), TINY))
    return totals


def _leaning(facet: Facet, each: int, observed: np.ndarray, drawn: np.ndarray, shortfall: Shortfall) -> np.ndarray:
    """The totals that one set of constants aims at, so that each mode gets its trips of each length.

    They start from the choices that were drawn, whose luck then cancels that of the trips that they led to.
    """
    if facet.is_of_modes:
        wanted = drawn * shortfall.by_length if facet.segments[each] == "km_class" else observed
        return _raked(wanted, drawn.sum(axis=1), drawn.sum(axis=0) * shortfall.by_mode)
    if facet.segments[each] == "tour_mode":
        modes = len(shortfall.by_band)
        return np.vstack([drawn[:modes] * shortfall.by_band, observed[modes:]])
    return observed


def _stepped(
    classifier: FacetClassifier, cases: Cases, seen: _Decisions, shortfall: Shortfall | None, step: float
) -> FacetClassifier:
    """Constants nearer to those at which each segment chooses as its cases did, or mends a shortfall."""
    probabilities, constants = seen.probabilities, classifier.constants.copy()
    case_segments = classifier.segments(cases.table, np.arange(len(cases)))
    for each, (simulated, observed) in enumerate(zip(seen.segments.T, case_segments, strict=True)):
        wanted = _totals(observed, cases, constants.shape[2])
        if shortfall:
            wanted = _leaning(classifier.facet, each, wanted, _totals(simulated, seen, constants.shape[2]), shortfall)
        for segment in np.intersect1d(simulated, observed):
            own = simulated == segment
            factors = balancing_factors(probabilities[own], seen.weights[own], wanted[segment], SLACK_CASES)
            factors = factors.clip(1 / LARGEST_FACTOR, LARGEST_FACTOR)
            constants[each, segment] *= factors**step
            # The next set mends only what this one leaves.
            probabilities[own] *= factors / (probabilities[own] @ factors)[:, None]
    return replace(classifier, constants=constants)


def balanced(model: Model, survey: Survey, cases: list[Cases], seed: int, progress: Progress) -> Model:
    """Each facet aims at its cases' choices. Tour modes and bands lean until the trips come out right."""
    world = model.world(survey)
    weight = (survey.persons["weight"] * survey.persons["has_diary"]).to_numpy()
    slack = weight[weight > 0].mean()
    observed_trips = trip_totals(survey_diaries(survey), survey.diarists["weight"].to_numpy(), world, model.vocabulary)
    for number, step in enumerate(STEPS):
        progress("Balancing", number, len(STEPS))
        # Seeds that no run is likely to have, so that no run gains from the noise that is left.
        simulator = make_simulator(model, world, survey, (seed + 1) * 10**12 + number, observed_skeleton=False)
        decisions, trips = _simulate(simulator, weight, model.vocabulary)
        flexible, fixed = (Shortfall.of(*both, slack) for both in zip(observed_trips, trips, strict=True))
        shortfalls = {NUMBER["work_mode"]: fixed, NUMBER["other_mode"]: flexible, NUMBER["location_band"]: flexible}
        classifiers = list(model.classifiers)
        for facet, seen in decisions.items():
            if classifiers[facet].facet.stage == USUAL_PLACE or classifiers[facet].learner is None:
                continue
            classifiers[facet] = _stepped(classifiers[facet], cases[facet], seen, shortfalls.get(facet), step)
        model = replace(model, classifiers=tuple(classifiers))
    return model
