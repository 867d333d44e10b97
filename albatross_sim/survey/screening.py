"""Setting aside the days that cannot be used, and handing their weight to similar days."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from albatross_sim.survey.data import codes
from albatross_sim.vocabulary import DAY_END, OUTSIDE

MOST_TRIPS = 47
RAKING_ROUNDS = 10
NEEDED = ["depart", "arrive", "origin", "destination", "activity", "mode"]
EMPTY_CELL = "has a trip with an empty cell"


@dataclass(frozen=True)
class DayFault:
    # Which trips have it.
    trips: pd.Series
    column: str
    cure: str


def day_faults(trips: pd.DataFrame, home: pd.Series) -> dict[str, DayFault]:
    """What makes a day unusable. `trips` is sorted by person and time, and `home` is each trip's home zone."""
    by_person = trips.groupby("person_id", sort=False)
    number = by_person.cumcount()
    first, last = number == 0, by_person.cumcount(ascending=False) == 0
    starts_away = trips["origin"] != home
    if "origin_activity" in trips:
        starts_away |= trips["origin_activity"].fillna("home") != "home"
    ends_away = last & (trips["activity"] != "home")
    # A trip at 03:30 is read as 27:30, so the day's first trip comes last.
    leads_to_first = trips["destination"] == by_person["origin"].transform("first")
    too_early = ends_away & leads_to_first & (trips["depart"] >= 1440)
    backwards = (trips["arrive"] < trips["depart"]) | (trips["depart"] < by_person["arrive"].shift())
    broken = ~first & (trips["origin"] != by_person["destination"].shift())
    outside = (trips["origin"] == OUTSIDE) | (trips["destination"] == OUTSIDE)
    other_home = (trips["activity"] == "home") & (trips["destination"] != home)
    day_only = "Only days within 04:00 to 28:00 are modelled."
    return {
        EMPTY_CELL: DayFault(trips[NEEDED].isna().any(axis=1), "person_id", "Fill it in."),
        "sets out before 04:00": DayFault(too_early, "depart", day_only),
        "starts away from home": DayFault(first & starts_away, "origin", "Check home_zone, or add the first trip."),
        "ends away from home": DayFault(ends_away, "activity", "Add the trip home, if there was one."),
        "leaves the area": DayFault(outside, "destination", "Add a zone for the place, if the day matters."),
        "runs past 28:00": DayFault(trips["arrive"] > DAY_END, "arrive", day_only),
        "has trips that overlap or run backwards": DayFault(
            backwards, "depart", "Correct the times, or remove a repeated row."
        ),
        "has a trip that does not start where the last one ended": DayFault(
            broken, "origin", "Correct the zone, or add the missing trip."
        ),
        "goes home to another zone": DayFault(other_home, "destination", "Correct it, or the home_zone."),
        f"has more than {MOST_TRIPS} trips": DayFault(
            number >= MOST_TRIPS, "person_id", "Give one day a person, and trips, not stages."
        ),
    }


def unusable_days(trips: pd.DataFrame, home_zone: pd.Series) -> pd.Series:
    """The first reason why each unusable day cannot be used, by person id."""
    faults = day_faults(trips, trips["person_id"].map(home_zone))
    reasons = pd.concat([pd.Series(reason, trips["person_id"][fault.trips]) for reason, fault in faults.items()])
    return reasons[~reasons.index.duplicated()].astype("str")


def _totals(group: np.ndarray, weight: np.ndarray) -> np.ndarray:
    return np.bincount(group, weight)[group]


def adjusted_weights(persons: pd.DataFrame, trip_counts: np.ndarray, dropped: np.ndarray) -> np.ndarray:
    """Weights under which the days that remain stand in for the dropped ones too.

    Only travellers are ever dropped, so spreading their weight over everybody would lower the trip
    rate. The remaining travellers are raked to all travellers' totals by occupation and by number of trips.
    """
    weight = persons["weight"].to_numpy()
    travelled = (trip_counts > 0) & (weight > 0)
    kept = travelled & ~dropped
    adjusted = np.where(dropped, 0.0, weight)
    if not kept.any() or not (travelled & dropped).any():
        return adjusted
    # A number of trips that no usable day has goes to the next one up, or else to the highest.
    counts_kept = np.unique(trip_counts[kept])
    by_count = np.minimum(np.searchsorted(counts_kept, trip_counts), len(counts_kept) - 1)
    by_occupation = codes(persons["occupation"], persons["occupation"].unique())
    for group in (by_occupation, by_count) * RAKING_ROUNDS:
        adjusted[kept] *= _totals(group, weight * travelled)[kept] / _totals(group, adjusted * kept)[kept]
    return adjusted


def screen(households: pd.DataFrame, persons: pd.DataFrame, trips: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Persons and trips without the unusable days. `set_aside` tells why a person lost their diary."""
    home_zone = persons["household_id"].map(households.set_index("household_id")["home_zone"])
    reason = persons["person_id"].map(unusable_days(trips, home_zone.set_axis(persons["person_id"])))
    dropped = reason.notna().to_numpy()
    if not dropped.any():
        return persons, trips
    traveller = codes(trips["person_id"], persons["person_id"])
    trip_counts = np.bincount(traveller, minlength=len(persons))
    persons = persons.assign(
        has_diary=persons["has_diary"] & ~dropped,
        weight=adjusted_weights(persons, trip_counts, dropped),
        set_aside=reason.fillna(persons.get("set_aside", reason)).astype("str"),
        set_aside_trips=np.where(dropped, trip_counts, pd.to_numeric(persons.get("set_aside_trips", 0))),
    )
    return persons, trips[~dropped[traveller]].reset_index(drop=True)
