"""scikit-learn's fitted trees as flat arrays."""

from typing import Any

import numpy as np

from albatross_sim.learners.flat_ensemble import REST_AS_MISSING, FlatEnsemble
from albatross_sim.learners.flat_tree import BRANCH, LEAF, NODE, FlatTree


def _two_way(
    feature: np.ndarray, threshold: np.ndarray, left: np.ndarray, right: np.ndarray, missing_goes_left: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    splits = feature != LEAF
    nodes, branches = np.zeros(len(feature), NODE), np.zeros((splits.sum(), 2), BRANCH)
    nodes["feature"], nodes["branches"], nodes["first_branch"] = feature, 2 * splits, 2 * (np.cumsum(splits) - splits)
    nodes["missing"] = np.where(splits, np.where(missing_goes_left, left, right), np.arange(len(nodes)))
    branches["value"][:, 0], branches["value"][:, 1] = threshold[splits], np.inf
    branches["child"][:, 0], branches["child"][:, 1] = left[splits], right[splits]
    return nodes, branches.ravel()


def with_categories(tree: FlatTree, splits: dict[int, tuple[np.ndarray, np.ndarray]], nominal: int = 1) -> FlatTree:
    """The tree with each of these nodes turned nominal, given its categories and the child of each."""
    nodes = tree.nodes.copy()
    is_turned = np.zeros(len(nodes), bool)
    is_turned[list(splits)] = True
    nodes["nominal"][is_turned] = nominal
    nodes["branches"][list(splits)] = [len(categories) for categories, _ in splits.values()]
    nodes["first_branch"] = np.cumsum(nodes["branches"]) - nodes["branches"]
    branches = np.zeros(nodes["branches"].sum(), BRANCH)
    branches[np.repeat(~is_turned, nodes["branches"])] = tree.branches[np.repeat(~is_turned, tree.nodes["branches"])]
    for node, (categories, children) in splits.items():
        own = branches[nodes["first_branch"][node] :][: len(categories)]
        own["value"], own["child"] = categories, children
    return tree._replace(nodes=nodes, branches=branches)


def _before_rounding(threshold: np.ndarray) -> np.ndarray:
    """The highest float64 that is at most the threshold once it is rounded to float32, as scikit-learn does."""
    nearest = threshold.astype(np.float32)
    below = np.where(nearest > threshold, np.nextafter(nearest, np.float32(-np.inf)), nearest)
    middle = (below.astype(np.float64) + np.nextafter(below, np.float32(np.inf))) / 2
    return np.where(middle.astype(np.float32) > below, np.nextafter(middle, -np.inf), middle)


def flat_decision_tree(estimator: Any) -> FlatTree:
    tree = estimator.tree_
    feature = np.where(tree.children_left < 0, LEAF, tree.feature)
    threshold = _before_rounding(tree.threshold)
    nodes, branches = _two_way(feature, threshold, tree.children_left, tree.children_right, tree.missing_go_to_left)
    return FlatTree(nodes, branches, tree.value[:, 0].copy(), tree.weighted_n_node_samples.copy())


def flat_boosting(estimator: Any) -> FlatEnsemble:
    """A HistGradientBoostingClassifier, whose categories must be numbers."""
    columns, categories = np.arange(estimator.n_features_in_), []
    if estimator.is_categorical_ is not None:
        # It moves the nominal features to the front, and numbers their categories.
        columns = np.argsort(~estimator.is_categorical_, kind="stable")
        categories = [c[~np.isnan(c)] for c in estimator._preprocessor.named_transformers_["encoder"].categories_]
    trees = [
        _boosting_tree(predictor, categories, estimator.learning_rate).on_columns(columns)
        for iteration in estimator._predictors
        for predictor in iteration
    ]
    # Of two classes, only the second has trees.
    classes = len(estimator.classes_)
    scored = np.arange(classes - estimator.n_trees_per_iteration_, classes)
    offsets = np.zeros(classes)
    offsets[scored] = estimator._baseline_prediction[0]
    return FlatEnsemble.joined(trees, offsets, softmax=True, first_classes=np.resize(scored, len(trees)))


def _boosting_tree(predictor: Any, categories: list[np.ndarray], learning_rate: float) -> FlatTree:
    source = predictor.nodes
    is_leaf, missing_goes_left = source["is_leaf"] > 0, source["missing_go_to_left"] > 0
    feature = np.where(is_leaf, LEAF, source["feature_idx"])
    nodes, branches = _two_way(feature, source["num_threshold"], source["left"], source["right"], missing_goes_left)
    # Only its leaves have been scaled by the learning rate.
    values = source["value"] * np.where(is_leaf, 1, learning_rate)
    splits = {}
    for node in np.flatnonzero(source["is_categorical"]).tolist():
        known, bitset = categories[feature[node]], predictor.raw_left_cat_bitsets[source["bitset_idx"][node]]
        code = np.arange(len(known))
        goes_left = (bitset[code // 32] >> code % 32) & 1
        listed = known[goes_left != missing_goes_left[node]]
        splits[node] = (listed, source["right" if missing_goes_left[node] else "left"][node])
    tree = FlatTree(nodes, branches, values[:, None], source["count"].astype(np.float64))
    return with_categories(tree, splits, REST_AS_MISSING)
