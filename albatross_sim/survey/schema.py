"""The columns of the four input tables, and parsing a table against them."""

from dataclasses import dataclass, replace
from difflib import get_close_matches

import numpy as np
import pandas as pd

from albatross_sim.storage.geoparquet import GEOMETRY
from albatross_sim.survey.checks.missing_codes import code_cure
from albatross_sim.survey.checks.references import require_few_zones
from albatross_sim.survey.checks.trip_times import ENDS, arrival_after_departure, check_time_spelling, time_kind
from albatross_sim.survey.zone_places import check_degrees, with_places
from albatross_sim.tables.cells import Flag, Id, Kind, Label, Number, Time, without_missing_marks
from albatross_sim.tables.grid import header_key, plain_name
from albatross_sim.tables.numbers import read_numbers
from albatross_sim.tables.problems import Problems, Table
from albatross_sim.tables.timestamps import with_local_times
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
        "far_away": Column(Flag()),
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
        "distance_km": Column(Number(0, 20_000)),
        "occupants": Column(Number(0, 60)),
        "child_passengers": Column(Number(0, 60)),
    },
}

# Read but not parsed by a Column: places.py makes lon and lat of them.
PLACE_COLUMNS = (GEOMETRY, "x", "y")
# Left as a user's own column, `license` would silently let every adult drive.
HEADER_SYNONYMS = {"license": "licence", "longitude": "lon", "lng": "lon", "latitude": "lat", "wkt": GEOMETRY}


def standard_headers(name: str, headers: pd.Index) -> pd.Index:
    """The headers of the table `name`, with those that it knows in their standard spelling."""
    known = [*SCHEMA[name], *(PLACE_COLUMNS if name == "zones" else ())]
    present = set(map(header_key, headers))
    synonyms = {other: own for other, own in HEADER_SYNONYMS.items() if own in known and own not in present}
    standard = {header_key(column): column for column in known} | synonyms
    return pd.Index([standard.get(header_key(header), str(header)) for header in headers])


def _is_misspelling(written: str, name: str) -> bool:
    """Whether one letter is added, left out, changed or swapped with the next. `income2` and `height` are not slips."""
    if written[:1] != name[0] or len(name) < 4 or not written.replace("_", "").isalpha():
        return False
    same = sum(written.startswith(name[: end + 1]) for end in range(len(name)))
    rest, right = written[same:], name[same:]
    return right in (rest[1:], rest[1::-1] + rest[2:]) or right[1:] in (rest, rest[1:])


def _with_standard_headers(name: str, table: Table, problems: Problems) -> pd.DataFrame:
    columns, headers = SCHEMA[name], standard_headers(name, table.frame.columns)
    for header in headers[headers.duplicated()].unique():
        problems.add_whole(table.source, f"has two columns named {header}", "Remove or rename one.", header)
    own = {plain_name(other): other for other in headers if other not in columns}
    for header, column in columns.items():
        if header in headers:
            continue
        if column.required:
            close = get_close_matches(header, own, n=1)
            cure = f"Rename '{own[close[0]]}' if that is it." if close else "Add it."
            problems.add_whole(table.source, f"has no column {header}", cure, header)
        elif not table.is_stored:
            for written in (other for plain, other in own.items() if _is_misspelling(plain, header)):
                cure = f"Rename it {header} if that is what it holds, and otherwise give it a name less like it."
                problems.add_whole(table.source, f"has a column {written}, which would not be used", cure, written)
    return table.frame.set_axis(headers, axis=1).loc[:, ~headers.duplicated()]


def _parse_labels(table: Table, cells: pd.Series, column: Column, problems: Problems) -> pd.Series:
    """A long column has few different labels. Only a fault makes it worth going through every cell."""
    distinct, faults = pd.Series(cells.unique(), name=cells.name), Problems()
    parsed = _parse_cells(table, distinct, column, faults)
    if faults.messages:
        return _parse_cells(table, cells, column, problems)
    if parsed.equals(distinct):
        return cells
    return parsed.take(cells.factorize(use_na_sentinel=False)[0]).set_axis(cells.index)


def parse_column(table: Table, cells: pd.Series, column: Column, problems: Problems) -> pd.Series:
    has_labels = isinstance(column.kind, Label | Flag) and isinstance(cells.dtype, pd.StringDtype | pd.CategoricalDtype)
    return (_parse_labels if has_labels else _parse_cells)(table, cells, column, problems)


def _parse_cells(table: Table, cells: pd.Series, column: Column, problems: Problems) -> pd.Series:
    def complain(bad: pd.Series, fault: str, cure: str) -> None:
        if bad.any():
            unreported = cells[bad].drop(problems.rows_at_fault(table.source, str(cells.name)), errors="ignore")
            problems.add(table.source, str(cells.name), unreported, fault, cure)

    kind = time_kind(table) if isinstance(column.kind, Time) else column.kind
    is_id = isinstance(kind, Id)
    if is_id and table.is_stored:
        kind = Id(keeps_point_zero=True)
    given = cells if is_id else without_missing_marks(cells)
    if telling := table.telling.get(str(cells.name)):
        own, both = slice(len(cells)), pd.concat([given, pd.Series(telling, range(-len(telling), 0), name=cells.name)])
        parsed = kind.parse(both, table.decimal_mark, lambda bad, *words: complain(bad.iloc[own], *words)).iloc[own]
    else:
        parsed = kind.parse(given, table.decimal_mark, complain)
    if column.required and not column.may_be_empty:
        complain((parsed if is_id else given).isna(), "is not allowed here", "Fill it in, or remove the row.")
    return parsed


def _without_declared_codes(name: str, table: Table) -> Table:
    frame, notes = table.frame, dict(table.notes)
    for header in (header for header in table.missing if header in frame and header in SCHEMA[name]):
        numbers = read_numbers(without_missing_marks(frame[header]), table.decimal_mark, lambda bad, fault, cure: None)
        if (is_code := numbers.isin(table.missing[header])).any():
            frame = frame.assign(**{header: frame[header].mask(is_code)})
            notes[f"missing-value codes in {header} of the {name}"] = int(is_code.sum())
    return replace(table, frame=frame, notes=notes)


def parse_table(name: str, table: Table, problems: Problems) -> Table:
    """The table, or a batch of it, with standard headers and typed columns. The user's own columns pass through.

    An optional column with no values is left out.
    """
    table = _without_declared_codes(name, replace(table, frame=_with_standard_headers(name, table, problems)))
    if name == "trips":
        table = with_local_times(table, table.frame.columns.intersection(ENDS), problems)
        check_time_spelling(table, problems)
    frame = table.frame
    if frame.empty and name != "trips":
        problems.add_whole(table.source, "has no rows below its header", f"Add the {name}.")
    if name == "zones":
        require_few_zones(table.source, len(frame))
    for header, column in SCHEMA[name].items():
        if header not in frame:
            continue
        if isinstance(column.kind, Number) and header not in ("lon", "lat"):
            column = replace(column, kind=replace(column.kind, range_cure=code_cure(header)))
        frame[header] = parse_column(table, frame[header], column, problems)
        if not column.required and frame[header].isna().all():
            del frame[header]
    if name == "zones":
        check_degrees(replace(table, frame=frame), problems)
        frame = with_places(replace(table, frame=frame), problems)
    if name == "trips" and "depart" in frame and "arrive" in frame:
        frame["arrive"] = arrival_after_departure(frame)
    return Table(table.source, frame, notes=table.notes)
