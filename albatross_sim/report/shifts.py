"""Where a scenario moves trips: between modes, and through the day."""

import numpy as np
import pandas as pd

from albatross_sim.report import run_charts
from albatross_sim.report.charts import Cell, Curves, Row, Rows, Table, curves, split_bar
from albatross_sim.report.run_charts import COLOURS, Summary
from albatross_sim.report.style import brief, number, words
from albatross_sim.vocabulary import MODES

SIDES = {mode: mode.capitalize() for mode in MODES} | {"none": "No trip"}


def switch_matrix(switches: pd.DataFrame) -> Table | None:
    trips = switches[switches["by"] == "all"].groupby(["from_mode", "to_mode"])["trips"].sum()
    if not trips.any():
        return None

    def cell(before: str, after: str) -> Cell:
        count = trips.get((before, after), 0)
        return Cell(
            "" if before == after else brief(round(count)), style="unsure" * (not count), shade=count / trips.max()
        )

    rows = [(label, [cell(before, after) for after in SIDES]) for before, label in SIDES.items()]
    note = "Trips that go from the row's mode to the column's. Car means as driver. 'No trip' is one dropped or added."
    return Table("From mode to mode", note, ["From", *SIDES.values()], rows)


def switchers(switches: pd.DataFrame) -> Rows:
    moved = switches[(switches["by"] == "occupation") & (switches[["from_mode", "to_mode"]] != "none").all(axis=1)]
    rows = []
    for group, own in moved.groupby("group", sort=False):
        trips = {words(mode): own["trips"][own["to_mode"] == mode].sum() for mode in MODES}
        rows.append(Row(words(group), split_bar(words(group), trips, COLOURS, "trips"), number(own["trips"].sum())))
    note = "The new mode of the trips that switch, in per cent. On the right, their number."
    return Rows("Who switches, and to what", note, rows, {words(mode): COLOURS[words(mode)] for mode in MODES})


def through_the_day(base: Summary, other: Summary) -> list[Curves]:
    trips = {
        words(mode): np.subtract(other["departures"]["trips"][mode], before)
        for mode, before in base["departures"]["trips"].items()
    }
    before, after = run_charts.time_use_shares(base), run_charts.time_use_shares(other)
    shares = {"Out of home": np.sum([after[name] - before[name] for name in after], axis=0)} | {
        name: after[name] - before[name] for name in ("Work", "Travel")
    }
    colours = {"Out of home": "#aa4499", "Work": "#6f96cc", "Travel": run_charts.TIME_USE_COLOURS["Travel"]}
    departures = "Change in departures", "Trips in each half hour, in the first replication."
    time_use = "Change in time use", "Percentage points of all people, in the first replication."
    return [
        curves(*departures, run_charts.half_hours(base), trips, COLOURS),
        curves(*time_use, run_charts.quarter_hours(base), shares, colours, decimals=2),
    ]
