"""Skims for a vocabulary's own modes and periods."""

import numpy as np
import pandas as pd
import pytest
from examples import write_tables
from test_skims import MINUTES, write_omx

import albatross_sim as albatross
from albatross_sim.region.skim_files.files import read_skims, write_skims
from albatross_sim.region.skims import UNREACHABLE

IDS = pd.Series(["1", "2", "3"], dtype="str")
VOCABULARY = albatross.make_vocabulary(
    {
        "modes": {
            "auto": {"replaces": "car"},
            "bus": {"replaces": "transit"},
            "tram": {"like": "transit"},
            "taxi": {"like": "passenger", "fare": 3},
            "ebike": {"like": "bike", "km_per_hour": 25},
        },
        "periods": {"crush": {"starts": "08:00"}, "night": {"starts": "22:00", "like": "early"}},
    }
)
UNITS = 'file = "los.omx"\ntime_unit = "minutes"\ndistance_unit = "km"\n'
BY_PERIOD = {f"T_{label}": MINUTES + extra for extra, label in enumerate(["EA", "AM", "MD", "PM", "EV"])}


def read(folder, settings, **matrices):
    write_omx(folder / "los.omx", {"T": MINUTES, "D": MINUTES / 3} | matrices)
    (folder / "skims.toml").write_text(UNITS + settings)
    return read_skims(folder / "skims.toml", IDS, vocabulary=VOCABULARY)[0]


def extras(day):
    return [matrix[0, 1] - MINUTES[0, 1] for matrix in day]


def test_any_mode_or_family_has_a_table(tmp_path):
    tables = '[auto]\ntime = "T"\ntoll = "D"\n[transit]\ntime = "T"\n[tram]\ntime = "T"\nextra_minutes = 2\n'
    skims = read(tmp_path, tables + '[taxi]\ntime = "S"\nno_service = -1', S=np.where(MINUTES > 12, -1, MINUTES))
    assert {mode: day[0][0, 1] for mode, day in skims.minutes.items()} == {
        "auto": 10,
        "taxi": 10,
        "transit": 10,
        "tram": 12,
    }
    assert skims.off_peak("taxi")[0, 2] == UNREACHABLE
    assert len(skims.tolls) == 7


def test_each_mode_is_held_to_its_own_speeds(tmp_path):
    table = '[{}]\ntime = "T"\ndistance = "FAR"'
    assert read(tmp_path, table.format("ebike"), FAR=MINUTES * 0.7).km["ebike"][0, 1] == 7
    with pytest.raises(albatross.InputError, match="bike goes at 42 km/h"):
        read(tmp_path, table.format("bike"), FAR=MINUTES * 0.7)


@pytest.mark.parametrize(
    ("stated", "more", "expected"),
    [
        ("", {}, [0, 1, 1, 2, 3, 4, 0]),
        ("", {"T_Crush": MINUTES + 7, "T_NT": MINUTES + 8}, [0, 1, 7, 2, 3, 4, 8]),
        ('periods = { crush = "X", early = "MD" }', {"T_X": MINUTES + 7}, [2, 1, 7, 2, 3, 4, 2]),
    ],
)
def test_a_period_with_no_matrices_takes_those_of_the_one_that_it_is_like(tmp_path, stated, more, expected):
    assert (
        extras(read(tmp_path, f'{stated}\n[car]\ntime = "T_{{period}}"', **BY_PERIOD, **more).minutes["car"])
        == expected
    )


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ('[trams]\ntime = "T"', "Did you mean 'tram'.*vocabulary.toml"),
        ('periods = { nihgt = "X" }\n[car]\ntime = "T"', "no period nihgt"),
        ('[car]\ntime = "T_{period}"', "none is known to be crush or night"),
        ('[tram]\ntime = "T"\ntoll = "D"', "only the auto"),
        ('[tram]\ntimes = "T"', "Did you mean 'time'"),
    ],
)
def test_names_that_could_be_misread_are_refused(tmp_path, settings, words):
    with pytest.raises(albatross.InputError, match=words):
        read(tmp_path, settings, **BY_PERIOD, T_X=MINUTES)


def test_names_describe_themselves_and_unknown_modes_are_counted(tmp_path):
    ends = {"origin": np.repeat(IDS, 3).tolist(), "destination": np.tile(IDS, 3)}
    times = {"tram_minutes_midday": MINUTES, "tram_minutes_crush": MINUTES + 7, "ferry_minutes": MINUTES}
    pd.DataFrame(ends | {name: matrix.ravel() for name, matrix in times.items()}).to_csv(tmp_path / "skims.csv")
    skims, notes = read_skims(tmp_path / "skims.csv", IDS, vocabulary=VOCABULARY)
    assert extras(skims.minutes["tram"]) == [0, 0, 7, 0, 0, 0, 0]
    assert notes["modes of the skims that the vocabulary lacks (ferry), not read"] == 1


def test_stored_skims_come_back_exactly_and_still_share_their_matrices(tmp_path):
    skims = read(tmp_path, '[auto]\ntime = "T_{period}"\ntoll = "D"\n[tram]\ntime = "T"\ndistance = "D"', **BY_PERIOD)
    write_skims(skims, IDS, tmp_path)
    back = read_skims(tmp_path / "skims.omx", IDS)[0]
    assert back.periods == VOCABULARY.periods
    np.testing.assert_equal((back.minutes, back.km, back.tolls), (skims.minutes, skims.km, skims.tolls))
    assert back.minutes["auto"][1] is back.minutes["auto"][2]


def test_given_skims_are_matched_to_the_periods_by_name(tmp_path):
    tables = albatross.read_region(write_tables(tmp_path)).tables()

    def day(count, **entries):
        skims = albatross.Skims({"car": tuple(MINUTES + extra for extra in range(count))}, {})
        return extras(
            albatross.make_region(**tables, skims=skims, vocabulary={"periods": entries}).skims.minutes["car"]
        )

    assert day(5, am_peak={"starts": "06:30"}, night={"starts": "22:00", "like": "early"}) == [0, 1, 2, 3, 4, 0]
    assert day(6, night={"starts": "22:00"}) == [0, 1, 2, 3, 4, 5]
    with pytest.raises(albatross.InputError, match="a matrix for each period"):
        day(3)
