"""Covariances of estimates, and the interval of a ratio of two."""

import numpy as np
from scipy.special import ndtri

from albatross_sim.choice.newton import RowLikelihood


def covariances(
    likelihood: RowLikelihood, point: np.ndarray, free: np.ndarray, respondents: np.ndarray | None
) -> dict[str, np.ndarray]:
    """Classical, robust and, given respondents, clustered. They are NaN for a coefficient that is not free."""
    among_free = np.ix_(free, free)
    classical = np.linalg.inv(likelihood.slopes(point)[1][among_free])
    influence = likelihood.scores(point)[:, free] @ classical
    found = {"classical": classical, "robust": influence.T @ influence}
    if respondents is not None and (count := len(np.unique(respondents))) > 1:
        by_respondent = np.zeros((respondents.max() + 1, influence.shape[1]))
        np.add.at(by_respondent, respondents, influence)
        found["clustered"] = by_respondent.T @ by_respondent * count / (count - 1)
    whole = {kind: np.full((len(point), len(point)), np.nan) for kind in found}
    for kind, covariance in found.items():
        whole[kind][among_free] = covariance
    return whole


def ratio_interval(top: float, bottom: float, covariance: np.ndarray, level: float) -> tuple[float, float]:
    """Fieller's interval for top / bottom. It has no ends, and is NaN, where `bottom` could well be zero."""
    (top_margin, shared_margin), (_, bottom_margin) = covariance * ndtri((1 + level) / 2) ** 2
    square, cross, constant = bottom**2 - bottom_margin, top * bottom - shared_margin, top**2 - top_margin
    if not square > 0:
        return np.nan, np.nan
    reach = np.sqrt(np.maximum(cross**2 - square * constant, 0))
    return (cross - reach) / square, (cross + reach) / square
