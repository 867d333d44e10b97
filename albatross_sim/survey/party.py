"""Inferring who a trip was made with, where the survey did not ask."""

import numpy as np
import pandas as pd

from albatross_sim.survey.checks.unusable_days import MOST_TRIPS
from albatross_sim.vocabulary import Mode, Terms

SAME_TIME_MINUTES = 5


def _shared_trips(legs: pd.DataFrame) -> pd.Index:
    """The trips that another member makes too. Only neighbours in time are paired, so memory stays linear."""
    route = legs.groupby(["household", "origin", "destination", "way"], dropna=False, sort=False).ngroup()
    legs = legs.assign(route=route, person=legs["person_id"].factorize()[0]).sort_values(["route", "depart"])
    route, person, depart, arrive = (legs[name].to_numpy() for name in ("route", "person", "depart", "arrive"))
    shared, one, gap = np.zeros(len(legs), bool), np.arange(len(legs)), 0
    while len(one):
        gap += 1
        one = one[one + gap < len(legs)]
        one = one[(route[one] == route[one + gap]) & (depart[one + gap] - depart[one] <= SAME_TIME_MINUTES)]
        same = one[(person[one] != person[one + gap]) & (np.abs(arrive[one] - arrive[one + gap]) <= SAME_TIME_MINUTES)]
        shared[same] = shared[same + gap] = True
    return legs.index[shared]


def infer_party(trips: pd.DataFrame, persons: pd.DataFrame, modes: Terms[Mode]) -> pd.Series:
    """`household` where another member made the same trip, else `others` in a shared car, else `alone`.

    Where trips have `occupants` and `child_passengers`, these tell a shared car, and a child on board
    counts as the household's own if it has one.
    """
    household = trips["person_id"].map(persons.set_index("person_id")["household_id"])
    is_driven = trips["mode"].isin([mode.name for mode in modes if mode.kind == "drive"])
    rides_along = trips["mode"].isin([mode.name for mode in modes if mode.rides_along])
    legs = trips[["person_id", "origin", "destination", "depart", "arrive"]].assign(
        household=household, way=trips["mode"].mask(is_driven | rides_along, "by road")
    )
    # A day with more trips is set aside anyway, and pairing them could take for ever.
    shared = _shared_trips(legs[legs.groupby("person_id").cumcount() < MOST_TRIPS])
    on_board = trips.reindex(columns=["occupants", "child_passengers"]).apply(pd.to_numeric, errors="coerce")
    has_child = household.isin(persons.loc[persons["age"] < 18, "household_id"])
    with_members = trips.index.isin(shared) | (has_child & (on_board["child_passengers"] > 0))
    shared_car = rides_along | (on_board["occupants"] > 1)
    party = np.select([with_members, shared_car], ["household", "others"], "alone")
    return pd.Series(party, trips.index, dtype="str")
