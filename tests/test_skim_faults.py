"""Skims with gaps, codes, impossible pairs, rows in doubt and periods under other names."""

import numpy as np
import pandas as pd
import pytest
from test_skims import write_omx

import albatross_sim as albatross
from albatross_sim.region.distance import crow_km
from albatross_sim.region.skim_files.files import read_skims
from albatross_sim.region.skims import UNREACHABLE
from albatross_sim.region.travel import build_skims
from albatross_sim.vocabulary import BUILT_IN

ZONES = albatross.synthetic_town(households=1, zones=14).zones.assign(zone_id=[str(n) for n in range(1, 15)])
KM = 1.25 * crow_km(ZONES, ZONES)
MINUTES = 2 * KM
UNITS = 'file = "los.omx"\ntime_unit = "minutes"\ndistance_unit = "km"\n'
BY_CAR = '[car]\ntime = "T"\ndistance = "D"\n'
THERE, BOTH_WAYS = ([1], [4]), ([1, 4], [4, 1])


def changed(matrix, pairs, value):
    matrix = matrix.copy()
    matrix[pairs] = value
    return matrix


def read(folder, settings=BY_CAR, *, zones=ZONES, located=True, units=UNITS, **matrices):
    write_omx(folder / "los.omx", {"T": MINUTES, "D": KM} | matrices)
    (folder / "skims.toml").write_text(units + settings)
    return read_skims(folder / "skims.toml", zones["zone_id"], places=zones if located else None)


@pytest.mark.parametrize("code", [0, np.nan, -1, 999, 9999, 99999])
@pytest.mark.parametrize(("pairs", "located"), [(THERE, False), (BOTH_WAYS, True), (BOTH_WAYS, False)])
def test_a_missing_distance_is_inferred_and_counted(tmp_path, code, pairs, located):
    on_foot = '[walk]\ndistance = "D"\nkm_per_hour = 5'
    skims, notes = read(tmp_path, BY_CAR + on_foot, located=located, D=changed(KM, pairs, code))
    assert skims.km["car"][1, 4] == pytest.approx(KM[1, 4], rel=1e-4)
    assert skims.off_peak("walk")[1, 4] == pytest.approx(12 * KM[1, 4], rel=1e-4)
    assert notes["distances between zones inferred, by car"] == len(pairs[0])


def test_a_missing_distance_comes_from_another_mode(tmp_path):
    settings = BY_CAR + '[bike]\ndistance = "B"\nkm_per_hour = 15'
    skims, _ = read(tmp_path, settings, D=changed(KM, BOTH_WAYS, 0), B=0.9 * KM)
    assert skims.km["car"][1, 4] == pytest.approx(0.9 * KM[1, 4])


def test_9999_metres_is_a_code_only_where_it_cannot_be_the_distance(tmp_path):
    near_10_km = np.unravel_index(np.abs(KM - 10).argmin(), KM.shape)
    metres = changed(changed(1000 * KM, ([0, 1], [1, 0]), 9999), near_10_km, 9999)
    skims, _ = read(tmp_path, BY_CAR + 'distance_unit = "metres"', D=metres)
    assert skims.km["car"][0, 1] == pytest.approx(KM[0, 1], rel=1e-4)
    assert skims.km["car"][near_10_km] == pytest.approx(9.999)


@pytest.mark.parametrize("code", [0, np.nan, -1, 999, 9999, 99999])
def test_a_missing_time_is_inferred_by_road_and_is_no_service_by_transit(tmp_path, code):
    settings = BY_CAR + '[transit]\ntime = "R"\ntime_unit = "hundredths"'
    ride = changed(np.round(10 * KM) * 13 + 1200, THERE, code)
    skims, notes = read(tmp_path, settings, T=changed(MINUTES, BOTH_WAYS, code), R=ride)
    assert skims.off_peak("car")[1, 4] == pytest.approx(MINUTES[1, 4], rel=1e-4)
    assert notes["times between zones inferred, by car"] == 2
    assert skims.off_peak("transit")[1, 4] == UNREACHABLE


def test_no_road_is_inferred_to_an_island_or_where_no_service_says_so(tmp_path):
    minutes = changed(MINUTES, BOTH_WAYS, -7)
    minutes[13, :13] = minutes[:13, 13] = 9999
    skims, _ = read(tmp_path, BY_CAR + "no_service = -7", T=minutes)
    assert skims.off_peak("car")[1, 4] == skims.off_peak("car")[13, 0] == skims.off_peak("car")[0, 13] == UNREACHABLE


def test_a_footbridge_gets_a_distance_that_can_be_walked(tmp_path):
    settings = BY_CAR + '[walk]\ntime = "W"'
    skims, _ = read(tmp_path, settings, D=changed(KM, BOTH_WAYS, 2.5 * KM[1, 4]), W=12 * KM)
    assert skims.km["walk"][1, 4] == pytest.approx(KM[1, 4], rel=0.05)


SWAPPED = [*range(10), 13, 11, 12, 10]


@pytest.mark.parametrize(
    ("settings", "matrices", "words"),
    [
        ("", {"T": changed(MINUTES, ([0], [13]), 1)}, "from zone '1' to zone '14': car takes 1 minutes"),
        ("", {"D": changed(KM, THERE, 400)}, "from zone '2' to zone '5': car takes .* for 400 km"),
        ("", {"D": changed(KM, ([12], [13]), 0.3)}, "distance is 0.3 km, but the centroids are"),
        ('[walk]\ntime = "W"', {"W": changed(12 * KM, ([0], [13]), 9)}, "walk takes 9 minutes"),
        ('[walk]\ndistance = "D"\nkm_per_hour = 8.5', {}, "walk goes at 8.5 km/h"),
        ('[transit]\ntime = "R"', {"R": MINUTES / 60}, "Check time_unit"),
        ('[transit]\ntime = "R"', {"R": (MINUTES + 25) * 60}, "longer than a day"),
        ('[transit]\ntime = ["T", "W"]', {"W": changed(0 * KM, THERE, -1)}, "W is -1, which is no time"),
        ('toll = "P"', {"P": changed(0 * KM, THERE, 999)}, "P is 999, which is a code"),
        ('toll = "P"', {"P": changed(0 * KM, THERE, -1)}, "P is -1, which is a code"),
        ("", {"D": KM / 1.609}, "Check distance_unit"),
        ("", {"D": KM * 1.609}, "Check distance_unit"),
        ("", {"D": KM[::-1, ::-1], "T": MINUTES[::-1, ::-1]}, "seem to be other zones'"),
        ("", {"D": KM[SWAPPED][:, SWAPPED], "T": MINUTES[SWAPPED][:, SWAPPED]}, "which row is which zone"),
    ],
)
def test_what_cannot_be_right_is_refused(tmp_path, settings, matrices, words):
    with pytest.raises(albatross.InputError, match=words):
        read(tmp_path, BY_CAR + settings, **matrices)


def test_distances_with_nothing_to_infer_them_from_are_refused(tmp_path):
    with pytest.raises(albatross.InputError, match="a time but no distance"):
        read(tmp_path, located=False, D=0 * KM)


@pytest.mark.parametrize(
    ("rows", "line"),
    [
        (list(range(11)), 'externals = "last"'),
        (list(range(3, 14)), 'externals = "first"'),
        ([0, 1, 2, 3, 4, 7, 8, 9, 10, 11, 12], "first_zone = 1"),
    ],
)
def test_two_readings_of_the_rows_are_settled_by_the_centroids_or_by_a_setting(tmp_path, rows, line):
    zones = ZONES.iloc[rows].assign(zone_id=[str(n) for n in (1, 2, 3, 4, 5, 8, 9, 10, 11, 12, 13)])
    with pytest.raises(albatross.InputError, match="14 rows for 11 zones and no lookup"):
        read(tmp_path, zones=zones, located=False)
    for skims, _ in (read(tmp_path, zones=zones), read(tmp_path, f"{line}\n{BY_CAR}", zones=zones, located=False)):
        assert skims.km["car"][0, 1:] == pytest.approx(KM[rows[0], rows[1:]])


@pytest.mark.parametrize(
    ("labels", "periods", "expected"),
    [
        (["NT", "AM", "MD", "PM"], '{am_peak = "AM", midday = "MD"}', [1, 2, 3, 4, 1]),
        (["OP", "PK"], "{}", [1, 2, 1, 2, 1]),
        (["am", "md"], '{am_peak = "AM"}', [2, 1, 2, 2, 2]),
        (["p1", "p2", "p3"], '{am_peak = "p1", midday = "p2"}', "p1, p2, p3, and none is known to be early or pm_peak"),
        (["AM", "MD"], '{am_peak = "AN", midday = "MD"}', "has the periods AM, MD"),
    ],
)
def test_a_period_takes_middays_only_if_the_file_has_no_other(tmp_path, labels, periods, expected):
    matrices = {f"S__{label}": MINUTES + number for number, label in enumerate(labels, 1)}
    settings = f'periods = {periods}\n[car]\ntime = "S__{{period}}"'
    if isinstance(expected, str):
        with pytest.raises(albatross.InputError, match=expected):
            read(tmp_path, settings, **matrices)
    else:
        day = read(tmp_path, settings, **matrices)[0].minutes["car"]
        assert [matrix[1, 4] - MINUTES[1, 4] for matrix in day] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    "table",
    [
        "origin,destination,mode,period,minutes,km\n1,2,car,,6,3\n2,1,car,,6,3\n1,2,car,AM,9,\n",
        "origin,destination,car_minutes,car_minutes__am_peak,car_km\n1,2,6,9,3\n2,1,6,9,3\n",
    ],
)
def test_a_period_is_not_lost_beside_values_for_the_whole_day(tmp_path, table):
    (tmp_path / "skims.csv").write_text(table)
    skims, _ = read_skims(tmp_path / "skims.csv", ZONES["zone_id"][:2])
    assert [matrix[0, 1] for matrix in skims.minutes["car"]] == [6, 9, 6, 6, 6]


@pytest.mark.parametrize("seed", range(12))
def test_skims_with_gaps_anywhere_imply_no_trip_above_a_top_speed(starter, tmp_path, seed):
    rng = np.random.default_rng(seed)

    def spoilt(matrix):
        matrix = (matrix + np.eye(14) * matrix.mean() / 20) * rng.uniform(0.9, 1.15, matrix.shape)
        return np.where(rng.random(matrix.shape) < 0.15, rng.choice([0, -1, 9999, np.nan], matrix.shape), matrix)

    settings = BY_CAR + '[transit]\ntime = "R"\n[walk]\ntime = "W"\n[bike]\ntime = "B"\ndistance = "E"'
    matrices = {"T": MINUTES, "D": KM, "R": 3 * KM, "W": 8.5 * KM, "B": 3 * KM, "E": KM}
    given, _ = read(tmp_path, settings, located=seed % 2, **{name: spoilt(each) for name, each in matrices.items()})
    skims = build_skims(starter.travel, ZONES, BUILT_IN, given)
    for mode in BUILT_IN.modes.names:
        assert (skims.km[mode] > 0).all()
        assert (60 * skims.km[mode] / (skims.quickest(mode) + 0.51) <= BUILT_IN.modes[mode].top_km_per_hour).all()
    between = ~np.eye(14, dtype=bool)
    assert pd.Series(skims.km["car"][between] / KM[between]).between(0.6, 1.5).all()


def test_a_folders_skims_are_compared_with_its_centroids(tmp_path):
    town = albatross.synthetic_town(households=5, zones=14)
    for name, table in town.tables().items():
        table.replace(r"^Z0+", "", regex=True).to_csv(tmp_path / f"{name}.csv", index=False)
    write_omx(tmp_path / "skims.omx", {"car_km": KM[::-1, ::-1], "car_minutes": MINUTES[::-1, ::-1]})
    with pytest.raises(albatross.InputError, match="seem to be other zones'"):
        albatross.read_region(tmp_path)
