"""Turning an ensemble's scores into probabilities that are fit to draw from."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from albatross_sim.learners.base import Sample
from albatross_sim.learners.building import root_shares
from albatross_sim.learners.flat_ensemble import FlatEnsemble

# With few rows to judge by, this holds the answer near the class shares.
RIDGE = 0.1


def calibrated(ensemble: FlatEnsemble, sample: Sample, totals: np.ndarray) -> FlatEnsemble:
    """The ensemble with the one scale and the class constants that give the least log loss on the sample.

    `totals` is the weight of each class in all the training data, of which the sample may be a small part.
    """
    prior, rows = np.log(root_shares(totals)), np.arange(len(sample.y))
    scores = ensemble.scores(sample.X, rows)
    # Centring parts the scale from the constants, so the search needs few steps.
    centre = sample.weight @ scores / (sample.weight.sum() or 1.0)
    scores -= centre
    chosen_score, chosen = sample.weight @ scores[rows, sample.y], sample.totals()

    def loss(settings: np.ndarray) -> tuple[float, np.ndarray]:
        log_p = log_softmax(settings[0] * scores + prior + settings[1:], axis=1)
        expected = np.exp(log_p) * sample.weight[:, None]
        slope = np.append((expected * scores).sum() - chosen_score, expected.sum(axis=0) - chosen)
        return RIDGE * settings @ settings / 2 - sample.weight @ log_p[rows, sample.y], slope + RIDGE * settings

    bounds = [(0, None)] + [(None, None)] * sample.classes
    best = minimize(loss, np.zeros(len(bounds)), jac=True, method="L-BFGS-B", bounds=bounds).x
    offsets = prior + best[1:] + best[0] * (ensemble.offsets - centre)
    return ensemble._replace(values=best[0] * ensemble.values, offsets=offsets)
