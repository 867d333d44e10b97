"""Nantes with tram, bus, train and motorcycles as modes, with a quarter of the households held out."""

import pandas as pd
import pytest
from conftest import ROOT

import albatross_sim as albatross

OWN_MODES, BUILT_IN_MODES = ["tram", "bus", "train", "motorcycle"], ["car", "passenger", "bike", "walk"]


def shares(trips, persons):
    weight = trips["person_id"].map(persons.set_index("person_id")["weight"])
    return (100 * weight.groupby(trips["mode"].astype(str)).sum() / weight.sum()).to_dict()


@pytest.mark.slow
def test_the_shares_of_the_modes_hold_for_held_out_households(nantes_folder, tmp_path):
    vocabulary = albatross.read_scenario(ROOT / "scenarios/nantes_modes.toml").survey.vocabulary
    training, test = albatross.split_survey(
        albatross.import_edgt(nantes_folder, nantes_folder / "zones.csv", vocabulary)
    )
    model, drawn = albatross.train(training), []
    # One simulation moves a share by a third of a point.
    for seed in range(6):
        run = albatross.simulate(model, test, tmp_path / "run", seed=seed)
        trips = run.trips[run.trips["person_id"].isin(test.diarists["person_id"])]
        drawn.append(shares(trips, test.persons))
    observed, taught = (shares(survey.trips, survey.persons) for survey in (test, training))
    simulated = pd.DataFrame(drawn).mean().to_dict()
    assert set(observed) == set(simulated) == {*OWN_MODES, *BUILT_IN_MODES}
    for mode in OWN_MODES:
        assert simulated[mode] == pytest.approx(observed[mode], abs=1), mode
    # The two parts of the survey are themselves 1.2 points apart for passengers, which no model could learn.
    for mode in BUILT_IN_MODES:
        assert min(abs(simulated[mode] - part[mode]) for part in (observed, taught)) <= 1, mode
    assert not albatross.audit(run).any()
    riders = trips["household_id"][trips["mode"] == "motorcycle"]
    assert (test.households.set_index("household_id")["motorcycles"][riders] > 0).all()
