"""Checking that `companions`, `driver_id` and `joint_id` stay within a household, and spelling them plainly."""

import pandas as pd

from albatross_sim.survey.companions import NAMING_COLUMNS, NOBODY, OTHER_SEPARATORS, UNLISTED, listed, relisted
from albatross_sim.survey.links import are_worked_out
from albatross_sim.tables.cells import MISSING_MARKS, without_missing_marks, without_point_zero
from albatross_sim.tables.problems import Problems, Table


def _plain_names(cells: pd.Series, person_ids: pd.Index) -> pd.Series:
    """Each id or word in the cells. Only what is no person's id is taken apart, since an id may hold a space."""
    entries = listed(cells) if cells.name == "companions" else cells.dropna()
    is_id = person_ids.get_indexer(entries) >= 0
    others = entries[~is_id].replace("[]", NOBODY)
    others = without_point_zero(listed(others, OTHER_SEPARATORS) if cells.name == "companions" else others)
    words = others.str.lower().where(person_ids.get_indexer(others) < 0)
    others = others.mask(words.isin([NOBODY, UNLISTED]), words)[~words.isin(MISSING_MARKS)]
    return pd.concat([entries[is_id], others]).sort_index(kind="stable")


def _check_names(trips: Table, column: str, household_of: pd.Series, persons_source: str, problems: Problems) -> None:
    frame = trips.frame
    names = _plain_names(frame[column].drop(problems.rows_at_fault(trips.source, column)), household_of.index)
    frame[column] = relisted(names, frame.index)
    names = names[~names.isin([NOBODY, UNLISTED])]
    theirs, own = names.map(household_of), frame["person_id"].map(household_of)[names.index]
    cure = (
        f"Write the member's person_id as it is there, with any leading zeros, '{UNLISTED}' for a member who is not "
        f"in that table, or '{NOBODY}' for no member. If the column holds something else, rename it."
    )
    faults = {
        f"is not a person_id in {persons_source}": (theirs.isna(), cure),
        "belongs to another household": (
            theirs.notna() & own.notna() & (theirs != own),
            f"Name only members of the traveller's household, or write '{NOBODY}' if there were none.",
        ),
    }
    for fault, (is_bad, cure) in faults.items():
        bad = names[is_bad]
        problems.add(trips.source, column, bad[~bad.index.duplicated()], fault, cure)


def _check_joint_ids(trips: Table, household_of: pd.Series, problems: Problems) -> None:
    ids = trips.frame["joint_id"] = without_missing_marks(trips.frame["joint_id"])
    own = trips.frame.loc[ids.notna() & ~are_worked_out(ids), ["joint_id", "person_id"]]
    own = own.assign(household=own["person_id"].map(household_of)).dropna()
    is_elsewhere = own["household"] != own.groupby("joint_id")["household"].transform("first")
    cure = "Give each joint trip an id that is unique in the whole table, and leave the cell empty on other trips."
    faults = {
        "is used in another household too": is_elsewhere,
        "is on an earlier trip of the same person": own.duplicated(["joint_id", "person_id"]) & ~is_elsewhere,
    }
    for fault, is_bad in faults.items():
        problems.add(trips.source, "joint_id", own["joint_id"][is_bad], fault, cure)


def check_reported_links(trips: Table, persons: Table, problems: Problems) -> None:
    """It rewrites the trips' cells in place."""
    if "person_id" not in trips.frame or not {"person_id", "household_id"} <= set(persons.frame):
        return
    members = persons.frame[["person_id", "household_id"]].dropna().drop_duplicates("person_id")
    household_of = members.set_index("person_id")["household_id"]
    for column in trips.frame.columns.intersection(NAMING_COLUMNS):
        _check_names(trips, column, household_of, persons.source, problems)
    if "joint_id" in trips.frame:
        _check_joint_ids(trips, household_of, problems)
