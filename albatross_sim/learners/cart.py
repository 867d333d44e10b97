"""scikit-learn's tree and forest, with smoothed leaves and splits on sets of categories."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from albatross_sim.learners.base import FlatLearner, Sample
from albatross_sim.learners.binary_trees import flat_decision_tree, with_categories
from albatross_sim.learners.building import smoothed_shares
from albatross_sim.learners.flat_ensemble import FlatEnsemble
from albatross_sim.learners.flat_tree import FlatTree


def _ranked(sample: Sample) -> tuple[np.ndarray, dict[int, np.ndarray]]:
    """The features with each category replaced by a rank, and each nominal feature's categories by rank.

    Ranks follow the first principal component of the class shares, so that a cut parts unlike categories.
    """
    X, orders = sample.X.copy(), {}
    for feature in np.flatnonzero(sample.nominal & ~np.isnan(X).all(axis=0)).tolist():
        given = ~np.isnan(X[:, feature])
        categories, position = np.unique(X[given, feature], return_inverse=True)
        counts = np.zeros((len(categories), sample.classes))
        np.add.at(counts, (position, sample.y[given]), sample.weight[given])
        sizes = counts.sum(axis=1, keepdims=True)
        gaps = counts / sizes - counts.sum(axis=0) / sizes.sum()
        order = np.argsort(gaps @ np.linalg.eigh(gaps.T @ (gaps * sizes))[1][:, -1], kind="stable")
        X[given, feature], orders[feature] = np.argsort(order)[position], categories[order]
    return X, orders


def _smoothed_tree(estimator: Any, orders: dict[int, np.ndarray], smoothing: float) -> FlatTree:
    tree = flat_decision_tree(estimator)
    parent = np.zeros(len(tree.nodes), np.int64)
    parent[tree.branches["child"]] = np.repeat(np.arange(len(parent)), tree.nodes["branches"])
    splits: dict[int, tuple[np.ndarray, np.ndarray]] = {}
    for feature, categories in orders.items():
        nodes = np.flatnonzero(tree.nodes["feature"] == feature)
        first = tree.nodes["first_branch"][nodes, None]
        children = tree.branches["child"][first + (np.arange(len(categories)) > tree.branches["value"][first])]
        splits |= {node: (categories, row) for node, row in zip(nodes.tolist(), children, strict=True)}
    values = smoothed_shares(tree.values * tree.weights[:, None], parent, smoothing)
    return with_categories(tree._replace(values=values), splits)


class Cart(FlatLearner):
    """A tree of two-way splits by entropy, pruned by cost and complexity.

    Parameters
    ----------
    min_leaf : the fewest cases in a leaf.
    leaf_cost : the bits of log likelihood that a leaf must earn to stay.
    smoothing : how many cases' worth of its parent's probabilities each node takes on.
    categorical_features : positions of the features whose values have no order.
    random_state : decides between splits that are equally good.
    """

    def __init__(
        self,
        min_leaf: int = 30,
        leaf_cost: float = 15.0,
        smoothing: float = 80.0,
        categorical_features: Sequence[int] | None = None,
        random_state: Any = None,
    ) -> None:
        self.min_leaf = min_leaf
        self.leaf_cost = leaf_cost
        self.smoothing = smoothing
        self.categorical_features = categorical_features
        self.random_state = random_state

    def _learn(self, sample: Sample) -> FlatTree:
        self._require_positive("min_leaf", "smoothing")
        sample = sample.in_unit_rows()
        X, orders = _ranked(sample)
        tree = DecisionTreeClassifier(
            criterion="entropy",
            min_samples_leaf=self.min_leaf,
            ccp_alpha=self.leaf_cost / sample.weight.sum(),
            random_state=self.random_state,
        )
        return _smoothed_tree(tree.fit(X, sample.y, sample.weight), orders, self.smoothing)


class Forest(FlatLearner):
    """A random forest.

    Parameters
    ----------
    n_estimators : the number of trees.
    min_leaf : the fewest cases in a leaf.
    max_features : the share of the features that each split may choose from.
    max_samples : the size of each tree's bootstrap sample, as a share of the cases.
    smoothing : how many cases' worth of its parent's probabilities each node takes on.
    categorical_features : positions of the features whose values have no order.
    random_state : seeds the samples of cases and of features.
    """

    def __init__(
        self,
        n_estimators: int = 40,
        min_leaf: int = 8,
        max_features: float = 0.5,
        max_samples: float = 0.5,
        smoothing: float = 8.0,
        categorical_features: Sequence[int] | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.min_leaf = min_leaf
        self.max_features = max_features
        self.max_samples = max_samples
        self.smoothing = smoothing
        self.categorical_features = categorical_features
        self.random_state = random_state

    def _learn(self, sample: Sample) -> FlatEnsemble:
        self._require_positive("min_leaf", "max_samples", "smoothing")
        sample = sample.in_unit_rows()
        X, orders = _ranked(sample)
        forest = RandomForestClassifier(
            self.n_estimators,
            min_samples_leaf=self.min_leaf,
            max_features=self.max_features,
            max_samples=int(np.ceil(self.max_samples * len(X))),
            random_state=self.random_state,
        ).fit(X, sample.y, sample.weight)
        return FlatEnsemble.mean_of([_smoothed_tree(tree, orders, self.smoothing) for tree in forest.estimators_])
