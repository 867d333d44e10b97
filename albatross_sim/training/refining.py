"""Adjusting the networks so that their whole days are harder to tell from real ones.

Each facet learns its own decision from real days. How the decisions add up, in days that no diary had, shows only in
simulation. A critic scores those days, and the choices that led to the more lifelike ones are made likelier.
"""

from dataclasses import replace

import numpy as np

from albatross_sim.hashing import library_seed, seeded_uniforms
from albatross_sim.model.classifier import Cases, FacetClassifier, balancing_factors, nominal_positions
from albatross_sim.model.model import Model
from albatross_sim.model.neural_fitting import adjusted_neural
from albatross_sim.progress import Progress
from albatross_sim.region.distance import crow_km_matrix
from albatross_sim.schedule.facets.table import NUMBER, USUAL_PLACE
from albatross_sim.schedule.neural import Neural
from albatross_sim.survey.data import Survey
from albatross_sim.training.critic import Critic
from albatross_sim.training.decisions import Decisions
from albatross_sim.training.rehearsal import Rehearsal

# The last round has no critic, and only mends the totals.
ROUNDS, DRAWS = 5, 4
# Fewer give a critic too little to go by. Of more, a sample serves.
FEWEST_DIARISTS, MOST_DIARISTS = 5000, 25_000
MOST_DECISIONS = 150_000
SLACK_CASES = 300
SELECTING = ("fixed_selection", "selection")


def can_be_refined(model: Model, survey: Survey) -> bool:
    has_networks = all(isinstance(model.classifiers[NUMBER[name]].learner, Neural) for name in SELECTING)
    return has_networks and (survey.diarists["weight"] > 0).sum() >= FEWEST_DIARISTS


def _with_network_adjusted(
    classifier: FacetClassifier, cases: Cases, seen: Decisions, targets: np.ndarray, seed: int
) -> FacetClassifier:
    rows = np.random.default_rng(library_seed(seed)).permutation(len(targets))[:MOST_DECISIONS]
    fitted_on = classifier.features(cases.table, np.arange(len(cases)), cases.offers)
    nominal, own = nominal_positions(classifier.facet, classifier.conditions), np.ix_(rows, classifier.classes)
    wanted = seen.conditions[rows], seen.probabilities[own], targets[own]
    return replace(classifier, learner=adjusted_neural(classifier.learner, fitted_on, nominal, *wanted, seed))


def _with_constants_adjusted(classifier: FacetClassifier, seen: Decisions, targets: np.ndarray) -> FacetClassifier:
    constants, probabilities = classifier.constants.copy(), seen.probabilities.copy()
    for each, segments in enumerate(seen.segments.T):
        for segment in np.unique(segments):
            own = segments == segment
            wanted = np.maximum(seen.weights[own] @ targets[own], 0)
            factors = balancing_factors(probabilities[own], seen.weights[own], wanted, SLACK_CASES)
            constants[each, segment] *= factors
            probabilities[own] *= factors / (probabilities[own] @ factors)[:, None]
    return replace(classifier, constants=constants)


def _adjusted(
    classifier: FacetClassifier, cases: Cases, by_draw: list[Decisions], advantages: np.ndarray, seed: int
) -> FacetClassifier:
    """The targets are what the probabilities would be, on average, if days were weighted by their advantage."""
    seen = Decisions.joined(by_draw)
    gains = np.concatenate([own[draw.persons] for own, draw in zip(advantages, by_draw, strict=True)])
    surprise = np.eye(seen.probabilities.shape[1])[seen.choices] - seen.probabilities
    targets = seen.probabilities + gains[:, None] * surprise
    if isinstance(classifier.learner, Neural):
        return _with_network_adjusted(classifier, cases, seen, targets, seed)
    return _with_constants_adjusted(classifier, seen, targets)


def _sample_of(survey: Survey, seed: int) -> Survey:
    household_ids = survey.households["household_id"]
    luck = seeded_uniforms(household_ids, seed, "refining")
    return survey.subset(household_ids[luck < MOST_DIARISTS / len(survey.diarists)])


def refined(model: Model, survey: Survey, cases: list[Cases], seed: int, progress: Progress) -> Model:
    rehearsal = Rehearsal(model, _sample_of(survey, seed), seed + 1)
    weight, diarists = rehearsal.weight, np.flatnonzero(rehearsal.weight > 0)
    profiles = rehearsal.surveyed.profiles_in(rehearsal.world, diarists)
    crow_km = crow_km_matrix(survey.zones, survey.skims)
    critic = Critic(rehearsal.diaries.take(diarists), profiles, weight[diarists], model.vocabulary, crow_km)
    for number in range(ROUNDS):
        progress("Refining", number, ROUNDS)
        decisions, days = zip(*(rehearsal.draw(model, with_conditions=True) for _ in range(DRAWS)), strict=True)
        draws, advantages = [critic.features(each.take(diarists)) for each in days], np.zeros((DRAWS, len(weight)))
        ratios = critic.ratios(draws, seed + number) if number < ROUNDS - 1 else np.ones((DRAWS, len(diarists)))
        advantages[:, diarists] = critic.advantages(draws, ratios)
        classifiers = list(model.classifiers)
        for facet in set.intersection(*map(set, decisions)):
            own, by_draw = classifiers[facet], [draw.pop(facet) for draw in decisions]
            if (
                own.facet.stage != USUAL_PLACE
                and own.learner is not None
                and all(len(each.choices) for each in by_draw)
            ):
                classifiers[facet] = _adjusted(own, cases[facet], by_draw, advantages, seed + number)
        model = replace(model, classifiers=tuple(classifiers))
    return model
