"""scikit-learn's bagging and AdaBoost over One R or C4.5."""

from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import AdaBoostClassifier, BaggingClassifier
from sklearn.utils import check_random_state

from albatross_sim.learners.base import BinnedTreeLearner, FlatLearner, Sample
from albatross_sim.learners.calibration import calibrated
from albatross_sim.learners.flat_ensemble import FlatEnsemble
from albatross_sim.learners.flat_tree import FlatTree

# AdaBoost refuses a first tree that is no better than chance, as it is on a perfect tie of the classes.
TIE_BREAK = 1e-6


class _Member(ClassifierMixin, BaseEstimator):
    """A tree as scikit-learn's ensembles see it.

    They are given row numbers for features, so the real ones are binned only once and may hold NaN.
    """

    def __init__(self, sample: Sample, grow: Callable[[np.ndarray], FlatTree]) -> None:
        self.sample = sample
        self.grow = grow

    def __sklearn_clone__(self) -> "_Member":
        return _Member(self.sample, self.grow)

    def fit(self, X: np.ndarray, y: np.ndarray, sample_weight: np.ndarray) -> Self:
        self.classes_ = np.arange(self.sample.classes)
        self.tree_ = self.grow(sample_weight)
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.tree_.values.argmax(axis=1)[self.tree_.apply(self.sample.X, np.arange(len(X)))]


def _member(tree: Any, sample: Sample, row_weight: np.ndarray) -> _Member:
    """A member that multiplies the ensemble's weights by `row_weight`, and scales them back to cases."""
    if not isinstance(tree, BinnedTreeLearner):
        raise ValueError(f"The estimator must be a OneR or a C45, and is {tree!r}.")
    binned = tree.bins(sample)

    def grow(emphasis: np.ndarray) -> FlatTree:
        weight = emphasis * row_weight
        return tree.grow(binned, sample.y, weight * sample.weight.sum() / weight.sum(), sample.classes)

    return _Member(sample, grow)


def _row_numbers(sample: Sample) -> np.ndarray:
    return np.arange(len(sample.y))[:, None]


class Bagged(FlatLearner):
    """The mean of the probabilities of trees that are each grown on a bootstrap sample.

    Parameters
    ----------
    estimator : a OneR or a C45.
    n_estimators : the number of trees.
    categorical_features : positions of the features whose values have no order.
    random_state : seeds the samples.
    """

    def __init__(
        self,
        estimator: BinnedTreeLearner,
        n_estimators: int = 50,
        categorical_features: Sequence[int] | None = None,
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.categorical_features = categorical_features
        self.random_state = random_state

    def _learn(self, sample: Sample) -> FlatEnsemble:
        sample = sample.in_unit_rows()
        member = _member(self.estimator, sample, sample.weight)
        bagging = BaggingClassifier(member, self.n_estimators, random_state=self.random_state)
        return FlatEnsemble.mean_of([each.tree_ for each in bagging.fit(_row_numbers(sample), sample.y).estimators_])


class AdaBoosted(FlatLearner):
    """A weighted vote of trees that each stress the errors of those before, calibrated on rows that none saw.

    Parameters
    ----------
    estimator : a OneR or a C45.
    n_estimators : the most trees. Boosting ends sooner at one that is perfect, or no better than chance.
    held_out : the share of rows that is kept for calibration.
    categorical_features : positions of the features whose values have no order.
    random_state : seeds the choice of those rows.
    """

    def __init__(
        self,
        estimator: BinnedTreeLearner,
        n_estimators: int = 10,
        held_out: float = 0.2,
        categorical_features: Sequence[int] | None = None,
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.held_out = held_out
        self.categorical_features = categorical_features
        self.random_state = random_state

    def _learn(self, sample: Sample) -> FlatEnsemble:
        if not 0 < self.held_out < 1:
            raise ValueError(f"held_out must be between 0 and 1, and is {self.held_out}.")
        sample = sample.in_unit_rows()
        is_held = check_random_state(self.random_state).permutation(len(sample.y)) < int(self.held_out * len(sample.y))
        taught = sample.take(~is_held)
        boosting = AdaBoostClassifier(
            _member(self.estimator, taught, np.ones(len(taught.y))), n_estimators=self.n_estimators, random_state=0
        )
        boosting.fit(_row_numbers(taught), taught.y, taught.weight * (1 + TIE_BREAK * (taught.y == 0)))
        ballots = np.eye(sample.classes)
        votes = [
            each.tree_._replace(values=say * ballots[each.tree_.values.argmax(axis=1)])
            for each, say in zip(boosting.estimators_, boosting.estimator_weights_, strict=False)
        ]
        ensemble = FlatEnsemble.joined(votes, np.zeros(sample.classes), softmax=True)
        return calibrated(ensemble, sample.take(is_held), sample.totals())
