"""A draft's guesses are tried against the data, whatever the columns are called."""

import tomllib

import numpy as np
import pandas as pd
import pytest
from foreign import write_howto_survey

import albatross_sim as albatross


@pytest.fixture(scope="module")
def written(town_survey, tmp_path_factory):
    folder = tmp_path_factory.mktemp("draft") / "raw"
    write_howto_survey(town_survey, folder)
    tables = {file.stem: pd.read_csv(file, sep=";", dtype=str) for file in sorted(folder.iterdir())}
    tables["journeys"]["FROM_TAZ"] = town_survey.trips["origin"].to_numpy()
    tables["hh"]["HH_WEIGHT"] = np.random.default_rng(0).lognormal(4, 0.5, len(tables["hh"])).round(4)
    return tables


@pytest.fixture
def tables(written):
    return {name: table.copy() for name, table in written.items()}


@pytest.fixture
def draft(tables, tmp_path):
    """The columns that are chosen for the tables as they now are, and the draft's text."""

    def make():
        for name, table in tables.items():
            table.to_csv(tmp_path / f"{name}.csv", index=False)
        text = albatross.draft_mapping(tmp_path)
        chosen = {
            f"{table}.{name}": rule["column"] if isinstance(rule, dict) else rule
            for table in ("zones", "households", "persons", "trips")
            for name, rule in tomllib.loads(text)[table]["columns"].items()
        }
        return chosen, text

    return make


def test_files_and_columns_with_empty_names_are_found_by_their_values(tables, draft):
    original = {"?": "?"}
    tables["people"]["AGE"] = np.random.default_rng(0).integers(0, 90, len(tables["people"]))
    for number, name in enumerate(list(tables)):
        table = tables.pop(name).sample(frac=1, random_state=0)
        renamed = {f"v{number}_{place}": header for place, header in enumerate(table)}
        tables[f"file{number}"] = table.set_axis(list(renamed), axis=1)
        original |= renamed
    chosen, text = draft()
    found = {name: "+".join(original[header] for header in np.atleast_1d(rule)) for name, rule in chosen.items()}
    assert {name: header for name, header in found.items() if header != "?"} == {
        "zones.zone_id": "TAZ",
        "households.household_id": "HHID",
        "households.home_zone": "HOME_TAZ",
        "persons.person_id": "HHID+PERNO",
        "persons.household_id": "HHID",
        "persons.age": "AGE",
        "trips.person_id": "HHID+PERNO",
        "trips.depart": "START",
        "trips.arrive": "END",
        "trips.origin": "FROM_TAZ",
        "trips.destination": "DEST_TAZ",
        "trips.activity": "PURPOSE",
    }
    lines = text.splitlines()
    for name, header in (("weight", "HH_WEIGHT"), ("mode", "MODE")):
        below = lines[next(at for at, line in enumerate(lines) if line.startswith(f'{name} = "?"  # OPEN')) + 1]
        assert original[below.split('"')[1]] == header


@pytest.mark.parametrize("has_zones", [True, False])
def test_a_sector_with_the_better_name_is_not_the_home_zone(tables, draft, has_zones):
    ids = tables["taz"]["TAZ"]
    sector = dict(zip(ids, ids.iloc[np.arange(len(ids)) % 7], strict=True))
    tables["hh"] = tables["hh"].rename(columns={"HOME_TAZ": "Q7"}).assign(home_zone=lambda hh: hh["Q7"].map(sector))
    tables["journeys"]["DEST_SECTOR"] = tables["journeys"]["DEST_TAZ"].map(sector)
    if not has_zones:
        del tables["taz"]
    chosen, text = draft()
    assert (chosen["households.home_zone"], chosen["trips.destination"]) == ("Q7", "DEST_TAZ")
    assert '#     not "home_zone": ' in text


def test_names_that_are_swapped_give_way_to_the_data(tables, draft):
    swapped = {"START": "END", "END": "START", "FROM_TAZ": "DEST_TAZ", "DEST_TAZ": "FROM_TAZ"}
    tables["journeys"] = tables["journeys"].rename(columns=swapped)
    chosen, _ = draft()
    assert [chosen[f"trips.{name}"] for name in ("depart", "arrive", "origin", "destination")] == list(swapped.values())


def test_a_guess_that_fails_is_left_open_with_its_evidence(tables, draft):
    households, persons, trips = tables["hh"], tables["people"], tables["journeys"]
    for table, header in ((households, "HOME_TAZ"), (trips, "PURPOSE"), (persons, "STATUS")):
        table[header] = np.random.default_rng(0).permutation(table[header])
    households["NUM_VEH"] = np.where(households["NUM_VEH"] == "0", 2, 1)
    households["HH_WEIGHT"] = households["NUM_VEH"]
    persons["AGE"] = persons["AGE"].astype(int) // 15
    trips["MODE"] = trips["MODE"] == "3"
    chosen, text = draft()
    for name in ("households.home_zone", "households.cars", "households.weight", "persons.age", "trips.activity"):
        assert chosen[name] == "?", name
    assert chosen["trips.mode"] == "?"
    assert '#     not "MODE": it has 2 different answers' in text
    assert "[codes.mode]" not in text


def test_ids_that_do_not_join_are_left_open(tables, draft):
    tables["hh"]["HHID"] = "x" + tables["hh"]["HHID"]
    chosen, text = draft()
    assert chosen["persons.household_id"] == "?"
    assert '#     not "HHID": 0% of the persons are found by it among the households' in text


def test_two_columns_that_pass_alike_are_both_offered(tables, draft):
    trips = tables["journeys"]
    trips["OTHER_MODE"] = (trips["MODE"].astype(int) + trips["PERNO"].astype(int)) % 4
    chosen, text = draft()
    assert chosen["trips.mode"] == "MODE"
    tables["journeys"] = trips.rename(columns={"MODE": "LINE_MODE"})
    chosen, text = draft()
    assert (chosen["trips.mode"], 'perhaps "LINE_MODE"' in text, 'perhaps "OTHER_MODE"' in text) == ("?", True, True)


def test_times_in_two_columns_and_several_days_of_a_person(tables, draft):
    trips = tables["journeys"]
    for header, prefix in (("START", "A"), ("END", "B")):
        trips[f"{prefix}1"], trips[f"{prefix}2"] = divmod(trips.pop(header).astype(int), 100)
    tables["journeys"] = pd.concat([trips, trips])
    chosen, _ = draft()
    assert (chosen["trips.depart"], chosen["trips.arrive"]) == (["A1", "A2"], ["B1", "B2"])
    assert chosen["trips.origin"] == "FROM_TAZ"


def test_a_candidates_header_stays_in_its_comment(tables, draft):
    tables["journeys"] = tables["journeys"].rename(columns={"MODE": 'Q"\n[injected]\n'})
    _, text = draft()
    assert "injected" not in tomllib.loads(text)
    assert r'#     perhaps "Q\"\n[injected]' in text
