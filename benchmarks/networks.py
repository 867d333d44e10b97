"""Processor seconds for a square grid of two-way streets: `python benchmarks/networks.py SIDE ZONES`."""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import networkx as nx
import numpy as np
import pandas as pd

import albatross_sim as albatross

DEGREES_A_BLOCK = 0.003


def timed(task, work, *arguments):
    start = time.process_time()
    result = work(*arguments)
    print(f"{time.process_time() - start:7.2f} s  {task}")
    return result


def main(side, zone_count):
    rng, graph = np.random.default_rng(0), nx.grid_2d_graph(side, side)
    for (column, row), node in graph.nodes(data=True):
        node.update(lon=column * DEGREES_A_BLOCK, lat=row * DEGREES_A_BLOCK)
    for *_, edge in graph.edges(data=True):
        edge.update(speed_kph=rng.uniform(30, 60), capacity=900)
    lon, lat = rng.random((2, zone_count)) * side * DEGREES_A_BLOCK
    zones = pd.DataFrame({"zone_id": np.arange(zone_count), "lon": lon, "lat": lat})
    roads = timed("from the graph", albatross.network_from_graph, graph)
    network = timed("attach zones", albatross.attach_zones, roads, zones)
    print(network)
    timed("check", albatross.check_network, network)
    timed("skims of three modes", albatross.network_skims, network)
    demand = np.full((zone_count, zone_count), 100 * zone_count**-1)
    albatross.assign(network, np.eye(zone_count, k=1), max_iterations=1)  # Imports AequilibraE.
    result = timed("assign", albatross.assign, network, demand)
    print(result, len(result.history), "iterations")
    with TemporaryDirectory() as scratch:
        timed("check again and write", albatross.write_assignment, result, Path(scratch) / "out")
        print(f"The page has {(Path(scratch) / 'out' / 'report.html').stat().st_size / 1e6:.1f} MB.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
