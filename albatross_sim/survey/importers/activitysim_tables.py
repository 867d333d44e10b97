"""An ActivitySim model's land use, households and persons, under the names that its examples give their columns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from albatross_sim.errors import InputError
from albatross_sim.tables.cells import Flag, Id, Kind, Number
from albatross_sim.tables.columns import Column, parse_column
from albatross_sim.tables.files import SUFFIXES, find_table, read_table
from albatross_sim.tables.grid import header_key
from albatross_sim.tables.problems import Problems, Table

MAZ, TAZ = ("MAZ", "MGRA", "maz_id"), ("TAZ", "taz_id")
ZONE, HOUSEHOLD = ("zone_id", *MAZ, *TAZ, "zone"), ("household_id", "HHID")
# What a table's file may be called, where it does not have the table's own name.
FILE_NAMES = {
    "land_use": r"(final_)?land_?use",
    "households": r"(final_|(combined_)?synthetic_)(households|hh)(_\d+)?",
    "persons": r"(final_|(combined_)?synthetic_)(persons|per)(_\d+)?",
    "maz": r"mazs",
}
HOUSEHOLD_POPULATION = ("HHPOP", "hhs_pop")
POPULATION = ("TOTPOP", "pop", "population", "total_pop")
HOUSEHOLDS = ("TOTHH", "tot_hhs", "hshld", "HH", "households", "total_hh")
JOBS = ("TOTEMP", "emp", "emp_total", "total_emp", "employment", "jobs")
INCOME = ("income", "hincp", "hhincadj", "hinc", "hh_income")
# Jobs and places. The first entry that the table has counts, and `+` adds up those of its columns that it has.
SECTORS = {
    "retail": ("RETEMPN", "RETEMP", "retail", "N4445", "e05_retail", "emp_retail"),
    "services": ("FPSEMPN", "service", "e09_finan+e17_othsvc", "OFFEMP", "N52+N81"),
    "health": ("HEREMPN", "N62", "e14_medfac+e15_hospit"),
    "recreation": ("HEREMPN", "N71+N72", "e16_leisure"),
    "school": ("AGE0519+HSENROLL", "EnrollPD+EnrollDS", "K_8+G9_12"),
    "college": ("COLLFTE+COLLPTE", "univ", "Univ_Enrollment", "COLLEGE"),
}
SIZES = {
    "grocery": ("retail",), "shopping": ("retail",), "service": ("retail", "services"), "medical": ("health",),
    "leisure": ("retail", "recreation"), "education": ("school", "college"),
}  # fmt: skip
HOURS_PARKED = 2
# By `ptype`, from 1.
OCCUPATIONS = ("full_time", "part_time", "student", "other", "retired", "pupil", "pupil", "other")
WORKERS = OCCUPATIONS[:2]
# Codes of the US census sample (PUMS). It gave SCHG 7 levels until 2007, and 16 since.
EMPLOYED_ESR, MOST_OF_THE_YEAR_WKW, FULL_TIME_HOURS = (1, 2, 4, 5), (1, 2, 3, 4), 35
OLD_LEVELS, OLD_COLLEGE, COLLEGE = 7, 6, 15
SCHOOL_AGE, WORKING_AGE, OLDEST_PUPIL, RETIRING_AGE = 6, 16, 19, 65
# The census records every larger loss as this. It is a real income, though it looks like a code for no answer.
LARGEST_LOSS = -9999
ANY_NUMBER = Number(-np.inf)


def find_file(folder: Path, name: str) -> Path | None:
    if path := find_table(folder, name):
        return path
    pattern = f"({FILE_NAMES[name]})({'|'.join(map(re.escape, SUFFIXES))})"
    found = sorted(path for path in folder.iterdir() if re.fullmatch(pattern, path.name.lower()))
    if len(found) > 1:
        raise InputError(f"{folder} has both {found[0].name} and {found[1].name}. Rename the one to read as {name}.")
    return found[0] if found else None


@dataclass(frozen=True)
class Source:
    """One of the model's tables. Its headers are matched without regard to case or underscores."""

    table: Table
    problems: Problems
    notes: dict[str, int]
    _read: set[str] = field(default_factory=set)

    @classmethod
    def read(cls, folder: Path, name: str, keys: Sequence[str], problems: Problems) -> "Source":
        if (path := find_file(folder, name)) is None:
            raise InputError(f"{folder} has no {name}.csv or {name}.parquet. Name the model's data folder.")
        return cls(read_table(path, keys), problems, {})

    def header(self, *names: str) -> str | None:
        """The first of these columns that the table has."""
        headers = {header_key(header): header for header in self.table.frame}
        return next((headers[key] for key in map(header_key, names) if key in headers), None)

    def optional(self, kind: Kind, *names: str) -> pd.Series | None:
        if (header := self.header(*names)) is None:
            return None
        self._read.add(header)
        return parse_column(self.table, self.table.frame[header], Column(kind), self.problems)

    def column(self, kind: Kind, *names: str) -> pd.Series:
        if (values := self.optional(kind, *names)) is None:
            raise InputError(f"{self.table.source} has no column {' or '.join(names)}. Add or rename one.")
        return values

    def or_empty(self, kind: Kind, *names: str) -> pd.Series:
        values = self.optional(kind, *names)
        return pd.Series(np.nan, self.table.frame.index) if values is None else values

    def total(self, entries: Sequence[str]) -> pd.Series | None:
        for entry in entries:
            if parts := [part for name in entry.split("+") if (part := self.optional(Number(), name)) is not None]:
                return sum(parts)
        return None

    @property
    def unread(self) -> list[str]:
        return [str(header) for header in self.table.frame if header not in self._read]

    def refuse_lookalikes(self, values: pd.Series | None, what: str, pattern: str, name: str) -> None:
        """A column that seems to hold what was not found must not be dropped."""
        if values is None and (alike := [header for header in self.unread if re.search(pattern, header_key(header))]):
            fault = f"has no column known to hold {what}, but it has {', '.join(alike)}"
            cure = f"Name the column that holds {what} {name}, or remove these columns if none does."
            self.problems.add_whole(self.table.source, fault, cure, alike[0])

    def translated(self, columns: dict[str, pd.Series | None]) -> Table:
        frame = pd.DataFrame({name: values for name, values in columns.items() if values is not None})
        return Table(self.table.source, frame, notes=self.notes)


def _parking_cost(land: Source) -> pd.Series | None:
    """In dollars."""
    cents = land.optional(Number(), "PRKCST")
    hourly = land.optional(Number(), "PARKRATE", "parking_hourly", "hparkcost") if cents is None else cents / 100
    if hourly is None:
        return None
    return np.fmin(hourly * HOURS_PARKED, land.or_empty(Number(), "parking_daily"))


def land_use(land: Source, has_group_quarters: bool) -> Table:
    """A row for each of the table's own zones, with `terminal` minutes beside our columns."""
    population, households = (land.optional(Number(), *names) for names in (HOUSEHOLD_POPULATION, HOUSEHOLDS))
    everybody = land.optional(Number(), *POPULATION) if population is None or has_group_quarters else None
    if everybody is not None and population is not None and households is not None:
        # Each resident of group quarters is listed as a household.
        households = households + (everybody - population).clip(lower=0)
    districts = (land.optional(Id(), name) for name in ("DISTRICT", "SD", "COUNTY", "county_id"))
    columns = {
        "zone_id": land.column(Id(), *ZONE),
        "district": next((ids.mask(ids == "-1") for ids in districts if ids is not None and (ids != "-1").any()), None),
        "lon": land.optional(Number(-180, 180), "lon", "longitude"),
        "lat": land.optional(Number(-90, 90), "lat", "latitude"),
        "population": population if everybody is None else everybody,
        "households": households,
        "jobs": land.optional(Number(), *JOBS),
        "parking_cost": _parking_cost(land),
        "terminal": land.optional(Number(), "TERMINAL", "terminal_time"),
    }
    sectors = {sector: land.total(entries) for sector, entries in SECTORS.items()}
    for activity, own in SIZES.items():
        if parts := [part for sector in own if (part := sectors[sector]) is not None and part.any()]:
            columns[f"size_{activity}"] = sum(parts)
    land.refuse_lookalikes(columns["population"], "the population", "pop", POPULATION[0])
    land.refuse_lookalikes(
        columns["households"], "the households", "(hhs?|households?|hh?s?h?lds?)(tot|total)?$", "TOTHH"
    )
    land.refuse_lookalikes(columns["jobs"], "all jobs", "emp(?!res)|job", JOBS[0])
    land.refuse_lookalikes(sectors["retail"], "the retail jobs", "retail|retemp|empret", "RETEMPN")
    land.refuse_lookalikes(columns["parking_cost"], "an hour's parking in cents", "pa?rk.*(co?st|rate|price)", "PRKCST")
    return land.translated(columns)


def in_group_quarters(source: Source) -> pd.Series:
    """By the census's code. Other models have a column of that name for other things."""
    return source.or_empty(Id(), "TYPEHUGQ", "TYPE").isin(["2", "3"])


def households(source: Source, zone_header: str, is_group: pd.Series) -> Table:
    """`zone_header` is the land use's name for its zones."""
    rate, income = source.optional(Number(1e-9, 1), "sample_rate"), source.optional(ANY_NUMBER, *INCOME)
    # The census asks the residents of group quarters about neither cars nor a household's income.
    cars = source.column(ANY_NUMBER, "auto_ownership", "VEHICL", "VEH", "cars", "vehicles", "autos")
    was_not_asked = is_group & ~(cars >= 0)
    cars = cars.mask(was_not_asked, 0)
    cure = "Write how many the household has, or import the final_households table of a run of ActivitySim."
    source.problems.add(source.table.source, str(cars.name), cars[cars < 0], "is not a number of cars", cure)
    source.notes["residents of group quarters with no count of cars, inferred to have none"] = int(was_not_asked.sum())
    columns = {
        "household_id": source.column(Id(), *HOUSEHOLD),
        "home_zone": source.column(Id(), *dict.fromkeys(["home_zone_id", zone_header, *ZONE])),
        "cars": cars,
        "income": None if income is None else income.mask(is_group & (income <= 0)).replace(LARGEST_LOSS, -10_000),
        "weight": None if rate is None else 1 / rate,
    }
    source.refuse_lookalikes(income, "the income", "^(hh?|household)?inc|income", INCOME[0])
    return source.translated(columns)


def _work_and_study(source: Source, age: pd.Series) -> tuple[pd.Series, pd.Series, pd.Series, pd.Series]:
    """Who works, who does so full time, who is enrolled, and who is at college."""
    if source.header("pemploy") and source.header("pstudent"):
        work, study = (source.column(Number(1, 4, whole=True), name) for name in ("pemploy", "pstudent"))
        return work <= 2, work == 1, study <= 2, study == 2
    if not all(map(source.header, ("ESR", "WKHP", "SCHG"))):
        raise InputError(
            f"{source.table.source} has no column ptype. Add it, or pemploy and pstudent, or the census's ESR, WKHP "
            "and SCHG, from which it is inferred."
        )
    status, hours, weeks, level = (source.or_empty(ANY_NUMBER, name) for name in ("ESR", "WKHP", "WKW", "SCHG"))
    works = status.isin(EMPLOYED_ESR)
    is_full_time = works & (hours >= FULL_TIME_HOURS) & (weeks.isin(MOST_OF_THE_YEAR_WKW) | weeks.isna())
    is_at_college = (level >= (OLD_COLLEGE if level.max() <= OLD_LEVELS else COLLEGE)) | (age > OLDEST_PUPIL)
    return works, is_full_time, level >= 1, (level >= 1) & is_at_college


def _occupations(source: Source, age: pd.Series) -> pd.Series:
    if (kind := source.optional(Number(1, len(OCCUPATIONS), whole=True), "ptype")) is not None:
        return kind.map(dict(enumerate(OCCUPATIONS, 1)))
    works, is_full_time, is_enrolled, is_at_college = _work_and_study(source, age)
    source.notes["persons with no ptype, whose occupation is inferred from their work, school and age"] = len(age)
    first_that_holds = [
        (age < SCHOOL_AGE, "other"),
        (age < WORKING_AGE, "pupil"),
        (is_full_time, "full_time"),
        (is_at_college, "student"),
        (is_enrolled, "pupil"),
        (works, "part_time"),
        (age >= RETIRING_AGE, "retired"),
    ]
    return pd.Series("other", age.index, "str").case_when(first_that_holds)


def persons(source: Source) -> Table:
    age = source.column(Number(0, 125), "age", "AGEP")
    occupation = _occupations(source, age)
    is_worker = occupation.isin(WORKERS)
    work, school = (source.or_empty(Id(), name).astype("str") for name in ("workplace_zone_id", "school_zone_id"))
    usual = work.where(is_worker, school)
    flag = source.optional(Flag(), "work_from_home")
    is_at_home = is_worker & (False if flag is None else flag.fillna(False).astype(bool))
    columns = {
        "person_id": source.column(Id(), "person_id", "PERID"),
        "household_id": source.column(Id(), *HOUSEHOLD),
        "age": age,
        "sex": source.column(Number(1, 2, whole=True), "sex").map({1: "male", 2: "female"}),
        "occupation": occupation,
        "licence": source.optional(Flag(), "has_license", "license", "licence"),
        "work_zone": usual.mask((usual == "-1") | is_at_home),
        "workplace": None if flag is None else pd.Series("home", age.index, "str").where(is_at_home),
    }
    return source.translated(columns)
