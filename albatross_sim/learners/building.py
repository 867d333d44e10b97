"""Flat trees from class counts, with each node's probabilities shrunk towards its parent's."""

import numpy as np

from albatross_sim.compiled.jit import kernel
from albatross_sim.learners.binning import MISSING, BinnedFeatures
from albatross_sim.learners.flat_tree import BRANCH, LEAF, NODE, FlatTree

# Cases' worth of equal shares that the root takes on, so that no class is ever at 0.
ROOT_SMOOTHING = 0.01


@kernel
def _shrink(values: np.ndarray, parent: np.ndarray, smoothing: float) -> None:
    for node in range(1, len(values)):
        total = smoothing
        for k in range(values.shape[1]):
            total += values[node, k]
        for k in range(values.shape[1]):
            values[node, k] = (values[node, k] + smoothing * values[parent[node], k]) / total


def root_shares(counts: np.ndarray) -> np.ndarray:
    return (counts + ROOT_SMOOTHING / len(counts)) / (counts.sum() + ROOT_SMOOTHING)


def smoothed_shares(counts: np.ndarray, parent: np.ndarray, smoothing: float) -> np.ndarray:
    """By node: the class shares after adding `smoothing` cases that choose as its parent does."""
    values = np.array(counts, np.float64, order="C")
    values[0] = root_shares(counts[0])
    _shrink(values, parent, float(smoothing))
    return values


def single_leaf(counts: np.ndarray) -> FlatTree:
    nodes = np.array([(LEAF, 0, 0, 0, 0)], NODE)
    return FlatTree(nodes, np.empty(0, BRANCH), root_shares(counts)[None], np.array([counts.sum()]))


def branch_values(binned: BinnedFeatures, feature: int) -> np.ndarray:
    """By code: the category, or the highest value that falls in the bin."""
    lowest, highest = binned.lowest[feature], binned.highest[feature]
    known = lowest if binned.nominal[feature] else highest[:-1] / 2 + lowest[1:] / 2
    return np.append(known, np.full(MISSING - len(known), np.inf))


def tree_of_codes(
    binned: BinnedFeatures,
    feature: np.ndarray,
    parent: np.ndarray,
    code: np.ndarray,
    values: np.ndarray,
    weights: np.ndarray,
) -> FlatTree:
    """A tree from its nodes in breadth-first order. `code` is the category or highest bin that leads to a node."""
    number, splits = np.arange(len(feature)), feature != LEAF
    by_value, by_missing = number[1:][code[1:] != MISSING], number[1:][code[1:] == MISSING]
    nodes, branches = np.zeros(len(feature), NODE), np.zeros(len(by_value), BRANCH)
    nodes["feature"], nodes["nominal"], nodes["missing"] = feature, binned.nominal[feature] & splits, number
    nodes["missing"][parent[by_missing]] = by_missing
    nodes["branches"] = np.bincount(parent[by_value], minlength=len(feature))
    nodes["first_branch"] = np.cumsum(nodes["branches"]) - nodes["branches"]
    branches["child"] = by_value
    for f in np.unique(feature[splits]):
        on_feature = feature[parent[by_value]] == f
        branches["value"][on_feature] = branch_values(binned, f)[code[by_value[on_feature]]]
    return FlatTree(nodes, branches, values, weights)


def one_split(
    binned: BinnedFeatures, feature: int, codes: np.ndarray, values: np.ndarray, weights: np.ndarray
) -> FlatTree:
    """A root with a leaf for each of these sorted codes. `values` and `weights` start with the root's."""
    features = np.append(feature, np.full(len(codes), LEAF))
    return tree_of_codes(binned, features, np.zeros_like(features), np.append(0, codes), values, weights)
