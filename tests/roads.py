"""Small networks for the tests."""

import networkx as nx
import numpy as np

import albatross_sim as albatross


def network_of(links, zones, centroids=()):
    """From (start, end, attributes), each one way."""
    graph = nx.MultiDiGraph()
    graph.add_edges_from((start, end, {"km": 1, "minutes": 1, "capacity": 100} | own) for start, end, own in links)
    graph.add_nodes_from((zone, {"zone_id": zone, "is_centroid": zone in centroids}) for zone in zones)
    return albatross.network_from_graph(graph)


def grid_over(zones, side=8, **attributes):
    """Two-way streets that cover the zones."""
    graph = nx.grid_2d_graph(side, side)
    lon, lat = (np.linspace(zones[axis].min(), zones[axis].max(), side) for axis in ("lon", "lat"))
    for (column, row), node in graph.nodes(data=True):
        node.update(lon=lon[column], lat=lat[row])
    for *_, edge in graph.edges(data=True):
        edge.update(attributes)
    return nx.convert_node_labels_to_integers(graph)


def write_gmns(folder, length=1.0, config="km,kph,4326", links=12):
    """A line of two-way links, each a kilometre on the ground, with a zone at each end."""
    folder.mkdir(exist_ok=True)
    zone = {0: "001", links: "002"}
    nodes = [f"n{i},5.5,{52 + i / 111.195:.6f},{zone.get(i, '')}" for i in range(links + 1)]
    rows = [f"L{i},Main St,n{i},n{i + 1},false,{length},60,500,2" for i in range(links)]
    header = "link_id,name,from_node_id,to_node_id,directed,length,free_speed,capacity,lanes"
    (folder / "node.csv").write_text("\n".join(["node_id,x_coord,y_coord,zone_id", *nodes, ""]))
    (folder / "link.csv").write_text("\n".join([header, *rows, ""]))
    (folder / "demand.csv").write_text("o_zone_id,d_zone_id,volume\n001,002,1000\n002,001,20.5\n002,002,7\n")
    if config:
        (folder / "config.csv").write_text(f"long_length,speed,crs\n{config}\n")
    return folder
