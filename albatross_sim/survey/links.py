"""Which trips the members of a household made together."""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from albatross_sim.survey.checks.unusable_days import MOST_TRIPS
from albatross_sim.vocabulary import Mode, Terms

SAME_TIME_MINUTES = 5


def _matching_pairs(legs: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The positions of two members' trips that match. Only neighbours in time are tried, so memory stays linear."""
    route = legs.groupby(["household", "origin", "destination", "way"], dropna=False, sort=False).ngroup().to_numpy()
    order = np.lexsort((legs["depart"], route))
    route, person = route[order], legs["person_id"].factorize()[0][order]
    depart, arrive = (legs[name].to_numpy()[order] for name in ("depart", "arrive"))
    pairs, one, gap = [np.empty((2, 0), int)], np.arange(len(legs)), 0
    while len(one):
        gap += 1
        one = one[one + gap < len(legs)]
        one = one[(route[one] == route[one + gap]) & (depart[one + gap] - depart[one] <= SAME_TIME_MINUTES)]
        same = one[(person[one] != person[one + gap]) & (np.abs(arrive[one] - arrive[one + gap]) <= SAME_TIME_MINUTES)]
        pairs.append(order[[same, same + gap]])
    first, second = np.hstack(pairs)
    return first, second


def infer_joint_ids(trips: pd.DataFrame, persons: pd.DataFrame, modes: Terms[Mode]) -> pd.Series:
    """An id for the trips that members made between the same zones, at the same time and in the same way."""
    is_driven = trips["mode"].isin([mode.name for mode in modes if mode.kind == "drive"])
    rides_along = trips["mode"].isin([mode.name for mode in modes if mode.rides_along])
    number = trips.groupby("person_id").cumcount()
    legs = trips[["person_id", "origin", "destination", "depart", "arrive"]].assign(
        household=trips["person_id"].map(persons.set_index("person_id")["household_id"]),
        way=trips["mode"].mask(is_driven | rides_along, "by road"),
        is_driven=is_driven,
        name=trips["person_id"] + "-t" + (number + 1).astype("str"),
    )
    # A day with more trips is set aside anyway, and pairing them could take for ever.
    legs = legs[number < MOST_TRIPS]
    first, second = _matching_pairs(legs)
    graph = coo_array((np.ones(len(first), bool), (first, second)), shape=(len(legs), len(legs)))
    legs = legs.assign(group=connected_components(graph, directed=False)[1] if len(legs) else [])
    # Nobody is on a trip twice, and a vehicle has one driver.
    legs = legs[~legs.duplicated(["group", "person_id"])]
    legs = legs[~(legs["is_driven"] & legs.duplicated(["group", "is_driven"]))]
    legs = legs[legs.duplicated("group", keep=False)]
    return legs.groupby("group")["name"].transform("first").reindex(trips.index).astype("str")
