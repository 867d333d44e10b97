"""Turning the members whom a trip names, often by their number in the household, into the ids of imported persons."""

import pandas as pd

from albatross_sim.survey.companions import (
    NAMING_COLUMNS,
    NOBODY,
    OTHER_SEPARATORS,
    UNLISTED,
    listed,
    relisted,
)
from albatross_sim.survey.importers.mapping.codes import plain_code
from albatross_sim.survey.importers.mapping.mapping_file import MEMBER_NUMBER
from albatross_sim.survey.importers.mapping.sources import Notes
from albatross_sim.survey.importers.mapping.tables import MappedTable
from albatross_sim.tables.cells import without_missing_marks
from albatross_sim.tables.problems import Problems, Table

# Some files leave out young children. A higher number that nobody has is a code, such as 97 for a friend.
HIGHEST_UNLISTED = 30


def _plain(numbers: pd.Series) -> pd.Series:
    return numbers.map({number: plain_code(number) for number in numbers.dropna().unique()}).astype("str")


def _ids_by_number(persons: Table, problems: Problems) -> pd.Series:
    members = persons.frame[["household_id", MEMBER_NUMBER, "person_id"]].dropna()
    key = pd.MultiIndex.from_arrays([members["household_id"], _plain(members[MEMBER_NUMBER])])
    repeats, cure = members[MEMBER_NUMBER][key.duplicated()], "Give each member their own number."
    problems.add(persons.source, MEMBER_NUMBER, repeats, "is also the number of another member", cure)
    return members["person_id"].set_axis(key)[~key.duplicated()]


def _by_number(trips: Table, column: str, ids: pd.Series, household: pd.Series, problems: Problems) -> pd.Series:
    cells = without_missing_marks(trips.frame[column])
    numbers = _plain(listed(listed(cells), OTHER_SEPARATORS) if column == "companions" else cells.dropna())
    found = ids.reindex(pd.MultiIndex.from_arrays([household[numbers.index], numbers])).set_axis(numbers.index)
    is_word = numbers.isin([NOBODY, UNLISTED])
    is_code = found.isna() & ~is_word & ~numbers.isin([str(number + 1) for number in range(HIGHEST_UNLISTED)])
    cure = f"List it in `missing` if it means no answer. If it means no member, make it '{NOBODY}' with `cases`."
    bad = numbers[is_code]
    problems.add(trips.source, column, bad[~bad.index.duplicated()], "is the number of no member", cure)
    return numbers.where(is_word, found.fillna(UNLISTED))


def name_members(persons: MappedTable, trips: Table, notes: Notes) -> None:
    """In place. A member who is not imported becomes `unlisted`, so the trip still counts as made with one."""
    problems, members = Problems(), persons.table.frame
    ids = _ids_by_number(persons.table, problems) if MEMBER_NUMBER in members else None
    household_of = members.drop_duplicates("person_id").set_index("person_id")["household_id"]
    for column in trips.frame.columns.intersection(NAMING_COLUMNS):
        if ids is None:
            names = listed(trips.frame[column])
            names = names.mask(names.isin(persons.dropped), UNLISTED)
        else:
            names = _by_number(trips, column, ids, trips.frame["person_id"].map(household_of), problems)
        notes.count_once(
            "trips made with a member who is not among the persons", (names == UNLISTED).groupby(level=0).any()
        )
        trips.frame[column] = relisted(names, trips.frame.index)
    problems.raise_if_any()
    persons.table.frame = members.drop(columns=MEMBER_NUMBER, errors="ignore")
