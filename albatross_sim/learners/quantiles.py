"""A few bins a feature, for learners that give every bin an answer of its own."""

import numpy as np

from albatross_sim.learners.binning import MISSING, BinnedFeatures, bin_features


def quantile_bins(X: np.ndarray, weight: np.ndarray, nominal: np.ndarray, most: int) -> BinnedFeatures:
    """One code a category for nominal features, and at most `most` bins of about equal weight for the others."""
    binned = bin_features(X, weight, nominal)
    for feature, codes in enumerate(binned.codes):
        count = len(binned.lowest[feature])
        if nominal[feature] or count <= most:
            continue
        mass = np.bincount(codes, weight)[:count]
        quantile = ((np.cumsum(mass) - mass / 2) / mass.sum() * most).astype(int)
        merged = np.unique(np.minimum(quantile, most - 1), return_inverse=True)[1]
        codes[:] = np.append(merged, np.full(MISSING + 1 - count, MISSING))[codes]
        binned.lowest[feature] = binned.lowest[feature][np.diff(merged, prepend=-1) > 0]
        binned.highest[feature] = binned.highest[feature][np.diff(merged, append=count) > 0]
    return binned
