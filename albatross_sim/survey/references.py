"""Checks across rows and tables: ids, references, weights and size limits."""

import pandas as pd

from albatross_sim.survey.problems import Problems, Table
from albatross_sim.vocabulary import OUTSIDE

MOST_ZONES = 10_000
MOST_MEMBERS = 100


def _check_unique(table: Table, column: str, problems: Problems) -> None:
    ids = table.frame[column]
    if not pd.Index(ids).is_unique:
        cure = "Give every row its own id, unique in the whole table."
        problems.add(table.source, column, ids[ids.duplicated()], "is used by an earlier row", cure)


def _check_known(
    table: Table, column: str, parent: Table, key: str, problems: Problems, *, or_outside: bool = False
) -> None:
    if column not in table.frame:
        return
    values, known = table.frame[column].dropna(), parent.frame[key].drop_duplicates()
    unknown = values[pd.Index(known).get_indexer(values) < 0]
    if or_outside:
        unknown = unknown[unknown != OUTSIDE]
    if unknown.empty:
        return
    twins = known[known.str.lower().str.lstrip("0") == unknown.iloc[0].lower().lstrip("0")]
    if len(twins):
        cure = f"It has '{twins.iloc[0]}': ids are text, so write letters and leading zeros alike in both."
    else:
        cure = "Add it there, or correct it here."
        cure += f" Write '{OUTSIDE}' for a place beyond the study area." if or_outside else ""
    problems.add(table.source, column, unknown, f"is not in {parent.source}", cure)


def _check_complete(table: Table, column: str, needed: pd.Series | bool, problems: Problems) -> None:
    if column in table.frame:
        values = table.frame[column]
        cure = "Fill it in (0 is allowed), or remove the column."
        problems.add(table.source, column, values[values.isna() & needed], "is not allowed here", cure)
        if column in ("weight", "population", "households") and values.sum() == 0:
            problems.messages.append(f"{table.source}, column {column}: every value is 0. Remove the column.")


def check_located(zones: Table, problems: Problems) -> None:
    """Without skims, distances come from the zones' points."""
    cure = "Add lon and lat, a geometry, or skims."
    if lacking := [column for column in ("lon", "lat") if column not in zones.frame]:
        problems.messages.append(f"{zones.source} has no column {' or '.join(lacking)}. {cure}")
    for column in zones.frame.columns.intersection(["lon", "lat"]):
        values = zones.frame[column]
        problems.add(zones.source, column, values[values.isna()], "is not allowed here", cure)


def check_references(tables: dict[str, Table], problems: Problems) -> None:
    zones, households, persons = tables["zones"], tables["households"], tables["persons"]
    _check_unique(zones, "zone_id", problems)
    _check_unique(households, "household_id", problems)
    _check_unique(persons, "person_id", problems)
    _check_known(households, "home_zone", zones, "zone_id", problems)
    _check_known(persons, "household_id", households, "household_id", problems)
    _check_known(persons, "work_zone", zones, "zone_id", problems, or_outside=True)
    has_diary = persons.frame.get("has_diary", pd.Series(True, persons.frame.index)).fillna(True).astype(bool)
    _check_complete(households, "weight", True, problems)
    _check_complete(persons, "weight", has_diary, problems)
    for column in zones.frame:
        if column in ("population", "households", "jobs") or column.startswith("size_"):
            _check_complete(zones, column, True, problems)

    zone_ids = zones.frame["zone_id"]
    fault = "stands for any place beyond the area"
    problems.add(zones.source, "zone_id", zone_ids[zone_ids == OUTSIDE], fault, "Remove the row, or rename the zone.")
    if len(zones.frame) > MOST_ZONES:
        problems.messages.append(
            f"{zones.source} has {len(zones.frame):,} zones, and the limit is {MOST_ZONES:,}. Merge zones."
        )
    members = persons.frame["household_id"]
    crowded = members[members.groupby(members, sort=False).cumcount() == MOST_MEMBERS]
    fault = f"has more than {MOST_MEMBERS} members, which is the limit"
    problems.add(persons.source, "household_id", crowded, fault, "Split it into smaller households.")

    if trips := tables.get("trips"):
        _check_known(trips, "person_id", persons, "person_id", problems)
        _check_known(trips, "origin", zones, "zone_id", problems, or_outside=True)
        _check_known(trips, "destination", zones, "zone_id", problems, or_outside=True)
        travellers = trips.frame["person_id"]
        problems.add(
            trips.source,
            "person_id",
            travellers[travellers.isin(persons.frame.loc[~has_diary, "person_id"])],
            f"has a trip, but has_diary is false in {persons.source}",
            "Set has_diary to true, or remove the trips.",
        )
