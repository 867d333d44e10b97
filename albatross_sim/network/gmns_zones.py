"""The zones of a GMNS network. GMNS says which zone a node lies in, but not where the zone's trips start."""

from dataclasses import replace

import numpy as np
import pandas as pd

from albatross_sim.network.model import NETWORK_MODES, Network, unused_prefix
from albatross_sim.network.zone_connectors import with_centroids


def find_zones(node: pd.DataFrame, link: pd.DataFrame) -> tuple[pd.Series, pd.Series, pd.Series]:
    """By node: the zones that nodes stand for, which nodes are centroids, and the zones that are areas."""
    is_centroid = node["node_type"].str.lower().str.contains("centroid", na=False)
    zone = node["zone_id"].mask(node["zone_id"].isin(["0", "-1"]) & (node["zone_id"] != node["node_id"]))
    none = zone.iloc[:0]
    if is_centroid.any():
        own = zone[is_centroid].fillna(node["node_id"])
        return own if own.is_unique else node["node_id"][is_centroid], is_centroid, none
    if zone.dropna().is_unique:
        return zone.dropna(), is_centroid, none
    # A centroid may be the node that bears its zone's number. Where few do, or they are neighbours, that is chance.
    own = zone[zone == node["node_id"]]
    ends = link[["from_node_id", "to_node_id"]].isin(own.tolist())
    are_joined = ends.all(axis=1).any()
    if len(own) == zone.nunique() or (len(own) > zone.nunique() / 2 and not are_joined):
        return own, node["node_id"].isin(own) & (not are_joined), none
    return none, is_centroid, zone.dropna()


def with_areas(network: Network, areas: pd.Series) -> Network:
    """`areas` gives the zone of some of the nodes, by id. As in Path4GMNS, trips start at any node of their zone."""
    centroid = unused_prefix(network, areas) + areas
    places = network.nodes.set_index("node_id").loc[areas.index, ["lon", "lat"]]
    centroids = places.groupby(centroid.rename("node_id"), sort=False).mean().reset_index()
    out = pd.DataFrame({"from_node": centroid.to_numpy(), "to_node": areas.index, "km": np.zeros(len(areas))})
    network = with_centroids(network, centroids, out.assign(**dict.fromkeys(NETWORK_MODES, True)))
    zone_ids = areas.unique().tolist()
    return replace(network, areas=frozenset(zone_ids)).with_zones(zone_ids, centroids["node_id"])
