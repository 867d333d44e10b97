"""scikit-learn's histogram gradient boosting, set up for small weighted samples."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

from albatross_sim.learners.base import FlatLearner, Sample
from albatross_sim.learners.binary_trees import flat_boosting
from albatross_sim.learners.binning import MISSING, BinnedFeatures, bin_features
from albatross_sim.learners.building import branch_values
from albatross_sim.learners.flat_ensemble import FlatEnsemble


class Boosted(FlatLearner):
    """Small trees that each correct the log odds of those before.

    Parameters
    ----------
    n_estimators : the number of rounds. Each adds a tree a class, or one in all for two classes.
    learning_rate : the share of each correction that is made.
    max_leaf_nodes : the most leaves in a tree.
    min_leaf : the fewest cases in a leaf.
    l2_regularization : shrinks the corrections that rest on few cases, as those of a rare class do.
    max_features : the share of the features that each split may choose from.
    categorical_features : positions of the features whose values have no order.
    random_state : seeds the samples of features.
    """

    def __init__(
        self,
        n_estimators: int = 50,
        learning_rate: float = 0.15,
        max_leaf_nodes: int = 10,
        min_leaf: int = 30,
        l2_regularization: float = 30.0,
        max_features: float = 0.5,
        categorical_features: Sequence[int] | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.max_leaf_nodes = max_leaf_nodes
        self.min_leaf = min_leaf
        self.l2_regularization = l2_regularization
        self.max_features = max_features
        self.categorical_features = categorical_features
        self.random_state = random_state

    def _learn(self, sample: Sample) -> FlatEnsemble:
        sample = sample.in_unit_rows()
        boosting = HistGradientBoostingClassifier(
            max_iter=self.n_estimators,
            learning_rate=self.learning_rate,
            max_leaf_nodes=self.max_leaf_nodes,
            min_samples_leaf=self.min_leaf,
            l2_regularization=self.l2_regularization,
            max_features=self.max_features,
            categorical_features=sample.nominal,
            early_stopping=False,
            random_state=self.random_state,
        )
        # scikit-learn's own weighted binning would take longer than the boosting.
        binned = bin_features(sample.X, sample.weight, sample.nominal)
        codes = np.where(binned.codes == MISSING, np.nan, binned.codes).T
        # It also refuses a feature that has no value at all.
        codes[:, np.isnan(codes).all(axis=0)] = 0
        return _decoded(flat_boosting(boosting.fit(codes, sample.y, sample.weight)), binned)


def _decoded(ensemble: FlatEnsemble, binned: BinnedFeatures) -> FlatEnsemble:
    """An ensemble that splits on codes, as one that splits on the values behind them."""
    branches = ensemble.branches.copy()
    features = np.repeat(ensemble.nodes["feature"], ensemble.nodes["branches"])
    for feature in ensemble.features_used:
        own = (features == feature) & np.isfinite(branches["value"])
        branches["value"][own] = branch_values(binned, feature)[branches["value"][own].astype(int)]
    return ensemble._replace(branches=branches)
