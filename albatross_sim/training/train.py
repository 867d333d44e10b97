"""Training: learn the region from the survey, replay the diaries in it, and fit a classifier a facet."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from albatross_sim import __version__
from albatross_sim.errors import InputError
from albatross_sim.model.classifier import Cases, FacetClassifier, by_offers_alone
from albatross_sim.model.explanation import explanation_of
from albatross_sim.model.familiarity import ranges_of
from albatross_sim.model.model import Model, household_fingerprints
from albatross_sim.model.scales import is_sample_of_unknown_size
from albatross_sim.parallel import available_cores, in_processes
from albatross_sim.population.roster import roster_of
from albatross_sim.progress import Progress, silent
from albatross_sim.region.attraction import LearnedAttraction, visit_shares
from albatross_sim.region.character import Character
from albatross_sim.region.distance import has_coordinates
from albatross_sim.region.money import Prices, require_fees_in
from albatross_sim.region.skims import Skims
from albatross_sim.region.synthetic_map import is_synthetic
from albatross_sim.region.travel import build_skims, learn_travel
from albatross_sim.schedule.compiling import announce_compilation
from albatross_sim.schedule.conditions import columns_in, conditions_in
from albatross_sim.schedule.facet import facets_in
from albatross_sim.schedule.facets.table import FACET_NAMES, USUAL_PLACE
from albatross_sim.schedule.state import World
from albatross_sim.schedule.typical import learn_typical
from albatross_sim.schedule.world.activity_times import learn_activity_times
from albatross_sim.schedule.world.leanings import no_leanings
from albatross_sim.survey.data import Survey, codes
from albatross_sim.survey.diaries import residents_by_zone, survey_diaries
from albatross_sim.survey.diary_days import respondent_ids
from albatross_sim.survey.open_days import activities_before, are_loops, are_strolls
from albatross_sim.survey.splits import household_folds
from albatross_sim.training.affinities import learn_affinities
from albatross_sim.training.balancing import balanced
from albatross_sim.training.best import BEST
from albatross_sim.training.long_term import learn_long_term
from albatross_sim.training.outside_trips import learn_outside
from albatross_sim.training.recipes import DEFAULT_LEARNER, fit_facet, learner_by_facet
from albatross_sim.training.refining import can_be_refined, refined
from albatross_sim.training.replay import Replay, UsualPlaceReplay
from albatross_sim.training.thin_surveys import thinness_notes
from albatross_sim.training.transit_tastes import learn_tastes
from albatross_sim.vocabulary import OUTSIDE, Vocabulary
from albatross_sim.vocabulary.variants import learnable

# Only these take long enough to be worth a process for each core.
SLOW_LEARNERS = (BEST, "boosted", "forest", "bagged-fs", "adaboost-fs")
ATTRACTION_FOLDS = 10


def _trip_weights(survey: Survey) -> np.ndarray:
    return survey.persons["weight"].to_numpy()[codes(survey.trips["person_id"], survey.persons["person_id"])]


def learn_attraction(survey: Survey, skims: Skims, population: float) -> LearnedAttraction:
    trips = pd.DataFrame(
        {
            "person": codes(survey.trips["person_id"], survey.persons["person_id"]),
            "activity": codes(survey.trips["activity"], survey.vocabulary.activities.names),
            "weight": _trip_weights(survey),
        }
        | {end: codes(survey.trips[end], survey.zones["zone_id"]) for end in ("origin", "destination")}
    )
    trips = trips[(trips["origin"] >= 0) & (trips["destination"] >= 0)]
    shares = visit_shares(trips, skims.without_a_vehicle(survey.vocabulary.modes), len(survey.vocabulary.activities))
    return LearnedAttraction(
        survey.zones[["zone_id", "lon", "lat"] if has_coordinates(survey.zones) else ["zone_id"]], shares, population
    )


def untrained_model(survey: Survey, prices: Prices) -> Model:
    """Everything but the classifiers, which choose by the offers alone."""
    if not _trip_weights(survey).any():
        raise InputError(
            "The survey has no usable day with a trip and a weight above 0, so there is nothing to learn. "
            "Run `albatross check` on it to see what was set aside."
        )
    require_fees_in(prices, survey.zones, survey.skims)
    population = survey.zones["population"] if "population" in survey.zones else survey.persons["weight"]
    # The length of a loop, a stroll or a trip beyond the area, says nothing about any two zones.
    is_between_zones = ~(are_loops(survey.trips) | survey.trips[["origin", "destination"]].isin([OUTSIDE]).any(axis=1))
    is_between_zones &= ~are_strolls(survey.trips, survey.vocabulary)
    weight = _trip_weights(survey) * is_between_zones.to_numpy(bool)
    travel = learn_travel(survey.trips, weight, survey.zones, survey.vocabulary, survey.skims)
    skims = build_skims(travel, survey.zones, survey.vocabulary, survey.skims)
    return Model(
        classifiers=tuple(by_offers_alone(facet) for facet in facets_in(survey.vocabulary)),
        explanations=(),
        travel=travel,
        outside=learn_outside(survey, skims),
        prices=prices,
        attraction=learn_attraction(survey, skims, float(population.sum())),
        leanings=no_leanings(len(survey.vocabulary.modes)),
        activity_times=learn_activity_times(
            survey_diaries(survey), survey.diarists["weight"].to_numpy(), survey.vocabulary
        ),
        typical=learn_typical(survey),
        fingerprints=np.sort(household_fingerprints(survey.households)),
        about={},
        tastes=learn_tastes(survey, weight, skims),
    )


def blind_folds(model: Model, survey: Survey, seed: int) -> Iterator[tuple[World, Survey]]:
    """Groups of households, each with a world whose attraction was learned without them.

    A household's own visit would make the zone that it chose look more attractive than the others.
    """
    household_ids = survey.households["household_id"]
    folds = household_folds(respondent_ids(survey.households), ATTRACTION_FOLDS, seed, "attraction")
    landscape = model.landscape(survey)
    skims = landscape.tariff.outside.inner(landscape.tariff.skims)
    for fold in np.unique(folds):
        others = learn_attraction(survey.subset(household_ids[folds != fold]), skims, model.attraction.population)
        attraction = replace(model, attraction=others).attraction_in(survey)
        yield landscape.world(attraction), survey.subset(household_ids[folds == fold])


def replay_survey(model: Model, survey: Survey, seed: int) -> Replay:
    """Replay the survey that `model` was learned from.

    Usual places are learned first, so that the unknown ones are drawn as simulation will draw them.
    """
    folds, places = list(blind_folds(model, survey, seed)), UsualPlaceReplay(model.classifiers, model.typical, seed)
    for world, part in folds:
        places.run(world, part)
    classifiers = list(model.classifiers)
    for number, facet in enumerate(facets_in(model.vocabulary)):
        if facet.stage == USUAL_PLACE:
            _, classifiers[number] = fit_facet(DEFAULT_LEARNER, facet, places.cases(number), seed)
    replay = Replay(classifiers, model.typical, seed)
    for world, part in folds:
        replay.run(world, part)
    return replay


@dataclass(frozen=True)
class Lessons:
    """All that a survey teaches, whatever the learner."""

    survey: Survey
    untrained: Model
    # By facet.
    cases: list[Cases]
    ruled_out: list[int]
    seed: int


def _columns_on_places(vocabulary: Vocabulary) -> list[int]:
    """The conditions that say what kind of place a zone is, of which a synthetic map knows nothing."""
    meanings = conditions_in(vocabulary)
    return [
        column
        for name, column in columns_in(vocabulary).items()
        if meanings[name].unit == "log people"
        or name.endswith("density_class")
        or name in ("home_zone_km", "km_within", "gateway_km", "home_zone_pull", "mean_detour")
    ]


def gather_lessons(survey: Survey, prices: Prices, seed: int, progress: Progress) -> Lessons:
    activities = {*survey.trips["activity"].unique(), *activities_before(survey.trips).unique()}
    survey = replace(survey, vocabulary=learnable(survey.vocabulary, set(survey.trips["mode"].unique()), activities))
    if survey.timetable:
        progress("Finding journeys by transit")
    model = untrained_model(survey, prices.laid_over(Prices()))
    progress("Replaying diaries")
    announce_compilation(progress)
    replay = replay_survey(model, survey, seed)
    about = {
        "albatross_version": __version__,
        "credit": survey.credit,
        "synthetic": survey.synthetic,
        "seed": seed,
        "households": len(survey.households),
        "size_unknown": is_sample_of_unknown_size(roster_of(survey)),
        "diaries": replay.diaries,
        "diaries_rebuilt": replay.diaries - replay.not_rebuilt.total(),
        "not_rebuilt": dict(replay.not_rebuilt),
        "modes_with_assumed_speed": [m for m, c in model.travel.items() if not c.learned],
    }
    ruled_out = [replay.ruled_out[name] for name in FACET_NAMES]
    cases = replay.all_cases()
    for each in cases if is_synthetic(survey.zones) else ():
        each.table[:, _columns_on_places(survey.vocabulary)] = 0
    return Lessons(survey, replace(model, about=about), cases, ruled_out, seed)


def _with_times_by_distance(classifier: FacetClassifier) -> FacetClassifier:
    """It matters where the tour's distance is known when its mode is chosen."""
    if "km" not in classifier.facet.conditions:
        return classifier
    marked = (each.model_copy(update={"follows_distance": True}) for each in classifier.coefficients)
    return replace(classifier, coefficients=tuple(marked))


def fit_model(lessons: Lessons, learners: list[Any], workers: int, progress: Progress) -> Model:
    """A model that can simulate. It is not yet balanced or explained."""
    survey = lessons.survey
    jobs = [
        (*job, lessons.seed, survey.timetable is not None)
        for job in zip(learners, facets_in(survey.vocabulary), lessons.cases, strict=True)
    ]
    names, classifiers = zip(*in_processes(fit_facet, jobs, workers, "Training", progress), strict=True)
    if not (survey.skims or survey.timetable):
        classifiers = tuple(map(_with_times_by_distance, classifiers))
    facets = {
        facet: {"learner": name, "cases": len(cases), "answers_ruled_out": ruled_out}
        for facet, name, cases, ruled_out in zip(FACET_NAMES, names, lessons.cases, lessons.ruled_out, strict=True)
    }
    return replace(lessons.untrained, classifiers=classifiers, about=lessons.untrained.about | {"facets": facets})


def rehearsed(model: Model, lessons: Lessons, progress: Progress) -> Model:
    """Refining gets members to share their trips as often with less harm to their days than constants do."""
    given, is_refined = (lessons.survey, lessons.cases, lessons.seed, progress), can_be_refined(model, lessons.survey)
    model = balanced(model, *given, sharing_too=not is_refined)
    return refined(model, *given) if is_refined else model


def train(
    survey: Survey,
    learner: Any = DEFAULT_LEARNER,
    *,
    facet_learners: Mapping[str, Any] | None = None,
    seed: int = 0,
    prices: Prices | None = None,
    progress: Progress = silent,
) -> Model:
    """Learn a model from a survey's usable diaries, with their weights.

    Parameters
    ----------
    survey
        The survey to learn from.
    learner
        The classifier for every facet, which is one kind of decision in a day. Give the name of a built-in learner, or
        any scikit-learn classifier with `predict_proba`.
    facet_learners
        Other learners for single facets, by the facet's name.
    seed
        The same seed gives the same model.
    prices
        What travel cost at the time of the survey.
    progress
        A function that is called with the name of each task, how much of it is done and its total.

    Returns
    -------
    Model
        The trained model, for `simulate` or `save_model`.

    Examples
    --------
    >>> albatross.train(survey, facet_learners={"work_mode": albatross.Chaid(min_leaf=40)})
    Model(trained on ... diaries, 5 modes, 11 activities)
    """
    learners = learner_by_facet(learner, facet_learners or {})
    lessons = gather_lessons(survey, prices or Prices(), seed, progress)
    is_slow = any(isinstance(each, str) and each in SLOW_LEARNERS for each in learners)
    model = fit_model(lessons, learners, available_cores() if is_slow else 1, progress)
    if not is_synthetic(survey.zones):
        world, zones = model.world(lessons.survey), len(survey.zones)
        about = model.about | {"ranges": ranges_of(world, residents_by_zone(survey))}
        model = replace(model, character=Character(world.density[:zones], world.access[:zones]), about=about)
        model = replace(model, affinities=learn_affinities(model, lessons.survey))
    model = replace(model, long_term=learn_long_term(model, lessons.survey))
    model = rehearsed(model, lessons, progress)
    progress("Summing up the rules")
    explanations = (explanation_of(*facet, seed) for facet in zip(model.classifiers, lessons.cases, strict=True))
    notes = thinness_notes(model, survey, dict(zip(FACET_NAMES, learners, strict=True)))
    return replace(model, explanations=tuple(explanations), about=model.about | {"notes": notes})
