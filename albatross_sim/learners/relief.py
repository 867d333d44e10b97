"""Relief-F feature selection in front of a classifier."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.utils import check_random_state

from albatross_sim.learners.base import Learner, Sample
from albatross_sim.learners.registry import make_learner, set_categorical_features


def relief_scores(sample: Sample, probes: np.ndarray, neighbours: int) -> np.ndarray:
    """By feature: how much more the probed rows differ from their nearest in other classes than in their own.

    Ordered features differ by a share of their range, and nominal ones by 0 or 1. NaN differs by 1 from any value.
    """
    is_missing = np.isnan(sample.X)
    lowest, highest = np.fmin.reduce(sample.X), np.fmax.reduce(sample.X)
    scaled = (sample.X - lowest) / np.where(highest > lowest, highest - lowest, 1)
    # With categories and NaN at least 1 from all else, every difference is a gap capped at 1.
    for feature in np.flatnonzero(sample.nominal):
        scaled[:, feature] = np.unique(sample.X[:, feature], return_inverse=True)[1]
    scaled = np.where(is_missing, -1, scaled).astype(np.float32)
    totals, scores, ones = sample.totals(), np.zeros(scaled.shape[1]), np.ones(scaled.shape[1], np.float32)
    members = {k: np.flatnonzero(sample.y == k) for k in np.flatnonzero(totals)}
    gaps = np.empty_like(scaled)
    for probe in probes:
        np.minimum(np.abs(np.subtract(scaled, scaled[probe], out=gaps), out=gaps), 1, out=gaps)
        distance, own = gaps @ ones, sample.y[probe]
        others = np.delete(totals, own).sum()
        for k, rows in members.items():
            near = rows[rows != probe]
            if len(near) > neighbours:
                near = near[np.argpartition(distance[near], neighbours)[:neighbours]]
            if len(near):
                mean_gap = sample.weight[near] @ gaps[near] / sample.weight[near].sum()
                scores += sample.weight[probe] * mean_gap * (-1 if k == own else totals[k] / others)
    return scores / sample.weight[probes].sum()


class ReliefSelected(Learner):
    """A classifier that sees only the features that Relief-F ranks highest.

    Parameters
    ----------
    estimator : any classifier that takes sample weights.
    n_features : how many features it sees.
    n_neighbours : how many of each class a probed row is compared with.
    n_probes : how many rows are probed.
    max_rows : the size of the sample that probes and neighbours come from.
    categorical_features : positions of the features whose values have no order.
    random_state : seeds that sample.

    Once fitted, `scores_` has each feature's score, and `columns_` the positions of those kept.
    """

    def __init__(
        self,
        estimator: Any,
        n_features: int = 15,
        n_neighbours: int = 10,
        n_probes: int = 500,
        max_rows: int = 3000,
        categorical_features: Sequence[int] | None = None,
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.n_features = n_features
        self.n_neighbours = n_neighbours
        self.n_probes = n_probes
        self.max_rows = max_rows
        self.categorical_features = categorical_features
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        self._require_positive("n_features", "n_neighbours", "n_probes", "max_rows")
        sample = self._sample(X, y, sample_weight)
        pool = sample.in_unit_rows()
        pool = pool.take(check_random_state(self.random_state).permutation(len(pool.y))[: self.max_rows])
        self.scores_ = relief_scores(pool, np.arange(len(pool.y))[: self.n_probes], self.n_neighbours)
        # A constant scores 0, which is above many a feature that is of some use.
        is_constant = ((sample.X[0] == sample.X) | (np.isnan(sample.X[0]) & np.isnan(sample.X))).all(axis=0)
        self.columns_ = np.sort(np.lexsort((-self.scores_, is_constant))[: self.n_features])
        self.estimator_ = make_learner(self.estimator)
        set_categorical_features(self.estimator_, np.flatnonzero(sample.nominal[self.columns_]).tolist())
        self.estimator_.fit(sample.X[:, self.columns_], sample.y, sample_weight=sample.weight)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        table = self._table(X)
        return self.estimator_.predict_proba(table[:, self.columns_])
