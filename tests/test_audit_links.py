"""The audit must catch each kind of broken link, or its zeros mean nothing."""

import ast
import io
from pathlib import Path

import pandas as pd
import pytest

from albatross_sim import make_vocabulary
from albatross_sim.scoring import link_faults
from albatross_sim.scoring.link_faults import count_link_faults

MODES = make_vocabulary({"modes": {"taxi": {"like": "passenger", "fare": 5}}}).to_dict()["modes"]
PERSONS = pd.DataFrame({"person_id": list("abcx"), "household_id": list("hhhi")})
# The links are checked by themselves, so these need not be whole days.
TRIPS = """row,person_id,depart,arrive,origin,destination,mode,party,joint_id,driver_id,occupants,cost,charge
driver,a,480,490,Y,Z,car,household,t1,,3,2,1
rider,b,480,490,Y,Z,passenger,household,t1,a,3,0,0
rider2,c,480,490,Y,Z,passenger,household,t1,a,3,0,0
solo,a,495,505,Z,Y,car,alone,,,1,2,0
walker,b,600,610,Z,Z,walk,household,t2,,,0,0
walker2,c,600,610,Z,Z,walk,household,t2,,,0,0
lifted,b,700,710,Z,Y,passenger,household,t3,,,0,0
lifted2,c,700,710,Z,Y,passenger,household,t3,,,0,0
friend,x,480,490,Y,Z,passenger,others,,,,0,0
cab,x,600,610,Z,Y,taxi,alone,,,,5,0
"""
STAYS = """row,person_id,activity,zone,start,end,joint_id
one,b,leisure,Z,610,700,a1
other,c,leisure,Z,610,700,a1
apart,x,work,Z,490,600,
"""
NOT_MEMBERS, APART = "joint trip without two members of one household", "joint trip at other times or zones"
VEHICLE, DRIVER, OCCUPANTS = "joint trip not in one vehicle", "wrong driver_id", "wrong occupants"


def tables():
    return (pd.read_csv(io.StringIO(text), index_col="row") for text in (STAYS, TRIPS))


def faults(row=None, modes=MODES, **cells):
    stays, trips = tables()
    for column, value in cells.items():
        (stays if row in stays.index else trips).loc[row, column] = value
    found = count_link_faults(stays, trips, PERSONS, modes)
    return found[found > 0].to_dict()


def test_sound_links_pass():
    assert faults() == {}


@pytest.mark.parametrize(
    ("row", "cells", "expected"),
    [
        ("walker", {"joint_id": None}, {NOT_MEMBERS: 1}),
        ("walker", {"person_id": "x"}, {NOT_MEMBERS: 2}),
        ("walker", {"person_id": "c"}, {NOT_MEMBERS: 1}),
        ("rider", {"depart": 481}, {APART: 3}),
        ("rider2", {"arrive": 489}, {APART: 3}),
        ("driver", {"origin": "Z"}, {APART: 3}),
        ("walker", {"destination": "Y"}, {APART: 2}),
        ("walker", {"mode": "bike"}, {VEHICLE: 2}),
        ("lifted", {"mode": "taxi"}, {VEHICLE: 2}),
        ("rider", {"mode": "walk", "driver_id": None, "occupants": None}, {VEHICLE: 3}),
        ("rider", {"mode": "car", "driver_id": None}, {VEHICLE: 3, DRIVER: 1}),
        ("rider", {"driver_id": None}, {DRIVER: 1}),
        ("rider", {"driver_id": "c"}, {DRIVER: 1}),
        ("friend", {"driver_id": "a"}, {DRIVER: 1}),
        ("friend", {"driver_id": "nobody"}, {DRIVER: 1}),
        ("lifted", {"driver_id": "a"}, {DRIVER: 1}),
        ("driver", {"driver_id": "a"}, {DRIVER: 1}),
        ("driver", {"occupants": 2}, {OCCUPANTS: 1}),
        ("rider", {"occupants": None}, {OCCUPANTS: 1}),
        ("solo", {"occupants": 2}, {OCCUPANTS: 1}),
        ("lifted", {"occupants": 2}, {OCCUPANTS: 1}),
        ("friend", {"party": "alone"}, {"passenger alone": 1}),
        ("driver", {"party": "others"}, {"joint trip without the party household": 1}),
        ("rider", {"cost": 2}, {"passenger pays": 1}),
        ("friend", {"charge": 1}, {"passenger pays": 1}),
        ("one", {"joint_id": None}, {"joint activity without two members of one household": 1}),
        ("one", {"person_id": "x"}, {"joint activity without two members of one household": 2}),
        *(
            ("one", cells, {"joint activity of another kind, zone or time": 2})
            for cells in ({"activity": "social"}, {"zone": "Y"}, {"start": 611}, {"end": 699})
        ),
    ],
)
def test_a_broken_link_is_found(row, cells, expected):
    assert faults(row, **cells) == expected


@pytest.mark.parametrize(("seats", "expected"), [(3, {}), (2, {"more occupants than seats": 3})])
def test_a_vehicle_has_the_seats_of_its_drivers_mode(seats, expected):
    assert faults(modes=[mode | {"seats": seats} if mode["name"] == "car" else mode for mode in MODES]) == expected


def test_tables_without_links_or_trips_pass():
    stays, trips = tables()
    older = trips.drop(columns=["joint_id", "driver_id", "occupants"]).assign(party="alone")
    assert not count_link_faults(stays.drop(columns="joint_id"), older, PERSONS, MODES).any()
    assert not count_link_faults(stays[2:], trips[:0], PERSONS, MODES).any()


def test_the_audit_of_links_shares_no_code_with_the_scheduler():
    nodes = ast.walk(ast.parse(Path(link_faults.__file__).read_text()))
    assert not [n for n in nodes if isinstance(n, ast.Import | ast.ImportFrom) and "albatross" in ast.unparse(n)]
