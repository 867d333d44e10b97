"""A comparison's differences and their intervals, as figures, charts and tables."""

import math
from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from albatross_sim.comparison.indicators import Indicator, widest
from albatross_sim.comparison.subjects import Subjects
from albatross_sim.report.change import Change, changes_of
from albatross_sim.report.charts import Cell, Figure, Mark, Row, Rows, Scale, Table
from albatross_sim.report.findings import HEADLINES, Findings
from albatross_sim.report.style import FALL, MUTED, RISE, brief, number, words

LEGEND = {"Falls": FALL, "Rises": RISE, "Within noise": MUTED}
MOST_DISTRICTS = 24
DISTANCE_TIME_AND_COST = (
    "km", "inside_km", "car_km", "car_inside_km", "transit_km", "co2_tonnes", "travel_minutes", "minutes_out", "cost",
    "peak_departures", "car_peak_departures", "evening_departures",
)  # fmt: skip
BY_GROUP = (
    "car_km", "car_trips", "transit_trips", "trips", "travel_minutes", "minutes_out", "evening_departures", "cost",
    "charge_revenue",
)  # fmt: skip
HEADINGS = {"cars": "Household cars", "income": "Household income", "group": "Your groups"}


def headlines(findings: Findings) -> list[Figure]:
    return [
        Figure(label, one.short(one.change), f"{one.short_interval()}\n{one.verdict}")
        for label, one in findings.headlines().values()
    ]


def _marks(one: Change, scale: Scale) -> list[Mark]:
    low, middle, high = (scale(one.relative[0] * value) for value in (one.low, one.change, one.high))
    colour = MUTED if not one.is_sure else RISE if one.change > 0 else FALL
    low, high = max(low, 0), min(high, 100)
    bar = [Mark(low, high - low, colour, top=45, height=10)] if high > low else []
    return bar + [Mark(middle, 0, colour, shape="dot" if one.is_sure else "ring")] if 0 <= middle <= 100 else []


def _scale(changes: list[Change]) -> Scale:
    """Takes in every change. One very wide interval would squeeze the others, so it is cut at the edge."""
    points = np.nan_to_num([one.relative[0] * np.array([one.low, one.change, one.high]) for one in changes])
    reach = max(1.25 * np.abs(points[:, 1]).max(), 1.5 * np.median(np.abs(points).max(axis=1))) or 1
    low, high = np.clip([points.min(initial=0), points.max(initial=0)], -reach, reach).tolist()
    margin = 0.06 * (high - low) or 1
    return Scale(low - margin, high + margin)


def _intervals(title: str, note: str, labelled: Iterable[tuple[str, str, Change]]) -> Rows:
    """Each item has a heading, which may be empty, and a label."""
    items = list(labelled)
    scale = _scale([one for *_, one in items])
    rows = [
        Row(label, _marks(one, scale), one.short(one.change), one.verdict or one.short_interval(), one.tip(label), head)
        for head, label, one in items
    ]
    return Rows(title, note, rows, ticks=scale.ticks(lambda value: brief(value, True), 4.5), zero=scale(0))


def _unit_note(changes: list[Change]) -> str:
    unit = {"%": "per cent", " pt": "percentage points", "": "money a day"}[changes[0].relative[1]]
    is_any_new = any(math.isnan(one.relative[0]) for one in changes)
    return f"Change in {unit}{', or in number where the base has none' * is_any_new}."


def topics(changes: dict[str, Change], subjects: Subjects) -> list[Rows]:
    modes, activities = subjects.united.modes.names, subjects.united.activities.names
    listed = {
        "Trips by mode": ["trips", *map(subjects.mode_trips, modes)],
        "Mode shares": [f"{mode}_share" for mode in modes],
        "Distance, time and cost": widest(DISTANCE_TIME_AND_COST, changes),
        "Travelling together": ["car_occupancy", "trips_with_a_member", "lifts_by_a_member"],
        "Trips by purpose": [subjects.activity_trips(name) for name in activities if name != "home"],
    }
    found = {title: [changes[name] for name in names if name in changes] for title, names in listed.items()}
    return [
        _intervals(title, _unit_note(own), (("", one.label, one) for one in own)) for title, own in found.items() if own
    ]


def _by_group(own: pd.DataFrame, findings: Findings) -> Rows:
    headings = [HEADINGS.get(by, words(by)) for by in own["by"].mask(own["by"].duplicated(), "")]
    changes = changes_of(own, findings.comparison)
    return _intervals("By group", _unit_note(changes), zip(headings, map(words, own["group"]), changes, strict=True))


def _by_district(own: pd.DataFrame, findings: Findings) -> Rows:
    shown = own.loc[own["change"].abs().fillna(0).nlargest(MOST_DISTRICTS).index].sort_values(["percent", "change"])
    changes = changes_of(shown, findings.comparison)
    note = _unit_note(changes)
    if len(shown) < len(own):
        note += f" The {len(shown)} of {number(len(own))} districts with the largest change in amount."
    labels = map(findings.district, shown["group"])
    return _intervals("By home district", note, (("", *item) for item in zip(labels, changes, strict=True)))


def groups(findings: Findings) -> dict[str, list[Rows]]:
    """For each of the main indicators, by its words: charts by group and by district. One that moved comes first."""
    changes, rows, panels = findings.overall, findings.rows, {}
    rows = rows[~rows["by"].isin(["all", "area"]) & (rows[["base", "value"]].abs() > 0).any(axis=1)]
    names = [name for name in widest(BY_GROUP, changes) if name in changes]
    first = (
        ["surplus_per_person"]
        if "surplus_per_person" in changes
        else sorted(names, key=lambda n: -changes[n].clarity)[:1]
    )
    for name in dict.fromkeys([*first, *names]):
        own = rows[rows["indicator"] == name]
        parts = ((_by_group, own[own["by"] != "district"]), (_by_district, own[own["by"] == "district"]))
        panels[changes[name].label] = [chart(some, findings) for chart, some in parts if len(some)]
    return panels


def _cell(one: Change) -> Cell:
    return Cell(one.amount(one.change, True), one.interval(), "strong" if one.is_sure else "unsure")


def every_indicator(changes: dict[str, Change], title: str = "Totals and changes") -> Table:
    rows = []
    for one in changes.values():
        label = one.label if one.unit in one.label.lower() else f"{one.label} ({one.unit})"
        rows.append((label, [Cell(one.amount(one.base)), Cell(one.amount(one.value)), _cell(one)]))
    return Table(title, "For one day. Bold changes are beyond the noise.", ["", "Base", "Scenario", "Change"], rows)


def in_area(changes: dict[str, Change]) -> list[Rows]:
    notes = {
        "arrivals": ("Arrivals", "Trips that end there."),
        "entries": ("Entries", "Trips that end there and begin elsewhere."),
        "area_km": ("Kilometres there", "Along straight lines between zones, through traffic included."),
    }
    found = {notes[what]: [one for name, one in changes.items() if name.endswith(what)] for what in notes}
    return [
        _intervals(title, f"{note} {_unit_note(own)}", (("", one.label, one) for one in own))
        for (title, note), own in found.items()
        if own
    ]


def side_by_side(scenarios: dict[str, dict[str, Change]], indicators: Mapping[str, Indicator]) -> Table:
    def cell(one: Change | None) -> Cell:
        return one.cell() if one else Cell(number(None))

    names = widest(HEADLINES[:4], indicators)
    rows = [(scenario, [cell(changes.get(name)) for name in names]) for scenario, changes in scenarios.items()]
    return Table("Side by side", "Change from the base.", ["", *(indicators[name].words for name in names)], rows)
