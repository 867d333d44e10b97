"""Naive Bayes, calibrated, as a sum of one-split trees."""

from collections.abc import Sequence

import numpy as np
from sklearn.naive_bayes import CategoricalNB

from albatross_sim.learners.base import FlatLearner, Sample
from albatross_sim.learners.binning import bin_features
from albatross_sim.learners.building import one_split
from albatross_sim.learners.calibration import calibrated
from albatross_sim.learners.flat_ensemble import FlatEnsemble


class NaiveBayes(FlatLearner):
    """scikit-learn's CategoricalNB on binned features, calibrated because related features count twice in it.

    Parameters
    ----------
    max_categories : ordered features are cut into this many quantiles.
    alpha : cases added to each pair of a category and a class.
    categorical_features : positions of the features whose values have no order.

    NaN is a category of its own. A category that training never saw counts as an average one.
    """

    def __init__(
        self, max_categories: int = 10, alpha: float = 1.0, categorical_features: Sequence[int] | None = None
    ) -> None:
        self.max_categories = max_categories
        self.alpha = alpha
        self.categorical_features = categorical_features

    def _learn(self, sample: Sample) -> FlatEnsemble:
        self._require_positive("max_categories", "alpha")
        sample = sample.in_unit_rows()
        binned = bin_features(sample.X, sample.weight, sample.nominal, self.max_categories)
        present = [np.flatnonzero(np.bincount(codes)) for codes in binned.codes]
        categories = np.array([np.searchsorted(*pair) for pair in zip(present, binned.codes, strict=True)]).T
        bayes = CategoricalNB(alpha=self.alpha).fit(categories, sample.y, sample.weight)
        trees = []
        for feature, codes in enumerate(present):
            weights, evidence = bayes.category_count_[feature].sum(axis=0), bayes.feature_log_prob_[feature].T
            evidence = evidence - evidence.mean(axis=1, keepdims=True)
            values = np.vstack([np.average(evidence, axis=0, weights=weights), evidence])
            trees.append(one_split(binned, feature, codes, values, np.append(weights.sum(), weights)))
        return calibrated(FlatEnsemble.joined(trees, np.zeros(sample.classes), softmax=True), sample, sample.totals())
