"""What osm2gmns, DTALite and Path4GMNS write in a link table, beside GMNS's own fields or against them."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from albatross_sim.tables.grid import header_key
from albatross_sim.tables.problems import Problems, Table

# Of the curve of delay. Each may end in the number of a period.
VDF_FIELDS = ("alpha", "beta", "cap", "fftt", "toll", "plf", "type", "preload", "penalty", "allowed_uses")
# Each field's other names, in order of preference.
SYNONYMS = {
    **{f"vdf_{field}": (f"vdf_{field}1",) for field in VDF_FIELDS},
    "vdf_toll": ("vdf_toll1", "vdf_tollauto1", "toll_auto"),
    "facility_type": ("link_type_name",),
    "allowed_uses": ("allowed_use",),
}
NOT_MODELLED = {
    "vdf_type": "asks for another curve than BPR's",
    "vdf_preload": "is traffic that is on the road before the demand",
    "vdf_penalty": "is a fixed cost that is no part of the time",
}
# Vehicles an hour.
MOST_IN_A_LANE = 2500
LONG_PERIOD_HOURS = 1.5


def with_standard_names(link: Table) -> Table:
    """A field takes the first of its columns that has values. Those of the first period go before the rest."""
    frame = link.frame
    for field, others in SYNONYMS.items():
        names = (*others, field) if field.startswith("vdf_") else (field, *others)
        found = [header for name in names for header in frame if header_key(header) == header_key(name)]
        if filled := [header for header in found if frame[header].replace("", np.nan).notna().any(axis=None)]:
            frame = frame.drop(columns=list(set(found) - {filled[0]})).rename(columns={filled[0]: field})
    return replace(link, frame=frame)


def later_periods(headers: pd.Index) -> list[str]:
    return [header for header in headers if re.fullmatch(r"vdf[a-z]+([2-9]|\d\d)", header_key(header))]


def require_modelled(link: Table, problems: Problems) -> None:
    for name, meaning in NOT_MODELLED.items():
        asked = link.frame[name][link.frame[name].fillna(0) != 0]
        problems.add(link.source, name, asked, f"{meaning}, which is not modelled", "Remove the column to do without.")


def is_hourly(link: pd.DataFrame) -> bool:
    """DTALite's capacity is that of its demand's period, which shows where it is well above an hour's."""
    hours = link["vdf_cap"] / (link["capacity"] * link["lanes"].fillna(1))
    return not hours[np.isfinite(hours) & (hours > 0)].median() >= LONG_PERIOD_HOURS


def is_capacity_of_all_lanes(link: pd.DataFrame, headers: pd.Index) -> bool:
    """GMNS gives the capacity of one lane, and so did osm2gmns before version 1, which gives that of all."""
    roads = link[(link["capacity"] > 0) & (link["lanes"] > 0)]
    capacity, lanes, keys = roads["capacity"], roads["lanes"], set(map(header_key, headers))
    if "osmwayid" in keys and len(roads):
        # It gives all lanes of a road type one capacity. Other tools keep its columns and change the values.
        kinds = roads["facility_type"].fillna("")
        as_lane, as_all = (values.round().groupby(kinds).nunique().sum() for values in (capacity, capacity / lanes))
        if as_lane != as_all:
            return bool(as_all < as_lane)
        if {"facilitytype", "linktype"} <= keys and "frombiway" not in keys:
            return True
    wide, narrow = capacity[lanes > 1], capacity[lanes == 1]
    fits_only_so = wide.median() > MOST_IN_A_LANE >= (wide / lanes).median()
    return bool(fits_only_so and not narrow.median() > MOST_IN_A_LANE)
