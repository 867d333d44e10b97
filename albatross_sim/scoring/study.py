"""The comparison of "Complexity or Parsimony?" (Moons), on any survey."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from albatross_sim import __version__
from albatross_sim.learners.registry import LEARNERS
from albatross_sim.model.classifier import Cases
from albatross_sim.model.model import Model
from albatross_sim.model.simulator import make_simulator
from albatross_sim.parallel import available_cores, in_processes
from albatross_sim.progress import Progress, silent
from albatross_sim.region.money import Prices
from albatross_sim.scoring.bootstrap import intervals, resampled_weights
from albatross_sim.scoring.evaluation import scoring_setup
from albatross_sim.scoring.facet_scores import case_scores, facet_scores
from albatross_sim.scoring.measures import Scorer
from albatross_sim.scoring.shared_terms import SharedTerms
from albatross_sim.scoring.study_results import WHOLE_MODELS, Study
from albatross_sim.scoring.told_apart import told_apart
from albatross_sim.scoring.yardsticks import DRAWS
from albatross_sim.survey.data import Survey, among
from albatross_sim.survey.diaries import Diaries
from albatross_sim.survey.splits import split_survey
from albatross_sim.training.recipes import learner_by_facet
from albatross_sim.training.replay import Replay
from albatross_sim.training.train import Lessons, fit_model, gather_lessons, rehearsed

FORMAT_VERSION = 1
BASELINE = "zero-r"
CONTESTANTS = (*LEARNERS, *WHOLE_MODELS)
RATIOS = ("udsam", "mdsam", "energy")
CARS = ["household_id", "cars"]
COUNTED_BY = ("day", "mode", "activity")


@dataclass(frozen=True)
class _Entry:
    """One contestant's results. `resampled` and `counts` are by skeleton."""

    facets: pd.DataFrame
    resampled: dict[str, pd.DataFrame]
    counts: dict[str, pd.Series]
    costs: dict[str, float]


@dataclass(frozen=True)
class _Arena:
    lessons: Lessons
    test: Survey
    test_cases: list[Cases]
    shared: SharedTerms
    scorer: Scorer
    weights: np.ndarray

    def mean_counts(self, draws: list[Diaries]) -> pd.Series:
        return sum(self.scorer.trip_counts(days, COUNTED_BY) for days in draws) / len(draws)

    def _facet_table(self, model: Model) -> pd.DataFrame:
        table = facet_scores(model, self.test_cases, self.shared, weighted=True)
        for name, classifier, cases in zip(table.index, model.classifiers, self.test_cases, strict=True):
            if len(cases):
                weights = resampled_weights(cases.households, cases.weights, self.lessons.seed)
                weights = weights[weights.any(axis=1)]
                means = (weights / weights.sum(axis=1, keepdims=True)) @ case_scores(classifier, cases, self.shared)
                for measure, _, low, high in intervals(means).itertuples(index=False):
                    table.loc[name, [f"{measure}_low", f"{measure}_high"]] = low, high
        return table.assign(fitted=[facet["learner"] for facet in model.about["facets"].values()]).reset_index()

    def contest(self, name: str) -> _Entry:
        lessons, started = self.lessons, time.process_time()
        model = fit_model(lessons, learner_by_facet(name, {}), 1, silent)
        if name in WHOLE_MODELS:
            model = rehearsed(model, lessons, silent)
        costs = {"training_seconds": time.process_time() - started}
        world = model.world(lessons.survey)
        diarists, resampled, counts = np.flatnonzero(self.test.persons["has_diary"]), {}, {}
        for skeleton in ("observed", "generated"):
            started, seeds = time.process_time(), range(lessons.seed, lessons.seed + DRAWS)
            simulators = [make_simulator(model, world, self.test, seed, skeleton == "observed") for seed in seeds]
            draws = [self.shared.days(simulator.all_days().take(diarists)) for simulator in simulators]
            days = DRAWS * simulators[0].population.persons["plans_a_day"].sum()
            costs["days_per_second"] = days / (time.process_time() - started)
            resampled[skeleton] = self.scorer.mean_of_draws(draws, self.weights)
            counts[skeleton] = self.mean_counts(draws)
        costs["told_apart"] = told_apart(
            self.scorer, draws[0], self.test.diarists.merge(self.test.households[CARS])
        ).auc
        facets = self._facet_table(model)
        return _Entry(facets, resampled, counts, {"size": facets["size"].sum()} | costs)


def _stacked(tables: dict[Any, pd.DataFrame], keys: list[str]) -> pd.DataFrame:
    return pd.concat(tables, names=keys).reset_index(keys).reset_index(drop=True)


def _with_ratios(resampled: dict[tuple[str, str], pd.DataFrame]) -> dict[tuple[str, str], pd.DataFrame]:
    """Ratios are taken within each resample, so that their intervals are paired."""
    return {
        (name, skeleton): table.join((table / resampled[BASELINE, skeleton])[list(RATIOS)].add_suffix("_to_zero_r"))
        for (name, skeleton), table in resampled.items()
    }


def study(
    survey: Survey,
    *,
    learners: Sequence[str] = CONTESTANTS,
    test_share: float = 0.25,
    seed: int = 0,
    workers: int | None = None,
    progress: Progress = silent,
) -> Study:
    """Compare learners, by fitting each to the same households and scoring it on the others.

    Each is scored on single decisions, on whole days and on trip matrices.

    Parameters
    ----------
    survey
        The survey to learn from and to score against.
    learners
        The names of the learners. The default is all of them. "zero-r" always takes part, as the baseline.
    test_share
        The share of the households that is held out for scoring.
    seed
        The seed of the split, the learners and the simulated days.
    workers
        How many cores to use. The default is all of them.
    progress
        A function that is called with the name of each task, how much of it is done and its total.

    Returns
    -------
    Study
        The tables of scores.

    Examples
    --------
    >>> found = albatross.study(survey, learners=["chaid"], workers=1)
    >>> found.models["learner"].tolist()
    ['zero-r', 'chaid']
    >>> albatross.write_study(found, ".")
    """
    names = list(dict.fromkeys([BASELINE, *(name.lower() for name in learners)]))
    for name in names:
        learner_by_facet(name, {})
    started = time.perf_counter()
    training, test = split_survey(survey, test_share, seed)
    is_scored = among(survey.diarists["person_id"], test.persons["person_id"]).to_numpy()
    lessons = gather_lessons(training, Prices(), seed, progress)
    model = lessons.untrained
    shared = SharedTerms.of(survey, model.vocabulary)
    scorer, yardsticks = scoring_setup(shared.survey(survey), is_scored, weighted=True)
    replay = Replay(model.classifiers, model.typical, seed)
    replay.run(model.world(training), test)
    weights = resampled_weights(yardsticks.traits["household"].to_numpy()[is_scored], scorer.weight, seed)
    arena = _Arena(lessons, test, replay.all_cases(), shared, scorer, weights[weights.any(axis=1)])

    # The slow ones come last in the list, and go first so that no core waits for them at the end.
    jobs = [(name,) for name in reversed(names)]
    done = in_processes(arena.contest, jobs, workers or available_cores(), "Fitting and scoring learners", progress)
    entries = dict(zip(names, reversed(done), strict=True))
    resampled = {(name, s): table for name, entry in entries.items() for s, table in entry.resampled.items()}
    counts = {(name, s): table for name, entry in entries.items() for s, table in entry.counts.items()}
    progress("Scoring yardsticks")
    for name, draws in yardsticks.draws():
        resampled[name, "generated"] = scorer.mean_of_draws(draws, arena.weights)
        counts[name, "generated"] = arena.mean_counts(draws)

    keys, observed = ["learner", "skeleton"], scorer.trip_counts(scorer.observed, COUNTED_BY)
    scores = _stacked({key: intervals(table) for key, table in _with_ratios(resampled).items()}, keys)
    is_matrix = scores["measure"].str.match("od_|gap_")
    counted = {key: pd.DataFrame({"observed": observed, "simulated": n}).reset_index() for key, n in counts.items()}
    about = {
        "format_version": FORMAT_VERSION,
        "version": __version__,
        "seed": seed,
        "credit": survey.credit,
        "synthetic": survey.synthetic,
        "training_diaries": len(training.diarists),
        "test_diaries": len(test.diarists),
        "observed_trips_per_person": scorer.means(scorer.rates(scorer.observed))["trips_per_person"],
        "minutes": (time.perf_counter() - started) / 60,
    }
    return Study(
        facets=_stacked({name: entry.facets for name, entry in entries.items()}, ["learner"]),
        patterns=scores[~is_matrix].reset_index(drop=True),
        matrices=scores[is_matrix].reset_index(drop=True),
        trip_counts=_stacked(counted, keys).query("observed > 0 or simulated > 0").reset_index(drop=True),
        models=pd.DataFrame([{"learner": name} | entry.costs for name, entry in entries.items()]),
        about=about,
    )
