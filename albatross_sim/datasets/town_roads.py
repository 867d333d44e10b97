"""Synthetic roads for the synthetic town, with a river that three bridges cross."""

import networkx as nx
import numpy as np
import pandas as pd
from scipy.spatial import Delaunay

from albatross_sim.datasets.town import CENTRE_LAT, CENTRE_LON
from albatross_sim.datasets.town_lines import KM_PER_DEGREE
from albatross_sim.network import Network, network_from_graph

# The river runs from west to east, this far south of the centre. Bridges are by their distance east of it.
RIVER_KM = 1.6
BRIDGES = {"West Bridge": -5.0, "Old Bridge": 0.0, "East Bridge": 5.0}
BRIDGE_CAPACITY = 1200
WINDING = 1.15
# Junctions make a street at capacity this much slower than an empty one.
DELAY_AT_CAPACITY = 0.8
# From the centre outwards: where a ring ends in km, its speed in km/h, and vehicles an hour each way.
RINGS = np.array([[1.5, 30, 300], [4, 40, 380], [9, 55, 420], [np.inf, 70, 450]])
# A side this much longer than the shortest way round by a third junction is not worth a road.
LONGEST_SIDE = 0.85


def _sides(points: np.ndarray) -> set[tuple[int, int]]:
    def km(pair: tuple[int, int]) -> float:
        return float(np.hypot(*(points[pair[0]] - points[pair[1]])))

    sides, needless = set(), set()
    for a, b, c in np.sort(Delaunay(points).simplices).tolist():
        short, middle, long = sorted([(a, b), (a, c), (b, c)], key=km)
        sides |= {short, middle, long}
        if km(long) > LONGEST_SIDE * (km(short) + km(middle)):
            needless.add(long)
    return sides - needless


def synthetic_roads(zones: pd.DataFrame) -> Network:
    """A junction in each zone of `synthetic_town`, joined to its neighbours on the same bank."""
    east = (zones["lon"] - CENTRE_LON) * KM_PER_DEGREE * np.cos(np.radians(CENTRE_LAT))
    points = np.column_stack([east, (zones["lat"] - CENTRE_LAT) * KM_PER_DEGREE])
    is_south, sides = points[:, 1] < -RIVER_KM, sorted(_sides(points))
    crossings = [side for side in sides if is_south[side[0]] != is_south[side[1]]]
    bridges = {
        min(crossings, key=lambda side: abs(points[side, 0].mean() - km_east)): name
        for name, km_east in BRIDGES.items()
    }
    graph = nx.MultiDiGraph(crs="EPSG:4326")
    graph.add_nodes_from((f"J{n}", {"x": x, "y": y}) for n, (x, y) in enumerate(zones[["lon", "lat"]].to_numpy()))
    for a, b in (side for side in sides if side in bridges or side not in crossings):
        km = WINDING * float(np.hypot(*(points[a] - points[b])))
        _, speed, capacity = RINGS[np.searchsorted(RINGS[:, 0], np.hypot(*(points[a] + points[b]) / 2))]
        road = {"link_id": f"{a}-{b}", "name": bridges.get((a, b), ""), "km": km, "minutes": 60 * km / speed}
        road |= {"capacity": BRIDGE_CAPACITY if (a, b) in bridges else capacity, "alpha": DELAY_AT_CAPACITY}
        graph.add_edges_from([(f"J{a}", f"J{b}", road), (f"J{b}", f"J{a}", road)])
    return network_from_graph(graph)
