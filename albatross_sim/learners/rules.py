"""The simplest learners: no rule at all, and one rule."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import xlogy
from sklearn.dummy import DummyClassifier

from albatross_sim.learners.base import BinnedTreeLearner, FlatLearner, Sample
from albatross_sim.learners.binning import BinnedFeatures, bin_features
from albatross_sim.learners.building import one_split, single_leaf, smoothed_shares
from albatross_sim.learners.flat_tree import FlatTree

# Shares of cases closer than this are a tie, so that rounding decides nothing.
TIE = 1e-9


class ZeroR(FlatLearner):
    """The class shares, whatever the features."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True
        return tags

    def _learn(self, sample: Sample) -> FlatTree:
        shares = DummyClassifier().fit(sample.X, sample.y, sample.weight).class_prior_
        return single_leaf(shares * sample.weight.sum())


class OneR(BinnedTreeLearner):
    """A branch for each value of the one feature whose majority classes are right most often.

    Among equally accurate features, as all are where one class is the majority everywhere, the one that leaves
    the least entropy wins.

    Parameters
    ----------
    max_categories : ordered features are cut into this many quantiles.
    smoothing : how many cases' worth of the overall shares each leaf takes on.
    categorical_features : positions of the features whose values have no order.
    """

    def __init__(
        self, max_categories: int = 10, smoothing: float = 10.0, categorical_features: Sequence[int] | None = None
    ) -> None:
        self.max_categories = max_categories
        self.smoothing = smoothing
        self.categorical_features = categorical_features

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        # One feature cannot part classes that differ along two.
        tags.classifier_tags.poor_score = True
        return tags

    def bins(self, sample: Sample) -> BinnedFeatures:
        self._require_positive("max_categories", "smoothing")
        return bin_features(sample.X, sample.weight, sample.nominal, self.max_categories)

    def grow(self, binned: BinnedFeatures, y: np.ndarray, weight: np.ndarray, classes: int) -> FlatTree:
        totals = np.bincount(y, weight, minlength=classes)
        tables = [_counts_by_code(codes, y, weight, classes) for codes in binned.codes]
        accuracy = np.array([table.max(axis=1).sum() for table in tables]) / totals.sum()
        fit = np.array([_log_likelihood(table) for table in tables]) / totals.sum()
        fit[accuracy < accuracy.max() - TIE] = -np.inf
        feature = int((fit >= fit.max() - TIE).argmax())
        codes = np.flatnonzero(tables[feature].any(axis=1))
        if len(codes) < 2:
            return single_leaf(totals)
        counts = np.vstack([totals, tables[feature][codes]])
        values = smoothed_shares(counts, np.zeros(len(counts), np.int64), self.smoothing)
        return one_split(binned, feature, codes, values, counts.sum(axis=1))


def _counts_by_code(codes: np.ndarray, y: np.ndarray, weight: np.ndarray, classes: int) -> np.ndarray:
    cells = codes.astype(np.int64) * classes + y
    return np.bincount(cells, weight, minlength=(int(codes.max()) + 1) * classes).reshape(-1, classes)


def _log_likelihood(counts: np.ndarray) -> float:
    sizes = counts.sum(axis=1)
    return xlogy(counts, counts).sum() - xlogy(sizes, sizes).sum()
