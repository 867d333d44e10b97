"""From raw tables to a region or a survey: parsing, checking, sorting and filling in defaults."""

import pandas as pd

from albatross_sim.survey.data import Region, Survey
from albatross_sim.survey.ids import positions, sorted_by_ids
from albatross_sim.survey.party import infer_party
from albatross_sim.survey.problems import Problems, Table
from albatross_sim.survey.references import check_located, check_references
from albatross_sim.survey.schema import parse_table
from albatross_sim.survey.screening import screen

REGION_TABLES = ("zones", "households", "persons")
SURVEY_TABLES = (*REGION_TABLES, "trips")
SORT_KEYS = {
    "zones": ["zone_id"],
    "households": ["household_id"],
    "persons": ["household_id", "person_id"],
    "trips": ["person_id", "depart", "arrive", "origin", "destination"],
}


def checked_tables(raw: dict[str, Table], problems: Problems, *, has_skims: bool) -> dict[str, Table]:
    """The tables parsed as far as they can be, with all their faults added to `problems`."""
    tables = {name: parse_table(name, table, problems) for name, table in raw.items()}
    check_references(tables, problems)
    if "zones" in tables and not has_skims:
        check_located(tables["zones"], problems)
    return tables


def finished_zones(zones: pd.DataFrame) -> pd.DataFrame:
    zones = sorted_by_ids(zones, SORT_KEYS["zones"])
    zones["district"] = zones.get("district", zones["zone_id"]).fillna(zones["zone_id"])
    return zones


def finished_people(households: pd.DataFrame, persons: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Some whole households and their members, sorted and with their defaults."""
    households = sorted_by_ids(households, SORT_KEYS["households"])
    persons = sorted_by_ids(persons, SORT_KEYS["persons"])
    households["cars"] = households["cars"].astype(int)
    persons["has_diary"] = persons["has_diary"].fillna(True).astype(bool) if "has_diary" in persons else True
    if "weight" not in households and "weight" in persons:
        mean_weight = persons["weight"].where(persons["weight"] > 0).groupby(persons["household_id"]).mean()
        households["weight"] = households["household_id"].map(mean_weight).fillna(0.0)
    households["weight"] = households.get("weight", 1.0)
    if "weight" not in persons:
        persons["weight"] = households["weight"].to_numpy()[
            positions(persons["household_id"], households["household_id"])
        ]
    persons["weight"] = persons["weight"].fillna(0.0)
    return households, persons


def _region(tables: dict[str, Table]) -> Region:
    zones = finished_zones(tables["zones"].frame)
    households, persons = finished_people(tables["households"].frame, tables["persons"].frame)
    notes = {note: count for table in tables.values() for note, count in table.notes.items()}
    return Region(zones, households, persons, notes=notes)


def survey_from_checked(tables: dict[str, Table]) -> Survey:
    region, trips = _region(tables), tables["trips"].frame.sort_values(SORT_KEYS["trips"], ignore_index=True)
    party = trips.get("party", pd.Series(index=trips.index, dtype="str"))
    # Before screening, so that a member whose day is set aside still counts as company.
    trips["party"] = party.fillna(infer_party(trips, region.persons)) if party.isna().any() else party
    persons, usable_trips = screen(region.households, region.persons, trips)
    notes = {"trips with an inferred party": int(party.isna().sum())} if party.isna().any() else {}
    return Survey(region.zones, region.households, persons, usable_trips, notes=region.notes | notes)


def from_checked(tables: dict[str, Table]) -> Region:
    """A survey if the tables have trips, and otherwise a region."""
    return survey_from_checked(tables) if "trips" in tables else _region(tables)


def _sound_tables(raw: dict[str, Table], has_skims: bool) -> dict[str, Table]:
    problems = Problems()
    tables = checked_tables(raw, problems, has_skims=has_skims)
    problems.raise_if_any()
    return tables


def region_from_tables(raw: dict[str, Table], *, has_skims: bool = False) -> Region:
    return _region(_sound_tables(raw, has_skims))


def survey_from_tables(raw: dict[str, Table], *, has_skims: bool = False) -> Survey:
    return survey_from_checked(_sound_tables(raw, has_skims))
