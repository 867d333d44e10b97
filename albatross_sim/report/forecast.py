"""A forecast's change from the base year, split into population and policy."""

from typing import NamedTuple

import pandas as pd

from albatross_sim.comparison import Comparison
from albatross_sim.comparison.indicators import widest
from albatross_sim.report.change import Change
from albatross_sim.report.charts import Cell, Table
from albatross_sim.report.style import listed
from albatross_sim.report.terms import in_a_sentence

SHOWN = (
    "people", "trips", "trips_per_person", "car_trips", "transit_trips", "bike_trips", "walk_trips", "car_km",
    "co2_tonnes", "travel_minutes",
)  # fmt: skip
IN_WORDS = ("car_km", "transit_trips")


class Split(NamedTuple):
    sentences: dict[str, str]
    table: Table


def _parts(comparison: Comparison, name: str, row: pd.Series) -> list[Change]:
    """Both are in per cent of the base year, so that they add up."""
    indicator, base, value = comparison.indicators[name], row["base"], row["value"]
    return [
        Change(indicator, base, value, row[part], row[f"{part}_low"], row[f"{part}_high"], comparison.currency)
        for part in ("population", "policy")
    ]


def split(comparison: Comparison) -> Split | None:
    if comparison.forecast is None:
        return None
    years, rows = comparison.about["forecast"], comparison.forecast.query("by == 'all'").set_index("indicator")
    parts = {
        name: _parts(comparison, name, rows.loc[name]) for name in widest(SHOWN, rows.index) if rows["base"].get(name)
    }
    people, worded = parts["people"][0], [parts[name] for name in widest(IN_WORDS, parts) if name in parts]

    def changes(part: int) -> str:
        return listed([f"{in_a_sentence(own[part].label)} by {own[part].short(own[part].change)}" for own in worded])

    sentences = {
        "people": f"From {years['base_year']} to {years['year']}, the people who are modelled go from "
        f"{people.amount(people.base)} to {people.amount(people.value)}.",
        "population": f"That population alone changes {changes(0)}.",
    }
    if len(comparison.about["scenarios"]) > 1:
        sentences["policy"] = f"On top of that, the policy changes {changes(1)}."
        surplus = _parts(comparison, "consumer_surplus", rows.loc["consumer_surplus"])[1]
        if surplus.is_sure:
            verb, amount = "gain" if surplus.change > 0 else "lose", surplus.amount(abs(surplus.change))
            sentences["surplus"] = f"By the policy, the travellers of {years['year']} {verb} {amount} a day."
    table = [
        (one.label, [Cell(one.amount(one.base)), one.cell(), other.cell(), Cell(one.amount(one.value))])
        for one, other in parts.values()
    ]
    columns = ["", str(years["base_year"]), "Population", "Policy", str(years["year"])]
    note = f"For one day. Both changes are in per cent of {years['base_year']}, and habits are those of the survey."
    return Split(sentences, Table("Population and policy", note, columns, table))
