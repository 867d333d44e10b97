"""Inferring who a trip was made with, where the survey did not ask."""

import numpy as np
import pandas as pd

from albatross_sim.survey.checks.unusable_days import MOST_TRIPS
from albatross_sim.survey.companions import named_members
from albatross_sim.survey.joint_trips import ROUTE
from albatross_sim.survey.links import are_worked_out, legs_of
from albatross_sim.survey.near_trips import SAME_TIME_MINUTES, near_pairs
from albatross_sim.vocabulary import Mode, Terms


def _matched(legs: pd.DataFrame) -> pd.Index:
    """The trips that another member makes too."""
    arrive, is_matched = legs["arrive"].to_numpy(), np.zeros(len(legs), bool)
    for one, other in near_pairs(legs, ROUTE, SAME_TIME_MINUTES):
        same = np.abs(arrive[one] - arrive[other]) <= SAME_TIME_MINUTES
        is_matched[one[same]] = is_matched[other[same]] = True
    return legs.index[is_matched]


def infer_party(trips: pd.DataFrame, persons: pd.DataFrame, modes: Terms[Mode]) -> pd.Series:
    """`household` where another member made the same trip, else `others` in a shared car, else `alone`.

    Where trips have `occupants` and `child_passengers`, these tell a shared car, and a child on board
    counts as the household's own if it has one. Nothing is inferred about members where the survey reports them.
    """
    legs = legs_of(trips, persons, modes)
    # A day with more trips is set aside anyway, and pairing them could take for ever.
    matched = _matched(legs[~legs["is_closed"] & (legs.groupby("person_id").cumcount() < MOST_TRIPS)])
    on_board = trips.reindex(columns=["occupants", "child_passengers"]).apply(pd.to_numeric, errors="coerce")
    has_child = legs["household"].isin(persons.loc[persons["age"] < 18, "household_id"])
    with_members = trips.index.isin(matched) | (~legs["is_closed"] & has_child & (on_board["child_passengers"] > 0))
    shared_car = legs["rides_along"] | (on_board["occupants"] > 1)
    party = np.select([with_members, shared_car], ["household", "others"], "alone")
    return pd.Series(party, trips.index, dtype="str")


def are_reported_with_members(trips: pd.DataFrame) -> pd.Series:
    """Whether or not a link comes of it, which takes the other member's diary too."""
    ids = trips.reindex(columns=["joint_id"])["joint_id"].astype("str")
    return (ids.notna() & ~are_worked_out(ids)) | trips.index.isin(named_members(trips).index)
