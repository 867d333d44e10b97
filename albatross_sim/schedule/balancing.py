"""Setting the facets' constants so that the survey's own households, simulated, choose as they did.

Replay shows a classifier real days. In simulation it meets generated ones, whose members compete harder
for the cars, and small errors add up along the day. Constants take out what they can of that drift.
"""

from collections import defaultdict
from dataclasses import dataclass, field, replace

import numpy as np

from albatross_sim.progress import Progress
from albatross_sim.schedule.classifier import Cases, FacetClassifier, balancing_factors
from albatross_sim.schedule.drivers import Simulation
from albatross_sim.schedule.engine import Question
from albatross_sim.schedule.facets import ids
from albatross_sim.schedule.model import Model
from albatross_sim.schedule.simulator import Simulator, make_simulator
from albatross_sim.schedule.state import NONE
from albatross_sim.survey.data import Survey
from albatross_sim.survey.diaries import Diaries, survey_diaries
from albatross_sim.vocabulary import MODES

# Each round draws afresh, so the later steps average its noise away.
STEPS = (1, 1, 1 / 2, 1 / 3, 1 / 4, 1 / 5)
# No round moves a constant by more than this factor. A share that needs more is out of reach.
LARGEST_FACTOR = 2
SLACK_CASES = 5


@dataclass
class _Recorder:
    """Simulates, and keeps the probabilities, weight and segment of every real choice that a diarist faces."""

    simulation: Simulation
    weight: np.ndarray = field(default_factory=lambda: np.empty(0))
    seen: dict[int, list[tuple[np.ndarray, ...]]] = field(default_factory=lambda: defaultdict(list))

    def __call__(self, question: Question) -> tuple[np.ndarray, np.ndarray]:
        odds, weight = self.simulation.weights(question), self.weight[question.members]
        counts = (weight > 0) & ((question.offers > 0).sum(axis=1) > 1)
        classifier = self.simulation.classifiers[question.facet]
        segments = classifier.segments(question.chunk.condition_table, question.households[counts])
        probabilities = odds[counts] / odds[counts].sum(axis=1, keepdims=True)
        self.seen[question.facet].append((probabilities, weight[counts], segments.T))
        choices, details = np.full((2, len(odds)), NONE)
        question.draw(odds, choices)
        return choices, details


def _trips_by_mode(days: Diaries, weight: np.ndarray) -> np.ndarray:
    """Weighted trips by mode: row 1 on tours of the skeleton, and row 0 on the others."""
    totals, arrivals = np.zeros((2, len(MODES))), days.arrivals
    on_skeleton = days.on_skeleton_tour[arrivals - 1].astype(int)
    np.add.at(totals, (on_skeleton, days.episodes["mode"][arrivals]), weight[days.owner[arrivals]])
    return totals


def _simulate(simulator: Simulator, weight: np.ndarray) -> tuple[_Recorder, np.ndarray]:
    recorder, trips = _Recorder(simulator.driver), np.zeros((2, len(MODES)))
    for households in simulator.population.chunks():
        recorder.weight = weight[simulator.population.rows[simulator.population.members(households)]]
        trips += _trips_by_mode(simulator.days(households, recorder), recorder.weight)
    return recorder, trips


def _stepped(
    classifier: FacetClassifier, cases: Cases, seen: list[tuple[np.ndarray, ...]], aim: np.ndarray | float, step: float
) -> FacetClassifier:
    """Constants nearer to those at which each segment chooses as its cases did, times `aim`."""
    probabilities, weights, segments = (np.concatenate(part) for part in zip(*seen, strict=True))
    case_segments, constants = classifier.segments(cases.table, np.arange(len(cases))), classifier.constants.copy()
    for each, (simulated, observed) in enumerate(zip(segments.T, case_segments, strict=True)):
        for segment in np.intersect1d(simulated, observed):
            own = simulated == segment
            wanted = aim * np.bincount(cases.choices, cases.weights * (observed == segment), constants.shape[2])
            factors = balancing_factors(probabilities[own], weights[own], wanted, SLACK_CASES)
            factors = factors.clip(1 / LARGEST_FACTOR, LARGEST_FACTOR)
            constants[each, segment] *= factors**step
            # The next set mends only what this one leaves.
            probabilities[own] *= factors / (probabilities[own] @ factors)[:, None]
    return replace(classifier, constants=constants)


def _choice_shares(seen: list[tuple[np.ndarray, ...]]) -> np.ndarray:
    totals = np.sum([weights @ probabilities for probabilities, weights, _ in seen], axis=0)
    return totals / (totals.sum() or 1)


def balanced(model: Model, survey: Survey, cases: list[Cases], seed: int, progress: Progress) -> Model:
    """Each facet aims at its cases' choices. The two tour-mode facets lean until the trips by mode are right."""
    world = model.world(survey)
    weight = (survey.persons["weight"] * survey.persons["has_diary"]).to_numpy()
    slack = weight[weight > 0].mean()
    observed_trips = _trips_by_mode(survey_diaries(survey), survey.diarists["weight"].to_numpy())
    for number, step in enumerate(STEPS):
        progress("Balancing", number, len(STEPS))
        # Seeds that no run is likely to have, so that no run gains from the noise that is left.
        simulator = make_simulator(model, world, survey, (seed + 1) * 10**12 + number, observed_skeleton=False)
        recorder, trips = _simulate(simulator, weight)
        classifiers = list(model.classifiers)
        for facet, seen in recorder.seen.items():
            if facet < ids.FIXED_SELECTION or classifiers[facet].learner is None:
                continue
            aim: np.ndarray | float = 1.0
            if facet in (ids.WORK_MODE, ids.OTHER_MODE):
                row, chosen = int(facet == ids.WORK_MODE), cases[facet].totals()
                tours = (_choice_shares(seen) * chosen.sum() + slack) / (chosen + slack)
                aim = tours * (observed_trips[row] + slack) / (trips[row] + slack)
            classifiers[facet] = _stepped(classifiers[facet], cases[facet], seen, aim, step)
        model = replace(model, classifiers=tuple(classifiers))
    return model
