"""The columns of the four input tables, and parsing a table against them."""

from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np
import pandas as pd

from albatross_sim.survey.cells import Flag, Id, Kind, Label, Number, Time, without_missing_marks
from albatross_sim.survey.files import plain_name
from albatross_sim.survey.problems import Problems, Table
from albatross_sim.vocabulary import ACTIVITIES, DAYS, MODES, OCCUPATIONS, PARTIES, SEXES, WORKPLACES

DAY_NAMES = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")


@dataclass(frozen=True)
class Column:
    kind: Kind
    required: bool = False
    # An empty cell in a required column sets the day aside instead of stopping the run.
    may_be_empty: bool = False


SCHEMA: dict[str, dict[str, Column]] = {
    "zones": {
        "zone_id": Column(Id(), required=True),
        "lon": Column(Number(-180, 180)),
        "lat": Column(Number(-90, 90)),
        "district": Column(Id()),
        "population": Column(Number()),
        "households": Column(Number()),
        "jobs": Column(Number()),
        "parking_cost": Column(Number()),
        "parking_spaces": Column(Number()),
        **{f"size_{activity}": Column(Number()) for activity in ACTIVITIES[1:]},
    },
    "households": {
        "household_id": Column(Id(), required=True),
        "home_zone": Column(Id(), required=True),
        "cars": Column(Number(0, 50, whole=True), required=True),
        "bikes": Column(Number(0, 50, whole=True)),
        "income": Column(Number(-np.inf)),
        "weight": Column(Number()),
    },
    "persons": {
        "person_id": Column(Id(), required=True),
        "household_id": Column(Id(), required=True),
        "age": Column(Number(0, 125), required=True),
        "sex": Column(Label(SEXES, {"f": "female", "m": "male"}), required=True),
        "occupation": Column(Label(OCCUPATIONS), required=True),
        "licence": Column(Flag()),
        "work_zone": Column(Id()),
        "workplace": Column(Label(WORKPLACES)),
        "day": Column(Label(DAYS, dict(zip(DAY_NAMES, DAYS, strict=True)))),
        "has_diary": Column(Flag()),
        "weight": Column(Number()),
    },
    "trips": {
        "person_id": Column(Id(), required=True),
        "depart": Column(Time(), required=True, may_be_empty=True),
        "arrive": Column(Time(), required=True, may_be_empty=True),
        "origin": Column(Id(), required=True, may_be_empty=True),
        "destination": Column(Id(), required=True, may_be_empty=True),
        "activity": Column(Label(ACTIVITIES), required=True, may_be_empty=True),
        "mode": Column(Label(MODES), required=True, may_be_empty=True),
        "origin_activity": Column(Label(ACTIVITIES)),
        "party": Column(Label(PARTIES)),
        "distance_km": Column(Number()),
    },
}

# Left as a user's own column, this spelling would silently let every adult drive.
HEADER_SYNONYMS = {"license": "licence"}


def _with_standard_headers(table: Table, columns: dict[str, Column], problems: Problems) -> pd.DataFrame:
    standard = {name.replace("_", ""): name for name in columns} | HEADER_SYNONYMS
    headers = pd.Index([standard.get(plain_name(name).replace("_", ""), str(name)) for name in table.frame])
    for name in headers[headers.duplicated()].unique():
        problems.messages.append(f"{table.source} has two columns named {name}. Remove or rename one.")
    for name, column in columns.items():
        if column.required and name not in headers:
            close = get_close_matches(name, [header for header in headers if header not in columns], n=1)
            cure = f"Rename '{close[0]}' if that is it." if close else "Add it."
            problems.messages.append(f"{table.source} has no column {name}. {cure}")
    return table.frame.set_axis(headers, axis=1).loc[:, ~headers.duplicated()]


def _parse_column(table: Table, cells: pd.Series, column: Column, problems: Problems) -> pd.Series:
    def complain(bad: pd.Series, fault: str, cure: str) -> None:
        problems.add(table.source, str(cells.name), cells[bad], fault, cure)

    is_id = isinstance(column.kind, Id)
    given = cells if is_id else without_missing_marks(cells)
    parsed = column.kind.parse(given, table.decimal_mark, complain)
    if column.required and not column.may_be_empty:
        complain((parsed if is_id else given).isna(), "is not allowed here", "Fill it in, or remove the row.")
    return parsed


def parse_table(name: str, table: Table, problems: Problems) -> Table:
    """The table with standard headers and typed columns. The user's own columns pass through."""
    frame = _with_standard_headers(table, SCHEMA[name], problems)
    if frame.empty and name != "trips":
        problems.messages.append(f"{table.source} has no rows below its header. Add the {name}.")
    for header, column in SCHEMA[name].items():
        if header not in frame:
            continue
        frame[header] = _parse_column(table, frame[header], column, problems)
        if not column.required and frame[header].isna().all():
            del frame[header]
    return Table(table.source, frame)
