"""Inferring who a trip was made with, where the survey did not ask."""

import numpy as np
import pandas as pd

from albatross_sim.vocabulary import Mode, Terms


def infer_party(trips: pd.DataFrame, persons: pd.DataFrame, modes: Terms[Mode]) -> pd.Series:
    """`household` where another member made the same trip, else `others` in a shared car, else `alone`.

    Where trips have `occupants` and `child_passengers`, these tell a shared car, and a child on board
    counts as the household's own if it has one.
    """
    household = trips["person_id"].map(persons.set_index("person_id")["household_id"])
    rides_along = trips["mode"].isin([mode.name for mode in modes if mode.rides_along])
    on_board = trips.reindex(columns=["occupants", "child_passengers"]).apply(pd.to_numeric, errors="coerce")
    has_child = household.isin(persons.loc[persons["age"] < 18, "household_id"])
    with_members = trips["joint_id"].notna() | (has_child & (on_board["child_passengers"] > 0))
    shared_car = rides_along | (on_board["occupants"] > 1)
    party = np.select([with_members, shared_car], ["household", "others"], "alone")
    return pd.Series(party, trips.index, dtype="str")
