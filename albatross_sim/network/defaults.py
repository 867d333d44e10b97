"""From what a reader found to a `Network`: filling in what is missing, and saying so."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import shapely

from albatross_sim.errors import InputError
from albatross_sim.network.coordinates import drawn_km
from albatross_sim.network.model import (
    LINK_COLUMNS,
    MOST_LINKS,
    NETWORK_MODES,
    Network,
    first_ids,
    require_few,
    require_sound_links,
)
from albatross_sim.network.road_types import assumed_for

# The Bureau of Public Roads' curve: minutes * (1 + alpha * (flow / capacity) ** beta).
ALPHA, BETA = 0.15, 4.0
NUMBERS = ("km", "minutes", "km_per_hour", "capacity", "lane_capacity", "lanes", "alpha", "beta", "toll")


def _both_ways(links: pd.DataFrame) -> pd.DataFrame:
    back = links[links["two_way"].eq(True)]
    back = back.assign(
        from_node=back["to_node"], to_node=back["from_node"], geometry=shapely.reverse(back["geometry"].to_numpy())
    )
    return pd.concat([links, back]).sort_index(kind="stable").reset_index(drop=True)


def _lengths(source: str, nodes: pd.DataFrame, links: pd.DataFrame, speed: pd.Series) -> pd.Series:
    km = links["km"]
    if km.isna().any():
        km = km.fillna(pd.Series(drawn_km(nodes, links))).fillna(links["minutes"] * speed / 60)
    if km.isna().any():
        raise InputError(
            f"{source}: {km.isna().sum():,} links have no length, time or coordinates "
            f"({first_ids(links['link_id'][km.isna()])}). Give their lengths."
        )
    return km


def _assumptions(source: str, links: pd.DataFrame) -> list[str]:
    roads = links["car"] & ~links["is_connector"]
    lacking = {
        "no length, and are measured by their coordinates or their time": links["km"].isna(),
        "no speed, and take that of their road type": roads & links["minutes"].isna() & links["km_per_hour"].isna(),
        "no capacity, and take that of their road type": roads
        & links["capacity"].fillna(links["lane_capacity"]).isna(),
    }
    return [
        f"{source}: {lacks.sum():,} of {len(links):,} links have {what} ({first_ids(links['link_id'][lacks])})."
        for what, lacks in lacking.items()
        if lacks.any()
    ]


def build_network(
    source: str, nodes: pd.DataFrame, found: pd.DataFrame, zones: Mapping[str, str], warnings: Sequence[str]
) -> Network:
    """`found` has link_id, from_node and to_node, and may have two_way, other `LINK_COLUMNS` and `NUMBERS`.

    `zones` gives each zone's node.
    """
    if found.empty:
        raise InputError(f"{source} has no links. Add them.")
    require_few(source, len(found), "links", MOST_LINKS)
    links = found.reset_index(drop=True).reindex(columns=list(dict.fromkeys([*LINK_COLUMNS, *NUMBERS, "two_way"])))
    links["geometry"] = found["geometry"].to_numpy() if "geometry" in found else None
    links = _both_ways(links.astype(dict.fromkeys(NUMBERS, float)))
    for name in ("link_id", "from_node", "to_node", "name", "road_type"):
        links[name] = links[name].astype("str").fillna("")
    assumed = assumed_for(links["road_type"])
    for name in (*NETWORK_MODES, "is_connector"):
        links[name] = links[name].astype("boolean").fillna(assumed[name]).astype(bool)
    centroids = nodes["node_id"][nodes["is_centroid"]]
    links["is_connector"] |= links["from_node"].isin(centroids) | links["to_node"].isin(centroids)
    warnings = [*warnings, *_assumptions(source, links)]

    speed = links["km_per_hour"].fillna(assumed["km_per_hour"])
    lane_capacity = links["lane_capacity"].fillna(assumed["lane_capacity"].mask(links["is_connector"], np.inf))
    links["km"] = _lengths(source, nodes, links, speed)
    links["minutes"] = links["minutes"].fillna(60 * links["km"] / speed)
    links["capacity"] = links["capacity"].fillna(lane_capacity * links["lanes"].fillna(assumed["lanes"]))
    links = links.fillna({"alpha": ALPHA, "beta": BETA, "toll": 0.0})[list(LINK_COLUMNS)]
    require_sound_links(source, links)
    nodes = nodes[["node_id", "lon", "lat", "is_centroid"]].astype({"node_id": "str"}).reset_index(drop=True)
    return Network(nodes, links, source=source, warnings=tuple(warnings)).with_zones(zones, zones.values())
