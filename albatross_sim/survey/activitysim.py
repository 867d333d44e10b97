"""An ActivitySim model's population, land use and skims, named as in its prototype_mtc example."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from albatross_sim.errors import InputError
from albatross_sim.omx import open_omx
from albatross_sim.region.skims import UNREACHABLE, Skims
from albatross_sim.survey.cells import Id, Kind, Number
from albatross_sim.survey.data import Region
from albatross_sim.survey.files import find_table, plain_name, read_table
from albatross_sim.survey.folders import region_from_tables
from albatross_sim.survey.problems import Problems, Table
from albatross_sim.survey.schema import Column, parse_column
from albatross_sim.survey.skim_files import SETTINGS_FILE, find_skims, read_skims
from albatross_sim.survey.skim_settings import SkimSettings
from albatross_sim.vocabulary import CAR, MODES

ZONE, HOUSEHOLD = ("zone_id", "taz", "zone"), ("household_id", "hhid")
# By `ptype`, from 1.
OCCUPATIONS = ("full_time", "part_time", "student", "other", "retired", "pupil", "pupil", "other")
SIZES = {
    "grocery": ("retempn",), "shopping": ("retempn",), "service": ("retempn", "fpsempn"), "medical": ("herempn",),
    "leisure": ("retempn", "herempn"), "education": ("age0519", "hsenroll", "collfte", "collpte"),
}  # fmt: skip
PERIOD_LABELS = {"early": "EA", "am_peak": "AM", "midday": "MD", "pm_peak": "PM", "evening": "EV"}
TRANSIT_PARTS = [f"WLK_TRN_WLK_{part}__{{period}}" for part in ("IVT", "IWAIT", "XWAIT", "WACC", "WAUX", "WEGR")]
WALK_KM_PER_HOUR, BIKE_KM_PER_HOUR = 4.8, 19.3
HOURS_PARKED = 2


@dataclass(frozen=True)
class _Source:
    table: Table
    problems: Problems

    @classmethod
    def read(cls, folder: Path, name: str, keys: Iterable[str], problems: Problems) -> "_Source":
        if (path := find_table(folder, name)) is None:
            raise InputError(f"{folder} has no {name}.csv or {name}.parquet. Name the model's data folder.")
        table = read_table(path, list(keys))
        return cls(replace(table, frame=table.frame.rename(columns=plain_name)), problems)

    def optional(self, kind: Kind, *names: str) -> pd.Series | None:
        """The first of these columns that the table has."""
        table = self.table
        if (name := next((name for name in names if name in table.frame), None)) is None:
            return None
        return parse_column(table, table.frame[name], Column(kind), self.problems)

    def column(self, kind: Kind, *names: str) -> pd.Series:
        if (values := self.optional(kind, *names)) is None:
            raise InputError(f"{self.table.source} has no column {' or '.join(names)}. Add or rename one.")
        return values

    def translated(self, columns: dict[str, pd.Series | None]) -> Table:
        frame = pd.DataFrame({name: values for name, values in columns.items() if values is not None})
        return Table(self.table.source, frame)


def _zones(land: _Source) -> Table:
    columns = {
        "zone_id": land.column(Id(), *ZONE),
        "district": land.optional(Id(), "district", "sd", "county"),
        "lon": land.optional(Number(-180, 180), "lon", "longitude"),
        "lat": land.optional(Number(-90, 90), "lat", "latitude"),
        "population": land.optional(Number(), "hhpop", "totpop"),
        "households": land.optional(Number(), "tothh"),
        "jobs": land.optional(Number(), "totemp"),
    }
    for activity, names in SIZES.items():
        if parts := [part for name in names if (part := land.optional(Number(), name)) is not None]:
            columns[f"size_{activity}"] = sum(parts)
    if (cents_an_hour := land.optional(Number(), "prkcst")) is not None:
        columns["parking_cost"] = (cents_an_hour * HOURS_PARKED / 100).round(2)
    return land.translated(columns)


def _households(source: _Source) -> Table:
    rate = source.optional(Number(1e-9, 1), "sample_rate")
    columns = {
        "household_id": source.column(Id(), *HOUSEHOLD),
        "home_zone": source.column(Id(), "home_zone_id", *ZONE),
        "cars": source.column(Number(0, 50, whole=True), "auto_ownership", "vehicl"),
        "income": source.optional(Number(-np.inf), "income"),
        "weight": None if rate is None else 1 / rate,
    }
    return source.translated(columns)


def _persons(source: _Source) -> Table:
    kind = source.column(Number(1, len(OCCUPATIONS), whole=True), "ptype")
    places = (source.optional(Id(), name) for name in ("workplace_zone_id", "school_zone_id"))
    work, school = (pd.Series(index=kind.index, dtype="str") if place is None else place for place in places)
    usual = work.where(kind <= 2, school)
    columns = {
        "person_id": source.column(Id(), "person_id", "perid"),
        "household_id": source.column(Id(), *HOUSEHOLD),
        "age": source.column(Number(0, 125), "age"),
        "sex": source.column(Number(1, 2, whole=True), "sex").map({1: "male", 2: "female"}),
        "occupation": kind.map(dict(enumerate(OCCUPATIONS, 1))),
        "work_zone": usual.mask(usual == "-1"),
    }
    return source.translated(columns)


def _usual_settings(path: Path) -> SkimSettings:
    with open_omx(path) as omx:
        names = set(omx.names)

    def periods(name: str) -> dict[str, str]:
        return {ours: theirs for ours, theirs in PERIOD_LABELS.items() if name.format(period=theirs) in names}

    modes = {
        "car": {"time": "SOV_TIME__{period}", "distance": "DIST", "periods": periods("SOV_TIME__{period}")},
        "transit": {"time": TRANSIT_PARTS, "time_unit": "hundredths", "periods": periods(TRANSIT_PARTS[0])},
        "bike": {"distance": "DISTBIKE" if "DISTBIKE" in names else "DIST", "km_per_hour": BIKE_KM_PER_HOUR},
        "walk": {"distance": "DISTWALK" if "DISTWALK" in names else "DIST", "km_per_hour": WALK_KM_PER_HOUR},
    }
    if not periods("SOV_TIME__{period}"):
        raise InputError(
            f"{path} has no matrix such as SOV_TIME__MD. Name its matrices in a {SETTINGS_FILE} beside it."
        )
    if not periods(TRANSIT_PARTS[0]):
        del modes["transit"]
    return SkimSettings.model_validate({"file": path, "time_unit": "minutes", "distance_unit": "miles"} | modes)


def _with_terminal_times(skims: Skims, terminal: np.ndarray) -> Skims:
    """Surveys report the time from door to door."""
    extra = ((terminal[:, None] + terminal) / 2).astype(np.float32)
    by_car = tuple(np.minimum(matrix + extra, UNREACHABLE) for matrix in skims.minutes[CAR])
    return replace(skims, minutes={**skims.minutes, CAR: by_car})


def import_activitysim(folder: Path | str) -> Region:
    """A region from the folder that holds households, persons, land_use and skims.omx, or from its parent."""
    folder, problems = Path(folder), Problems()
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Name the model's data folder.")
    folder = folder / "data" if (folder / "data").is_dir() and not find_table(folder, "land_use") else folder
    if (path := find_skims(folder)) is None:
        raise InputError(f"{folder} has no skims.omx. Put it there, or name the file in a {SETTINGS_FILE}.")
    land = _Source.read(folder, "land_use", ZONE, problems)
    tables = {
        "zones": _zones(land),
        "households": _households(_Source.read(folder, "households", HOUSEHOLD, problems)),
        "persons": _persons(_Source.read(folder, "persons", HOUSEHOLD, problems)),
    }
    terminal = land.optional(Number(), "terminal")
    problems.raise_if_any()
    region = region_from_tables(tables, has_skims=True)
    zones, is_usual = region.zones, path.suffix.lower() == ".omx"
    skims, notes = read_skims(path, zones["zone_id"], _usual_settings(path) if is_usual else None)
    if is_usual and terminal is not None:
        skims = _with_terminal_times(skims, terminal.fillna(0).to_numpy()[tables["zones"].frame["zone_id"].argsort()])
    persons = region.persons.reindex(columns=["occupation", "work_zone"])
    commutes = persons["occupation"].isin(["full_time", "part_time", "student", "pupil"])
    notes |= {
        "persons with no licence data, who drive from 18": len(persons),
        "persons whose workplace or school will be drawn": int((commutes & persons["work_zone"].isna()).sum()),
        "zones with no coordinates, and so no maps": 0 if "lon" in zones else len(zones),
        f"zones with a parking cost inferred as {HOURS_PARKED} hours of PRKCST": int(
            zones.count().get("parking_cost", 0)
        ),
        "modes with no skims, whose times the model infers": len(MODES) - 1 - len(skims.minutes),
    }
    return replace(region, skims=skims, notes={note: count for note, count in notes.items() if count > 0})
