"""A part of a run, reduced to the numbers that a comparison needs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from albatross_sim.comparison.indicators import Emissions
from albatross_sim.errors import InputError
from albatross_sim.hashing import scramble, text_keys
from albatross_sim.runs.run import RunPart
from albatross_sim.vocabulary import (
    ACTIVITIES,
    CAR,
    DAY_END,
    DAY_START,
    HOME,
    MODES,
    OCCUPATIONS,
    PERIOD_STARTS,
    PERIODS,
    SEXES,
)

TRIP_COLUMNS = ("person_id", "depart", "arrive", "activity", "origin_activity", "mode", "distance_km", "cost")
IS_PEAK = np.isin(PERIODS, ("am_peak", "pm_peak"))
GRAMS_IN_A_TONNE = 1e6
# A trip leaves home, goes home, or runs between two stops.
PURPOSES = 3 * len(ACTIVITIES)
# Every trip takes a minute or more.
TRIP_KEYS = PURPOSES * (DAY_END - DAY_START)

# Plain arrays, since a DataFrame costs more than the arithmetic on a chunk.
Columns = dict[str, np.ndarray]


def rows_of(columns: Columns, which: np.ndarray) -> Columns:
    return {name: column[which] for name, column in columns.items()}


@dataclass(frozen=True)
class Digest:
    """The people who count, and their trips. Ids are replaced by 64-bit hashes.

    `persons` has `household`, `person`, `weight`, what groups go by, and each measure before weighting.
    `trips` has `household`, `person`, `mode` and `key`, which says what the trip is: the second from home to a shop.
    """

    persons: Columns
    trips: Columns

    @property
    def size(self) -> int:
        return len(self.persons["person"])


def _positions(values: pd.Series, labels: Sequence[str] | pd.Series) -> np.ndarray:
    """The position of each value among `labels`, or -1, without making a Python string of each."""
    found = pc.index_in(pa.array(values, pa.large_string()), value_set=pa.array(labels, pa.large_string()))
    return found.fill_null(-1).to_numpy().astype(np.int64)


def _known(part: RunPart, values: pd.Series, labels: Sequence[str] | pd.Series) -> np.ndarray:
    positions = _positions(values, labels)
    if (positions < 0).any():
        raise InputError(
            f"{part.folder} is damaged: {part.name} has the {values.name} '{values[positions < 0].iloc[0]}', "
            "which the rest of the run lacks. Simulate again."
        )
    return positions


def _trips(part: RunPart, person_ids: pd.Series) -> Columns:
    """As numbers, in the order of each person's day, so that equal days have exactly equal sums."""
    trips = part.table("trips", [*TRIP_COLUMNS, "charge"])
    labels = {"person_id": person_ids, "activity": ACTIVITIES, "origin_activity": ACTIVITIES, "mode": MODES}
    coded = {
        name: _known(part, trips[name], labels[name]) if name in labels else trips[name].to_numpy() for name in trips
    }
    return rows_of(coded, np.argsort(coded["person_id"] * (DAY_END + 1) + coded["depart"], kind="stable"))


def _trip_measures(trips: Columns, people: int, emissions: Emissions) -> Columns:
    person, mode, km = (trips[name] for name in ("person_id", "mode", "distance_km"))
    period = np.searchsorted(PERIOD_STARTS, trips["depart"], side="right") - 1

    def total(values: np.ndarray) -> np.ndarray:
        return np.bincount(person, values, people).astype(float)

    def count(which: np.ndarray) -> np.ndarray:
        return np.bincount(person[which], minlength=people).astype(np.int16)

    def split(code: np.ndarray, labels: Sequence[str], suffix: str, values: np.ndarray | None = None) -> Columns:
        sums = np.bincount(code * people + person, values, len(labels) * people)
        rows = sums.astype(np.int16 if values is None else float).reshape(len(labels), people)
        return {f"{label}_{suffix}": row for label, row in zip(labels, rows, strict=True)}

    tonnes_per_km = np.array([getattr(emissions, name) for name in MODES]) / GRAMS_IN_A_TONNE
    return {
        "trips": count(np.ones(len(person), bool)),
        "km": total(km),
        "travel_minutes": total(trips["arrive"] - trips["depart"]).astype(np.int16),
        "peak_departures": count(IS_PEAK[period]),
        "car_peak_departures": count(IS_PEAK[period] & (mode == CAR)),
        "evening_departures": count(period == PERIODS.index("evening")),
        "cost": total(trips["cost"]),
        "co2_tonnes": total(km * tonnes_per_km[mode]),
        "charge_revenue": total(trips["charge"]),
        **split(mode, MODES, "trips"),
        **split(mode, MODES, "km", km),
        **split(trips["activity"], ACTIVITIES, "trips"),
    }


def _trip_keys(trips: Columns) -> np.ndarray:
    person, before, after = (trips[name] for name in ("person_id", "origin_activity", "activity"))
    direction = np.select([before == HOME, after == HOME], [0, 1], 2)
    purpose = direction * len(ACTIVITIES) + np.where(after == HOME, before, after)
    kind = person * PURPOSES + purpose
    order = np.argsort(kind, kind="stable")
    position = np.arange(len(kind))
    ordinal = np.empty_like(position)
    ordinal[order] = position - np.maximum.accumulate(position * (np.diff(kind[order], prepend=-1) != 0))
    return (ordinal * PURPOSES + purpose).astype(np.int32)


def _label_keys(cells: pd.Series) -> np.ndarray:
    """Equal labels have equal keys in any run, and an empty cell has 0."""
    positions, labels = cells.factorize()
    return np.append(text_keys(labels.astype("str")).astype(np.uint32), np.uint32(0))[positions]


def _attributes(part: RunPart, persons: pd.DataFrame, zones: pd.DataFrame, districts: list[str]) -> Columns:
    households = part.table("households").reindex(columns=["household_id", "home_zone", "cars", "bikes", "income"])
    optional = persons.reindex(columns=["licence", "work_zone", "workplace", "day"])
    household = _known(part, persons["household_id"], households["household_id"])
    home = _known(part, households["home_zone"], zones["zone_id"])[household]
    district = _positions(zones["district"], districts) if "district" in zones else np.full(len(zones), -1)
    household_key = text_keys(households["household_id"])[household]
    return {
        "household": household_key,
        "person": scramble(household_key) ^ text_keys(persons["person_id"]),
        "home": text_keys(zones["zone_id"])[home],
        "district": district[home].astype(np.int32),
        "cars": households["cars"].to_numpy(np.int8)[household],
        "income": households["income"].to_numpy(float)[household],
        "bikes": households["bikes"].to_numpy(np.float32, na_value=np.nan)[household],
        **{name: _label_keys(optional[name]) for name in optional},
        "age": persons["age"].to_numpy(np.float32),
        "sex": _known(part, persons["sex"], SEXES).astype(np.int8),
        "occupation": _known(part, persons["occupation"], OCCUPATIONS).astype(np.int8),
    }


def digest(part: RunPart, zones: pd.DataFrame, districts: list[str], emissions: Emissions) -> tuple[Digest, int]:
    """The part's digest, and how many persons it leaves out because their weight is 0."""
    persons = part.table("persons")
    stays = part.table("activities", ["person_id", "activity", "start", "end", "weight"])
    trips = _trips(part, persons["person_id"])
    stayer = _known(part, stays["person_id"], persons["person_id"])
    # The weight of a day is 0 for someone who is not modelled, whatever the person's own.
    weight = np.zeros(len(persons))
    weight[stayer] = stays["weight"]
    at_home = np.bincount(stayer, (stays["end"] - stays["start"]) * (stays["activity"] == "home"), len(persons))
    columns = _attributes(part, persons, zones, districts) | _trip_measures(trips, len(persons), emissions)
    columns |= {
        "weight": weight,
        "people": np.ones(len(persons), np.int16),
        "minutes_out": (DAY_END - DAY_START - at_home).astype(np.int16),
    }
    counts, traveller = weight > 0, trips["person_id"]
    named_trips = {
        "household": columns["household"][traveller],
        "person": columns["person"][traveller],
        "key": _trip_keys(trips),
        "mode": trips["mode"].astype(np.int8),
    }
    return Digest(rows_of(columns, counts), rows_of(named_trips, counts[traveller])), int((~counts).sum())
