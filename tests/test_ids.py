"""Ids that have been through a column of floats."""

import pandas as pd
import pytest

import albatross_sim as albatross
from albatross_sim.hashing import text_keys
from albatross_sim.population.keys import id_keys
from albatross_sim.tables.cells import Id


def parsed(cells):
    return Id().parse(pd.Series(cells), ".", lambda bad, fault, cure: None).fillna("").tolist()


@pytest.mark.parametrize(
    ("cells", "ids"),
    [
        (["1.0", "-1.0", "0.0", "20", "100.0"], ["1", "-1", "0", "20", "100"]),
        ([" 1.0", None, "7"], ["1", "", "7"]),
        ([1.0, None, -1.0], ["1", "", "-1"]),
        ([101.0, 101.5], ["101", "101.5"]),
        (pd.Categorical([3.0, 4.0]), ["3", "4"]),
    ],
)
def test_a_whole_number_written_as_a_float_is_that_id(cells, ids):
    assert parsed(cells) == ids


def test_ids_that_no_float_is_written_as_stay_as_they_are():
    ids = ["101.10", "101.1", "101.00", "001.0", "v1.0", "1.2.0"]
    assert parsed(ids) == ids


def write_region(folder, zones, homes, suffix="csv"):
    tables = {
        "zones": {"zone_id": zones, "lon": [5.0, 5.01], "lat": 52.0},
        "households": {"household_id": ["7.0", "8"], "home_zone": homes, "cars": 1},
        "persons": {"person_id": ["1.0", "2.0"], "household_id": ["7", "8.0"], "age": 40, "sex": "f"},
    }
    tables["persons"]["occupation"] = "other"
    for name, columns in tables.items():
        getattr(pd.DataFrame(columns), f"to_{suffix}")(folder / f"{name}.{suffix}", index=False)
    return folder


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_tables_join_whichever_of_them_has_the_floats(tmp_path, suffix):
    region = albatross.read_region(write_region(tmp_path, ["1", "2.0"], ["1.0", "2"], suffix))
    assert region.households["home_zone"].tolist() == region.zones["zone_id"].tolist() == ["1", "2"]
    assert region.persons["household_id"].tolist() == ["7", "8"]


def test_a_zone_is_found_with_more_decimal_zeros_and_keeps_its_spelling(tmp_path):
    region = albatross.read_region(write_region(tmp_path, ["101.00", "2"], ["101", "2.000000"]))
    assert region.households["home_zone"].tolist() == ["101.00", "2"]
    with pytest.raises(albatross.InputError, match=r"'101\.1' is not in"):
        albatross.read_region(write_region(tmp_path, ["101.10", "2"], ["101.1", "2"]))


def test_floats_with_a_decimal_comma_are_ids_too(tmp_path):
    households = write_region(tmp_path, ["1", "2"], ["1.0", "2"]) / "households.csv"
    households.write_text(households.read_text().replace(",", ";").replace(".", ","))
    assert albatross.read_region(tmp_path).households["household_id"].tolist() == ["7", "8"]


def test_keys_of_a_column_are_those_of_its_texts():
    texts = ["", "é", "17#3", "日本語の世帯", *(("abcdefghijk" * 30)[:count] for count in range(300))]
    for ids in (pd.Series(texts), pd.Series(texts)[3:20], pd.Series(texts)[:1], pd.Series(texts)[:0]):
        assert id_keys(ids).tolist() == text_keys(ids).tolist()
