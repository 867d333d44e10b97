import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from examples import write_tables

import albatross_sim as albatross
from albatross_sim.region.distance import paired_crow_km
from albatross_sim.survey.checks.coordinates import doubt_places
from albatross_sim.tables.problems import Problems, Table


def swap(old, new):
    return lambda text: text.replace(old, new)


def places(problems):
    return [(Path(problem["file"]).stem, problem["column"], problem["rows"]) for problem in problems]


def test_clean_files_have_no_problems(cli, tmp_path):
    code, out, _ = cli("check", write_tables(tmp_path), "--json")
    report = json.loads(out)
    assert (code, report["ok"], report["counts"]["trips"]) == (0, True, 5)
    assert report["problems"] == {"stops": [], "set_aside": [], "suspicious": []}


def test_all_problems_come_at_once_and_each_only_once(cli, tmp_path):
    write_tables(
        tmp_path,
        zones=lambda text: text.replace("1.63", "east") + "003,1.5,48.1,B\n",
        households=lambda text: text.replace("10.5", "heavy") + "03,009,0,5\n",
        persons=swap("021,02", "021,07"),
        trips=lambda text: text.replace("walk", "ski").replace("07:45", "07:35"),
    )
    code, out, err = cli("check", tmp_path, "--json")
    report = json.loads(out)
    assert (code, report["ok"]) == (2, False)
    assert places(report["problems"]["stops"]) == [
        ("zones", "lon", [3]),
        ("households", "weight", [2]),
        ("trips", "mode", [6]),
        ("zones", "zone_id", [5]),
        ("households", "home_zone", [4]),
        ("persons", "household_id", [4]),
    ]
    assert places(report["problems"]["set_aside"]) == [("trips", "depart", [3])]
    assert places(report["problems"]["suspicious"]) == [("households", "household_id", [3, 4])]
    assert "6 problems stop a run" in err
    code, out, _ = cli("check", tmp_path)
    assert (code, "overlap" in out, "Nothing here" in out) == (2, True, False)


def test_a_missing_file_or_column_hides_nothing_else(tmp_path):
    write_tables(tmp_path, persons=swap("person_id", "who"), trips=swap("002,003", "002,009"))
    (tmp_path / "households.csv").unlink()
    stops = albatross.check(tmp_path)["problems"]["stops"]
    assert places(stops) == [("households", None, []), ("persons", "person_id", []), ("trips", "destination", [3])]
    assert not albatross.check(tmp_path / "nowhere")["ok"]


SQUARE = '"POLYGON ((48 1, 49 1, 49 2, 48 2, 48 1))"'


@pytest.mark.parametrize(
    ("table", "change", "kind", "words"),
    [
        ("trips", swap("08:05,002", "08:05,001"), "set_aside", "row 3, column origin: '011'.*where the last one ended"),
        ("trips", swap("17:00", ""), "set_aside", "row 6, column arrive: an empty cell"),
        ("trips", swap("17:00", "23:00"), "set_aside", "row 6, column arrive: '012'.*over 6 hours"),
        (
            "trips",
            lambda t: t.replace("mode", "mode,distance_km").replace("walk", "walk,35"),
            "set_aside",
            "row 6, column mode: '012'.*impossible speed",
        ),
        ("trips", swap("passenger", "car"), "set_aside", "row 5, column mode: '012'.*driver under 14"),
        ("households", swap("weight", "Weights"), "stops", "column Weights.*Rename it weight"),
        ("households", swap("weight", "weight2"), "suspicious", "column weight2.*Rename it weight"),
        ("households", swap(",20", ",0"), "suspicious", "row 3, column weight.*count for nothing"),
        ("households", lambda text: text + "03,001,0,5000\n", "suspicious", "row 4, column weight.*20 times"),
        ("households", lambda text: text + "03,001,0,9999\n", "stops", "row 4, column weight.*code for no answer"),
        ("zones", swap("1.55,48.12", "48.12,1.55"), "stops", "row 4, column lon.*only if swapped"),
        ("zones", swap("1.55,48.12", "0,0"), "stops", "row 4, column lon.*from the middle"),
        ("zones", swap(",48.", ",-74."), "stops", "latitude -74"),
        (
            "zones",
            lambda t: t.replace("district", "wkt").replace("A", "").replace("B", SQUARE),
            "stops",
            "geometry only if swapped",
        ),
        ("zones", swap(",48.", ",122."), "stops", "lon and lat swapped"),
        ("zones", swap(",1.", ",355000."), "stops", "projected coordinates"),
    ],
)
def test_each_problem_is_found_and_put_in_its_part(tmp_path, table, change, kind, words):
    report = albatross.check(write_tables(tmp_path, **{table: change}))
    assert report["ok"] == (kind != "stops")
    assert re.search(words, "\n".join(problem["message"] for problem in report["problems"][kind]))


def test_trips_under_another_name_are_noticed(tmp_path):
    (write_tables(tmp_path) / "trips.csv").rename(tmp_path / "trips (1).csv")
    assert places(albatross.check(tmp_path)["problems"]["suspicious"]) == [("trips (1)", None, [])]


@pytest.mark.parametrize("is_swapped", [False, True])
def test_reported_distances_show_that_all_zones_are_swapped(is_swapped):
    rng = np.random.default_rng(0)
    zones = pd.DataFrame(rng.normal((-1.5, 47.2), 0.1, (40, 2)), columns=["lon", "lat"]).assign(zone_id=range(40))
    origin, destination = rng.integers(0, 40, (2, 400))
    km = paired_crow_km(zones.iloc[origin], zones.iloc[destination]) * rng.uniform(1.15, 1.45, 400)
    trips = pd.DataFrame({"origin": origin, "destination": destination, "distance_km": km})
    found = Problems()
    doubt_places(
        Table("zones", zones.rename(columns={"lon": "lat", "lat": "lon"}) if is_swapped else zones), trips, found
    )
    assert ["swapped" in message for message in found.messages] == [True] * is_swapped
