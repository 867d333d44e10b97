"""A decision tree with any number of branches a node, as arrays that compiled code can walk."""

from typing import NamedTuple

import numpy as np

from albatross_sim.compiled.jit import helper, kernel

LEAF = -1

# `missing` is the child for NaN. A node is its own answer for a value that no branch takes.
NODE = np.dtype([(name, np.int32) for name in ("feature", "nominal", "first_branch", "branches", "missing")])
# `value` is a category of a nominal feature, or else the highest value that takes the branch.
BRANCH = np.dtype([("value", np.float64), ("child", np.int64)])


class FlatTree(NamedTuple):
    """Node 0 is the root, and children come after their parents."""

    nodes: np.ndarray
    branches: np.ndarray
    # Class probabilities and training weight, by node.
    values: np.ndarray
    weights: np.ndarray

    @property
    def leaf_count(self) -> int:
        return int((self.nodes["feature"] == LEAF).sum())

    def apply(self, table: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """The node where each of these rows of a table of features ends."""
        reached = np.empty(len(rows), np.int64)
        _walk_rows(self.nodes, self.branches, table, rows, reached)
        return reached

    def on_columns(self, columns: np.ndarray) -> "FlatTree":
        """The same tree for a wider table, in which feature `f` is column `columns[f]`."""
        nodes = self.nodes.copy()
        nodes["feature"] = np.append(columns, LEAF)[nodes["feature"]]
        return self._replace(nodes=nodes)

    def shifted(self, first_node: int, first_branch: int) -> "FlatTree":
        """The same tree, to be laid after this many nodes and branches of others."""
        nodes, branches = self.nodes.copy(), self.branches.copy()
        nodes["missing"] += first_node
        nodes["first_branch"] += first_branch
        branches["child"] += first_node
        return self._replace(nodes=nodes, branches=branches)

    def parents(self) -> np.ndarray:
        """The parent of each node. The root is its own."""
        number = np.arange(len(self.nodes))
        parents, missing = number.copy(), self.nodes["missing"]
        parents[missing[missing != number]] = number[missing != number]
        parents[self.branches["child"]] = np.repeat(number, self.nodes["branches"])
        return parents

    def is_sound(self, features: int, classes: int) -> bool:
        """Whether every walk stays inside the arrays and ends. Compiled code checks neither."""
        nodes, branches = self.nodes, self.branches
        if nodes.dtype != NODE or branches.dtype != BRANCH or (nodes.ndim, branches.ndim) != (1, 1):
            return False
        counts, number = nodes["branches"].astype(np.int64), np.arange(len(nodes))
        return bool(
            len(nodes) > 0
            and self.values.shape == (len(nodes), classes)
            and ((nodes["feature"] >= LEAF) & (nodes["feature"] < features) & (counts >= 0)).all()
            and counts.sum() == len(branches)
            and (nodes["first_branch"] == np.cumsum(counts) - counts).all()
            and ((branches["child"] > np.repeat(number, counts)) & (branches["child"] < len(nodes))).all()
            and ((nodes["missing"] >= number) & (nodes["missing"] < len(nodes))).all()
            and (np.isfinite(self.values) & (self.values >= 0)).all()
        )


@helper
def walk(nodes: np.ndarray, branches: np.ndarray, at: int, features: np.ndarray) -> int:
    """The node where a row of features ends, setting out from node `at`."""
    while nodes[at].feature != LEAF:
        node = nodes[at]
        value = features[node.feature]
        child = node.missing if np.isnan(value) else at
        for b in range(node.first_branch, node.first_branch + node.branches):
            if (value == branches[b].value) if node.nominal else (value <= branches[b].value):
                child = branches[b].child
                break
        if child == at:
            break
        at = child
    return at


@kernel
def _walk_rows(nodes: np.ndarray, branches: np.ndarray, table: np.ndarray, rows: np.ndarray, out: np.ndarray) -> None:
    for i in range(len(rows)):
        out[i] = walk(nodes, branches, 0, table[rows[i]])
