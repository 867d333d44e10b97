"""An audit of the links between the days of a household's members, from the tables alone.

It imports nothing from the rest of the package, so a fault in the scheduler cannot hide in both.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

# For a run whose modes do not state them.
USUAL_SEATS = 7
TRIP_COLUMNS = ["joint_id", "driver_id", "occupants", "party", "cost", "charge"]


def _positions(ids: pd.Series, known: pd.Index) -> np.ndarray:
    """-1 for an empty cell, and -2 for an id that is not known."""
    code, distinct = ids.factorize()
    found = known.get_indexer(distinct)
    return np.append(np.where(found < 0, -2, found), -1)[code]


class _Groups:
    """The rows that share each `joint_id`. Every answer is by row, and a row without an id is a group by itself."""

    def __init__(self, joint_ids: pd.Series) -> None:
        code, distinct = joint_ids.factorize()
        self.is_joint = code >= 0
        self.group = np.where(self.is_joint, code, len(distinct) + np.cumsum(~self.is_joint) - 1)
        self.size = self.count(np.ones(len(code), bool))

    def count(self, holds: np.ndarray) -> np.ndarray:
        return np.bincount(self.group[holds], minlength=len(self.group))[self.group]

    def one_of(self, values: np.ndarray, among: np.ndarray) -> np.ndarray:
        """The value of one of the group's rows that `among` marks, or -1."""
        chosen = np.full(len(self.group), -1)
        chosen[self.group[among]] = values[among]
        return chosen[self.group]

    def differ(self, *columns: pd.Series | np.ndarray) -> np.ndarray:
        differs = np.zeros(len(self.group), bool)
        for column in columns:
            code = np.full(len(self.group), -1)
            code[self.is_joint] = pd.factorize(column[self.is_joint])[0]
            differs |= code != self.one_of(code, self.is_joint)
        return self.count(differs) > 0

    def are_not_members(self, person: np.ndarray, household: np.ndarray) -> np.ndarray:
        """Whether they are anything but two or more members of one household, each once."""
        is_repeat = np.zeros(len(person), bool)
        is_repeat[self.is_joint] = pd.DataFrame({"group": self.group, "person": person})[self.is_joint].duplicated()
        return self.is_joint & ((self.size < 2) | (self.count(is_repeat) > 0) | self.differ(household[person]))


def _rides_along(mode: Mapping[str, Any]) -> bool:
    """A lift with a price of its own is a taxi."""
    return mode["kind"] == "lift" and mode.get("fare") is None and mode.get("cost_per_km") is None


def _trip_faults(
    trips: pd.DataFrame, person: np.ndarray, ids: pd.Index, household: np.ndarray, modes: Sequence[Mapping[str, Any]]
) -> dict[str, np.ndarray]:
    own = trips.reindex(columns=TRIP_COLUMNS)
    groups, mode = _Groups(own["joint_id"]), _positions(trips["mode"], pd.Index([each["name"] for each in modes]))
    # A mode that does not exist is left to the audit of speeds. Here it has an entry of its own, the last.
    mode = np.where(mode < 0, len(modes), mode)
    drives = np.array([*(each["kind"] == "drive" for each in modes), False])[mode]
    rides = np.array([*map(_rides_along, modes), False])[mode]
    seats = np.array([*(each.get("seats", USUAL_SEATS) for each in modes), 0])[mode]
    drivers = groups.count(drives)
    in_a_car = groups.count(drives | rides) == groups.size
    driver = np.where(rides, groups.one_of(person, drives), -1)
    named = _positions(own["driver_id"], ids)
    occupants = np.where(drives | (driver >= 0), groups.size, 0)
    # The first release did not say who was with whom.
    says_who = "joint_id" in trips
    return {
        "joint trip without two members of one household": groups.are_not_members(person, household),
        "joint trip at other times or zones": groups.differ(
            *(trips[name] for name in ("depart", "arrive", "origin", "destination"))
        ),
        "joint trip not in one vehicle": (drivers > 1) | (~in_a_car & groups.differ(mode)),
        "more occupants than seats": (drivers > 0) & (groups.size > groups.one_of(seats, drives)),
        "joint trip without the party household": groups.is_joint & (own["party"] != "household").to_numpy(),
        "wrong driver_id": named != driver,
        "wrong occupants": says_who & (own["occupants"].to_numpy(float, na_value=0) != occupants),
        "passenger alone": says_who & rides & (named == -1) & (own["party"] == "alone").to_numpy(),
        "passenger pays": rides & own[["cost", "charge"]].fillna(0).ne(0).any(axis=1).to_numpy(),
    }


def _activity_faults(stays: pd.DataFrame, person: np.ndarray, household: np.ndarray) -> dict[str, np.ndarray]:
    groups = _Groups(stays["joint_id"])
    return {
        "joint activity without two members of one household": groups.are_not_members(person, household),
        "joint activity of another kind, zone or time": groups.differ(
            *(stays[name] for name in ("activity", "zone", "start", "end"))
        ),
    }


def count_link_faults(
    activities: pd.DataFrame, trips: pd.DataFrame, persons: pd.DataFrame, modes: Sequence[Mapping[str, Any]]
) -> pd.Series:
    """How many persons' days have each kind of broken link. A sound run gives all zeros.

    `modes` are plain data, as in `run.json`.
    """
    ids, household = pd.Index(persons["person_id"]), persons["household_id"].factorize()[0]
    stays = activities.reindex(columns=["person_id", "activity", "zone", "start", "end", "joint_id"])
    stays = stays[stays["joint_id"].notna()]
    traveller, stayer = _positions(trips["person_id"], ids), _positions(stays["person_id"], ids)
    faults = {name: traveller[bad] for name, bad in _trip_faults(trips, traveller, ids, household, modes).items()}
    faults |= {name: stayer[bad] for name, bad in _activity_faults(stays, stayer, household).items()}
    return pd.Series({name: len(np.unique(who)) for name, who in faults.items()}, name="persons")
