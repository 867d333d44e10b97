"""What does not stop a run but deserves a look: unusable days, unlikely trips, weights and headers."""

from difflib import get_close_matches
from pathlib import Path

import numpy as np
import pandas as pd

from albatross_sim.survey.grid import plain_name
from albatross_sim.survey.problems import Problems, Table
from albatross_sim.survey.schema import SCHEMA
from albatross_sim.survey.screening import EMPTY_CELL, NEEDED, day_faults

# Door to door. Each is beyond a runner, a racing cyclist, an empty motorway or a fast train.
FASTEST_KM_PER_HOUR = {"walk": 18, "bike": 50, "car": 180, "passenger": 180, "transit": 320}
# People round their times to five minutes.
ROUNDING_MINUTES = 5
LONGEST_LIKELY_MINUTES = 360
YOUNGEST_DRIVER = 14
HEAVIEST_OVER_MEDIAN = 20
MOST_STAYING_HOME = 0.5
OWN_OUTPUT = ("set_aside", "set_aside_trips", "occupants", "child_passengers")


def report_unusable_days(trips: Table, home: pd.Series, found: Problems) -> None:
    """Every fault of the days that are set aside. `trips` is sorted by person and time."""
    frame = trips.frame
    faults = day_faults(frame, home)
    # An empty cell would pass for a broken chain too.
    is_whole = ~frame["person_id"].isin(frame["person_id"][faults.pop(EMPTY_CELL).trips])
    for column in NEEDED:
        found.add(
            trips.source, column, frame[column][frame[column].isna()].sort_index(), "spoils the day", "Fill it in."
        )
    for reason, fault in faults.items():
        persons = frame["person_id"][fault.trips & is_whole].sort_index()
        found.add(trips.source, fault.column, persons, f"is a person whose day {reason}", fault.cure)


def doubt_trips(trips: Table, least_km: pd.Series, age: pd.Series, found: Problems) -> None:
    """`least_km` is the shortest that each trip can be, going by its zones."""
    frame = trips.frame.sort_index()
    minutes = frame["arrive"] - frame["depart"]
    km = np.fmax(least_km.reindex(frame.index), frame.get("distance_km", np.nan))
    speed = (60 * km / (minutes + ROUNDING_MINUTES)).where(minutes >= 0)
    for mode, fastest in FASTEST_KM_PER_HOUR.items():
        too_fast = speed[(frame["mode"] == mode) & (speed > fastest)].map("{:.0f} km/h".format)
        fault = f"is an impossible speed by {mode}"
        found.add(trips.source, "mode", too_fast, fault, "Check the mode, the times, the zones and any distance_km.")
    too_long = minutes[minutes > LONGEST_LIKELY_MINUTES].map("{:.0f} minutes".format)
    found.add(trips.source, "arrive", too_long, "is very long for a trip", "Check the times, and AM against PM.")
    children = frame["person_id"][(frame["mode"] == "car") & (age.reindex(frame.index) < YOUNGEST_DRIVER)]
    fault = f"drives, and is under {YOUNGEST_DRIVER}"
    found.add(trips.source, "mode", children, fault, "Write passenger for those who ride along.")

    by_person = frame.groupby("person_id", sort=False)
    opens_at_night = (by_person.cumcount() == 0) & (frame["depart"] >= 1440) & (frame["activity"] != "home")
    moved = frame["person_id"][opens_at_night & (by_person["depart"].transform("last") < 1440)]
    fault = "is a person whose first row is before 04:00, and is taken as the night that ends the day"
    found.add(trips.source, "depart", moved, fault, "Remove the trips if they belong to the day before.")


def doubt_staying_home(persons: Table, trips: Table, found: Problems) -> None:
    has_diary = persons.frame.get("has_diary", pd.Series(True, persons.frame.index)).fillna(True).astype(bool)
    stayed = ~persons.frame["person_id"][has_diary].isin(trips.frame["person_id"])
    if stayed.mean() > MOST_STAYING_HOME:
        fault = f"has no trips for {stayed.mean():.0%} of the persons with a diary, who count as staying home"
        cure = f"Check that it is whole, and set has_diary to false in {persons.source} for those not asked."
        found.add_whole(trips.source, fault, cure, "person_id")


def doubt_weights(table: Table, found: Problems) -> None:
    if "weight" not in table.frame:
        return
    weight = table.frame["weight"]
    median = weight[weight > 0].median()
    fault = f"is over {HEAVIEST_OVER_MEDIAN} times the median weight of {median:.4g}"
    cure = "Check its decimal mark, and that it is no code for a missing value."
    found.add(table.source, "weight", weight[weight > HEAVIEST_OVER_MEDIAN * median], fault, cure)
    counted = table.frame.get("has_diary", pd.Series(True, weight.index)).fillna(True).astype(bool)
    found.add(
        table.source,
        "weight",
        weight[(weight == 0) & counted],
        "makes the row count for nothing",
        "Give it a weight, if it should count.",
    )


def doubt_empty_households(households: Table, persons: Table, found: Problems) -> None:
    ids = households.frame["household_id"].dropna()
    empty = ids[pd.Index(persons.frame["household_id"].unique()).get_indexer(ids) < 0]
    fault = f"has no members in {persons.source}"
    found.add(households.source, "household_id", empty, fault, "Add them, or remove the household.")


def doubt_unread_trips(folder: Path, found: Problems) -> None:
    """For a folder with no trips table, which passes as a region."""
    for path in sorted(folder.iterdir()):
        if "trip" in path.name.lower() and not path.name.startswith("."):
            found.add_whole(str(path), "is not read", f"Name it trips{path.suffix} if it holds the survey's trips.")


def doubt_headers(name: str, table: Table, found: Problems) -> None:
    """A misspelt optional column is carried along as the user's own, and has no effect."""
    absent = [header for header, column in SCHEMA[name].items() if header not in table.frame and not column.required]
    for header in table.frame.columns.difference([*SCHEMA[name], *OWN_OUTPUT]):
        if close := get_close_matches(plain_name(header), absent, n=1, cutoff=0.8):
            fault = f"has a column {header}, which is carried along and not used"
            found.add_whole(table.source, fault, f"Rename it {close[0]} if that is what it holds.", header)
