"""Training: learn the region from the survey, replay the diaries in it, and fit a classifier a facet."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from albatross_sim import __version__
from albatross_sim.errors import InputError, suggestion
from albatross_sim.learners.registry import make_learner
from albatross_sim.progress import Progress, silent
from albatross_sim.region.attraction import LearnedAttraction, visit_shares
from albatross_sim.region.travel import Prices, Skims, build_skims, learn_travel
from albatross_sim.schedule.balancing import balanced
from albatross_sim.schedule.classifier import Cases, by_offers_alone, fit_classifier
from albatross_sim.schedule.compiling import announce_compilation
from albatross_sim.schedule.facets import ids
from albatross_sim.schedule.facets.catalogue import FACET_NAMES, FACETS
from albatross_sim.schedule.habits import learn_habits
from albatross_sim.schedule.model import Model, household_fingerprints
from albatross_sim.schedule.population import learn_typical
from albatross_sim.schedule.replay import Replay
from albatross_sim.schedule.state import World
from albatross_sim.schedule.world import build_world
from albatross_sim.survey.data import Survey, codes
from albatross_sim.survey.diaries import survey_diaries
from albatross_sim.survey.sampling import household_folds
from albatross_sim.vocabulary import ACTIVITIES, MODES, PASSENGER

DEFAULT_LEARNER = "chaid"
ATTRACTION_FOLDS = 10


def _trip_weights(survey: Survey) -> np.ndarray:
    return survey.persons["weight"].to_numpy()[codes(survey.trips["person_id"], survey.persons["person_id"])]


def learn_attraction(survey: Survey, skims: Skims, population: float) -> LearnedAttraction:
    trips = pd.DataFrame(
        {
            "person": codes(survey.trips["person_id"], survey.persons["person_id"]),
            "activity": codes(survey.trips["activity"], ACTIVITIES),
            "weight": _trip_weights(survey),
        }
        | {end: codes(survey.trips[end], survey.zones["zone_id"]) for end in ("origin", "destination")}
    )
    shares = visit_shares(trips, skims.minutes[PASSENGER])
    return LearnedAttraction(survey.zones[["zone_id", "lon", "lat"]], shares, population)


def untrained_model(survey: Survey, prices: Prices) -> Model:
    """Everything but the classifiers, which choose by the offers alone."""
    if not _trip_weights(survey).any():
        raise InputError(
            "The survey has no usable day with a trip and a weight above 0, so there is nothing to learn. "
            "Run `albatross check` on it to see what was set aside."
        )
    travel = learn_travel(survey.trips, _trip_weights(survey), survey.zones)
    return Model(
        classifiers=tuple(by_offers_alone(len(facet.alternatives)) for facet in FACETS),
        travel=travel,
        prices=prices,
        attraction=learn_attraction(survey, build_skims(travel, survey.zones), float(survey.persons["weight"].sum())),
        habits=learn_habits(survey_diaries(survey), survey.diarists["weight"].to_numpy()),
        typical=learn_typical(survey),
        fingerprints=np.sort(household_fingerprints(survey.households)),
        about={},
    )


def blind_folds(model: Model, survey: Survey, seed: int) -> Iterator[tuple[World, Survey]]:
    """Groups of households, each with a world whose attraction was learned without them.

    A household's own visit would make the zone that it chose look more attractive than the others.
    """
    household_ids = survey.households["household_id"]
    folds = household_folds(household_ids, ATTRACTION_FOLDS, seed, "attraction")
    skims = build_skims(model.travel, survey.zones)
    for fold in np.unique(folds):
        others = learn_attraction(survey.subset(household_ids[folds != fold]), skims, model.attraction.population)
        attraction = replace(model, attraction=others).attraction_in(survey)
        yield (
            build_world(survey.zones, skims, attraction, model.habits),
            survey.subset(household_ids[folds == fold]),
        )


def replay_survey(model: Model, survey: Survey, seed: int) -> Replay:
    """Replay the survey that `model` was learned from."""
    replay = Replay(model.classifiers, model.typical, seed)
    for world, part in blind_folds(model, survey, seed):
        replay.run(world, part)
    return replay


def learner_by_facet(learner: Any, facet_learners: Mapping[str, Any]) -> list[Any]:
    for name in facet_learners:
        if name not in FACET_NAMES:
            raise InputError(f"There is no facet named '{name}'. {suggestion(name, FACET_NAMES)}")
    learners = [facet_learners.get(name, learner) for name in FACET_NAMES]
    for each in learners:
        make_learner(each)
    return learners


def _about(survey: Survey, model: Model, replay: Replay, learners: list[Any], seed: int) -> dict[str, Any]:
    return {
        "albatross_version": __version__,
        "credit": survey.credit,
        "synthetic": survey.synthetic,
        "seed": seed,
        "households": len(survey.households),
        "diaries": replay.diaries,
        "diaries_rebuilt": replay.diaries - replay.not_rebuilt.total(),
        "not_rebuilt": dict(replay.not_rebuilt),
        "modes_with_assumed_speed": [m for m, c in zip(MODES, model.travel, strict=True) if not c.learned],
        "facets": {
            name: {
                "learner": learner if isinstance(learner, str) else type(learner).__name__,
                "cases": len(replay.cases(facet)),
                "answers_ruled_out": replay.ruled_out[name],
            }
            for facet, (name, learner) in enumerate(zip(FACET_NAMES, learners, strict=True))
        },
    }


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

    `learner` is a name or any scikit-learn classifier with `predict_proba`. `facet_learners` gives
    single facets a learner of their own.
    """
    learners = learner_by_facet(learner, facet_learners or {})
    model = untrained_model(survey, prices or Prices())
    progress("Replaying diaries")
    announce_compilation(progress)

    def with_fitted(model: Model, facet: int, cases: Cases) -> Model:
        classifiers = list(model.classifiers)
        classifiers[facet] = fit_classifier(learners[facet], FACETS[facet].conditions, cases, seed)
        return replace(model, classifiers=tuple(classifiers))

    # Usual places come first, because the second replay draws the unknown ones as simulation will.
    for facets in (range(ids.FIXED_SELECTION), range(ids.FIXED_SELECTION, len(FACETS))):
        replay = replay_survey(model, survey, seed)
        for facet in facets:
            progress("Training", facet, len(FACETS))
            model = with_fitted(model, facet, replay.cases(facet))
    progress("Balancing")
    model = balanced(model, survey, [replay.cases(facet) for facet in range(len(FACETS))], seed)
    return replace(model, about=_about(survey, model, replay, learners, seed))
