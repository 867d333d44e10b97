"""What the learners share: checked input going in, and flat arrays coming out."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from albatross_sim.learners.binning import BinnedFeatures
from albatross_sim.learners.building import single_leaf
from albatross_sim.learners.flat_ensemble import FlatEnsemble
from albatross_sim.learners.flat_tree import FlatTree

TRACE_WEIGHT = 1e-9
MOST_UNIT_ROWS = 200_000


class Sample(NamedTuple):
    """Training rows. Classes are numbered from 0."""

    X: np.ndarray
    y: np.ndarray
    weight: np.ndarray
    nominal: np.ndarray
    classes: int

    def totals(self) -> np.ndarray:
        return np.bincount(self.y, self.weight, minlength=self.classes)

    def take(self, rows: np.ndarray) -> "Sample":
        return self._replace(X=self.X[rows], y=self.y[rows], weight=self.weight[rows])

    def in_unit_rows(self) -> "Sample":
        """The same sample in a fixed order, with heavy rows cut into rows of about one case.

        A learner that draws or counts rows then cannot tell a weight from a repeat, nor one row order from another.
        """
        table = np.ascontiguousarray(np.column_stack([self.X, self.y]))
        as_bytes = table.view(np.dtype((np.void, table.itemsize * table.shape[1]))).ravel()
        _, first, position = np.unique(as_bytes, return_index=True, return_inverse=True)
        weight = np.bincount(position, self.weight)
        copies = np.maximum(weight / max(1, weight.sum() / MOST_UNIT_ROWS), 1).astype(int)
        return self.take(np.repeat(first, copies))._replace(weight=np.repeat(weight / copies, copies))


class Learner(ClassifierMixin, BaseEstimator):
    """A classifier that takes NaN and frequency weights."""

    categorical_features: Sequence[int] | None = None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _every_row(self, X: Any, y: Any, sample_weight: Any) -> Sample:
        """Checked, and with the rows that have no weight still in their places."""
        X, y = validate_data(self, X, y, dtype=np.float64, order="C", ensure_all_finite="allow-nan")
        check_classification_targets(y)
        weight = _check_sample_weight(sample_weight, X, dtype=np.float64, ensure_non_negative=True, copy=True)
        if not weight.any():
            raise ValueError("Every sample weight is zero.")
        self.classes_, y = np.unique(y, return_inverse=True)
        nominal = np.zeros(X.shape[1], bool)
        nominal[[] if self.categorical_features is None else list(self.categorical_features)] = True
        return Sample(X, y, weight, nominal, len(self.classes_))

    def _sample(self, X: Any, y: Any, sample_weight: Any) -> Sample:
        """The rows that have weight."""
        sample = self._every_row(X, y, sample_weight)
        # A class without weight keeps one faint row, and so its column of probabilities.
        first_of_class = np.unique(sample.y, return_index=True)[1]
        sample.weight[first_of_class[sample.totals() == 0]] = TRACE_WEIGHT * sample.weight.max()
        return sample.take(sample.weight > 0)

    def _table(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return validate_data(self, X, dtype=np.float64, order="C", ensure_all_finite="allow-nan", reset=False)

    def _require_positive(self, *settings: str) -> None:
        for name in settings:
            if not getattr(self, name) > 0:
                raise ValueError(f"{name} must be above 0, and is {getattr(self, name)}.")

    def predict(self, X: Any) -> np.ndarray:
        probabilities = self.predict_proba(X)
        return self.classes_[probabilities.argmax(axis=1)]


class FlatLearner(Learner):
    """A learner whose whole fitted state is `flat_`, a flat tree or ensemble."""

    def _learn(self, sample: Sample) -> FlatTree | FlatEnsemble:
        raise NotImplementedError

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        sample = self._sample(X, y, sample_weight)
        self.flat_ = self._learn(sample) if sample.classes > 1 else single_leaf(sample.totals())
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        table = self._table(X)
        if isinstance(self.flat_, FlatTree):
            return self.flat_.values[self.flat_.apply(table, np.arange(len(table)))]
        return self.flat_.predict_proba(table, np.arange(len(table)))


class BinnedTreeLearner(FlatLearner):
    """A tree that an ensemble can grow many times over, on features that are binned once."""

    def bins(self, sample: Sample) -> BinnedFeatures:
        raise NotImplementedError

    def grow(self, binned: BinnedFeatures, y: np.ndarray, weight: np.ndarray, classes: int) -> FlatTree:
        raise NotImplementedError

    def _learn(self, sample: Sample) -> FlatTree:
        return self.grow(self.bins(sample), sample.y, sample.weight, sample.classes)
