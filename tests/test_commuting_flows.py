"""A table of commuting flows is read as it was meant, or refused with the cause."""

import numpy as np
import pandas as pd
import pytest

import albatross_sim as albatross
from albatross_sim.calibration.commuting import read_flows

ROWS = [("1", "1", "1200"), ("1", "2", "340"), ("2", "3", "75"), ("3", "1", "20")]
FLOWS = [[1200, 340, 0], [0, 0, 75], [20, 0, 0]]


def zones(districts=("1", "2", "3")):
    """Numbered from 1, as the districts may be."""
    return pd.DataFrame({"zone_id": np.arange(1, 121), "district": np.repeat(districts, 40)}).astype("str")


@pytest.fixture
def read(tmp_path):
    def saved_and_read(rows, places=None, suffix=".csv"):
        table, path = pd.DataFrame(rows, columns=["origin", "destination", "workers"]), tmp_path / f"flows{suffix}"
        (table.to_csv if suffix == ".csv" else table.to_excel)(path, index=False)
        return read_flows(path, zones() if places is None else places)[1]

    return saved_and_read


def test_rows_of_one_pair_add_up_and_those_outside_are_left_out(read):
    more = [("1", "2", "0"), ("1", "Outside", "50"), ("OUTSIDE", "2", "60"), ("outside", "outside", "70")]
    assert read([*ROWS[:3], ("3", "1", "12.5"), ("3", "1", "7.5"), *more]).tolist() == FLOWS


def test_a_district_may_be_called_outside(read):
    rows = [tuple("Outside" if cell == "3" else cell for cell in row) for row in ROWS]
    assert read(rows, zones(("1", "2", "Outside"))).tolist() == FLOWS


@pytest.mark.parametrize(("row", "column"), [(("99", "1", "5"), "origin"), (("1", "99", "5"), "destination")])
def test_a_stray_code_does_not_turn_districts_into_zones(read, row, column):
    with pytest.raises(albatross.InputError, match=f"row 6, column {column}: '99' is no district"):
        read([*ROWS, row])


def test_zones_are_known_by_either_end(read):
    flows = read([("1", "50", "30"), ("2", "60", "10"), ("2", "70", "5")])
    assert flows.shape == (120, 120) and flows.sum() == 45


@pytest.mark.parametrize(
    ("districts", "written", "meant"), [(("001", "002", "003"), "1", "001"), (("East", "Mid", "West"), "EAST", "East")]
)
def test_an_id_that_lost_its_zeros_or_its_case_is_named(read, districts, written, meant):
    places = zones(districts).assign(zone_id=lambda table: "Z" + table["zone_id"])
    with pytest.raises(albatross.InputError, match=f"'{written}' is no district of the region. Write '{meant}'"):
        read([(written, districts[1], "10")], places)


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_a_thousands_point_is_not_taken_for_a_decimal_one(read, suffix):
    with pytest.raises(albatross.InputError, match=r"row 2, column workers: '1\.200' could have a decimal mark or a"):
        read([("1", "1", "1.200"), *ROWS[1:]], suffix=suffix)
    weighted = [(origin, destination, "1.125") for origin, destination, _ in ROWS]
    assert read(weighted, suffix=suffix).sum() == 4.5
