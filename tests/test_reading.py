import re

import pandas as pd
import pytest
from examples import write_tables

import albatross_sim as albatross
from albatross_sim.tables.cells import clock_minutes


def assert_same_tables(one, other):
    for name, table in one.tables().items():
        pd.testing.assert_frame_equal(table, other.tables()[name], check_like=True)


def test_ids_keep_their_zeros_and_times_become_minutes(tmp_path):
    survey = albatross.read_survey(write_tables(tmp_path))
    assert survey.zones["zone_id"].tolist() == ["001", "002", "003"]
    assert survey.trips["arrive"].tolist() == [460, 485, 1480, 460, 1020]
    assert survey.persons["weight"].tolist() == [10.5, 10.5, 20]
    assert survey.persons["has_diary"].all()


def with_semicolons(text):
    return text.replace(",", ";").replace(".", ",")


def reversed_rows(text):
    header, *rows = text.splitlines()
    return "\n".join([header, *reversed(rows)])


WAYS_TO_SAVE = {
    "semicolons and decimal commas": with_semicolons,
    "tabs": lambda text: text.replace(",", "\t"),
    "byte-order mark and CRLF": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "title rows": lambda text: "Travel survey, 2024\n\n" + text,
    "empty rows": lambda text: text.replace("\n", "\n\n", 2) + ",,,\n",
    "spaces": lambda text: text.replace(",", " , "),
    "capitals": lambda text: text.upper().replace("_", " "),
    "trailing separators": lambda text: text.replace("\n", ",\n"),
    "repeated header": lambda text: text + text.splitlines()[0],
    "row order": reversed_rows,
    "12-hour clock": lambda text: text.replace("16:30", "4:30 PM").replace("24:40", "12:40 am"),
    "past midnight": lambda text: text.replace("24:40", "00:40"),
    "minutes and seconds": lambda text: text.replace("07:30", "450").replace("17:00", "17:00:00"),
    "words": lambda text: text.replace("true", "Yes").replace(",mon", ",Monday").replace("licence", "license"),
}


@pytest.mark.parametrize("way", WAYS_TO_SAVE)
def test_a_file_as_people_save_it_reads_as_the_clean_one(tmp_path, way):
    changes = dict.fromkeys(("zones", "households", "persons", "trips"), WAYS_TO_SAVE[way])
    clean = albatross.read_survey(write_tables(tmp_path / "clean"))
    assert_same_tables(clean, albatross.read_survey(write_tables(tmp_path / "saved", **changes)))


@pytest.mark.parametrize(
    ("table", "old", "new", "message"),
    [
        ("trips", "passenger", "pasenger", "trips.csv, row 5, column mode: 'pasenger'.*Did you mean 'passenger'"),
        ("trips", "16:30", "half four", "trips.csv, row 6, column depart: 'half four' is not a time"),
        ("trips", "002,003", "002,009", "trips.csv, row 3, column destination: '009' is not in .*zones.csv"),
        ("trips", "012,16", "099,16", "trips.csv, row 6, column person_id: '099' is not in"),
        ("households", "01,001", "01,1", "households.csv, row 2, column home_zone: '1'.*It has '001'"),
        ("households", "02,002,0", "01,002,0", "households.csv, row 3, column household_id: '01' is used by"),
        ("households", "10.5", "-1", "households.csv, row 2, column weight: '-1' is not a number of 0 or more"),
        ("households", "10.5", '"1,500"', "row 2, column weight: '1,500' could have a decimal mark or a thousands"),
        ("households", "10.5", "", "households.csv, row 2, column weight: an empty cell"),
        ("households", "cars", "carz", "households.csv has no column cars. Rename 'carz'"),
        ("persons", ",41,", ",,", "persons.csv, row 2, column age: an empty cell"),
        ("persons", "011,01", "1.1E+11,01", "persons.csv, row 2, column person_id.*spreadsheet has rounded"),
        ("persons", "work_zone", "Age", "persons.csv has two columns named age"),
        ("zones", "48.16", "148.16", "zones.csv, row 2, column lat: '148.16' is not a number from -90 to 90"),
        ("zones", "003,1.55", "003,x,1.55", "zones.csv cannot be read.*line 4"),
    ],
)
def test_bad_input_names_file_row_column_and_cure(tmp_path, table, old, new, message):
    write_tables(tmp_path, **{table: lambda text: text.replace(old, new)})
    with pytest.raises(albatross.InputError, match=message):
        albatross.read_survey(tmp_path)


def test_row_numbers_count_titles_and_empty_rows(tmp_path):
    write_tables(tmp_path, persons=lambda text: "Title\n\n" + text.replace("021,02,70", "\n021,02,old"))
    with pytest.raises(albatross.InputError, match="row 7, column age"):
        albatross.read_survey(tmp_path)


def test_faults_in_several_tables_come_at_once(tmp_path):
    write_tables(tmp_path, zones=lambda t: t.replace("1.6,", "east,"), trips=lambda t: t.replace("walk", "ski"))
    with pytest.raises(albatross.InputError, match=r"(?s)column lon.*column mode"):
        albatross.read_survey(tmp_path)


@pytest.mark.parametrize("mark", ["", "."])
def test_clock_times_without_a_colon_are_not_guessed_at(tmp_path, mark):
    write_tables(tmp_path, trips=lambda text: re.sub(r"(\d\d):(\d\d)", rf"\1{mark}\2", text))
    with pytest.raises(albatross.InputError, match="with a colon"):
        albatross.read_survey(tmp_path)


def test_text_that_is_not_utf8_is_refused_with_the_cure(tmp_path):
    (write_tables(tmp_path) / "zones.csv").write_bytes("zone_id,lon,lat\nRezé,1,2\n".encode("cp1252"))
    with pytest.raises(albatross.InputError, match="Save it as 'CSV UTF-8'"):
        albatross.read_survey(tmp_path)


def test_a_written_survey_reads_back_whole_with_the_users_own_columns(tmp_path):
    write_tables(tmp_path / "in", households=lambda t: t.replace("weight", "weight,Note").replace("20", "20,=1+1"))
    survey = albatross.read_survey(tmp_path / "in")
    albatross.write_folder(survey, tmp_path / "out")
    again = albatross.read_survey(tmp_path / "out")
    assert_same_tables(survey, again)
    assert again.households["Note"].iloc[1] == "=1+1"


def test_a_survey_from_a_later_release_is_refused(tmp_path):
    (write_tables(tmp_path) / "survey.json").write_text('{"format_version": 99}')
    with pytest.raises(albatross.InputError, match="format version 99"):
        albatross.read_survey(tmp_path)


def test_an_oversized_household_is_refused(town):
    persons = town.persons.assign(household_id=town.households["household_id"].iloc[0])
    with pytest.raises(albatross.InputError, match="more than 100 members"):
        albatross.make_region(town.zones, town.households, persons)


@pytest.mark.parametrize(("text", "minutes"), [("7h30", 450), ("12:05 AM", 5), ("12 pm", 720), ("25:10:00", 1510)])
def test_clock_spellings(text, minutes):
    assert clock_minutes(text) == minutes
