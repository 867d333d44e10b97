"""Logistic regression on fractional polynomials (Royston and Altman, 1994), with stepwise selection."""

from collections.abc import Iterable
from itertools import combinations, combinations_with_replacement
from typing import Any, Self

import numpy as np
from scipy.special import chdtrc, expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from albatross_sim.choice.newton import Optimum, maximise
from albatross_sim.errors import InputError

POWERS = (-2.0, -1.0, -0.5, 0.0, 0.5, 1.0, 2.0, 3.0)
LINEAR = (1.0,)
MOST_CYCLES = 5
# With fewer distinct values, a curve has too few points to bend through.
FEWEST_VALUES_FOR_CURVE = 6
TOLERANCE = 1e-4

Powers = tuple[float, ...]


def fractional_terms(values: np.ndarray, powers: Powers) -> list[np.ndarray]:
    """Power 0 is the logarithm, and a repeated power multiplies the term before it by the logarithm."""
    terms: list[np.ndarray] = []
    for position, power in enumerate(powers):
        if position and power == powers[position - 1]:
            terms.append(terms[-1] * np.log(values))
        else:
            terms.append(values**power if power else np.log(values))
    return terms


class _BinaryLikelihood:
    def __init__(self, terms: list[np.ndarray], outcome: np.ndarray) -> None:
        # Signed so that a larger product with the coefficients is a better fit.
        self.signed = np.array([np.ones(len(outcome)), *terms]) * np.where(outcome, 1, -1)

    def value(self, point: np.ndarray) -> float:
        return float(-np.logaddexp(0, -point @ self.signed).sum())

    def slopes(self, point: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        miss = expit(-point @ self.signed)
        return self.signed @ miss, (self.signed * (miss * (1 - miss))) @ self.signed.T


class FractionalPolynomialLogit(ClassifierMixin, BaseEstimator):
    """A logistic regression that decides, feature by feature, on no effect, a line, or a curve of degree 1 or 2.

    It is a scikit-learn classifier for two classes. A curve is held level outside the range that it was fitted on,
    where a power could explode.

    Parameters
    ----------
    max_degree
        The most powers in a curve: 2, 1, or 0 for lines only.
    alpha_select
        The level at which a feature, or a product of two, must improve the fit to be in the model.
    alpha_curve
        The level at which a curve must beat a simpler form.
    max_interactions
        How many products of two selected features may then be added, the best first.

    Attributes
    ----------
    powers_
        Each feature's powers, which are empty if it was dropped. They apply to (x + `shift_`) / `scale_`.

    Examples
    --------
    >>> minutes = data[["bus_minutes", "car_minutes"]]
    >>> logit = choice.FractionalPolynomialLogit().fit(minutes, data["mode"])
    >>> logit.predict(pd.DataFrame({"bus_minutes": [55], "car_minutes": [10]})).tolist()
    ['car']
    """

    def __init__(
        self, max_degree: int = 2, alpha_select: float = 0.05, alpha_curve: float = 0.05, max_interactions: int = 0
    ) -> None:
        self.max_degree = max_degree
        self.alpha_select = alpha_select
        self.alpha_curve = alpha_curve
        self.max_interactions = max_interactions

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def _terms_of(self, X: np.ndarray, feature: int, powers: Powers) -> list[np.ndarray]:
        values = X[:, feature] if powers == LINEAR else X[:, feature].clip(*self.range_[:, feature])
        return fractional_terms((values + self.shift_[feature]) / self.scale_[feature], powers)

    def _product(self, X: np.ndarray, pair: tuple[int, int]) -> np.ndarray:
        return self._terms_of(X, pair[0], LINEAR)[0] * self._terms_of(X, pair[1], LINEAR)[0]

    def _terms(self, X: np.ndarray, without: int | None = None) -> list[np.ndarray]:
        kept = [(feature, powers) for feature, powers in enumerate(self.powers_) if feature != without]
        terms = [term for feature, powers in kept for term in self._terms_of(X, feature, powers)]
        return terms + [self._product(X, pair) for pair in self.interactions_]

    def _choose_powers(self, X: np.ndarray, outcome: np.ndarray, feature: int) -> Powers:
        """The closed test: the simplest form that the most flexible one does not beat, given the other features."""
        others = self._terms(X, without=feature)
        base = _fit(others, outcome)

        def best(forms: Iterable[Powers]) -> tuple[float, Powers]:
            fits = ((_fit(others + self._terms_of(X, feature, form), outcome, base), form) for form in forms)
            return max((optimum.log_likelihood, form) for optimum, form in fits)

        degree = self.max_degree if len(np.unique(X[:, feature])) >= FEWEST_VALUES_FOR_CURVE else 0
        ladder = [(base.log_likelihood, ()), best([LINEAR])]
        ladder += [best(combinations_with_replacement(POWERS, one)) for one in range(1, degree + 1)]
        # A line has one degree of freedom. A curve has two for each power: the power and its coefficient.
        freedom = (0, 1, 2, 4)[: len(ladder)]
        for rung, (log_likelihood, form) in enumerate(ladder[:-1]):
            p_value = chdtrc(freedom[-1] - freedom[rung], 2 * max(ladder[-1][0] - log_likelihood, 0))
            if p_value > (self.alpha_curve if rung else self.alpha_select):
                return form
        return ladder[-1][1]

    def _add_interactions(self, X: np.ndarray, outcome: np.ndarray) -> None:
        pairs = list(combinations([feature for feature, powers in enumerate(self.powers_) if powers], 2))
        while pairs and len(self.interactions_) < self.max_interactions:
            terms = self._terms(X)
            base = _fit(terms, outcome)
            fits = ((_fit([*terms, self._product(X, pair)], outcome, base).log_likelihood, pair) for pair in pairs)
            log_likelihood, pair = max(fits)
            # The best of many products would pass by chance, so the level is shared among them.
            if chdtrc(1, 2 * max(log_likelihood - base.log_likelihood, 0)) > self.alpha_select / len(pairs):
                return
            self.interactions_.append(pair)
            pairs.remove(pair)

    def _make_positive(self, X: np.ndarray) -> None:
        """A feature that reaches zero is shifted to start at its smallest step, and each is scaled to a mean of 1."""
        self.range_ = np.array([X.min(axis=0), X.max(axis=0)])
        steps = [np.diff(np.unique(values)).min(initial=np.ptp(values) or 1) for values in X.T]
        # A tiny step would put the lowest value so near zero that it alone would decide a negative power.
        start = np.maximum(steps, np.ptp(X, axis=0) / 1000)
        self.shift_ = np.where(self.range_[0] > 0, 0, start - self.range_[0])
        self.scale_ = X.mean(axis=0) + self.shift_

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        self.classes_, outcome = np.unique(y, return_inverse=True)
        if len(self.classes_) != 2:
            raise InputError(f"Only binary classification is supported, and y has {len(self.classes_)} class(es).")
        if self.max_degree not in (0, 1, 2):
            raise InputError(f"max_degree is {self.max_degree}. Use 0, 1 or 2.")
        self._make_positive(X)
        self.powers_: list[Powers] = [LINEAR] * X.shape[1]
        self.interactions_: list[tuple[int, int]] = []
        # The features that a linear model would miss most are settled first.
        order = np.argsort([_fit(self._terms(X, without), outcome).log_likelihood for without in range(X.shape[1])])
        for _ in range(MOST_CYCLES):
            before = list(self.powers_)
            for feature in order:
                self.powers_[feature] = self._choose_powers(X, outcome, feature)
            if self.powers_ == before:
                break
        self._add_interactions(X, outcome)
        optimum = _fit(self._terms(X), outcome)
        self.intercept_, self.coef_, self.log_likelihood_ = optimum.point[0], optimum.point[1:], optimum.log_likelihood
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, reset=False)
        return self.intercept_ + self.coef_ @ np.reshape(self._terms(X), (len(self.coef_), len(X)))

    def predict_proba(self, X: Any) -> np.ndarray:
        return expit(self.decision_function(X)[:, None] * [-1, 1])

    def predict(self, X: Any) -> np.ndarray:
        is_second = self.decision_function(X) > 0
        return self.classes_[is_second.astype(int)]


def _fit(terms: list[np.ndarray], outcome: np.ndarray, smaller: Optimum | None = None) -> Optimum:
    """Starts from a model with the first few terms, if there is one."""
    start = np.zeros(len(terms) + 1)
    if smaller is not None:
        start[: len(smaller.point)] = smaller.point
    return maximise(_BinaryLikelihood(terms, outcome), start, tolerance=TOLERANCE)
