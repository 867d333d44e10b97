"""Skims from OMX and long tables, and regions from ActivitySim."""

from dataclasses import replace

import numpy as np
import openmatrix
import pandas as pd
import pytest
from conftest import DATA
from examples import write_tables

import albatross_sim as albatross
from albatross_sim.region.skim_files.files import read_skims
from albatross_sim.region.skims import UNREACHABLE
from albatross_sim.vocabulary import BUILT_IN

MINUTES = np.array([[2.0, 10, 20], [11, 3, 15], [21, 16, 4]])
SETTINGS = 'file = "los.omx"\ntime_unit = "minutes"\n{}\n[car]\ntime = "T"\n'


def write_omx(path, matrices, **lookups):
    with openmatrix.open_file(path, "w") as file:
        for name, matrix in matrices.items():
            file[name] = matrix
        for name, ids in lookups.items():
            file.create_mapping(name, ids)


def read(folder, settings, ids=("1", "2", "3")):
    (folder / "skims.toml").write_text(settings)
    return read_skims(folder / "skims.toml", pd.Series(ids, dtype="str"))


@pytest.mark.parametrize(
    ("ids", "rows", "size", "lookups", "setting"),
    [
        (["1", "2", "3"], [0, 1, 2], 3, {}, ""),
        (["0", "1", "2"], [0, 1, 2], 3, {}, ""),
        (["10", "200", "9"], [1, 2, 0], 3, {}, ""),
        (["1", "2", "5"], [0, 1, 4], 6, {}, ""),
        (["0", "2", "5"], [0, 2, 5], 6, {}, ""),
        (["1", "2", "5"], [1, 2, 5], 6, {}, "first_zone = 0"),
        (["007", "020", "300"], [3, 0, 1], 4, {"taz": [20, 300, 9001, 7], "county": [1, 1, 2, 2]}, ""),
        (["1", "2", "3"], [2, 1, 0], 3, {"old": [1, 2, 3], "new": [3, 2, 1]}, 'lookup = "new"'),
    ],
)
def test_each_zone_gets_its_own_row(tmp_path, ids, rows, size, lookups, setting):
    matrix = np.full((size, size), 77.0)
    matrix[np.ix_(rows, rows)] = MINUTES
    write_omx(tmp_path / "los.omx", {"T": matrix}, **lookups)
    skims, notes = read(tmp_path, SETTINGS.format(setting), ids)
    assert (skims.off_peak("car") == MINUTES).all()
    assert sum(count for note, count in notes.items() if "left out" in note) == size - 3


def test_units_periods_sums_and_pairs_without_service(tmp_path):
    in_vehicle = MINUTES * 100 * [[0, 1, 0], [1, 0, 1], [1, 1, 0]]
    matrices = {"T__AM": MINUTES * 120, "T__MD": MINUTES * 60, "D": MINUTES / 2 * (1 - np.eye(3)), "IVT": in_vehicle}
    write_omx(tmp_path / "los.omx", matrices | {"WAIT": np.full((3, 3), 500.0)})
    skims, notes = read(
        tmp_path,
        'file = "los.omx"\ntime_unit = "seconds"\ndistance_unit = "miles"\nperiods = {am_peak = "AM", midday = "MD"}\n'
        '[car]\ntime = "T__{period}"\ndistance = "D"\nextra_minutes = 1\n'
        '[transit]\ntime = ["IVT", "WAIT"]\ntime_unit = "hundredths"\n[walk]\ndistance = "D"\nkm_per_hour = 5',
    )
    assert [matrix[0, 1] for matrix in skims.minutes["car"]] == pytest.approx([11, 21, 11, 11, 11])
    assert skims.km["car"][0] == pytest.approx(np.array([3.75, 5, 10]) * 1.609344)
    assert skims.off_peak("transit")[0] == pytest.approx([UNREACHABLE, 15, UNREACHABLE])
    assert skims.off_peak("walk")[0, 1] == pytest.approx(5 * 1.609344 * 12)
    assert notes["pairs of zones with no transit service in some period"] == 4


def test_a_long_table_gives_the_same_as_its_matrices_and_survives_being_stored(tmp_path):
    folder, ids = write_tables(tmp_path / "survey"), ["001", "002", "003"]
    rows = [
        f"{ids[o]};{ids[d]};{mode};{period};{MINUTES[o, d] * slower:.0f},5;{MINUTES[o, d] / 2:.0f}"
        for mode, period, slower in [
            ("Transit", "", 3),
            *(("Car", p, 1 + ("peak" in p)) for p in BUILT_IN.periods.names),
        ]
        for o in range(3)
        for d in range(3)
        if (mode, o, d) != ("Transit", 0, 2)
    ]
    (folder / "skims.csv").write_text(
        "\n".join(["Origin;Destination;Mode;Period;Minutes;km", *rows[::-1], "9;001;Car;;5;1"])
    )
    albatross.write_folder(albatross.read_survey(folder), tmp_path / "stored")
    for skims in (albatross.read_region(each).skims for each in (folder, tmp_path / "stored")):
        assert (skims.minutes["car"][1] == MINUTES * 2 + 0.5).all()
        assert (skims.off_peak("car") == MINUTES + 0.5).all()
        assert skims.minutes["transit"][0][0].tolist() == [6.5, 30.5, UNREACHABLE]


@pytest.mark.parametrize(
    ("settings", "lookups", "words"),
    [
        ('file = "los.omx"\n[car]\ntime = "T"', {}, "car has no time_unit"),
        (SETTINGS.format("").replace('"T"', '"TIME"'), {}, "no matrix 'TIME'"),
        (SETTINGS.format('distance_unit = "feet"') + 'distance = "T"', {}, "Check time_unit and distance_unit"),
        (SETTINGS.format("").replace('"T"', '"HALF"'), {}, "both directions"),
        (SETTINGS.format(""), {"taz": [1, 2, 4]}, "lacks 1 of the zones, first '3'"),
        (SETTINGS.format(""), {"old": [1, 2, 3], "new": [3, 2, 1]}, "several lookups"),
        (SETTINGS.format("").replace("los.omx", "skims.toml.omx"), {}, "does not exist"),
    ],
)
def test_skims_that_could_be_misread_are_refused(tmp_path, settings, lookups, words):
    write_omx(tmp_path / "los.omx", {"T": MINUTES, "HALF": np.triu(MINUTES)}, **lookups)
    with pytest.raises(albatross.InputError, match=words):
        read(tmp_path, settings)


def test_skims_that_do_not_say_their_units_are_not_ignored(tmp_path):
    write_omx(write_tables(tmp_path / "survey") / "skims.omx", {"T": MINUTES})
    with pytest.raises(albatross.InputError, match="does not say its units"):
        albatross.read_survey(tmp_path / "survey")


def test_a_survey_with_skims_and_no_coordinates_trains_simulates_and_scores(starter, town_survey, tmp_path):
    learned, part = starter.skims_in(town_survey), town_survey.subset(town_survey.households["household_id"][:60])
    skims = albatross.Skims({mode: learned.minutes[mode] for mode in ("car", "passenger")}, {"car": learned.km["car"]})
    albatross.write_folder(replace(part, zones=part.zones.drop(columns=["lon", "lat"]), skims=skims), tmp_path / "s")
    survey = albatross.read_survey(tmp_path / "s")
    albatross.simulate(albatross.train(survey), survey, tmp_path / "run")
    run = albatross.read_run(tmp_path / "run")
    assert not albatross.audit(run).any()
    assert albatross.evaluate(run, survey).scores.loc["model", "gap_distance_band"] < 20


@pytest.mark.skipif(not (DATA / "mtc25").is_dir(), reason="ActivitySim's example is absent. Set ALBATROSS_DATA.")
def test_starter_simulates_activitysims_example(cli, tmp_path):
    code, said, _ = cli("import", "activitysim", DATA / "mtc25", "-o", tmp_path / "region")
    assert code == 0
    assert all(lack in said for lack in ("licence", "workplace", "coordinates"))
    assert cli("simulate", "starter", tmp_path / "region", "-o", tmp_path / "run")[0] == 0
    run = albatross.read_run(tmp_path / "run")
    assert run.about["counts"]["persons"] == 8212
    assert not albatross.audit(run).any()
    rides = run.trips.query("mode == 'transit'")
    assert len(rides) > 0
    assert (rides["origin"] != rides["destination"]).all()
    with openmatrix.open_file(DATA / "mtc25" / "skims.omx") as file:
        miles = file["DISTWALK"][:]
    walks = run.trips.query("mode == 'walk'")
    theirs = miles[walks["origin"].astype(int) - 1, walks["destination"].astype(int) - 1]
    assert walks["distance_km"].to_numpy() == pytest.approx(theirs * 1.609344, abs=1e-3)
