"""Choosing the day to simulate, and reading diaries of several days."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from examples import family_tables, survey_of, trips_of

import albatross_sim as albatross

SCHOOL = "08:00 08:20 walk education 002; 16:00 16:20 walk home 001"
PLAY = "14:00 14:20 walk leisure 003; 16:00 16:20 walk home 001"
DRIVES = "08:00 08:10 car escort 002; 08:15 08:25 car home 001"
DRIVEN = "08:00 08:10 passenger education 002; 16:00 16:30 walk home 001"


@pytest.fixture(scope="module")
def pupils():
    days = np.repeat(["tue", "sat", "sun"], [600, 390, 10])
    return survey_of([SCHOOL if day == "tue" else PLAY for day in days], day=days, age=12, occupation="pupil")


@pytest.fixture(scope="module")
def model(pupils):
    return albatross.train(pupils)


@pytest.mark.parametrize(("day", "name", "activity"), [("sat", "sat", "leisure"), ("Tuesday", "tue", "education")])
def test_everybody_lives_the_chosen_day(model, pupils, tmp_path, day, name, activity):
    run = albatross.simulate(model, pupils, tmp_path / "run", day=day, households=500)
    stops = run.trips[run.trips["activity"] != "home"]
    assert set(stops["day"]) == set(run.region.persons["day"]) == {name}
    assert len(stops) > 450 and (stops["activity"] == activity).mean() > 0.95


@pytest.mark.parametrize(("day", "words"), [("sun", "only 10 diaries known to be of a Sunday"), ("sa", "mean 'sat'")])
def test_a_day_that_is_too_thin_or_misspelt_is_refused(model, pupils, tmp_path, day, words):
    with pytest.raises(albatross.InputError, match=words):
        albatross.simulate(model, pupils, tmp_path / "run", day=day)


def test_a_model_of_weekdays_refuses_weekends_however_they_are_asked_for(starter, town, tmp_path, cli):
    sunday = replace(town, persons=town.persons.assign(day="sun"))
    albatross.write_folder(sunday, tmp_path / "town")
    for options, words in (([], "has sun in its column day"), (["--day", "sat"], "sat cannot be simulated")):
        code, _, error = cli("simulate", "starter", tmp_path / "town", "-o", tmp_path / "run", *options)
        assert code == 2 and words in error and not (tmp_path / "run").exists()
    assert set(albatross.simulate(starter, sunday, tmp_path / "run", day="wed").trips["day"]) == {"wed"}


def test_a_scenario_chooses_the_day_and_a_comparison_names_it(model, pupils, tmp_path):
    albatross.write_folder(pupils, tmp_path / "pupils")
    albatross.save_model(model, tmp_path / "model")
    text = '[region]\nfolder = "pupils"\n[model]\nfile = "model"\n[simulation]\nday = "Saturday"\n'
    (tmp_path / "sat.toml").write_text(text)
    saturday = albatross.run_scenario(albatross.read_scenario(tmp_path / "sat.toml"), tmp_path / "out").run
    assert set(saturday.trips["day"]) == {"sat"} and "is a Saturday" in (saturday.folder / "report.html").read_text()
    tuesday = albatross.simulate(model, pupils, tmp_path / "tue", day="tue")
    (scenario,) = albatross.compare(tuesday, [saturday], tmp_path / "both").about["scenarios"].values()
    assert scenario["contrasts"]["settings"] == ["Settings: day is sat, and tue in the base."]


def diary(days):
    """A parent a and a child b. `days` gives each day's label and the two members' trips."""
    zones, households, persons, usual = family_tables([DRIVES, DRIVEN], age=[40, 8], weight=[6.0, 12.0])
    rows = [
        pd.DataFrame(trips_of(person, own) or [[person] + [None] * 6], columns=usual.columns).assign(diary_day=label)
        for label, both in days.items()
        for person, own in zip("ab", both, strict=False)
    ]
    return zones, households, persons, pd.concat(rows, ignore_index=True)


def test_each_day_of_a_diary_is_a_household_that_shares_the_weight(tmp_path):
    *people, trips = diary({"2024-03-01": [DRIVES, DRIVEN], "2024-03-03": ["", PLAY], "2024-03-04": [""]})
    trips.loc[2, "driver_id"] = "a"
    survey = albatross.make_survey(*people, trips)
    child = survey.persons[survey.persons["age"] == 8]
    assert child["day"].tolist() == ["fri", "sat", "sun", "mon"] and child["weight"].tolist() == [3] * 4
    assert child["person_id"].map(survey.trips["person_id"].value_counts()).fillna(0).tolist() == [2, 0, 2, 0]
    assert survey.persons["has_diary"].all() and survey.households["surveyed_as"].nunique() == 1
    assert survey.trips["joint_id"].count() == 2 and survey.trips["driver_id"].dropna().tolist() == ["a@2024-03-01"]
    assert survey.notes["diary days between two others, inferred to be at home"] == 1

    albatross.write_folder(survey, tmp_path / "stored")
    pd.testing.assert_frame_equal(albatross.read_survey(tmp_path / "stored").persons, survey.persons)
    (tmp_path / "raw").mkdir()
    for name, table in zip(survey.tables(), [*people, trips], strict=True):
        table.to_csv(tmp_path / "raw" / f"{name}.csv", index=False)
    report = albatross.check(tmp_path / "raw")
    assert report["ok"] and report["problems"]["set_aside"] == [] and report["counts"]["usable_diaries"] == 8


def test_dates_in_the_times_tell_the_days_apart_and_the_night_goes_with_its_evening():
    *people, trips = diary(
        {"2024-03-01": ["20:00 20:20 walk leisure 002; 00:40 01:00 walk home 001"], "2024-03-02": [PLAY]}
    )
    date = trips.pop("diary_day").mask(trips["depart"] == "00:40", "2024-03-02")
    survey = albatross.make_survey(*people, trips.assign(depart=date + " " + trips["depart"]))
    assert survey.trips["person_id"].tolist() == ["a@2024-03-01"] * 2 + ["a@2024-03-02"] * 2
    assert survey.trips["depart"].tolist() == [1200, 1480, 840, 960]
    stamped = albatross.make_survey(*people, trips.assign(depart=pd.to_datetime(date + " " + trips["depart"])))
    pd.testing.assert_frame_equal(stamped.trips, survey.trips)


def test_a_trip_without_its_day_is_refused():
    *people, trips = diary({"1": [PLAY], "2": [PLAY]})
    trips.loc[1, "diary_day"] = None
    with pytest.raises(albatross.InputError, match="row 2, column diary_day"):
        albatross.make_survey(*people, trips)


def test_the_days_of_a_household_stay_on_one_side_of_a_split(pupils):
    trips = pd.concat([pupils.trips.assign(diary_day=day) for day in ("mon", "tue", "Wednesday")])
    survey = albatross.make_survey(pupils.zones, pupils.households, pupils.persons, trips)
    training, test = (set(side.households["surveyed_as"]) for side in albatross.split_survey(survey))
    assert len(test) == 250 and len(training) == 750 and not training & test
    assert survey.households["weight"].sum() == pytest.approx(pupils.households["weight"].sum())
    assert set(survey.persons["day"]) == {"mon", "tue", "wed"}
