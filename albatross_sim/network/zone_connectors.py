"""Joining a region's zones to a network."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from albatross_sim.errors import InputError
from albatross_sim.network.defaults import ALPHA, BETA
from albatross_sim.network.model import (
    LINK_COLUMNS,
    MOST_ZONES,
    NETWORK_MODES,
    Network,
    first_ids,
    require_few,
    unused_prefix,
)
from albatross_sim.network.paths import Arcs
from albatross_sim.network.road_types import ROAD_TYPES, assumed_for
from albatross_sim.region.distance import ROUTE_KM_PER_CROW_KM, paired_crow_km, points_in_space
from albatross_sim.tables.cells import without_point_zero

FARTHEST_KM = 10.0
CONNECTORS = 3
# A further connector may be this many times as long as the first, so that few leap a river or a railway.
LONGEST_RATIO = 1.5
# A zone whose id matches a centroid this far away is another zone with the same number.
FARTHEST_NAMESAKE_KM = 10.0


def main_component(network: Network, mode: str) -> np.ndarray:
    """Which nodes are in the largest set where each can reach all the others."""
    graph, _ = Arcs.of(network, mode).cheapest(np.ones(len(network.links)))
    labels = connected_components(graph, connection="strong")[1][: len(network.nodes)]
    return labels == np.bincount(labels).argmax()


def _access_nodes(network: Network, mode: str) -> np.ndarray:
    """The rows of the nodes that a zone may be joined to. Motorways serve only where there is nothing else."""
    links, nodes = network.links, network.nodes
    is_usable = main_component(network, mode) & nodes["lon"].notna().to_numpy() & ~nodes["is_centroid"].to_numpy()
    for roads in (links[mode] & ~assumed_for(links["road_type"])["is_motorway"], links[mode]):
        rows = np.unique([end[roads] for end in network.ends])
        if is_usable[rows].any():
            return rows[is_usable[rows]]
    return np.empty(0, int)


def _nearest(network: Network, zones: pd.DataFrame, mode: str) -> pd.DataFrame:
    """The zone's node, the road's node and the crow-fly km of each of a mode's connectors."""
    nodes = network.nodes.iloc[_access_nodes(network, mode)]
    if nodes.empty:
        return pd.DataFrame()
    ranks = list(range(1, min(CONNECTORS, len(nodes)) + 1))
    km, found = KDTree(points_in_space(nodes)).query(points_in_space(zones), k=ranks)
    if mode == "car" and (far := km[:, 0] > FARTHEST_KM).any():
        raise InputError(
            f"{far.sum():,} zones are more than {FARTHEST_KM:g} km from the roads of {network.source}, the farthest "
            f"{km[:, 0].max():,.0f} km ({first_ids(zones['zone_id'][far])}). "
            "Check their lon and lat and the network's crs, or use a network that covers them."
        )
    zone, rank = np.nonzero((km <= LONGEST_RATIO * km[:, :1]) & (km <= FARTHEST_KM))
    ends = {"from_node": zones["node_id"].to_numpy()[zone], "to_node": nodes["node_id"].to_numpy()[found[zone, rank]]}
    return pd.DataFrame(ends | {"km": km[zone, rank]} | {each: each == mode for each in NETWORK_MODES})


def _connectors(network: Network, zones: pd.DataFrame) -> pd.DataFrame:
    by_mode = pd.concat([_nearest(network, zones, mode) for mode in NETWORK_MODES])
    if by_mode.empty:
        raise InputError(
            f"{network.source} has no coordinates, and no node for zones {first_ids(zones['zone_id'])}. "
            "Give its nodes coordinates and a crs, or give a node each zone's id."
        )
    out = by_mode.groupby(["from_node", "to_node"], sort=False, as_index=False).max()
    return out.assign(km=out["km"] * ROUTE_KM_PER_CROW_KM)


def with_centroids(network: Network, centroids: pd.DataFrame, out: pd.DataFrame) -> Network:
    """With these nodes, joined both ways by the connectors `out`, which have their ends, km and modes."""
    out = out.assign(
        link_id=out["from_node"] + " to " + out["to_node"], name="", road_type="connector", is_connector=True,
        minutes=60 * out["km"] / ROAD_TYPES["connector"].km_per_hour, capacity=np.inf, alpha=ALPHA, beta=BETA,
        toll=0.0, geometry=None,
    )  # fmt: skip
    back = out.assign(from_node=out["to_node"], to_node=out["from_node"])
    connectors = pd.concat([out, back])[list(LINK_COLUMNS)].astype(network.links.dtypes[list(LINK_COLUMNS)])
    nodes = pd.concat([network.nodes, centroids[["node_id", "lon", "lat"]].assign(is_centroid=True)], ignore_index=True)
    return replace(network, nodes=nodes, links=pd.concat([network.links, connectors], ignore_index=True))


def _own_nodes(network: Network, zones: pd.DataFrame) -> pd.Series:
    """The network's node for each zone, where it has one."""
    own = zones["zone_id"].map(dict(zip(network.zone_ids, network.zone_nodes, strict=True))).astype("str")
    if not network.zone_ids and network.nodes["lon"].isna().all():
        own = zones["zone_id"].where(network.node_rows(zones["zone_id"]) >= 0)
    if network.nodes["lon"].notna().any():
        # Free connectors would put neighbouring areas no distance apart.
        own = own.mask(zones["zone_id"].isin(network.areas) & zones[["lon", "lat"]].notna().all(axis=1))
    far = paired_crow_km(zones, network.nodes.set_index("node_id").reindex(own)) > FARTHEST_NAMESAKE_KM
    if far.any():
        raise InputError(
            f"{far.sum():,} zones are more than {FARTHEST_NAMESAKE_KM:g} km from the zones of the same ids in "
            f"{network.source} ({first_ids(zones['zone_id'][far])}). Check the coordinates, or give them other ids."
        )
    return own


def attach_zones(network: Network, zones: pd.DataFrame) -> Network:
    """Join a region's zones to a road network.

    A zone takes the network's own zone of the same id. Where there is none, it gets new connectors to the roads near
    it.

    Parameters
    ----------
    network
        The roads.
    zones
        A table with the columns zone_id, lon and lat, such as a region's `zones`.

    Returns
    -------
    Network
        A copy of the network with these zones, in this order.

    Examples
    --------
    >>> zones = pd.DataFrame({"zone_id": ["harbour", "market"], "lon": [-1.561, -1.539], "lat": [47.201, 47.199]})
    >>> albatross.attach_zones(roads, zones).zone_ids
    ('harbour', 'market')
    """
    if "zone_id" not in zones or zones["zone_id"].duplicated().any():
        raise InputError("The zones need a column zone_id, with each id once.")
    if not network.is_hourly:
        raise InputError(
            f"{network.source}: vdf_cap is well above capacity times lanes, so it is that of several hours, and a "
            "region's traffic is assigned by the hour. Divide it by the hours of its period, or remove the column."
        )
    require_few("The zones table", len(zones), "zones", MOST_ZONES)
    zones = zones.reindex(columns=["zone_id", "lon", "lat"]).astype({"zone_id": "str", "lon": float, "lat": float})
    zones = zones.assign(zone_id=without_point_zero(zones["zone_id"])).reset_index(drop=True)
    own = _own_nodes(network, zones)
    zones["node_id"] = own.fillna(unused_prefix(network, zones["zone_id"][own.isna()]) + zones["zone_id"])
    new = zones[own.isna()]
    if len(unplaced := new["zone_id"][new[["lon", "lat"]].isna().any(axis=1)]):
        raise InputError(
            f"{len(unplaced):,} zones have no lon and lat, and are not zones of {network.source} "
            f"({first_ids(unplaced)}). Give them coordinates, or use the network's zone ids."
        )
    if len(new):
        network = with_centroids(network, new, _connectors(network, new))
    network = replace(network, areas=network.areas.difference(new["zone_id"]))
    return network.with_zones(zones["zone_id"], zones["node_id"])
