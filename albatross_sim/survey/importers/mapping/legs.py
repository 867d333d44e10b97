"""Joining the legs of a journey, such as a walk, a bus ride and another walk, into one trip."""

import numpy as np
import pandas as pd

from albatross_sim.survey.diary_days import diary_ids
from albatross_sim.survey.importers.mapping.settings import Legs
from albatross_sim.survey.importers.mapping.sources import Notes, joined
from albatross_sim.tables.expression_columns import Columns
from albatross_sim.tables.expressions import evaluate
from albatross_sim.tables.grid import plain_name
from albatross_sim.vocabulary import Vocabulary

# What puts the legs in order.
ORDERING = ("person_id", "diary_day", "depart", "arrive", "duration")
# By column, the flag of `arranged` for the legs that it is read on. Stops on the way need no zone and no activity.
READ_ON = {"origin": "is_first", "origin_activity": "is_first", "destination": "is_last", "activity": "is_arrival"}


def _in_order(legs: pd.DataFrame) -> pd.DataFrame:
    """By time. A person with a leg that has no departure keeps the order of the file."""
    is_timed = legs["depart"].notna().groupby(legs["person_id"], dropna=False).transform("all")
    keys = legs[["depart", "arrive"]].where(is_timed).assign(person_id=legs["person_id"])
    return legs.loc[keys.sort_values(["person_id", "depart", "arrive"], kind="stable").index]


def _leads_on(legs: pd.DataFrame, longest_wait: float) -> pd.Series:
    """Whether the next row could be the same journey's next leg."""
    following = legs.shift(-1)
    wait = following["depart"] - legs["arrive"]
    is_repeat = (wait < 0) & (following["arrive"] <= legs["arrive"])
    return (following["person_id"] == legs["person_id"]) & ~(wait > longest_wait) & ~is_repeat


def arranged(settings: Legs, source: Columns, made: pd.DataFrame) -> pd.DataFrame:
    """The rows in the order of travel, each with the number of its trip and the flags of READ_ON."""
    legs = made.reindex(columns=list(ORDERING))
    legs["person_id"] = diary_ids(legs[["person_id", "diary_day"]].astype("str"))
    legs = _in_order(legs.assign(arrive=legs["arrive"].fillna(legs["depart"] + legs["duration"])))
    if settings.continues:
        continues = pd.Series(np.abs(evaluate(settings.continues, source)) > 0, source.row_numbers)[legs.index]
        trip = (~(continues & _leads_on(legs, settings.longest_wait))).shift(fill_value=False).cumsum()
    else:
        for name in settings.trip:
            source.refuse(source.is_empty(name), name, "does not say which trip this leg is part of", "Fill it in.")
        continues = pd.Series(False, legs.index)
        trip = legs.groupby(["person_id", joined(source, settings.trip, " | ").rename(None)], dropna=False).ngroup()
    is_last = ~trip.duplicated(keep="last")
    return pd.DataFrame(
        {"trip": trip, "is_first": ~trip.duplicated(), "is_last": is_last, "is_arrival": is_last & ~continues}
    )


def _main_legs(legs: pd.DataFrame, trip: pd.Series, prefer: list[str], vocabulary: Vocabulary) -> pd.Index:
    """For each trip in turn, the longest leg by the mode that ranks highest."""
    usual = [mode.name for mode in sorted(vocabulary.modes, key=lambda mode: mode.precedence)]
    preferred = [vocabulary.modes.names[code] for name in prefer for code in vocabulary.modes.family(plain_name(name))]
    ranks = {name: rank for rank, name in enumerate(dict.fromkeys([*preferred, *usual]))}
    keys = {"trip": trip, "rank": legs["mode"].map(ranks), "km": legs.get("distance_km", 0)}
    ranked = pd.DataFrame(keys).assign(minutes=legs["arrive"] - legs["depart"])
    return ranked.sort_values(list(ranked), ascending=[True, True, False, False]).drop_duplicates("trip").index


def joined_legs(
    legs: pd.DataFrame, arrangement: pd.DataFrame, settings: Legs, vocabulary: Vocabulary, notes: Notes
) -> pd.DataFrame:
    """A row for each trip, under the row number of its last leg. Who came along is taken from the main leg."""
    arrangement = arrangement[arrangement.index.isin(legs.index)].sort_values("trip", kind="stable")
    legs, trip = legs.loc[arrangement.index], arrangement["trip"]
    first, last = legs[arrangement["is_first"]], legs[arrangement["is_last"]]
    trips = legs.loc[_main_legs(legs, trip, settings.prefer, vocabulary)].set_axis(last.index)
    for end, columns in (
        (first, ["depart", "origin", "origin_activity"]),
        (last, ["arrive", "destination", "activity"]),
    ):
        for column in legs.columns.intersection(columns):
            trips[column] = end[column].set_axis(last.index)
    sizes = trip.groupby(trip).size().to_numpy()
    if "distance_km" in legs:
        trips["distance_km"] = legs["distance_km"].groupby(trip).sum(skipna=False).to_numpy()
    # The leg with no answer may well be the main one.
    for column in legs.columns.intersection(["mode", "distance_km"]):
        known = legs[column].groupby(trip).count().to_numpy()
        trips[column] = trips[column].where(known == sizes)
        notes.count(f"trips left with no {column}, because a leg has none", ((known > 0) & (known < sizes)).sum())
    notes.count("legs that were joined into trips", sizes[sizes > 1].sum())
    notes.count("trips made of several legs", (sizes > 1).sum())
    unfinished = arrangement["is_last"] & ~arrangement["is_arrival"]
    notes.count("trips left with no activity, because no leg follows their change of mode", unfinished.sum())
    return trips.sort_index()
