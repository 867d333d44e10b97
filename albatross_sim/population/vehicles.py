"""How many vehicles households have, where their table may not say."""

from collections.abc import Iterable

import numpy as np

from albatross_sim.survey.data import Region, numbers_in
from albatross_sim.tables.ids import positions

# Few surveys count these, and most people can get one.
ONE_EACH_UNLESS_STATED = ("bikes",)


def vehicles_owned(people: Region, column: str) -> np.ndarray:
    """By household. Where the column or its cell is absent there are none, or else one for each member."""
    households = people.households
    stated = numbers_in(households, column)
    if column in ONE_EACH_UNLESS_STATED and np.isnan(stated).any():
        household = positions(people.persons["household_id"], households["household_id"])
        stated = np.where(np.isnan(stated), np.bincount(household, minlength=len(households)), stated)
    return np.nan_to_num(stated).astype(np.int64)


def with_motor_vehicles(people: Region, so_far: float = 0) -> float:
    """Add the weight of the households that have something to drive, a row at a time."""
    columns = {mode.vehicles for mode in people.vocabulary.modes if mode.kind == "drive" and mode.vehicles}
    has_one = people.households.reindex(columns=list(columns)).gt(0).any(axis=1)
    return float(np.cumsum(np.append(so_far, people.households["weight"] * has_one))[-1])


def share_of(part: float, whole: float) -> float:
    return round(part / whole, 4) if whole else 1.0


def car_share(parts: Iterable[Region]) -> float:
    """The share of households that have something to drive."""
    with_one = total = 0.0
    for people in parts:
        with_one, total = with_motor_vehicles(people, with_one), total + people.households["weight"].sum()
    return share_of(with_one, total)
