"""Members who plan their days around each other."""

import numpy as np
import pandas as pd
import pytest
from test_feasibility import random_region, reckless

import albatross_sim as albatross
from albatross_sim.schedule.typical import Typical
from albatross_sim.scoring.households import household_shares, members_of_whole_households


def trips_under(model, region, folder, *levers):
    run = albatross.simulate(model, region, folder, policy=albatross.make_policy(list(levers)), seed=99)
    assert not albatross.audit(run).any()
    return run.trips


def morning_escorts(trips):
    return trips[(trips["activity"] == "escort") & trips["arrive"].between(450, 540)]


def test_the_largest_households_of_the_property_tests_do_travel_together(starter, tmp_path):
    rng = np.random.default_rng(0)
    region = random_region(rng)
    trips = trips_under(reckless(starter, rng), region, tmp_path / "run")
    members = trips["household_id"].map(region.persons["household_id"].value_counts())
    assert members.max() == 12 and trips["joint_id"][members == 12].notna().any()
    assert trips["joint_id"].value_counts().max() >= 4 and trips["driver_id"].notna().any()


def test_children_are_taken_fetched_and_driven_with_their_siblings(town_run, town):
    trips = town_run.trips.merge(town.persons[["person_id", "age"]]).dropna(subset="joint_id")
    escorts = trips[trips["activity"] == "escort"]["joint_id"]
    children = trips[(trips["age"] < 11) & trips["joint_id"].isin(trips["joint_id"][trips["age"] >= 18])]
    to_school, from_school = (children[children[end] == "education"] for end in ("activity", "origin_activity"))
    assert min(len(to_school), len(from_school)) > 50
    assert to_school["joint_id"].isin(escorts).mean() > 0.8
    assert from_school["joint_id"].isin(trips["joint_id"][trips["origin_activity"] == "escort"]).mean() > 0.8
    assert to_school.dropna(subset="driver_id")["joint_id"].duplicated().any()
    assert trips["driver_id"][trips["age"] >= 18].notna().sum() > 20


def test_escorts_follow_the_school_bell(starter, town, town_run, tmp_path):
    later = {"kind": "opening_hours", "activity": "education", "opens": "10:00"}
    trips = trips_under(starter, town, tmp_path / "run", later)
    assert len(morning_escorts(trips)) < 2 / 3 * len(morning_escorts(town_run.trips))
    assert ((trips["activity"] == "escort") & (trips["arrive"] == 600)).sum() > 20


def test_nobody_gets_a_lift_where_there_are_no_cars(starter, town, town_run, tmp_path):
    trips = trips_under(starter, town, tmp_path / "run", {"kind": "car_ownership", "cars": 0})
    assert not trips["mode"].isin(["car", "passenger"]).any()
    assert trips["joint_id"].notna().mean() > 0.5 * town_run.trips["joint_id"].notna().mean()


def test_a_region_that_has_no_cars_to_begin_with_has_no_lifts_either(starter, town, tmp_path):
    region = albatross.make_region(town.zones, town.households.assign(cars=0), town.persons)
    assert "passenger" not in set(trips_under(starter, region, tmp_path / "run")["mode"])


def test_lifts_from_outside_thin_out_with_the_cars():
    typical = Typical(bikes_per_person=1, income=1, day_shares=[], youngest_age=5, car_share=0.5)
    assert [typical.lift_share(share) for share in (0, 0.1, 0.5, 1)] == [0, 0.31, 1, 1]


def test_children_too_young_for_a_day_give_their_parents_escorts(starter, town, tmp_path):
    couples = town.persons[town.persons["age"].between(25, 45)].groupby("household_id").head(2)
    homes = town.households[town.households["household_id"].isin(couples["household_id"])]
    babies = couples.drop_duplicates("household_id").assign(age=2, occupation="other", licence=False, work_zone=None)
    escorts = [
        (
            trips_under(starter, albatross.make_region(town.zones, homes, persons), tmp_path / "run")["activity"]
            == "escort"
        ).sum()
        for persons in (couples, pd.concat([couples, babies.assign(person_id=babies["person_id"] + "b")]))
    ]
    assert escorts[1] > 2 * escorts[0]


def test_members_keep_together_beside_an_observed_skeleton(town_model, town_split, tmp_path):
    survey = town_split[1]
    run = albatross.simulate(town_model, survey, tmp_path / "run", skeleton="observed")
    assert not albatross.audit(run).any()
    ours, theirs = (trips["joint_id"][trips["activity"] == "education"].notna() for trips in (run.trips, survey.trips))
    assert ours.mean() == pytest.approx(theirs.mean(), abs=0.1)


def test_a_survey_of_one_diary_a_household_does_not_teach_that_members_part(town_survey):
    persons = town_survey.persons
    is_asked = ~persons["household_id"].where(persons["has_diary"]).duplicated() & persons["has_diary"]
    trips = town_survey.trips[town_survey.trips["person_id"].isin(persons["person_id"][is_asked])]
    survey = albatross.make_survey(
        town_survey.zones, town_survey.households, persons.assign(has_diary=is_asked), trips.drop(columns="joint_id")
    )
    model = albatross.train(survey)
    assert model.about["facets"]["joint_trip"]["cases"] == 0
    assert any("who travels together" in note for note in model.about["notes"])


def test_a_model_learns_back_how_much_its_own_households_travel_together(town_model, town_split, tmp_path):
    survey = town_split[0]
    members = members_of_whole_households(survey.persons, town_model.typical.youngest_age)
    seen, ours = (
        household_shares(members, trips, survey.vocabulary)["share"]
        for trips in (survey.trips, trips_under(town_model, survey, tmp_path / "run"))
    )
    assert ours["with_member"] == pytest.approx(seen["with_member"], abs=4)
    assert ours.tolist() == pytest.approx(seen.tolist(), abs=12)
