"""The headline figures and charts of a run, from its `summary.json`."""

from itertools import pairwise
from typing import Any

import numpy as np

from albatross_sim.report.charts import DAY, Curves, Figure, Row, Rows, bars, curves, split_bar
from albatross_sim.report.style import (
    ACTIVITY_COLOURS,
    ACTIVITY_GROUPS,
    INK,
    MODE_COLOURS,
    number,
    percent,
    ratio,
    words,
)
from albatross_sim.vocabulary import DAY_END, clock

Summary = dict[str, Any]
TIME_USES = {name: group for name, group in ACTIVITY_GROUPS.items() if name != "Home"} | {"Travel": (INK, ("travel",))}
TIME_USE_COLOURS = {name: colour for name, (colour, _) in TIME_USES.items()}
COLOURS = {words(name): colour for name, colour in (MODE_COLOURS | ACTIVITY_COLOURS).items()}


def _in_words(table: dict[str, Any]) -> dict[str, Any]:
    return {words(name): value for name, value in table.items()}


def headlines(summary: Summary) -> list[Figure]:
    people, trips, km = summary["people"], summary["trips"], summary["km"]
    car_trips, car_km = summary["trips_by_mode"].get("car", 0), summary["km_by_mode"].get("car", 0)
    minutes, hours_out = summary["travel_minutes"], ratio(summary["minutes_out"], 60 * people)
    return [
        Figure("People", number(people), f"{percent(summary['stay_home_share'] or 0)} stay at home"),
        Figure("Trips per person", number(ratio(trips, people), 2), f"{number(trips)} in all"),
        Figure("Kilometres per person", number(ratio(km, people), 1), f"{number(ratio(km, trips), 1)} a trip"),
        Figure("Minutes of travel each", number(ratio(minutes, people)), f"{number(ratio(minutes, trips))} a trip"),
        Figure("Trips as car driver", percent(car_trips, trips), f"{number(car_km)} km driven"),
        Figure("Hours out of home", number(hours_out, 1), "each, with travel"),
    ]


def time_use_shares(summary: Summary) -> dict[str, np.ndarray]:
    """Per cent of people at each time, by what they do away from home."""
    people = summary["time_use"]["people"]
    return {
        name: 100 * np.sum([people[one] for one in members], axis=0) / (summary["people"] or 1)
        for name, (_, members) in TIME_USES.items()
    }


def quarter_hours(summary: Summary) -> dict[str, float]:
    return {clock(minute): DAY(minute) for minute in summary["time_use"]["minutes"]}


def time_use(summary: Summary) -> Curves:
    title, note = "Time use through the day", "Per cent of people. The others are at home."
    x, series = quarter_hours(summary), time_use_shares(summary)
    return curves(title, note, x, series, TIME_USE_COLOURS, stacked=True, unit="%", decimals=1)


def half_hours(summary: Summary) -> dict[str, float]:
    edges = [*summary["departures"]["minutes"], DAY_END]
    return {f"{clock(a)} to {clock(b)}": DAY((a + b) / 2) for a, b in pairwise(edges) if b > a}


def departures(summary: Summary) -> Curves:
    series = _in_words(summary["departures"]["trips"])
    return curves(
        "Departures", "Trips that start in each half hour.", half_hours(summary), series, COLOURS, stacked=True
    )


def mode_by_distance(summary: Summary) -> Rows:
    edges, trips = summary["mode_by_distance"]["km_edges"], _in_words(summary["mode_by_distance"]["trips"])
    bands = [*(f"{low:g} to {high:g} km" for low, high in pairwise(edges)), f"{edges[-1]:g} km or more"]
    rows = []
    for position, band in enumerate(bands):
        own = {mode: counts[position] for mode, counts in trips.items()}
        rows.append(Row(band, split_bar(band, own, COLOURS, "trips"), percent(sum(own.values()), summary["trips"], 0)))
    note = "Per cent of the trips of each length. On the right, that length's share of all trips."
    return Rows("Mode by distance", note, rows, {mode: COLOURS[mode] for mode in trips})


def mode_shares(summary: Summary) -> list[Rows]:
    return [
        bars("Trips by mode", "", _in_words(summary["trips_by_mode"]), COLOURS, "trips"),
        bars("Kilometres by mode", "", _in_words(summary["km_by_mode"]), COLOURS, "km"),
    ]


def activity_shares(summary: Summary) -> Rows:
    trips = {name: count for name, count in summary["trips_by_activity"].items() if name != "home" and count}
    ranked = dict(sorted(trips.items(), key=lambda item: -item[1]))
    return bars("Trips by purpose", "Trips home are left out.", _in_words(ranked), COLOURS, "trips")
