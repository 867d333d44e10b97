"""Reading MobiSurvStd's tables, and checking that they belong together."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from albatross_sim.survey.checks.references import check_unique
from albatross_sim.tables.files import read_table
from albatross_sim.tables.problems import Problems, Table

CONVERT_AGAIN = "Convert the survey again with MobiSurvStd."
NEEDED = {
    "households": ("household_id", "nb_cars"),
    "persons": ("person_id", "household_id", "age", "woman", "is_surveyed"),
    "trips": ("trip_id", "person_id", "departure_time", "arrival_time", "destination_purpose", "main_mode"),
    "legs": ("trip_id",),
}


@dataclass(frozen=True)
class Records:
    """One of the files. A column that it lacks reads as empty, as do those that a survey did not ask."""

    source: str
    frame: pd.DataFrame
    problems: Problems

    def cells(self, column: str) -> pd.Series:
        return self.frame[column] if column in self.frame else pd.Series(np.nan, self.frame.index, name=column)

    def text(self, column: str) -> pd.Series:
        return self.cells(column).astype("str")

    def _checked(self, column: str, decoded: pd.Series, fault: str, cure: str) -> pd.Series:
        cells = self.cells(column)
        self.problems.add(self.source, column, cells[cells.notna() & decoded.isna()], fault, cure)
        return decoded

    def number(self, column: str) -> pd.Series:
        """True and false are 1 and 0."""
        numbers = pd.to_numeric(self.cells(column), errors="coerce").astype(float)
        return self._checked(column, numbers.where(np.isfinite(numbers)), "is not a number", CONVERT_AGAIN)

    def label(self, column: str, code_list: dict[str, str]) -> pd.Series:
        fault = "is not a value of MobiSurvStd 1.6"
        cure = "Convert the survey with that version, or replace the value with one that it has."
        return self._checked(column, self.text(column).map(code_list).astype("str"), fault, cure)

    def only(self, kept: pd.Series) -> "Records":
        return replace(self, frame=self.frame[kept])


def read_records(folder: Path, name: str, problems: Problems) -> Records:
    path = folder / f"{name}.parquet"
    # MobiSurvStd writes no file of legs for a survey without them.
    if name == "legs" and not path.exists():
        return Records(str(path), pd.DataFrame(columns=["trip_id"]), problems)
    table = read_table(path, ())
    if table.frame.empty and name in ("households", "persons"):
        problems.add_whole(table.source, "has no rows", CONVERT_AGAIN)
    for column in NEEDED[name]:
        if column not in table.frame:
            problems.add_whole(table.source, f"has no column {column}", CONVERT_AGAIN, column)
    return Records(table.source, table.frame, problems)


def check_together(households: Records, persons: Records, trips: Records, problems: Problems) -> None:
    for records, key in ((households, "household_id"), (persons, "person_id"), (trips, "trip_id")):
        check_unique(Table(records.source, records.text(key).to_frame()), key, problems)
    for child, key, parent in ((persons, "household_id", households), (trips, "person_id", persons)):
        ids = child.cells(key)
        problems.add(child.source, key, ids[~ids.isin(parent.cells(key))], f"is not in {parent.source}", CONVERT_AGAIN)

    # Without this, trips that were filtered out would read as people staying home.
    traveller, stated = trips.cells("person_id"), persons.number("nb_trips")
    found = persons.cells("person_id").map(traveller.value_counts()).fillna(0)
    wrong = stated[stated.notna() & (stated != found)].map("{:g}".format)
    fault = f"is not the number of this person's trips in {trips.source}"
    problems.add(persons.source, "nb_trips", wrong, fault, CONVERT_AGAIN)

    dates = trips.text("trip_date")
    later = dates[dates.notna() & (dates != dates.groupby(traveller).transform("first"))]
    cure = "This import reads one day for each person. Give each day its own ids, and use `import table`."
    problems.add(trips.source, "trip_date", later, "is a second day of one person's diary", cure)
