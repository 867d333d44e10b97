"""The audit must catch each kind of fault, or its zeros mean nothing."""

import ast
from pathlib import Path

import pandas as pd
import pytest
from examples import trips_of

from albatross_sim.scoring import count_faults, feasibility

COMMUTE = "480 500 car work 002; 1020 1040 car home 001"
HOURS = {"work": (360, 1200), "grocery": (540, 1140), "leisure": (240, 1680)}


def faults(first, second="", change_stays=lambda stays: stays, licence=True):
    trips = pd.DataFrame(
        trips_of("a", first) + trips_of("b", second),
        columns=["person_id", "depart", "arrive", "origin", "destination", "activity", "mode"],
    ).astype({"depart": int, "arrive": int})
    stays = []
    for person in "ab":
        own = trips[trips["person_id"] == person]
        columns = (
            ["home", *own["activity"]],
            ["001", *own["destination"]],
            [240, *own["arrive"]],
            [*own["depart"], 1680],
        )
        stays += [(person, *stay) for stay in zip(*columns, strict=True)]
    found = count_faults(
        change_stays(pd.DataFrame(stays, columns=["person_id", "activity", "zone", "start", "end"])),
        trips,
        pd.DataFrame(
            {"zone_id": ["001", "002", "003"], "size_grocery": [1, 1, 0], "lon": 2, "lat": [48, 48.005, 48.014]}
        ),
        pd.DataFrame({"household_id": ["h"], "home_zone": "001", "cars": 1, "bikes": 1}),
        pd.DataFrame({"person_id": ["a", "b"], "household_id": "h", "age": 40, "licence": licence}),
        HOURS,
        {"work": 30},
    )
    return set(found.index[found > 0])


def test_sound_days_pass():
    lunch_on_foot = "480 500 car work 002; 720 730 walk leisure 003; 780 790 walk work 002; 1020 1040 car home 001"
    assert faults(lunch_on_foot, "1040 1050 car grocery 002; 1100 1110 car home 001") == set()


@pytest.mark.parametrize(
    ("first", "second", "fault"),
    [
        (COMMUTE, "600 610 car grocery 002; 640 650 car home 001", "car used twice"),
        (COMMUTE.replace("car", "bike"), COMMUTE.replace("car", "bike"), "bike used twice"),
        (COMMUTE.replace("car home", "transit home"), "", "stranded vehicle"),
        (COMMUTE.replace("car work", "walk work"), "", "stranded vehicle"),
        ("480 500 car work 002; 720 730 walk leisure 003; 780 790 car home 001", "", "stranded vehicle"),
        ("480 500 walk work 002", "", "day starts or ends away from home"),
        (COMMUTE.replace("work", "grocery"), "", "visit outside opening hours"),
        ("600 610 car grocery 003; 640 650 car home 001", "", "zone does not offer the activity"),
        ("480 490 walk work 003; 1020 1100 walk home 001", "", "impossible speed"),
        (COMMUTE.replace("1020", "510"), "", "visit too short"),
        ("480 500 walk leisure 002; 490 520 walk home 001", "", "overlap"),
    ],
)
def test_a_fault_in_the_trips_is_found(first, second, fault):
    assert fault in faults(first, second)


def test_faults_between_trips_and_stays_are_found():
    assert faults(COMMUTE, change_stays=lambda stays: stays.replace({"zone": {"002": "003"}})) == {"teleport"}
    assert faults(COMMUTE, change_stays=lambda s: s.replace({"start": {500: 510}})) == {"time unaccounted for"}
    assert faults(COMMUTE, change_stays=lambda stays: stays[stays["person_id"] == "a"]) == {"no day"}
    assert faults(COMMUTE, licence=False) == {"unlicensed driver"}


def test_the_audit_shares_no_code_with_the_scheduler():
    nodes = ast.walk(ast.parse(Path(feasibility.__file__).read_text()))
    assert not [n for n in nodes if isinstance(n, ast.Import | ast.ImportFrom) and "albatross" in ast.unparse(n)]
