"""Levers on links, as changes to a road network."""

from difflib import get_close_matches

import numpy as np
import pandas as pd

from albatross_sim.network import Network
from albatross_sim.policy.files import Policy
from albatross_sim.policy.levers import Link
from albatross_sim.policy.reach import periods_of
from albatross_sim.policy.selection import area_of
from albatross_sim.region.distance import has_coordinates, nearest_zone
from albatross_sim.vocabulary import Vocabulary


def _selected(policy: Policy, number: int, lever: Link, network: Network, zones: pd.DataFrame) -> np.ndarray:
    links = network.links
    selected = (links["car"] & ~links["is_connector"]).to_numpy()
    if lever.links:
        known = {*links["link_id"], *links["name"].dropna()}
        for name in sorted(set(lever.links) - known):
            close = get_close_matches(name, known, n=1)
            cure = f"Did you mean '{close[0]}'?" if close else "Give a link's id or name."
            raise policy.refusal(number, f"the network has no link '{name}'. {cure}")
        selected = (links["car"] & (links["link_id"].isin(lever.links) | links["name"].isin(lever.links))).to_numpy()
    if lever.zones or lever.districts:
        if not (has_coordinates(zones) and has_coordinates(network.nodes)):
            raise policy.refusal(number, "without coordinates, no link is known to lie in a zone. Name the links.")
        # A node lies in the zone whose centroid is nearest.
        inside = network.nodes["node_id"][area_of(policy, number, zones)[nearest_zone(network.nodes, zones)]]
        selected = selected & (links["from_node"].isin(inside) & links["to_node"].isin(inside)).to_numpy()
    if not selected.any():
        raise policy.refusal(number, "it selects no road for cars. Name other links, or widen its area.")
    return selected


def networks_by_period(policy: Policy, network: Network, zones: pd.DataFrame, vocabulary: Vocabulary) -> list[Network]:
    tables = [network.links.copy() for _ in vocabulary.periods]
    for number, lever in policy.of(Link):
        selected = _selected(policy, number, lever, network, zones)
        for period in periods_of(policy, number, vocabulary):
            links = tables[period]
            links["car"] &= ~(selected & lever.closed)
            links["toll"] += selected * lever.toll
            links["minutes"] /= np.where(selected, lever.speed_factor, 1)
            links["capacity"] *= np.where(selected, lever.capacity_factor, 1)
    return [network.with_links(links) for links in tables]
