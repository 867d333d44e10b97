import json
import tomllib
from functools import partial

import pandas as pd
import pytest
from examples import write_tables
from hypothesis import given
from hypothesis import strategies as st

import albatross_sim as albatross
from albatross_sim import InputError, make_vocabulary
from albatross_sim.population import large_regions
from albatross_sim.population.model_columns import with_model_columns
from albatross_sim.survey.vocabulary_file import write_vocabulary
from albatross_sim.vocabulary import BUILT_IN

FILE = """
[modes.moped]
like = "motorcycle"
km_per_hour = 20
[modes.motorcycle]
like = "car"
vehicles = "motorcycles"
licence = "moto_licence"
label = "<b>Moto</b> & co"
[modes.rail]
replaces = "transit"
[activities.eating]
like = "leisure"
[periods.night]
starts = "22:00"
"""


def with_column(text, header, *cells):
    return "".join(f"{line},{cell}\n" for line, cell in zip(text.splitlines(), (header, *cells), strict=True))


def write_survey(folder, vocabulary=FILE, **changes):
    own = {
        "zones": lambda text: with_column(text, "Size Eating", 1, 2, 3),
        "households": lambda text: with_column(text, "Motorcycles", 1, 0),
        "persons": lambda text: with_column(text, "moto_licence", "yes", "yes", "no"),
        "trips": lambda text: text.replace("work,car", "Eating,motorcycle").replace(",walk", ",transit"),
    }
    (write_tables(folder, **own | changes) / "vocabulary.toml").write_text(vocabulary)
    return folder


def test_a_mode_takes_what_it_does_not_state(tmp_path):
    modes = albatross.read_vocabulary(write_survey(tmp_path) / "vocabulary.toml").modes
    assert modes.names == ("car", "passenger", "rail", "bike", "walk", "moped", "motorcycle")
    moped, rail = modes["moped"], modes["rail"]
    assert (moped.ancestors, moped.vehicles, moped.licence) == (("motorcycle", "car"), "motorcycles", "moto_licence")
    assert (moped.label, modes["motorcycle"].label) == ("Moped", "<b>Moto</b> & co")
    assert (rail.stream, rail.colour) == (BUILT_IN.modes["transit"].stream, BUILT_IN.modes["transit"].colour)
    assert make_vocabulary({}) == BUILT_IN


def test_the_most_modes_all_have_their_own_colour():
    modes = make_vocabulary({"modes": {f"m{number}": {"like": "transit"} for number in range(11)}}).modes
    assert len({mode.colour for mode in modes}) == 16


@given(st.sampled_from(BUILT_IN.modes), st.floats(1, 500))
def test_limits_and_reach_follow_a_stated_speed(parent, speed):
    mode = make_vocabulary({"modes": {"own": {"like": parent.name, "km_per_hour": speed}}}).modes["own"]
    assert speed < mode.brisk_km_per_hour <= mode.top_km_per_hour <= mode.reported_km_per_hour
    assert mode.top_km_per_hour <= max(parent.top_km_per_hour, 2.5 * speed + 0.1)
    if parent.reach_km:
        assert mode.reach_km / parent.reach_km == pytest.approx(speed / parent.usual_km_per_hour, abs=0.02)


def test_a_period_is_like_the_one_that_it_starts_in_or_takes_its_place():
    periods = {"night": {"starts": "01:30"}, "crush": {"starts": "08:00"}, "base": {"starts": "09:00"}}
    made = make_vocabulary({"periods": periods | {"am_peak": {"starts": "06:30"}}}).periods
    assert [(period.name, period.starts, period.ancestors, period.is_peak) for period in made] == [
        ("early", 240, (), False),
        ("am_peak", 390, (), True),
        ("crush", 480, ("am_peak",), True),
        ("base", 540, ("midday",), False),
        ("pm_peak", 960, (), True),
        ("evening", 1140, (), False),
        ("night", 1530, ("evening",), False),
    ]
    hourly = make_vocabulary({"periods": {f"h{hour}": {"starts": f"{hour}:00"} for hour in range(24)}}).periods
    assert [period.starts for period in hourly] == list(range(240, 1680, 60))


LIKE_BIKE = {"like": "bike"}


@pytest.mark.parametrize(
    ("part", "entries", "words"),
    [
        ("modes", {"tram": {"like": "transitt"}}, "modes.tram.like: there is no 'transitt'. Did you mean 'transit'"),
        ("modes", {"tram": {}}, "does not say what it is like"),
        ("modes", {"a": {"like": "b"}, "b": {"like": "a"}}, "a is like b is like a"),
        ("modes", {"a": {"replaces": "a"}}, "a is like a"),
        ("modes", {"bike": {"like": "walk"}}, "bike is built in"),
        ("modes", {"a": {"replaces": "bike"}, "b": {"replaces": "bike"}}, "a and b both replace bike"),
        ("modes", {"a": {"replaces": "bike", "like": "car"}}, "only one of like and replaces"),
        ("modes", {"E-Bike": LIKE_BIKE}, "not a plain name"),
        ("modes", {"all": LIKE_BIKE}, "another meaning"),
        ("modes", {"weight": LIKE_BIKE}, "another meaning"),
        ("modes", {"lookup": LIKE_BIKE}, "another meaning"),
        ("modes", {"ebike": LIKE_BIKE, "e_bike": LIKE_BIKE}, "differ only in underscores"),
        ("modes", {"plumless": LIKE_BIKE, "buckeroo": LIKE_BIKE}, "same random numbers"),
        ("modes", {f"m{number}": LIKE_BIKE for number in range(12)}, "17 modes.*limit is 16"),
        ("modes", {f"m{number}": {"like": f"m{number + 1}"} for number in range(5000)}, "limit is 16"),
        ("modes", {f"m{number}": LIKE_BIKE | {"vehicles": f"v{number}"} for number in range(7)}, "limit is 8"),
        ("modes", {"a": LIKE_BIKE | {"vehicles": "income"}}, "income has another meaning"),
        ("modes", {"a": LIKE_BIKE | {"vehicles": True}}, "name the column of the households"),
        ("modes", {"a": LIKE_BIKE | {"vehicles": "own", "licence": "own"}}, "cannot be told apart"),
        ("modes", {"a": LIKE_BIKE | {"colour": '"><script>'}}, "hexadecimal"),
        ("modes", {"a": LIKE_BIKE | {"label": "a\x00b"}}, "one line of text"),
        ("modes", {"a": LIKE_BIKE | {"km_per_hour": 0}}, "modes.a.km_per_hour"),
        ("modes", {"a": LIKE_BIKE | {"fare": True}}, "modes.a.fare"),
        ("modes", {"a": LIKE_BIKE | {"license": True}}, "Did you mean 'licence'"),
        ("modes", {"walk": {"vehicles": "shoes"}}, "everybody must be able to walk"),
        ("activities", {"rest": {"like": "home"}}, "nothing can be like home"),
        ("activities", {"rest": {"replaces": "home"}}, "nothing can be like home"),
        ("activities", {"none": {"like": "work"}}, "another meaning"),
        ("periods", {"daily": {"starts": "22:00"}}, "another meaning"),
        ("periods", {"night": {}}, "when it starts"),
        ("periods", {"night": {"starts": 22}}, "in quotes"),
        ("periods", {"a": {"starts": "22:00"}, "b": {"starts": "22:00"}}, "both start at 22:00"),
        ("periods", {"early": {"starts": "05:00"}}, "Let one period start at 04:00"),
        ("modes", {"transit": {"start_minutes": 60}}, "start_minutes counts only beside km_per_hour"),
    ],
)
def test_bad_entries_are_refused(part, entries, words):
    with pytest.raises(InputError, match=words):
        make_vocabulary({part: entries})


def test_the_tables_go_by_the_vocabulary(tmp_path):
    survey = albatross.read_survey(write_survey(tmp_path))
    assert survey.trips["mode"].tolist() == ["car", "motorcycle", "car", "passenger", "rail"]
    assert survey.trips["activity"][1] == "eating"
    assert survey.zones["size_eating"].tolist() == [1, 2, 3]
    assert survey.households["motorcycles"].tolist() == [1, 0]
    assert survey.persons["moto_licence"].tolist() == [True, False, False]
    assert albatross.make_survey(**survey.tables(), vocabulary=tmp_path).vocabulary == survey.vocabulary


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"vocabulary": ""}, "'motorcycle' is not a known label.*vocabulary.toml"),
        ({"vocabulary": FILE + "[modes.bus]\nlike = 'transit'"}, "'transit' is not a known label"),
        ({"households": str}, "has no column motorcycles, though 1 trips are by motorcycle"),
        ({"households": lambda text: with_column(text, "motorcycles", 0, 0)}, "only zeros in motorcycles"),
        ({"households": lambda text: with_column(text, "motorcycles", 1, "")}, "row 3, column motorcycles"),
        ({"households": lambda text: with_column(text, "motorcycles", 1.5, 0)}, "not a whole number"),
        ({"households": lambda text: with_column(text, "motorcycle", 1, 0)}, "Rename it motorcycles"),
        ({"persons": str}, "no values in a column moto_licence"),
        ({"persons": lambda text: with_column(text, "moto_licence", "A2", "", "")}, "neither true nor false"),
    ],
)
def test_tables_that_do_not_fit_it_are_refused(tmp_path, changes, words):
    with pytest.raises(InputError, match=words):
        albatross.read_survey(write_survey(tmp_path, **changes))


def test_days_are_judged_by_each_mode_s_properties(tmp_path):
    def read(old, new):
        vocabulary = FILE + "[modes.taxi]\nlike = 'passenger'\nfare = 5"
        return albatross.read_survey(write_survey(tmp_path, vocabulary, trips=lambda text: text.replace(old, new)))

    assert "driver under 14" in read("passenger", "moped").persons["set_aside"][1]
    assert read("escort,car", "escort,motorcycle").trips["party"][3] == "household"
    assert read("passenger", "taxi").trips["party"][3] == "alone"


def test_it_outlasts_storing_splitting_drawing_and_streaming(tmp_path, monkeypatch):
    survey = albatross.read_survey(write_survey(tmp_path / "raw"))
    albatross.write_folder(albatross.split_survey(survey, 0.5)[0], tmp_path / "stored")
    assert albatross.read_folder(tmp_path / "stored").vocabulary == survey.vocabulary
    assert json.loads((tmp_path / "stored" / "survey.json").read_text())["format_version"] == 2
    assert albatross.draw_households(survey, 5).vocabulary == survey.vocabulary
    monkeypatch.setattr(large_regions, "MOST_ROWS_IN_MEMORY", 0)
    with albatross.open_region(tmp_path / "raw") as streamed:
        assert streamed.vocabulary == streamed.load().vocabulary == survey.vocabulary
        pd.testing.assert_frame_equal(streamed.load().households, survey.households)


def test_a_file_adds_to_a_stored_vocabulary_and_may_repeat_it(tmp_path):
    stored, read = albatross.read_vocabulary(write_survey(tmp_path)), partial(albatross.read_vocabulary, tmp_path)
    write_vocabulary(stored, tmp_path)
    assert read() == stored
    (tmp_path / "vocabulary.toml").write_text("[modes.metro]\nlike = 'rail'")
    assert read().modes.names == (*stored.modes.names, "metro")
    (tmp_path / "vocabulary.json").write_text('{"format_version": 1, "modes": 3}')
    with pytest.raises(InputError, match="damaged"):
        read()


def test_a_mapping_and_its_draft_use_the_vocabulary(tmp_path):
    folder = write_survey(tmp_path / "raw", trips=lambda text: text.replace("work,car", "eating,motorcycle"))
    draft = albatross.draft_mapping(folder, beside=tmp_path)
    assert 'vocabulary = "raw/vocabulary.toml"' in draft
    draft = (
        draft.replace("draft = true", "")
        .replace('time = "?"', 'time = "clock"')
        .replace('"walk" = "walk"', '"walk" = "rail"')
    )
    (tmp_path / "mapping.toml").write_text(draft)
    survey = albatross.import_table(tmp_path / "mapping.toml")
    assert survey.vocabulary == albatross.read_vocabulary(folder)
    assert survey.trips["mode"].tolist() == ["car", "motorcycle", "car", "passenger", "rail"]
    assert survey.households["motorcycles"].tolist() == [1, 0]


def test_a_given_vocabulary_takes_the_place_of_the_folder_s(tmp_path, monkeypatch):
    folder, given = write_survey(tmp_path, "no TOML"), make_vocabulary(tomllib.loads(FILE))
    assert albatross.read_survey(folder, vocabulary=given).vocabulary == given
    monkeypatch.setattr(large_regions, "MOST_ROWS_IN_MEMORY", 0)
    with albatross.open_region(folder, vocabulary=given) as streamed:
        assert streamed.load().persons["moto_licence"].tolist() == [True, False, False]


def test_a_run_s_inputs_come_back_with_its_vocabulary(starter, town, tmp_path):
    part = town.subset(town.households["household_id"][:20])
    region = albatross.make_region(**part.tables(), vocabulary={"modes": {"ebike": LIKE_BIKE | {"vehicles": "ebikes"}}})
    policy = albatross.make_policy([{"kind": "vehicle_ownership", "vehicles": "ebikes", "amount": 1, "share": 0.5}])
    run = albatross.simulate(starter, region, tmp_path / "run", policy=policy)
    inputs = albatross.read_region(run.folder / "inputs")
    assert inputs.vocabulary == run.vocabulary != BUILT_IN
    assert set(inputs.households["ebikes"]) == {0, 1}


@pytest.mark.parametrize("most_rows", [0, 100])
def test_the_columns_of_a_model_s_vocabulary_are_checked_in_a_region_without_it(tmp_path, monkeypatch, most_rows):
    monkeypatch.setattr(large_regions, "MOST_ROWS_IN_MEMORY", most_rows)

    def read(**changes):
        with albatross.open_region(write_survey(tmp_path, "", **changes)) as region:
            checked = with_model_columns(region, make_vocabulary(tomllib.loads(FILE)))
            return checked if most_rows else checked.load()

    region = read()
    assert region.zones["size_eating"].tolist() == [1, 2, 3]
    assert region.households["motorcycles"].tolist() == [1, 0]
    assert region.persons["moto_licence"].tolist() == [True, True, False]
    assert "motorcycles" not in read(households=str).households
    for cell in ("two", -9, ""):
        with pytest.raises(InputError, match="households, row 02, column motorcycles"):
            read(households=partial(lambda cell, text: with_column(text, "motorcycles", 1, cell), cell))
    with pytest.raises(InputError, match="no values in a column moto_licence"):
        read(persons=str)
