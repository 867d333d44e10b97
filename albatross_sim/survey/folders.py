"""Making, reading and writing regions and surveys."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from albatross_sim.errors import InputError
from albatross_sim.outputs import new_folder, read_json, require_format, write_json
from albatross_sim.region.skims import Skims
from albatross_sim.survey.data import Region, Survey
from albatross_sim.survey.files import find_table, frame_table, read_table
from albatross_sim.survey.party import infer_party
from albatross_sim.survey.problems import Problems, Table
from albatross_sim.survey.references import check_located, check_references
from albatross_sim.survey.schema import SCHEMA, parse_table
from albatross_sim.survey.screening import screen
from albatross_sim.survey.skim_files import find_skims, read_skims, write_skims

FORMAT_VERSION = 1
ABOUT_FILE = "survey.json"
REGION_TABLES = ("zones", "households", "persons")
SURVEY_TABLES = (*REGION_TABLES, "trips")
SORT_KEYS = {
    "zones": ["zone_id"],
    "households": ["household_id"],
    "persons": ["household_id", "person_id"],
    "trips": ["person_id", "depart", "arrive", "origin", "destination"],
}


def _checked(raw: dict[str, Table], has_skims: bool) -> dict[str, pd.DataFrame]:
    problems = Problems()
    tables = {name: parse_table(name, table, problems) for name, table in raw.items()}
    problems.raise_if_any()
    check_references(tables, problems)
    if not has_skims:
        check_located(tables["zones"], problems)
    problems.raise_if_any()
    frames = {name: t.frame.sort_values(SORT_KEYS[name], ignore_index=True) for name, t in tables.items()}
    zones, households, persons = (frames[name] for name in REGION_TABLES)

    zones["district"] = zones.get("district", zones["zone_id"]).fillna(zones["zone_id"])
    households["cars"] = households["cars"].astype(int)
    persons["has_diary"] = persons["has_diary"].fillna(True).astype(bool) if "has_diary" in persons else True
    if "weight" not in households and "weight" in persons:
        mean_weight = persons["weight"].where(persons["weight"] > 0).groupby(persons["household_id"]).mean()
        households["weight"] = households["household_id"].map(mean_weight).fillna(0.0)
    households["weight"] = households.get("weight", 1.0)
    if "weight" not in persons:
        persons["weight"] = persons["household_id"].map(households.set_index("household_id")["weight"])
    persons["weight"] = persons["weight"].fillna(0.0)
    return frames


def region_from_tables(raw: dict[str, Table], *, has_skims: bool = False) -> Region:
    return Region(*map(_checked(raw, has_skims).__getitem__, REGION_TABLES))


def survey_from_tables(raw: dict[str, Table], *, has_skims: bool = False) -> Survey:
    zones, households, persons, trips = map(_checked(raw, has_skims).__getitem__, SURVEY_TABLES)
    party = trips.get("party", pd.Series(index=trips.index, dtype="str"))
    # Before screening, so that a member whose day is set aside still counts as company.
    trips["party"] = party.fillna(infer_party(trips, persons)) if party.isna().any() else party
    persons, usable_trips = screen(households, persons, trips)
    notes = {"trips with an inferred party": int(party.isna().sum())} if party.isna().any() else {}
    return Survey(zones, households, persons, usable_trips, notes=notes)


def _in_zone_order(skims: Skims | None, zones: Table) -> Skims | None:
    if skims is None:
        return None
    ids = parse_table("zones", zones, Problems()).frame["zone_id"]
    if len(skims) != len(ids):
        raise InputError(f"The skims have {len(skims):,} zones, and the table {len(ids):,}. Give a row for each zone.")
    return skims.take(ids.argsort().to_numpy())


def make_region(
    zones: pd.DataFrame, households: pd.DataFrame, persons: pd.DataFrame, *, skims: Skims | None = None
) -> Region:
    """Check three DataFrames and make a region of them. `skims` are in the order of the rows of `zones`."""
    frames = zip(REGION_TABLES, (zones, households, persons), strict=True)
    raw = {name: frame_table(frame, name) for name, frame in frames}
    return replace(region_from_tables(raw, has_skims=skims is not None), skims=_in_zone_order(skims, raw["zones"]))


def make_survey(
    zones: pd.DataFrame,
    households: pd.DataFrame,
    persons: pd.DataFrame,
    trips: pd.DataFrame,
    *,
    skims: Skims | None = None,
) -> Survey:
    """Check four DataFrames and make a survey of them, setting aside the days that cannot be used."""
    frames = zip(SURVEY_TABLES, (zones, households, persons, trips), strict=True)
    raw = {name: frame_table(frame, name) for name, frame in frames}
    return replace(survey_from_tables(raw, has_skims=skims is not None), skims=_in_zone_order(skims, raw["zones"]))


def _read_tables(folder: Path, names: tuple[str, ...]) -> dict[str, Table]:
    expected = f"{', '.join(names)}, each as .csv or .parquet"
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Name a folder that holds {expected}.")
    tables = {}
    for name in names:
        if (path := find_table(folder, name)) is None:
            raise InputError(f"{folder} has no {name}.csv or {name}.parquet. It needs {expected}.")
        tables[name] = read_table(path, SCHEMA[name])
    return tables


def _read_about(folder: Path) -> dict:
    if not (folder / ABOUT_FILE).exists():
        return {}
    about = read_json(folder / ABOUT_FILE)
    require_format(folder / ABOUT_FILE, about, FORMAT_VERSION)
    return about


def _skims_and_notes(folder: Path, region: Region, about: dict) -> dict:
    path = find_skims(folder)
    skims, notes = read_skims(path, region.zones["zone_id"]) if path else (None, {})
    return {"skims": skims, "notes": about.get("notes", {}) | region.notes | notes}


def read_region(folder: Path | str) -> Region:
    """Read and check a folder with zones, households and persons."""
    folder = Path(folder)
    about = _read_about(folder)
    region = region_from_tables(_read_tables(folder, REGION_TABLES), has_skims=bool(find_skims(folder)))
    return replace(region, **_skims_and_notes(folder, region, about))


def read_survey(folder: Path | str) -> Survey:
    """Read and check a folder with zones, households, persons and trips."""
    folder = Path(folder)
    about = _read_about(folder)
    survey = survey_from_tables(_read_tables(folder, SURVEY_TABLES), has_skims=bool(find_skims(folder)))
    survey = replace(survey, credit=str(about.get("credit", "")), synthetic=bool(about.get("synthetic", False)))
    return replace(survey, **_skims_and_notes(folder, survey, about))


def read_folder(folder: Path | str) -> Region:
    """The survey in a folder that has trips, and otherwise the region."""
    has_trips = Path(folder).is_dir() and find_table(Path(folder), "trips")
    return read_survey(folder) if has_trips else read_region(folder)


def write_folder(region: Region, folder: Path | str) -> None:
    """Write a region or a survey as Parquet."""
    about: dict[str, object] = {"format_version": FORMAT_VERSION, "notes": region.notes}
    if isinstance(region, Survey):
        about |= {"credit": region.credit, "synthetic": region.synthetic}
    with new_folder(folder, "survey" if isinstance(region, Survey) else "region") as draft:
        for name, frame in region.tables().items():
            frame.to_parquet(draft / f"{name}.parquet", index=False)
        if region.skims is not None:
            write_skims(region.skims, region.zones["zone_id"], draft)
        write_json(draft / ABOUT_FILE, about)
