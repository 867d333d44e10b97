"""A facet's training cases, and the classifier that answers it."""

from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from albatross_sim.learners.flat_tree import FlatTree
from albatross_sim.learners.registry import make_learner
from albatross_sim.schedule.conditions import COLUMN, CONDITIONS

# Added to every rate, so that a choice can still be made where the classifier rules out all that is left.
LEAST_RATE = 1e-9
BALANCING_ROUNDS = 30


@dataclass(frozen=True)
class Cases:
    """The decisions at which a diary chose among two alternatives or more."""

    # All conditions, in the order of `COLUMN`. A classifier sees only its facet's.
    table: np.ndarray
    offers: np.ndarray
    choices: np.ndarray
    weights: np.ndarray
    households: np.ndarray

    def __len__(self) -> int:
        return len(self.choices)

    @classmethod
    def joined(cls, parts: list["Cases"]) -> "Cases":
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))

    def totals(self) -> np.ndarray:
        """The weight that chose each alternative."""
        return np.bincount(self.choices, self.weights, minlength=self.offers.shape[1])

    def take(self, rows: np.ndarray) -> "Cases":
        return Cases(*(getattr(self, field.name)[rows] for field in fields(self)))


@dataclass(frozen=True)
class FacetClassifier:
    conditions: tuple[str, ...]
    # A tree, a fitted scikit-learn classifier, or None where there was nothing to tell apart.
    learner: Any
    # The alternative of each of the learner's classes.
    classes: np.ndarray
    # Whether the learner was fitted with the offers as exposure. If not, it sees them as features.
    uses_exposure: bool
    # By alternative: multiplies its probability, so that it is drawn as often as it was chosen.
    constants: np.ndarray

    @property
    def columns(self) -> np.ndarray:
        return np.array([COLUMN[name] for name in self.conditions], np.int64)

    def features(self, table: np.ndarray, rows: np.ndarray, offers: np.ndarray) -> np.ndarray:
        conditions = table[np.ix_(rows, self.columns)].astype(float)
        return conditions if self.uses_exposure else np.hstack([conditions, offers])

    def rates(self, class_probabilities: np.ndarray) -> np.ndarray:
        """The learner's answers by alternative, with the constants."""
        rates = np.full((len(class_probabilities), len(self.constants)), LEAST_RATE)
        rates[:, self.classes] += class_probabilities
        return rates * self.constants

    def weights(self, table: np.ndarray, rows: np.ndarray, offers: np.ndarray) -> np.ndarray:
        """What each alternative is drawn in proportion to, for these rows of a table of conditions."""
        if isinstance(self.learner, FlatTree):
            answers = self.learner.values[self.learner.on_columns(self.columns).apply(table, rows)]
        elif self.learner is None:
            answers = np.ones((len(rows), len(self.classes)))
        else:
            answers = self.learner.predict_proba(self.features(table, rows, offers))
        return self.rates(answers) * (offers if self.uses_exposure else offers > 0)

    def probabilities(self, cases: Cases) -> np.ndarray:
        weights = self.weights(cases.table, np.arange(len(cases)), cases.offers)
        return weights / weights.sum(axis=1, keepdims=True)


def by_offers_alone(alternatives: int) -> FacetClassifier:
    return FacetClassifier((), None, np.arange(alternatives), True, np.ones(alternatives))


def balancing_factors(probabilities: np.ndarray, weights: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """By alternative: what to multiply the probabilities by for their totals to be in proportion to `wanted`."""
    wanted, factors = wanted * weights.sum() / wanted.sum(), np.ones(len(wanted))
    # One case of slack keeps an alternative that was hardly chosen from running off.
    slack = weights.mean()
    for _ in range(BALANCING_ROUNDS):
        factors = (wanted + slack) / ((weights / (probabilities @ factors)) @ probabilities + slack)
    return factors


def fit_classifier(learner: Any, conditions: tuple[str, ...], cases: Cases, seed: int) -> FacetClassifier:
    from sklearn.utils.validation import has_fit_parameter

    classifier = by_offers_alone(cases.offers.shape[1])
    classes = np.unique(cases.choices)
    if len(classes) < 2:
        return replace(classifier, classes=classes) if len(classes) else classifier

    estimator = make_learner(learner)
    settings = estimator.get_params()
    estimator.set_params(**{k: seed for k, v in settings.items() if k.endswith("random_state") and v is None})
    uses_exposure = has_fit_parameter(estimator, "exposure")
    classifier = replace(classifier, conditions=conditions, classes=classes, uses_exposure=uses_exposure)
    # Scaled to the effective sample size, weights give significance tests their due and no more.
    weights = cases.weights * cases.weights.sum() / (cases.weights**2).sum()
    X, y = classifier.features(cases.table, np.arange(len(cases)), cases.offers), cases.choices
    if uses_exposure:
        estimator.set_params(categorical_features=[i for i, name in enumerate(conditions) if CONDITIONS[name].labels])
        estimator.fit(X, y, sample_weight=weights, exposure=cases.offers[:, classes])
    elif has_fit_parameter(estimator, "sample_weight"):
        estimator.fit(X, y, sample_weight=weights)
    else:
        rows = _resampled(y, weights, seed)
        estimator.fit(X[rows], y[rows])
    tree = getattr(estimator, "tree_", None)
    classifier = replace(classifier, learner=tree if isinstance(tree, FlatTree) else estimator)
    constants = balancing_factors(classifier.probabilities(cases), cases.weights, cases.totals())
    return replace(classifier, constants=constants)


def _resampled(y: np.ndarray, weights: np.ndarray, seed: int) -> np.ndarray:
    """Rows repeated in proportion to their weight, for a learner that takes none. Every class is kept."""
    copies = np.floor(weights / weights.mean() + np.random.default_rng(seed).random(len(y))).astype(int)
    first_of_class = np.unique(y, return_index=True)[1]
    copies[first_of_class] = np.maximum(copies[first_of_class], 1)
    return np.repeat(np.arange(len(y)), copies)
