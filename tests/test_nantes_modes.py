"""Nantes with tram, bus, train and motorcycles as modes, with a quarter of the households held out."""

import pytest
from conftest import ROOT

import albatross_sim as albatross

MODES = ["car", "motorcycle", "passenger", "tram", "bus", "train", "bike", "walk"]


def shares(trips, persons):
    weight = trips["person_id"].map(persons.set_index("person_id")["weight"])
    return (100 * weight.groupby(trips["mode"].astype(str)).sum() / weight.sum()).to_dict()


def test_each_mode_s_held_out_share_is_within_a_point(nantes_folder, tmp_path):
    vocabulary = albatross.read_scenario(ROOT / "scenarios/nantes_modes.toml").survey.vocabulary
    training, test = albatross.split_survey(
        albatross.import_edgt(nantes_folder, nantes_folder / "zones.csv", vocabulary)
    )
    run = albatross.simulate(albatross.train(training), test, tmp_path / "run")
    trips = run.trips[run.trips["person_id"].isin(test.diarists["person_id"])]
    observed = shares(test.trips, test.persons)
    assert set(observed) == set(MODES)
    assert shares(trips, test.persons) == pytest.approx(observed, abs=1)
    assert not albatross.audit(run).any()
    riders = trips["household_id"][trips["mode"] == "motorcycle"]
    assert (test.households.set_index("household_id")["motorcycles"][riders] > 0).all()
