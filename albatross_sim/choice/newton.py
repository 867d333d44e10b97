"""Newton's method within bounds."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

MOST_STEPS = 100
MOST_HALVINGS = 40
# A direction with less than this share of the largest curvature is flat, and is left alone.
FLAT = 1e-13

Bounds = tuple[np.ndarray, np.ndarray]


class Likelihood(Protocol):
    def value(self, point: np.ndarray) -> float:
        """The weighted log-likelihood."""

    def slopes(self, point: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Its gradient, and the information matrix (minus its Hessian)."""


class RowLikelihood(Likelihood, Protocol):
    def scores(self, point: np.ndarray) -> np.ndarray:
        """Each row's part of the gradient, as [rows, coefficients]."""


@dataclass(frozen=True)
class Optimum:
    point: np.ndarray
    log_likelihood: float
    converged: bool


def _direction(gradient: np.ndarray, information: np.ndarray) -> np.ndarray:
    """The Newton step, in any units. Taking curvatures as positive keeps it uphill outside a concave region."""
    scale = np.sqrt(np.abs(information.diagonal()))
    scale[scale == 0] = 1
    curvatures, axes = np.linalg.eigh(information / scale / scale[:, None])
    curvatures = np.abs(curvatures)
    curvatures[curvatures <= FLAT * curvatures.max(initial=0)] = np.inf
    return axes @ ((gradient / scale) @ axes / curvatures) / scale


def _bounded_direction(gradient: np.ndarray, information: np.ndarray, point: np.ndarray, bounds: Bounds) -> np.ndarray:
    """The Newton step among the coefficients that are not pressing on a bound."""
    at_lowest, at_highest = point <= bounds[0], point >= bounds[1]
    free = ~((at_lowest & (gradient < 0)) | (at_highest & (gradient > 0)))
    while True:
        step = np.zeros_like(point)
        step[free] = _direction(gradient[free], information[np.ix_(free, free)])
        blocked = (at_lowest & (step < 0)) | (at_highest & (step > 0))
        if not blocked.any():
            return step
        free &= ~blocked


def maximise(
    likelihood: Likelihood, start: np.ndarray, bounds: Bounds | None = None, tolerance: float = 1e-8
) -> Optimum:
    """Climb until a further step promises less than `tolerance` in log-likelihood."""
    point = start if bounds is None else np.clip(start, *bounds)
    value = likelihood.value(point)
    for _ in range(MOST_STEPS):
        gradient, information = likelihood.slopes(point)
        if bounds is None:
            step = _direction(gradient, information)
        else:
            step = _bounded_direction(gradient, information, point, bounds)
        is_last = gradient @ step < tolerance
        rounding = 1e-13 * abs(value)
        for _ in range(MOST_HALVINGS):
            trial = point + step if bounds is None else np.clip(point + step, *bounds)
            if (trial_value := likelihood.value(trial)) >= value - rounding:
                break
            step /= 2
        else:
            return Optimum(point, value, bool(is_last))
        point, value = trial, trial_value
        if is_last:
            return Optimum(point, value, True)
    return Optimum(point, value, False)


def at_bound(point: np.ndarray, bounds: Bounds | None) -> np.ndarray:
    return np.zeros(len(point), bool) if bounds is None else (point <= bounds[0]) | (point >= bounds[1])
