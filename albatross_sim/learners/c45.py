"""C4.5 as a scikit-learn classifier."""

from collections.abc import Sequence

import numpy as np
from scipy.special import betaincinv

from albatross_sim.learners.base import BinnedTreeLearner, Sample
from albatross_sim.learners.binning import BinnedFeatures, bin_features
from albatross_sim.learners.building import smoothed_shares, tree_of_codes
from albatross_sim.learners.flat_tree import LEAF, FlatTree
from albatross_sim.learners.gain_ratio import grow_by_gain_ratio

# A subtree stays only if it saves more than this many estimated errors.
LEAST_SAVING = 0.1


def estimated_errors(counts: np.ndarray, confidence: float) -> np.ndarray:
    """By node: its errors as a leaf, at the upper confidence limit of the binomial error rate."""
    total, right = counts.sum(axis=1), counts.max(axis=1)
    return total * betaincinv(total - right + 1, right, 1 - confidence)


def _pruned(nodes: np.ndarray, counts: np.ndarray, confidence: float) -> tuple[np.ndarray, np.ndarray]:
    """From the bottom up, make a leaf of each subtree that is not expected to err less than one."""
    feature, parent = nodes["feature"], nodes["parent"]
    errors, as_subtree = estimated_errors(counts, confidence), np.zeros(len(nodes))
    levels = np.split(np.arange(len(nodes)), np.flatnonzero(np.diff(nodes["depth"])) + 1)
    for level in reversed(levels):
        stays = (feature[level] != LEAF) & (as_subtree[level] < errors[level] - LEAST_SAVING)
        feature[level[~stays]] = LEAF
        np.add.at(as_subtree, parent[level], np.where(stays, as_subtree[level], errors[level]))
    kept = np.ones(len(nodes), bool)
    for level in levels[1:]:
        kept[level] = kept[parent[level]] & (feature[parent[level]] != LEAF)
    nodes["parent"] = (np.cumsum(kept) - 1)[parent]
    return nodes[kept], counts[kept]


class C45(BinnedTreeLearner):
    """A tree that splits by gain ratio, with a branch for each category, and is pruned by estimated errors.

    Parameters
    ----------
    min_leaf : a split needs two branches with at least this total sample weight.
    confidence : lower values are more pessimistic about small leaves, and prune more.
    max_depth : the most splits above a leaf.
    smoothing : how many cases' worth of its parent's probabilities each node takes on.
    categorical_features : positions of the features whose values have no order.

    NaN gets a branch of its own.
    """

    def __init__(
        self,
        min_leaf: float = 25,
        confidence: float = 0.25,
        max_depth: int = 30,
        smoothing: float = 60.0,
        categorical_features: Sequence[int] | None = None,
    ) -> None:
        self.min_leaf = min_leaf
        self.confidence = confidence
        self.max_depth = max_depth
        self.smoothing = smoothing
        self.categorical_features = categorical_features

    def bins(self, sample: Sample) -> BinnedFeatures:
        self._require_positive("min_leaf", "smoothing")
        if not 0 < self.confidence < 1:
            raise ValueError(f"confidence must be between 0 and 1, and is {self.confidence}.")
        return bin_features(sample.X, sample.weight, sample.nominal)

    def grow(self, binned: BinnedFeatures, y: np.ndarray, weight: np.ndarray, classes: int) -> FlatTree:
        grown = grow_by_gain_ratio(binned, y, weight, classes, self.min_leaf, self.max_depth)
        nodes, counts = _pruned(*grown, self.confidence)
        values = smoothed_shares(counts, nodes["parent"].copy(), self.smoothing)
        return tree_of_codes(binned, nodes["feature"], nodes["parent"], nodes["code"], values, counts.sum(axis=1))
