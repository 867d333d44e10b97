"""Setting the facets' constants so that the survey's own households, simulated, choose as they did.

Replay shows a classifier real days. In simulation it meets generated ones, whose members compete harder
for the cars, and small errors add up along the day. Constants take out what they can of that drift.
"""

from dataclasses import replace
from functools import partial

import numpy as np

from albatross_sim.model.classifier import Cases, FacetClassifier, balancing_factors
from albatross_sim.model.model import Model
from albatross_sim.progress import Progress
from albatross_sim.region.synthetic_map import is_synthetic
from albatross_sim.schedule.conditions import COLUMN
from albatross_sim.schedule.facets.table import NUMBER, ROWS, USUAL_PLACE
from albatross_sim.schedule.state import MOST_SEGMENTS
from albatross_sim.survey.data import Survey
from albatross_sim.training.aims import TINY, Aim, Totals, for_sharing, for_stops, for_trips, for_trips_home
from albatross_sim.training.decisions import Decisions
from albatross_sim.training.density import stepped_leanings, stops_by_density, with_all_densities
from albatross_sim.training.hours import stepped_times, trips_by_hour
from albatross_sim.training.rehearsal import Rehearsal
from albatross_sim.training.shared_trips import odds_of_sharing
from albatross_sim.training.stop_totals import stop_counts
from albatross_sim.training.trip_totals import Shortfall, trip_totals
from albatross_sim.vocabulary import HOME

# Each round draws afresh, so the later steps average its noise away.
STEPS = (1, 1, 1 / 2, 1 / 3, 1 / 4, 1 / 5)
# No round moves a constant by more than this factor. A share that needs more is out of reach.
LARGEST_FACTOR = 2
SLACK_CASES = 5
# A segment's own choices count half if they are so many. Fewer count too if chance cannot explain their difference.
TRUSTED_CASES, STANDARD_ERRORS = 300, 2
# These segments carry an aim, or differ in rare choices such as a home worker's commute or school on a Sunday.
TAKEN_WHOLE = ("km_class", "tour_mode", "workplace", "day", "need")
# The facets whose first alternative adds a trip home.
TRIPS_HOME = ("joint_link", "fixed_link", "chaining")


def _totals(groups: np.ndarray, chosen: Cases | Decisions, shape: tuple[int, int]) -> np.ndarray:
    """The weight of each choice, [group, alternative]."""
    totals = np.zeros(shape)
    np.add.at(totals, (groups, chosen.choices), chosen.weights)
    return totals


def _by_segment(name: str, observed: np.ndarray, cases: Cases, simulated: np.ndarray, seen: Decisions) -> Totals:
    shape = MOST_SEGMENTS, cases.offers.shape[1]
    chosen = _totals(observed, cases, shape)
    return Totals(name, np.arange(MOST_SEGMENTS), chosen, _totals(simulated, seen, shape), chosen)


def _by_offers(name: str, observed: np.ndarray, cases: Cases, simulated: np.ndarray, seen: Decisions) -> Totals:
    """Decisions are set beside the cases that had the same alternatives on offer.

    No constant can make up for a car that is not at hand, and one that tried would make driving all but certain.
    """
    on_offer = np.concatenate([cases.offers, seen.probabilities]) > 0
    keys = on_offer @ (MOST_SEGMENTS << np.arange(on_offer.shape[1])) + np.concatenate([observed, simulated])
    keys, groups = np.unique(keys, return_inverse=True)
    shape = len(keys), on_offer.shape[1]
    chosen, drawn = _totals(groups[: len(cases)], cases, shape), _totals(groups[len(cases) :], seen, shape)
    # Where there are few such cases, the decisions stay as they are.
    slack, weight = cases.weights.mean(), drawn.sum(axis=1, keepdims=True)
    alike = (chosen * weight + slack * drawn) / (chosen.sum(axis=1, keepdims=True) + slack)
    return Totals(name, keys % MOST_SEGMENTS, alike, drawn, chosen)


def _believed(wanted: np.ndarray, expected: np.ndarray, case: float) -> np.ndarray:
    """What to aim at, [segment, alternative], where `case` is the weight of one.

    Constants that met every segment's totals would learn the survey's luck. What all segments lack is taken whole.
    """
    decisions, slack = expected.sum(axis=1, keepdims=True), SLACK_CASES * case
    wanted = wanted * decisions / wanted.sum(axis=1, keepdims=True)
    common = expected * (wanted.sum(axis=0) + slack) / (expected.sum(axis=0) + slack)
    common *= decisions / common.sum(axis=1, keepdims=True)
    own, both = wanted - common, wanted + common
    beyond_chance = 1 - STANDARD_ERRORS**2 * both * case / np.maximum(own**2, TINY)
    believed = common + own * np.maximum(both / (both + 2 * TRUSTED_CASES * case), beyond_chance)
    return believed * decisions / believed.sum(axis=1, keepdims=True)


def _stepped(
    classifier: FacetClassifier, cases: Cases, seen: Decisions, aim: Aim | None, step: float
) -> FacetClassifier:
    """Constants nearer to those at which each segment chooses as its cases did, or meets another aim."""
    facet, probabilities, constants = classifier.facet, seen.probabilities, classifier.constants.copy()
    case_segments = classifier.segments(cases.table, np.arange(len(cases)))
    grouped = _by_offers if facet.is_of_modes or facet.name == "joint_trip" else _by_segment
    for each, (simulated, observed) in enumerate(zip(seen.segments.T, case_segments, strict=True)):
        totals, wanted = grouped(facet.segments[each], observed, cases, simulated, seen), np.zeros(constants.shape[1:])
        np.add.at(wanted, totals.segments, aim(facet, totals) if aim else totals.observed)
        segments = np.intersect1d(simulated, np.flatnonzero(wanted.any(axis=1)))
        members, believed = simulated == segments[:, None], wanted[segments]
        if len(segments) and facet.segments[each] not in TAKEN_WHOLE:
            expected = members @ (probabilities * seen.weights[:, None])
            believed = _believed(believed, expected, seen.weights @ seen.weights / seen.weights.sum())
        for segment, own, aimed in zip(segments, members, believed, strict=True):
            factors = balancing_factors(probabilities[own], seen.weights[own], aimed, SLACK_CASES)
            factors = factors.clip(1 / LARGEST_FACTOR, LARGEST_FACTOR)
            constants[each, segment] *= factors**step
            # The next set mends only what this one leaves.
            probabilities[own] *= factors / (probabilities[own] @ factors)[:, None]
    return replace(classifier, constants=constants)


def _by_way_of_home(decisions: dict[int, Decisions]) -> np.ndarray:
    """The weight of the choices that added a trip home, by stage of life."""
    total = np.zeros(MOST_SEGMENTS)
    for facet in decisions.keys() & map(NUMBER.get, TRIPS_HOME):
        own, column = decisions[facet], ROWS[facet].segments.index("life_stage")
        total += np.bincount(own.segments[:, column], own.weights * (own.choices == 0), MOST_SEGMENTS)
    return total


def balanced(
    model: Model, survey: Survey, cases: list[Cases], seed: int, progress: Progress, *, sharing_too: bool
) -> Model:
    """Each facet aims at its cases' choices. Some lean from that until the totals come out right."""
    rehearsal = Rehearsal(model, survey, seed)
    vocabulary, world, surveyed = model.vocabulary, rehearsal.world, rehearsal.surveyed
    diaries, weight = rehearsal.diaries, rehearsal.weight
    slack = weight[weight > 0].mean()
    observed_trips = trip_totals(diaries, weight, world, vocabulary)
    age, is_whole = surveyed.persons["age"], surveyed.profiles[:, COLUMN["unknown_members"]] == 0
    sharing = partial(odds_of_sharing, age=age, weight=weight * is_whole, vocabulary=vocabulary)
    observed_stops = stop_counts(diaries, vocabulary) * weight[:, None]
    observed_sharing, observed_places = sharing(diaries), stops_by_density(diaries, weight, world, vocabulary)
    life_stage = surveyed.profiles[:, COLUMN["life_stage"]].astype(int)
    observed_hours = trips_by_hour(diaries, weight, vocabulary)
    for number, step in enumerate(STEPS):
        progress("Balancing", number, len(STEPS))
        decisions, days = rehearsal.draw(model)
        trips = zip(observed_trips, trip_totals(days, weight, world, vocabulary), strict=True)
        flexible, fixed = (partial(for_trips, Shortfall.of(*both, slack)) for both in trips)
        missing = observed_stops - stop_counts(days, vocabulary) * weight[:, None]
        aims: dict[str, Aim] = {"work_mode": fixed, "other_mode": flexible, "location_band": flexible}
        aims |= dict.fromkeys(("fixed_selection", "selection"), partial(for_stops, missing, surveyed.profiles))
        lacking = np.bincount(life_stage, missing[:, HOME], MOST_SEGMENTS)
        aims |= dict.fromkeys(
            TRIPS_HOME, partial(for_trips_home, lacking, _by_way_of_home(decisions) + SLACK_CASES * slack)
        )
        aims["joint_trip"] = partial(for_sharing, observed_sharing / sharing(days), SLACK_CASES * slack)
        classifiers = list(model.classifiers)
        for facet, seen in decisions.items():
            classifier = classifiers[facet]
            is_left = classifier.facet.stage == USUAL_PLACE or (facet == NUMBER["joint_trip"] and not sharing_too)
            if not is_left and classifier.learner is not None:
                classifiers[facet] = _stepped(classifier, cases[facet], seen, aims.get(classifier.facet.name), step)
        model = replace(model, classifiers=tuple(classifiers))
        times = stepped_times(
            model.activity_times, observed_hours, trips_by_hour(days, weight, vocabulary), slack, step
        )
        model = replace(model, activity_times=times)
        if not is_synthetic(survey.zones):
            places = stops_by_density(days, weight, world, vocabulary)
            model = replace(model, leanings=stepped_leanings(model.leanings, observed_places, places, slack, step))
        rehearsal.follow(model)
    return replace(model, classifiers=tuple(map(with_all_densities, model.classifiers, cases)))
