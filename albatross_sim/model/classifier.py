"""A facet's training cases, and the classifier that answers it."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from albatross_sim.hashing import library_seed
from albatross_sim.learners.flat_ensemble import FlatEnsemble
from albatross_sim.learners.flat_tree import FlatTree
from albatross_sim.learners.registry import make_learner
from albatross_sim.model.hybrid_fitting import Coefficient, ModeCases, fit_mode_hybrid, fit_with_transit_apart
from albatross_sim.model.neural_fitting import FEWEST_CASES, FEWEST_HOUSEHOLDS, fit_neural
from albatross_sim.model.translation import Translation
from albatross_sim.schedule.conditions import (
    COLUMN,
    UNKNOWN,
    columns_in,
    generalised_columns,
    generalised_times,
    moves_with_travel,
)
from albatross_sim.schedule.facet import Facet
from albatross_sim.schedule.mode_hybrid import ModeHybrid
from albatross_sim.schedule.neural import NEURAL, Neural
from albatross_sim.schedule.state import LEAST_RATE, MOST_SEGMENTS
from albatross_sim.vocabulary import Vocabulary

BALANCING_ROUNDS = 30
# Learners that stratify their own folds fail on a class with fewer rows.
FEWEST_ROWS_OF_A_CLASS = 5
DISTANCES = {"km", "longest_leg_km", "km_from_home", "commute_km"}


@dataclass(frozen=True)
class Cases:
    """The decisions at which a diary chose among two alternatives or more."""

    # All conditions, in the order of `CONDITIONS_DTYPE`. A classifier sees only its facet's.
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

    @property
    def effective_weights(self) -> np.ndarray:
        """Scaled to the effective sample size, which gives significance tests their due and no more."""
        return self.weights * self.weights.sum() / (self.weights**2).sum()

    def totals(self) -> np.ndarray:
        """The weight that chose each alternative."""
        return np.bincount(self.choices, self.weights, minlength=self.offers.shape[1])

    def take(self, rows: np.ndarray) -> "Cases":
        return Cases(*(getattr(self, field.name)[rows] for field in fields(self)))


def segments_of(conditions: np.ndarray) -> np.ndarray:
    """The last segment takes all higher values, and `NONE`."""
    return np.minimum(conditions.astype(int), MOST_SEGMENTS - 1) % MOST_SEGMENTS


@dataclass(frozen=True)
class FacetClassifier:
    """It keeps the vocabulary that it learned in, and translates the questions of another."""

    facet: Facet
    # Those that it was fitted on. A later release may show the facet more.
    conditions: tuple[str, ...]
    # Flat arrays, a fitted scikit-learn classifier, or None where there was nothing to tell apart.
    learner: Any
    # The alternative of each of the learner's classes.
    classes: np.ndarray
    # Whether the learner was fitted with the offers as exposure. If not, it sees them as features.
    uses_exposure: bool
    # [set of `Facet.segments`, segment, alternative].
    # Each multiplies a probability, so that it is drawn as often as it was chosen.
    constants: np.ndarray
    # The vocabulary of the questions, if it is not the facet's.
    asked_in: Vocabulary | None = None
    # Of a hybrid, with where each comes from. The first release did not keep them.
    coefficients: tuple[Coefficient, ...] = ()

    @cached_property
    def translation(self) -> Translation:
        return Translation.of(self.facet, self.conditions, self.asked_in or self.facet.vocabulary)

    @cached_property
    def columns(self) -> np.ndarray:
        return np.array([self.translation.columns[name] for name in self.conditions], np.int64)

    def features(self, table: np.ndarray, rows: np.ndarray, offers: np.ndarray) -> np.ndarray:
        """What the learner sees. 32 bits, so that a kernel and scikit-learn fall on the same side of a split."""
        conditions = self.translation.values(table, rows, self.conditions)
        return (
            conditions
            if self.uses_exposure
            else np.hstack([conditions, self.translation.offers(offers)], dtype=np.float32)
        )

    def segments(self, table: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """[set of constants, row]."""
        return segments_of(self.translation.values(table, rows, self.facet.segments).T)

    def _at_own_times(self, table: np.ndarray, rows: np.ndarray, X: np.ndarray) -> np.ndarray:
        """By asked mode: how much likelier it is for its own generalised time than for the one the hybrid saw."""
        asked, learned = self.translation.asked.vocabulary, self.translation.alternatives
        own = table[rows][:, generalised_columns(asked)]
        coefficients = np.zeros(len(self.facet.alternatives))
        coefficients[self.learner.modes] = self.learner.coefficients
        return np.exp(coefficients[learned] * (own - X[:, len(self.learner.categories) + learned]))

    def rates(self, class_probabilities: np.ndarray) -> np.ndarray:
        """The learner's answers by its own alternative."""
        rates = np.zeros((len(class_probabilities), len(self.facet.alternatives)))
        rates[:, self.classes] = class_probabilities
        return rates

    def weights(self, table: np.ndarray, rows: np.ndarray, offers: np.ndarray) -> np.ndarray:
        """What each asked alternative is drawn in proportion to, for these rows of a table of conditions."""
        X, every_row, own = self.features(table, rows, offers), np.arange(len(rows)), self.translation.alternatives
        if isinstance(self.learner, FlatTree):
            answers = self.learner.values[self.learner.apply(X, every_row)]
        elif isinstance(self.learner, FlatEnsemble | ModeHybrid | Neural):
            answers = self.learner.predict_proba(X, every_row)
        elif self.learner is None:
            answers = np.ones((len(rows), len(self.classes)))
        else:
            answers = self.learner.predict_proba(X.astype(float))
        rates = self.rates(answers).take(own, axis=1)
        if self.facet.is_of_modes and self.translation.is_needed:
            if isinstance(self.learner, ModeHybrid):
                rates *= self._at_own_times(table, rows, X)
            else:
                rates *= self.translation.among_kin(table[rows], offers, self.facet.vocabulary)
        weights = (rates + LEAST_RATE) * (offers if self.uses_exposure else offers > 0)
        for constants, segments in zip(self.constants.take(own, axis=2), self.segments(table, rows), strict=True):
            weights *= constants[segments]
        return self.translation.shared(weights)

    def probabilities(self, cases: Cases) -> np.ndarray:
        weights = self.weights(cases.table, np.arange(len(cases)), cases.offers)
        return weights / weights.sum(axis=1, keepdims=True)

    def chosen_probabilities(self, cases: Cases) -> np.ndarray:
        return self.probabilities(cases)[np.arange(len(cases)), cases.choices]


def nominal_positions(facet: Facet, conditions: tuple[str, ...]) -> list[int]:
    return [position for position, name in enumerate(conditions) if facet.meanings[name].labels]


def by_offers_alone(facet: Facet) -> FacetClassifier:
    alternatives = len(facet.alternatives)
    classes = np.arange(1 if facet.is_optional else alternatives)
    return FacetClassifier(facet, (), None, classes, True, np.ones((len(facet.segments), MOST_SEGMENTS, alternatives)))


def balancing_factors(
    probabilities: np.ndarray, weights: np.ndarray, wanted: np.ndarray, slack_cases: float = 1
) -> np.ndarray:
    """By alternative: what to multiply the probabilities by for their totals to be in proportion to `wanted`."""
    wanted, factors = wanted * weights.sum() / wanted.sum(), np.ones(len(wanted))
    # Slack keeps an alternative that was hardly chosen from running off.
    slack = slack_cases * weights.mean()
    for _ in range(BALANCING_ROUNDS):
        factors = (wanted + slack) / ((weights / (probabilities @ factors)) @ probabilities + slack)
    return factors


def can_be_neural(facet: Facet, cases: Cases) -> bool:
    if len(cases) < FEWEST_CASES or not np.ptp(cases.choices) or len(np.unique(cases.households)) < FEWEST_HOUSEHOLDS:
        return False
    columns = columns_in(facet.vocabulary)
    return any(np.ptp(cases.table[:, columns[name]]) > 0 for name in facet.conditions)


def _as_neural(blank: FacetClassifier, cases: Cases, seed: int) -> FacetClassifier:
    X, nominal = (
        blank.features(cases.table, np.arange(len(cases)), cases.offers),
        nominal_positions(blank.facet, blank.conditions),
    )
    chosen, offers = blank.classes.searchsorted(cases.choices), cases.offers[:, blank.classes]
    free = [number for number, name in enumerate(blank.conditions) if name in UNKNOWN]
    return replace(blank, learner=fit_neural(X, nominal, free, chosen, offers, cases.weights, seed))


def fit_classifier(learner: Any, facet: Facet, cases: Cases, seed: int) -> FacetClassifier:
    from sklearn.utils.validation import has_fit_parameter

    from albatross_sim.learners.flatten import flatten

    classifier, conditions = by_offers_alone(facet), facet.conditions
    classes = np.unique(cases.choices)
    if len(classes) < 2:
        return replace(classifier, classes=classes) if len(classes) else classifier

    if learner == NEURAL:
        return _with_constants(
            _as_neural(replace(classifier, conditions=conditions, classes=classes), cases, seed), cases
        )

    estimator, seed = make_learner(learner, nominal_positions(facet, conditions)), library_seed(seed)
    settings = estimator.get_params()
    estimator.set_params(**{k: seed for k, v in settings.items() if k.endswith("random_state") and v is None})
    uses_exposure = has_fit_parameter(estimator, "exposure")
    classifier = replace(classifier, conditions=conditions, classes=classes, uses_exposure=uses_exposure)
    weights = cases.effective_weights
    X, y = classifier.features(cases.table, np.arange(len(cases)), cases.offers).astype(float), cases.choices
    if uses_exposure:
        estimator.fit(X, y, sample_weight=weights, exposure=cases.offers[:, classes])
    elif has_fit_parameter(estimator, "sample_weight"):
        rows = _rare_classes_repeated(y, np.arange(len(y)))
        estimator.fit(X[rows], y[rows], sample_weight=(weights / np.bincount(rows))[rows])
    else:
        rows = _rare_classes_repeated(y, _resampled(y, weights, seed))
        estimator.fit(X[rows], y[rows])
    flat = flatten(estimator)
    classifier = replace(classifier, learner=estimator if flat is None else flat)
    return _with_constants(classifier, cases)


def _with_constants(classifier: FacetClassifier, cases: Cases) -> FacetClassifier:
    factors = balancing_factors(classifier.probabilities(cases), cases.weights, cases.totals())
    constants = classifier.constants.copy()
    constants[0] *= factors
    return replace(classifier, constants=constants)


def _mode_cases(facet: Facet, cases: Cases, shown: tuple[str, ...]) -> tuple[FacetClassifier, ModeCases]:
    conditions = (*shown, *generalised_times(facet.vocabulary))
    blank = replace(by_offers_alone(facet), conditions=conditions, classes=np.unique(cases.choices))
    X = blank.features(cases.table, np.arange(len(cases)), cases.offers).astype(float)
    categories = np.array([len(facet.meanings[name].labels) for name in shown])
    return blank, ModeCases(X, categories, cases.choices, cases.offers > 0, cases.effective_weights, cases.households)


def fit_hybrid(facet: Facet, cases: Cases, seed: int, has_timetable: bool = False) -> FacetClassifier:
    """The network sees no distance either, because learned times and costs are functions of it.

    Nor does it see what never varied, as it would answer at random to another value. A timetable's minutes are no
    such function, so the survey may show what they count for.
    """
    varied = {name for name, column in COLUMN.items() if np.ptp(cases.table[:, column]) > 0} - DISTANCES
    shown = tuple(name for name in facet.conditions if name in varied and not moves_with_travel(name))
    modes, fitted = facet.vocabulary.modes, None
    if has_timetable and "km" in facet.conditions:
        blank, own = _mode_cases(facet, cases, (*shown, "km"))
        fitted = fit_with_transit_apart(own, modes, len(shown), seed)
    if fitted is None:
        blank, own = _mode_cases(facet, cases, shown)
        fitted = fit_mode_hybrid(own, modes, seed)
    return _with_constants(replace(blank, learner=fitted[0], coefficients=tuple(fitted[1])), cases)


def _resampled(y: np.ndarray, weights: np.ndarray, seed: int) -> np.ndarray:
    """Rows repeated in proportion to their weight, for a learner that takes none. Every class is kept."""
    copies = np.floor(weights / weights.mean() + np.random.default_rng(seed).random(len(y))).astype(int)
    first_of_class = np.unique(y, return_index=True)[1]
    copies[first_of_class] = np.maximum(copies[first_of_class], 1)
    return np.repeat(np.arange(len(y)), copies)


def _rare_classes_repeated(y: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return np.repeat(rows, np.ceil(FEWEST_ROWS_OF_A_CLASS / np.bincount(y[rows])[y[rows]]).astype(int))
