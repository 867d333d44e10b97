"""The second real survey, from its published files to scores by one scenario."""

import pytest
from conftest import DATA, ROOT

import albatross_sim as albatross

SCENARIO = ROOT / "scenarios/montevideo.toml"
pytestmark = pytest.mark.skipif(
    not (DATA / "montevideo").is_dir(),
    reason="The Montevideo survey is absent. Set ALBATROSS_DATA to the folder that holds montevideo/.",
)


@pytest.fixture(scope="module")
def outcome(tmp_path_factory):
    return albatross.run_scenario(albatross.read_scenario(SCENARIO, DATA), tmp_path_factory.mktemp("montevideo"))


def test_every_record_is_accounted_for(outcome):
    summary = outcome.evaluation.about["survey"]
    counts, notes = summary["counts"], summary["notes"]
    assert counts["households"] + notes["households left out, whose home zone is not in the zones file"] == 2_230
    assert counts["persons"] + notes["persons left out with their household"] == 5_946
    set_aside = sum(lost["trips"] for lost in summary["set_aside"].values())
    assert counts["trips"] + set_aside + notes["trips left out with their person"] == 12_537
    assert outcome.report.is_file()


def test_the_energy_score_is_within_3_per_cent_of_the_lookalikes(outcome):
    energy = outcome.evaluation.scores["energy"]
    assert outcome.evaluation.about["households_in_training_set"] == 0
    assert energy["model"] <= 1.03 * energy["lookalike"]


@pytest.mark.xfail(
    strict=True, reason="Split 0 holds out households that travel less than their like: docs/explanation/montevideo.md"
)
def test_the_trip_rate_is_within_6_per_cent(outcome):
    rates = outcome.evaluation.scores["trips_per_person"]
    assert rates["model"] == pytest.approx(rates["observed"], rel=0.06)


def test_the_trip_rate_is_that_of_like_people_in_the_training_households(outcome):
    rates = outcome.evaluation.scores["trips_per_person"]
    assert rates["model"] == pytest.approx(rates["lookalike"], rel=0.04)
