import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import albatross_sim as albatross
from albatross_sim.learners.registry import LEARNERS
from albatross_sim.model.classifier import Cases, fit_classifier
from albatross_sim.model.simulator import make_simulator
from albatross_sim.progress import silent
from albatross_sim.schedule.conditions import COLUMN
from albatross_sim.schedule.facet import facets_in
from albatross_sim.schedule.facets.table import NUMBER
from albatross_sim.scoring.bootstrap import intervals, resampled_weights
from albatross_sim.training.best import choose_learner
from albatross_sim.training.recipes import learner_by_facet
from albatross_sim.training.train import fit_model, gather_lessons
from albatross_sim.vocabulary import BUILT_IN


@pytest.fixture(scope="module")
def study_folder(town_survey, tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    survey = replace(town_survey, credit="<script>alert(1)</script>")
    albatross.write_study(albatross.study(survey, learners=["one-r", "default"], workers=1), folder)
    return folder


def test_the_study_has_three_levels_two_skeletons_and_the_yardsticks(study_folder):
    facets, patterns, matrices, counts, models = (
        pd.read_parquet(study_folder / f"{name}.parquet")
        for name in ("facets", "patterns", "matrices", "trip_counts", "models")
    )
    assert models["learner"].tolist() == ["zero-r", "one-r", "default"]
    assert (models["size"][1:] > 2 * models["size"][0]).all()
    loss = facets.groupby("learner")["log_loss"].sum()
    assert loss["default"] < loss["one-r"] < loss["zero-r"]
    assert (facets["log_loss_low"] <= facets["log_loss"] + 1e-12)[facets["cases"] > 0].all()
    score = patterns.set_index(["learner", "skeleton", "measure"])["value"]
    assert score["default", "observed", "udsam"] < score["default", "generated", "udsam"]
    assert score["default", "generated", "energy_to_zero_r"] < score["zero-r", "generated", "energy_to_zero_r"] == 1
    assert ("lookalike", "generated", "energy") in score
    assert set(matrices["measure"]) >= {"od_all", "od_mode", "od_day", "od_activity"}
    assert (patterns["low"] <= patterns["value"] + 1e-9).all() and (patterns["value"] <= patterns["high"] + 1e-9).all()
    totals = counts.query("learner == 'default' and skeleton == 'generated'").groupby("table")["simulated"].sum()
    assert totals[["day", "mode"]].tolist() == pytest.approx([totals["activity"]] * 2)


def test_the_page_stands_alone_and_shows_text_as_text(study_folder):
    page = (study_folder / "study.html").read_text()
    assert page.count("<svg") == 4
    assert "<script" not in page and "&lt;script&gt;" in page
    assert "http" not in page
    assert "synthetic" in page


def test_the_command_runs_learners_in_processes_with_the_same_result(cli, study_folder, town_survey, tmp_path):
    albatross.write_folder(town_survey, tmp_path / "survey")
    code, out, _ = cli("study", tmp_path / "survey", "-o", tmp_path / "study", "--learner", "one-r", "--workers", 2)
    assert (code, "study.html" in out) == (0, True)
    ours, theirs = (
        pd.read_parquet(f / "patterns.parquet").query("learner == 'one-r'") for f in (tmp_path / "study", study_folder)
    )
    assert ours["value"].tolist() == pytest.approx(theirs["value"].tolist())
    assert json.loads((tmp_path / "study/study.json").read_text())["format_version"] == 1


def test_every_learner_serves_every_facet_of_a_thin_survey(town_survey):
    thin = town_survey.subset(town_survey.households["household_id"][:25])
    lessons = gather_lessons(thin, albatross.Prices(), 0, silent)
    world = lessons.untrained.world(thin)
    for name in (*LEARNERS, "relief-f+naive-bayes", "default"):
        model = fit_model(lessons, learner_by_facet(name, {}), 1, silent)
        assert make_simulator(model, world, thin, 0, False).all_days().lengths.mean() > 2, name


def test_an_ensemble_survives_the_model_file(town_split, tmp_path):
    model = albatross.train(
        town_split[0], "one-r", facet_learners={"party": "adaboost-one-r", "chaining": "naive-bayes"}
    )
    albatross.save_model(model, tmp_path / "model")
    runs = [
        albatross.simulate(m, town_split[1], tmp_path / "run").trips
        for m in (model, albatross.load_model(tmp_path / "model"))
    ]
    pd.testing.assert_frame_equal(*runs)


def test_best_is_not_fooled_by_a_learner_that_remembers_households():
    """Households repeat a random choice 12 times, and their income tells them apart. Only age matters."""
    rng, households = np.random.default_rng(0), 300
    table = np.zeros((households, len(COLUMN)), np.float32)
    table[:, COLUMN["income"]], table[:, COLUMN["age"]] = rng.random(households), rng.choice([20, 70], households)
    choices = (rng.random(households) < np.where(table[:, COLUMN["age"]] > 50, 0.8, 0.2)).astype(int)
    cases = Cases(table, np.ones((households, 2)), choices, np.ones(households), np.arange(households, dtype=np.uint64))
    repeated, facet = (
        cases.take(np.repeat(np.arange(households), 12)),
        replace(facets_in(BUILT_IN)[NUMBER["selection"]], conditions=("age", "income")),
    )
    by_row = replace(repeated, households=np.arange(len(repeated), dtype=np.uint64))

    def error(learned_from):
        """Of the chances that it gives, beside the true ones."""
        classifier = fit_classifier(choose_learner(facet, learned_from, 0)[1], facet, learned_from, 0)
        return np.abs(classifier.probabilities(cases)[:, 1] - np.where(table[:, COLUMN["age"]] > 50, 0.8, 0.2)).mean()

    assert error(repeated) < error(by_row) / 3


def test_intervals_widen_when_a_households_members_are_alike():
    values = np.repeat(np.random.default_rng(0).normal(size=400), 4)

    def width(household):
        weights = resampled_weights(household, np.ones(len(values)), seed=0)
        row = intervals(pd.DataFrame({"mean": weights @ values / weights.sum(axis=1)})).iloc[0]
        return row["high"] - row["low"]

    assert width(np.arange(1600) // 4) == pytest.approx(2 * 1.96 / 20, rel=0.2)
    assert width(np.arange(1600)) == pytest.approx(2 * 1.96 / 40, rel=0.2)
