"""The second real survey, from its published files to scores by one scenario."""

import pytest
from conftest import DATA, ROOT

import albatross_sim as albatross

SCENARIO = ROOT / "scenarios/montevideo.toml"
pytestmark = pytest.mark.skipif(
    not (DATA / "montevideo").is_dir(),
    reason="The Montevideo survey is absent. Set ALBATROSS_DATA to the folder that holds montevideo/.",
)
UNLUCKY_SPLIT = pytest.mark.xfail(
    strict=True, reason="Split 0 holds out households that travel 8% less than their like. See docs/montevideo.md."
)


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    """By split seed: the scenario's own, and the next."""
    scenario = albatross.read_scenario(SCENARIO, DATA)
    splits = {seed: scenario.split.model_copy(update={"seed": seed}) for seed in (scenario.split.seed, 1)}
    return {
        seed: albatross.run_scenario(scenario.model_copy(update={"split": split}), tmp_path_factory.mktemp("mvd"))
        for seed, split in splits.items()
    }


def test_every_record_is_accounted_for(outcomes):
    summary = outcomes[0].evaluation.about["survey"]
    counts, notes = summary["counts"], summary["notes"]
    assert counts["households"] + notes["households left out, whose home zone is not in the zones file"] == 2_230
    assert counts["persons"] + notes["persons left out with their household"] == 5_946
    set_aside = sum(lost["trips"] for lost in summary["set_aside"].values())
    assert counts["trips"] + set_aside + notes["trips left out with their person"] == 12_537
    assert outcomes[0].report.is_file()


@pytest.mark.parametrize("seed", [0, 1])
def test_the_energy_score_is_within_3_per_cent_of_the_lookalikes(outcomes, seed):
    evaluation = outcomes[seed].evaluation
    assert evaluation.about["households_in_training_set"] == 0
    assert evaluation.scores.loc["model", "energy"] <= 1.03 * evaluation.scores.loc["lookalike", "energy"]


@pytest.mark.parametrize("seed", [pytest.param(0, marks=UNLUCKY_SPLIT), 1])
def test_the_trip_rate_is_within_6_per_cent(outcomes, seed):
    rates = outcomes[seed].evaluation.scores["trips_per_person"]
    assert rates["model"] == pytest.approx(rates["observed"], rel=0.06)
