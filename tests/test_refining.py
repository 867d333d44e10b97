from dataclasses import replace

import numpy as np
import pytest

import albatross_sim as albatross
from albatross_sim.model.simulator import make_simulator
from albatross_sim.progress import silent
from albatross_sim.region.distance import crow_km_matrix
from albatross_sim.region.money import Prices
from albatross_sim.scenario.demo import synthetic_survey
from albatross_sim.schedule.facets.table import NUMBER
from albatross_sim.training import refining
from albatross_sim.training.balancing import _believed
from albatross_sim.training.critic import Critic
from albatross_sim.training.rehearsal import Rehearsal
from albatross_sim.training.train import gather_lessons
from albatross_sim.vocabulary import HOME


@pytest.fixture(scope="module")
def survey(starter, tmp_path_factory):
    run = albatross.simulate(starter, albatross.synthetic_town(1500), tmp_path_factory.mktemp("diaries"), seed=7)
    return synthetic_survey(run)


@pytest.fixture(scope="module")
def lessons(survey):
    return gather_lessons(survey, Prices(), 0, silent)


@pytest.fixture(scope="module")
def hasty(lessons):
    """A model whose flexible stops are far too short. No total of trips shows that."""
    model = albatross.train(lessons.survey)
    classifiers, own = list(model.classifiers), model.classifiers[NUMBER["duration"]]
    classifiers[NUMBER["duration"]] = replace(own, constants=own.constants * [3, 1, 1 / 3])
    return replace(model, classifiers=tuple(classifiers))


def flexible_hours(days, vocabulary):
    episodes = days.episodes
    is_flexible = vocabulary.activities.array("is_flexible")[episodes["activity"]]
    return np.bincount(days.owner, is_flexible * (episodes["end"] - episodes["start"]) / 60, len(days))


def test_refining_mends_a_fault_that_only_the_critic_sees_and_keeps_the_trips(hasty, lessons):
    survey, rehearsal = lessons.survey, Rehearsal(hasty, lessons.survey, 0)

    def means(model):
        draws = [make_simulator(model, model.world(survey), survey, seed, False).all_days() for seed in range(6)]
        hours = [flexible_hours(days, model.vocabulary).mean() for days in draws]
        return np.mean(hours), np.mean([days.lengths.mean() for days in draws])

    real = flexible_hours(rehearsal.diaries, hasty.vocabulary).mean()
    (before, _), (after, episodes) = means(hasty), means(refining.refined(hasty, survey, lessons.cases, 0, silent))
    assert before < 0.8 * real
    assert abs(after - real) < 0.6 * abs(before - real)
    assert episodes == pytest.approx(rehearsal.diaries.lengths.mean(), rel=0.03)


def test_whatever_a_critic_says_the_advantages_lead_to_the_survey_s_trips(hasty, lessons):
    rehearsal = Rehearsal(hasty, lessons.survey, 0)
    diarists = np.flatnonzero(rehearsal.weight > 0)
    observed, profiles = rehearsal.diaries.take(diarists), rehearsal.surveyed.profiles_in(rehearsal.world, diarists)
    critic = Critic(
        observed, profiles, np.ones(len(diarists)), hasty.vocabulary, crow_km_matrix(lessons.survey.zones, None)
    )
    days = [rehearsal.draw(hasty)[1].take(diarists) for _ in range(4)]
    homes = np.array([np.bincount(each.owner, each.episodes["activity"] == HOME) for each in days])
    trips, ratios = np.array([each.lengths - 1 for each in days]), 2.0 ** (2 - homes)

    advantages = critic.advantages([critic.features(each) for each in days], ratios)
    assert np.abs(advantages.sum(axis=0)).max() < 1e-9
    assert (trips * (ratios - ratios.mean(axis=0))).mean() < -0.3
    assert (trips * (1 + advantages)).mean() == pytest.approx(observed.lengths.mean() - 1, abs=0.03)


def test_a_small_survey_is_not_refined_and_nor_are_trees(hasty, lessons, monkeypatch):
    assert not refining.can_be_refined(hasty, lessons.survey)
    monkeypatch.setattr(refining, "FEWEST_DIARISTS", 1000)
    assert refining.can_be_refined(hasty, lessons.survey)
    assert not refining.can_be_refined(lessons.untrained, lessons.survey)


def test_balancing_takes_what_all_segments_lack_and_of_the_rest_only_what_is_no_luck():
    expected = np.array([[5000.0, 5000], [5000, 5000], [20, 20], [20, 20]])
    believed = _believed(np.array([[6000.0, 4000], [6000, 4000], [27, 13], [2, 38]]), expected, 1)
    assert believed.sum(axis=1) == pytest.approx(expected.sum(axis=1))
    assert believed[:3, 0] == pytest.approx([6000, 6000, 24], abs=1)
    assert believed[3, 0] < 10
