"""`run.day`, and how results look at the prompt."""

from dataclasses import replace

import pandas as pd
import pytest
from lxml import html
from pyarrow import fs

import albatross_sim as albatross
from albatross_sim.runs.stored import StoredRun
from albatross_sim.storage.stores import locate
from albatross_sim.vocabulary import BUILT_IN


def commute(vocabulary=BUILT_IN, person="7", zone="002"):
    stays = [
        ("home", "001", 240, 480, "alone"),
        ("work", zone, 500, 1020, "others"),
        ("home", "001", 1110, 1680, "alone"),
    ]
    activities = pd.DataFrame(stays, columns=["activity", "zone", "start", "end", "party"]).assign(modelled=True)
    trips = pd.DataFrame({"mode": ["car", "walk"], "depart": [480, 1020], "arrive": [500, 1110], "distance_km": 5.21})
    return albatross.Day(person, "3", activities, trips, vocabulary)


def test_a_day_prints_as_a_timeline():
    assert str(commute()).splitlines() == [
        "Person 7 of household 3: 2 trips, 10.4 km",
        "                                          04    08    12    16    20    24    28",
        "04:00-08:00  Home, zone 001               ######",
        "08:00-08:20    Car driver, 5.2 km               >",
        "08:20-17:00  Work, zone 002, with others        #############",
        "17:00-18:30    Walk, 5.2 km                                  >>",
        "18:30-28:00  Home, zone 001                                    ###############",
    ]


def test_a_notebook_gets_labels_and_colours_and_users_text_stays_text():
    odd = '"><img src=x>&'
    modes = [replace(mode, label=odd, colour="#123456") if mode.name == "car" else mode for mode in BUILT_IN.modes]
    day = commute(albatross.Vocabulary(modes, BUILT_IN.activities, BUILT_IN.periods), odd, odd)
    page = html.fromstring(day._repr_html_())
    assert not page.xpath("//img") and page.xpath("string(//strong)").startswith(f"Person {odd} of")
    assert page.xpath("//tr/td[3]/text()") == ["Home", odd, "Work", "Walk", "Home"]
    (drive,) = page.xpath("//div/svg/rect[@fill='#123456']")
    assert (drive.get("x"), drive.get("width")) == ("16.667%", "1.389%")


def test_a_day_holds_the_persons_rows_and_loads_no_whole_table(town_run):
    run, stays = albatross.read_run(town_run.folder), town_run.activities
    at_home = stays.drop_duplicates("person_id", keep=False).groupby("modelled")["person_id"].first()
    words = {town_run.trips["person_id"].iloc[-1]: " km", at_home[True]: "no trips", at_home[False]: "too young"}
    for person, heading in words.items():
        day = run.day(person)
        for name in ("trips", "activities"):
            whole = getattr(town_run, name)
            pd.testing.assert_frame_equal(
                getattr(day, name), whole[whole["person_id"] == person].reset_index(drop=True)
            )
        assert heading in str(day).splitlines()[0] and heading in day._repr_html_()
    assert not {"trips", "activities", "region"} & set(vars(run))


def test_a_day_is_read_in_place_on_another_file_system(town_run):
    store = locate(fs.SubTreeFileSystem(town_run.folder.as_posix(), fs.LocalFileSystem()))
    run, person = StoredRun(store, town_run.about, town_run.model), town_run.trips["person_id"][0]
    assert str(run.day(person)) == str(town_run.day(person))
    with pytest.raises(albatross.InputError, match="has no person 'nobody'"):
        run.day("nobody")
    assert repr(run).startswith("Run(") and "folder" not in vars(run)


def test_an_unknown_id_is_answered_with_a_valid_one(town_run):
    first, last = (town_run.activities.iloc[row] for row in (0, -1))
    with pytest.raises(albatross.InputError, match=f"has no person '-5'.*such as '{first.person_id}'"):
        town_run.day(-5)
    with pytest.raises(albatross.InputError, match=f"That is a household.*such as '{last.household_id}"):
        town_run.day(last.household_id)


def test_results_have_short_reprs(town, town_run, town_survey, starter):
    assert repr(town) == f"Region(30 zones, 900 households, {len(town.persons):,} persons)"
    assert repr(town_survey).endswith(f" persons, {len(town_survey.trips):,} trips)")
    assert repr(starter).startswith("Model(trained on 19,095 diaries, 5 modes, 11 activities")
    assert f"{len(town_run.trips):,} trips, seed 99)" in repr(town_run)
    trace = albatross.trace(starter, town, town.households["household_id"][0])
    assert repr(trace) == f"Trace(decisions=<{len(trace.decisions)} rows>, episodes=<{len(trace.episodes)} rows>)"
    for result in (
        starter.skims_in(town),
        albatross.compare_runs([town_run], {"same": [town_run]}),
        albatross.explain(starter, "work_mode"),
    ):
        assert len(repr(result)) < 300 and "\n" not in repr(result)
