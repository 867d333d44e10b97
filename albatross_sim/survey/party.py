"""Inferring who a trip was made with, where the survey did not ask."""

import numpy as np
import pandas as pd

from albatross_sim.survey.screening import MOST_TRIPS

SAME_TIME_MINUTES = 5


def infer_party(trips: pd.DataFrame, persons: pd.DataFrame) -> pd.Series:
    """`household` where another member made the same trip, else `others` in a shared car, else `alone`.

    Where trips have `occupants` and `child_passengers`, these tell a shared car, and a child on board
    counts as the household's own if it has one.
    """
    household = trips["person_id"].map(persons.set_index("person_id")["household_id"])
    legs = trips[["person_id", "origin", "destination", "depart", "arrive"]].assign(
        household=household, way=trips["mode"].replace("passenger", "car"), trip=np.arange(len(trips))
    )
    # A day with more trips is set aside anyway, and pairing them could take for ever.
    within_limit = legs[legs.groupby("person_id").cumcount() < MOST_TRIPS]
    pairs = within_limit.merge(within_limit, on=["household", "origin", "destination", "way"])
    matched = pairs[
        (pairs["person_id_x"] != pairs["person_id_y"])
        & ((pairs["depart_x"] - pairs["depart_y"]).abs() <= SAME_TIME_MINUTES)
        & ((pairs["arrive_x"] - pairs["arrive_y"]).abs() <= SAME_TIME_MINUTES)
    ]
    on_board = trips.reindex(columns=["occupants", "child_passengers"]).apply(pd.to_numeric, errors="coerce")
    has_child = household.isin(persons.loc[persons["age"] < 18, "household_id"])
    with_members = legs["trip"].isin(matched["trip_x"]) | (has_child & (on_board["child_passengers"] > 0))
    shared_car = (trips["mode"] == "passenger") | (on_board["occupants"] > 1)
    party = np.select([with_members, shared_car], ["household", "others"], "alone")
    return pd.Series(party, trips.index, dtype="str")
