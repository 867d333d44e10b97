"""The multinomial logit's probabilities and likelihood."""

from copy import copy
from typing import Self

import numpy as np

from albatross_sim.choice.cases import Observations


def log_probabilities(utilities: np.ndarray, available: np.ndarray) -> np.ndarray:
    """[rows, alternatives], and minus infinity where unavailable."""
    utilities = np.where(available, utilities, -np.inf)
    utilities -= utilities.max(axis=1, keepdims=True)
    return utilities - np.log(np.exp(utilities).sum(axis=1, keepdims=True))


class LogitLikelihood:
    """Holds each rejected alternative's terms less the chosen one's, with rows last, where NumPy is quickest."""

    def __init__(self, cases: Observations) -> None:
        rows, alternatives, terms = cases.terms.shape
        rejected = np.arange(alternatives - 1)[:, None]
        first = np.arange(rows) * alternatives
        rejected, chosen = first + rejected + (rejected >= cases.chosen), first + cases.chosen
        by_term, offsets = cases.terms.reshape(rows * alternatives, terms).T, cases.offsets.ravel()
        self.available = cases.available.ravel()[rejected]
        # [terms, rejected alternatives, rows]
        self.gaps = (by_term.take(rejected, axis=1) - by_term.take(chosen, axis=1)[:, None]) * self.available
        self.offsets = np.where(self.available, offsets[rejected] - offsets[chosen], -np.inf)
        self.weights = cases.weights
        self._latest: tuple[bytes, np.ndarray, np.ndarray] | None = None

    def reweighted(self, weights: np.ndarray) -> Self:
        """The same cases under other weights. A zero holds a row out."""
        other = copy(self)
        other.weights = weights
        return other

    @property
    def flat_gaps(self) -> np.ndarray:
        return self.gaps.reshape(len(self.gaps), self.offsets.size)

    def _evaluate(self, point: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The log-probability of each row's choice, and the probabilities of what it rejected."""
        if self._latest is None or self._latest[0] != point.tobytes():
            utilities = (point @ self.flat_gaps).reshape(self.offsets.shape) + self.offsets
            highest = utilities.max(axis=0, initial=0)
            odds = np.exp(utilities - highest)
            total = odds.sum(axis=0) + np.exp(-highest)
            self._latest = point.tobytes(), -highest - np.log(total), odds / total
        return self._latest[1:]

    def by_row(self, point: np.ndarray) -> np.ndarray:
        return self._evaluate(point)[0]

    def value(self, point: np.ndarray) -> float:
        return float(self.weights @ self.by_row(point))

    def slopes(self, point: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        weighed = self.gaps * self._evaluate(point)[1]
        expected = weighed.sum(axis=1)
        weighed *= self.weights
        squares = weighed.reshape(self.flat_gaps.shape) @ self.flat_gaps.T
        return -expected @ self.weights, squares - (expected * self.weights) @ expected.T

    def scores(self, point: np.ndarray) -> np.ndarray:
        return -((self.gaps * self._evaluate(point)[1]).sum(axis=1) * self.weights).T
