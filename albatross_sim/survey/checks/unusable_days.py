"""Setting aside the days that cannot be used, and handing their weight to similar days."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from albatross_sim.survey.checks.speeds import LONGEST_HOURS, SPEED_CURE, are_too_fast, are_too_slow, least_km
from albatross_sim.survey.data import Region, codes
from albatross_sim.tables.problems import Problems
from albatross_sim.vocabulary import DAY_END, OUTSIDE, Mode, Terms

MOST_TRIPS = 47
RAKING_ROUNDS = 10
MOST_DAYS_STOOD_FOR = 3
NEEDED = ["depart", "arrive", "origin", "destination", "activity", "mode"]
YOUNGEST_DRIVER = 14
EMPTY_CELL = "has a trip with an empty cell"
STARTS_AWAY, ENDS_AWAY, LEAVES = "starts away from home", "ends away from home", "leaves the area"
OTHER_HOME = "goes home to another zone"
OVERLAPS = "has trips that overlap or run backwards"
BROKEN = "has a trip that does not start where the last one ended"
OTHER_ACTIVITY = "has a trip that does not start from the last one's activity"
TOO_FAST, TOO_SLOW = "has a trip with an impossible speed", f"has a local trip of over {LONGEST_HOURS} hours"
CHILD_DRIVES = f"has a trip as a driver under {YOUNGEST_DRIVER}"

# Of the travellers' days. Nantes and Montevideo lose a tenth, and many may rightly leave a small area.
MOST_SET_ASIDE, MOST_FAULTY, FEWEST_REFUSED = 0.5, 0.25, 10
WRONG_HOME = "Most likely home_zone is the wrong column, or has other zones than the trips have."
LIKELY_CAUSES = {
    EMPTY_CELL: "Look for a column of the trips with many empty cells, or for codes that were made empty.",
    STARTS_AWAY: f"{WRONG_HOME} Also check that origin and destination are not exchanged.",
    ENDS_AWAY: "Most likely the trips home are missing, or their activity has another label than home.",
    LEAVES: "Add zones for the places where these people go, and check that the trips have the zones' ids.",
    OTHER_HOME: WRONG_HOME,
    OVERLAPS: "Most likely rows are repeated, several days or people share a person_id, or the times are misread.",
    BROKEN: "Most likely trips are missing, or origin or destination is the wrong column.",
    OTHER_ACTIVITY: "Most likely origin_activity is the wrong column, or is coded otherwise than activity.",
    TOO_FAST: SPEED_CURE,
    TOO_SLOW: "Most likely arrive is the wrong column, or AM and PM are mixed up.",
    CHILD_DRIVES: "Most likely passengers have a driver's mode, or age is not in years.",
}


@dataclass(frozen=True)
class DayFault:
    # Which trips have it.
    trips: pd.Series
    column: str
    cure: str


def are_loops(trips: pd.DataFrame) -> pd.Series:
    """The trips from home to home, such as a walk with the dog. `trips` is sorted by person and time."""
    before = trips.groupby("person_id", sort=False)["activity"].shift(fill_value="home")
    return (trips["activity"] == "home") & (before == "home")


def day_faults(
    trips: pd.DataFrame, home: pd.Series, age: pd.Series, zones: pd.DataFrame, modes: Terms[Mode]
) -> dict[str, DayFault]:
    """What makes a day unusable. `trips` is sorted by person and time, and `home` and `age` are by trip."""
    by_person = trips.groupby("person_id", sort=False)
    number = by_person.cumcount()
    first, last = number == 0, by_person.cumcount(ascending=False) == 0
    before = by_person["activity"].shift(fill_value="home")
    other_activity = trips.get("origin_activity", before).fillna(before) != before
    starts_away = (trips["origin"] != home) | other_activity
    ends_away = last & (trips["activity"] != "home")
    # A trip at 03:30 is read as 27:30, so the day's first trip comes last.
    leads_to_first = trips["destination"] == by_person["origin"].transform("first")
    too_early = ends_away & leads_to_first & (trips["depart"] >= 1440)
    backwards = (trips["arrive"] < trips["depart"]) | (trips["depart"] < by_person["arrive"].shift())
    broken = ~first & (trips["origin"] != by_person["destination"].shift())
    outside = (trips["origin"] == OUTSIDE) | (trips["destination"] == OUTSIDE)
    other_home = (trips["activity"] == "home") & (trips["destination"] != home)
    km = least_km(zones, trips)
    drives = trips["mode"].isin([mode.name for mode in modes if mode.kind == "drive"])
    lift = next(mode.name for mode in modes if mode.kind == "lift")
    day_only = "Only days within 04:00 to 28:00 are modelled."
    return {
        EMPTY_CELL: DayFault(trips[NEEDED].isna().any(axis=1), "person_id", "Fill it in."),
        "sets out before 04:00": DayFault(too_early, "depart", day_only),
        STARTS_AWAY: DayFault(first & starts_away, "origin", "Check home_zone, or add the first trip."),
        ENDS_AWAY: DayFault(ends_away, "activity", "Add the trip home, if there was one."),
        LEAVES: DayFault(outside, "destination", "Add a zone for the place, if the day matters."),
        "runs past 28:00": DayFault(trips["arrive"] > DAY_END, "arrive", day_only),
        OVERLAPS: DayFault(backwards, "depart", "Correct the times, or remove a repeated row."),
        BROKEN: DayFault(broken, "origin", "Correct the zone, or add the missing trip."),
        OTHER_HOME: DayFault(other_home, "destination", "Correct it, or the home_zone."),
        f"has more than {MOST_TRIPS} trips": DayFault(
            number >= MOST_TRIPS, "person_id", "Give one day a person, and trips, not stages."
        ),
        OTHER_ACTIVITY: DayFault(
            ~first & other_activity,
            "origin_activity",
            "Correct one of the two, or add the missing trip. A round trip from home has the activity home.",
        ),
        TOO_FAST: DayFault(
            are_too_fast(trips, km, modes), "mode", "Check the mode, the times, the zones and any distance_km."
        ),
        TOO_SLOW: DayFault(
            are_too_slow(trips, km) & ~are_loops(trips), "arrive", "Check the times, and AM against PM."
        ),
        CHILD_DRIVES: DayFault(drives & (age < YOUNGEST_DRIVER), "mode", f"Write {lift} for those who ride along."),
    }


def unusable_days(
    trips: pd.DataFrame, home: pd.Series, age: pd.Series, zones: pd.DataFrame, modes: Terms[Mode]
) -> pd.Series:
    """The first reason why each unusable day cannot be used, by person id."""
    faults = day_faults(trips, home, age, zones, modes)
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
    # A number of trips that too few usable days have goes to the next one up, or else to the highest.
    usable, lost = (np.bincount(trip_counts, own) for own in (kept, travelled & dropped))
    counts_kept = np.flatnonzero((usable > 0) & (lost <= MOST_DAYS_STOOD_FOR * usable))
    counts_kept = counts_kept if len(counts_kept) else np.flatnonzero(usable)[-1:]
    by_count = np.minimum(np.searchsorted(counts_kept, trip_counts), len(counts_kept) - 1)
    by_occupation = codes(persons["occupation"], persons["occupation"].unique())
    for group in (by_occupation, by_count) * RAKING_ROUNDS:
        adjusted[kept] *= _totals(group, weight * travelled)[kept] / _totals(group, adjusted * kept)[kept]
    return adjusted


def screen(region: Region, trips: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Persons and trips without the unusable days. `set_aside` tells why a person lost their diary."""
    persons, traveller = region.persons, codes(trips["person_id"], region.persons["person_id"])
    home_zone = persons["household_id"].map(region.households.set_index("household_id")["home_zone"])
    home, age = (facts.take(traveller).set_axis(trips.index) for facts in (home_zone, persons["age"]))
    reason = persons["person_id"].map(unusable_days(trips, home, age, region.zones, region.vocabulary.modes))
    dropped = reason.notna().to_numpy()
    if not dropped.any():
        return persons, trips
    trip_counts = np.bincount(traveller, minlength=len(persons))
    persons = persons.assign(
        has_diary=persons["has_diary"] & ~dropped,
        weight=adjusted_weights(persons, trip_counts, dropped),
        set_aside=reason.fillna(persons.get("set_aside", reason)).astype("str"),
        set_aside_trips=np.where(dropped, trip_counts, pd.to_numeric(persons.get("set_aside_trips", 0))),
    )
    return persons, trips[~dropped[traveller]].reset_index(drop=True)


def refuse_many_set_aside(persons: pd.DataFrame, trips: pd.DataFrame, source: str, problems: Problems) -> None:
    """The days that are left would be too unlike the others to stand in for them. The tables are screened."""
    reasons = persons.reindex(columns=["set_aside"])["set_aside"].value_counts()
    days, faults = reasons.sum() + trips["person_id"].nunique(), reasons.drop(LEAVES, errors="ignore")
    for counted, most in ((faults, MOST_FAULTY), (reasons, MOST_SET_ASIDE)):
        if counted.sum() >= FEWEST_REFUSED and counted.sum() > most * days:
            reason = str(counted.index[0])
            fault = (
                f"has too few usable days: {reasons.sum():,} of the {days:,} with trips ({reasons.sum() / days:.0%}) "
                f"would be set aside, {counted.iloc[0]:,} of them because the day {reason}"
            )
            problems.add_whole(source, fault, LIKELY_CAUSES.get(reason, "Check the times, and give a person one day."))
            return
