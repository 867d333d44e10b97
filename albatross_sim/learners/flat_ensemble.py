"""A sum of trees, as arrays that compiled code can walk."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from albatross_sim.compiled.jit import helper, kernel
from albatross_sim.learners.flat_tree import LEAF, FlatTree

# As a node's `nominal`: a category that no branch takes goes where NaN goes.
REST_AS_MISSING = 2
# Rows that go through one tree together, while it is in the processor's cache.
BLOCK = 256
# Keeps the softmax from rounding a class to zero.
LOWEST_SCORE = -60.0


class FlatEnsemble(NamedTuple):
    """Trees laid end to end. A row's scores are `offsets` plus the values of the nodes where it ends."""

    nodes: np.ndarray
    branches: np.ndarray
    # By node: a value for every class, or a single one where each tree speaks for one class.
    values: np.ndarray
    weights: np.ndarray
    # By tree: its first node, and the class of its first value.
    roots: np.ndarray
    first_classes: np.ndarray
    # By class.
    offsets: np.ndarray
    # One flag: whether scores are log odds. If not, they are in proportion to the probabilities.
    softmax: np.ndarray

    @classmethod
    def joined(
        cls, trees: Sequence[FlatTree], offsets: np.ndarray, softmax: bool, first_classes: np.ndarray | None = None
    ) -> "FlatEnsemble":
        roots = np.cumsum([0] + [len(tree.nodes) for tree in trees[:-1]])
        first_branches = np.cumsum([0] + [len(tree.branches) for tree in trees[:-1]])
        shifted = [tree.shifted(*firsts) for tree, *firsts in zip(trees, roots, first_branches, strict=True)]
        nodes, branches, values, weights = (np.concatenate(arrays) for arrays in zip(*shifted, strict=True))
        first_classes = np.zeros_like(roots) if first_classes is None else first_classes
        return cls(nodes, branches, values, weights, roots, first_classes, offsets, np.array([softmax]))

    @classmethod
    def mean_of(cls, trees: Sequence[FlatTree]) -> "FlatEnsemble":
        return cls.joined(trees, np.zeros(trees[0].values.shape[1]), softmax=False)

    @property
    def _as_tree(self) -> FlatTree:
        return FlatTree(self.nodes, self.branches, self.values, self.weights)

    @property
    def leaf_count(self) -> int:
        return self._as_tree.leaf_count

    @property
    def features_used(self) -> np.ndarray:
        """The sorted numbers of the features that some node splits on."""
        return np.setdiff1d(self.nodes["feature"], [LEAF])

    def scores(self, table: np.ndarray, rows: np.ndarray) -> np.ndarray:
        scores = np.tile(self.offsets, (len(rows), 1))
        at, walking = np.empty(BLOCK, np.int64), np.empty(BLOCK, np.int64)
        _add_trees(
            self.nodes, self.branches, self.values, self.roots, self.first_classes, table, rows, at, walking, scores
        )
        return scores

    def predict_proba(self, table: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Class probabilities for these rows of a table of features."""
        scores = self.scores(table, rows)
        _to_probabilities(scores, self.softmax[0])
        return scores

    def on_columns(self, columns: np.ndarray) -> "FlatEnsemble":
        """The same ensemble for a wider table, in which feature `f` is column `columns[f]`."""
        return self._replace(nodes=self._as_tree.on_columns(columns).nodes)

    def is_sound(self, features: int, classes: int) -> bool:
        """Whether every walk stays inside the arrays and ends, with probabilities. Compiled code checks neither."""
        values, roots, first_classes = self.values, self.roots, self.first_classes
        dtypes = [array.dtype for array in (values, self.offsets, roots, first_classes, self.softmax)]
        if dtypes != [np.float64, np.float64, np.int64, np.int64, np.bool_] or (values.ndim, roots.ndim) != (2, 1):
            return False
        width = values.shape[1]
        return bool(
            self._as_tree._replace(values=np.abs(values)).is_sound(features, width)
            and (self.offsets.shape, self.softmax.shape, first_classes.shape) == ((classes,), (1,), roots.shape)
            and self.weights.shape == self.nodes.shape
            and len(roots) > 0
            and ((roots >= 0) & (roots < len(self.nodes))).all()
            and ((first_classes >= 0) & (first_classes <= classes - width)).all()
            and np.isfinite(self.offsets).all()
            and (self.softmax[0] or ((values >= 0).all() and values.any(axis=1).all() and (self.offsets >= 0).all()))
        )


@helper
def _child(nodes: np.ndarray, branches: np.ndarray, at: np.uint32, value: float) -> np.integer:
    """One step down from a node that splits, or the node itself if no branch takes the value."""
    node = nodes[at]
    first = np.uint32(node.first_branch)
    if np.isnan(value):
        return node.missing
    if node.nominal:
        child = node.missing if node.nominal == REST_AS_MISSING else at
        for b in range(first, first + node.branches):
            child = branches[np.uint32(b)].child if value == branches[np.uint32(b)].value else child
        return child
    # Counting the bounds below the value needs no jump that the processor could guess wrong.
    if node.branches == 2:
        passed = np.uint32(value > branches[first].value) + np.uint32(value > branches[first + np.uint32(1)].value)
    else:
        passed = np.uint32(0)
        for b in range(first, first + node.branches):
            passed += np.uint32(value > branches[np.uint32(b)].value)
    return branches[first + passed].child if passed < np.uint32(node.branches) else at


@kernel
def _add_trees(
    nodes: np.ndarray,
    branches: np.ndarray,
    values: np.ndarray,
    roots: np.ndarray,
    first_classes: np.ndarray,
    table: np.ndarray,
    rows: np.ndarray,
    at: np.ndarray,
    walking: np.ndarray,
    scores: np.ndarray,
) -> None:
    """A block of rows steps down a level at a time, so that no step waits for the one before.

    Unsigned indices spare the test for negative ones.
    """
    for start in range(0, len(rows), BLOCK):
        size = min(BLOCK, len(rows) - start)
        for tree in range(len(roots)):
            for i in range(size):
                at[i], walking[i] = roots[tree], i
            count = size if nodes[roots[tree]].feature != LEAF else 0
            while count:
                still = 0
                for j in range(count):
                    row = np.uint32(walking[j])
                    here = np.uint32(at[row])
                    value = table[np.uint64(rows[np.uint64(start + row)]), np.uint32(nodes[here].feature)]
                    child = np.uint32(_child(nodes, branches, here, value))
                    at[row], walking[np.uint32(still)] = child, row
                    still += (child != here) & (nodes[child].feature != LEAF)
                count = still
            for i in range(size):
                for k in range(values.shape[1]):
                    scores[np.uint64(start + i), np.uint64(first_classes[tree] + k)] += values[np.uint32(at[i]), k]


@kernel
def _to_probabilities(scores: np.ndarray, softmax: bool) -> None:
    for i in range(len(scores)):
        highest, total = -np.inf, 0.0
        for k in range(scores.shape[1]):
            highest = max(highest, scores[i, k])
        for k in range(scores.shape[1]):
            if softmax:
                scores[i, k] = np.exp(max(scores[i, k] - highest, LOWEST_SCORE))
            total += scores[i, k]
        for k in range(scores.shape[1]):
            scores[i, k] /= total
