"""Shortest paths between zones, by SciPy's Dijkstra."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from albatross_sim.compiled.jit import allocating_kernel
from albatross_sim.errors import InputError
from albatross_sim.network.model import Network

# Origins times vertices. Each takes 12 bytes.
CELLS_AT_ONCE = 4_000_000


@dataclass(frozen=True)
class Arcs:
    """What one mode may use. A centroid is two vertices, one to leave and one to reach, so no path crosses it."""

    vertices: int
    # By arc: its row in the links, and its vertices.
    link: np.ndarray
    tail: np.ndarray
    head: np.ndarray
    # By zone.
    origins: np.ndarray
    destinations: np.ndarray

    @classmethod
    def of(cls, network: Network, mode: str) -> "Arcs":
        link = np.flatnonzero(network.links[mode])
        tail, head = (end[link] for end in network.ends)
        if mode == "walk":
            link, tail, head = np.tile(link, 2), np.append(tail, head), np.append(head, tail)
        is_centroid = network.nodes["is_centroid"].to_numpy()
        nodes, zones = len(is_centroid), network.node_rows(network.zone_nodes)
        leaving = np.where(is_centroid, nodes + np.cumsum(is_centroid) - 1, np.arange(nodes))
        return cls(nodes + int(is_centroid.sum()), link, leaving[tail], head, leaving[zones], zones)

    def cheapest(self, cost: np.ndarray) -> tuple[csr_array, np.ndarray]:
        """The graph of the cheapest arc between each two vertices, and the link of each entry. `cost` is by link."""
        order = np.lexsort((cost[self.link], self.head, self.tail))
        kept = order[np.diff(self.tail[order] * self.vertices + self.head[order], prepend=-1) != 0]
        starts = np.searchsorted(self.tail[kept], np.arange(self.vertices + 1))
        # Given in this form, zeros stay as entries, and SciPy takes them for free arcs.
        parts = cost[self.link[kept]].astype(float), self.head[kept].astype(np.int32), starts.astype(np.int32)
        return csr_array(parts, shape=(self.vertices, self.vertices)), self.link[kept]

    def batches(self) -> Iterator[slice]:
        size = max(1, CELLS_AT_ONCE // self.vertices)
        return (slice(first, first + size) for first in range(0, len(self.origins), size))


def require_zones(network: Network) -> None:
    if not network.zone_ids:
        raise InputError(f"{network.source} has no zones. Attach some with attach_zones, or mark its centroid nodes.")


def least_costs(arcs: Arcs, cost: np.ndarray) -> np.ndarray:
    """Between zones, with inf where there is no path and 0 on the diagonal."""
    graph, _ = arcs.cheapest(cost)
    least = np.empty((len(arcs.origins),) * 2)
    for rows in arcs.batches():
        least[rows] = dijkstra(graph, indices=arcs.origins[rows])[:, arcs.destinations]
    np.fill_diagonal(least, 0)
    return least


@allocating_kernel
def _sum_along_tree(
    before: np.ndarray, starts: np.ndarray, heads: np.ndarray, values: np.ndarray, targets: np.ndarray
) -> np.ndarray:
    """The sums of `values`, by arc and field, from the root of one tree of paths to each target."""
    sums, is_summed = np.zeros((len(before), values.shape[1])), before < 0
    way_back = np.empty(len(before), np.int64)
    for vertex in targets:
        steps = 0
        while not is_summed[vertex]:
            way_back[steps], vertex = vertex, before[vertex]
            steps += 1
        for step in range(steps - 1, -1, -1):
            onward, arc = way_back[step], starts[vertex]
            while heads[arc] != onward:
                arc += 1
            for field in range(values.shape[1]):
                sums[onward, field] = sums[vertex, field] + values[arc, field]
            is_summed[onward], vertex = True, onward
    return sums


def sums_along_paths(arcs: Arcs, cost: np.ndarray, fields: Sequence[np.ndarray]) -> list[np.ndarray]:
    """A 32-bit matrix for each field of the links, summed along the cheapest paths. Otherwise as `least_costs`."""
    graph, link = arcs.cheapest(cost)
    values = np.column_stack(fields).astype(float)[link]
    matrices = [np.empty((len(arcs.origins),) * 2, np.float32) for _ in fields]
    for rows in arcs.batches():
        least, trees = dijkstra(graph, indices=arcs.origins[rows], return_predecessors=True)
        for origin, (costs, before) in enumerate(zip(least[:, arcs.destinations], trees, strict=True), rows.start):
            sums = _sum_along_tree(before, graph.indptr, graph.indices, values, arcs.destinations)[arcs.destinations]
            sums[np.isinf(costs)], sums[origin] = np.inf, 0
            for matrix, row in zip(matrices, sums.T, strict=True):
                matrix[origin] = row
    return matrices
