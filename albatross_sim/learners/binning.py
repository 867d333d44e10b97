"""Features as small integer codes, which is all that growing a tree needs to see."""

from dataclasses import dataclass

import numpy as np

MISSING = 255
ORDINAL_BINS = 100


@dataclass(frozen=True)
class BinnedFeatures:
    # By feature, then row.
    codes: np.ndarray
    nominal: np.ndarray
    # By feature and code: the category, or the lowest and highest value in the bin.
    lowest: list[np.ndarray]
    highest: list[np.ndarray]


def _merged(mass: np.ndarray, most: int) -> np.ndarray:
    """For neighbouring groups with these weights, the number of the bin that each goes in."""
    if len(mass) <= most:
        return np.arange(len(mass))
    centre = (np.cumsum(mass) - mass / 2) / mass.sum()
    return np.unique(np.minimum((centre * most).astype(int), most - 1), return_inverse=True)[1]


def bin_features(X: np.ndarray, weight: np.ndarray, nominal: np.ndarray, most: int = ORDINAL_BINS) -> BinnedFeatures:
    """One code a category for nominal features, and at most `most` bins of about equal weight for the others."""
    codes = np.full(X.shape[::-1], MISSING, np.uint8)
    lowest, highest = [], []
    for feature, column in enumerate(X.T):
        given = ~np.isnan(column)
        values, position = np.unique(column[given], return_inverse=True)
        if nominal[feature] and len(values) > MISSING:
            raise ValueError(f"Feature {feature} has {len(values)} categories, and the limit is {MISSING}.")
        bin_of_value = np.arange(len(values))
        if not nominal[feature]:
            # Coarse bins are made of the fine ones, so that all learners cut at the same values.
            for bins in sorted({ORDINAL_BINS, min(most, ORDINAL_BINS)}, reverse=True):
                bin_of_value = _merged(np.bincount(bin_of_value[position], weight[given]), bins)[bin_of_value]
        codes[feature, given] = bin_of_value[position]
        lowest.append(values[np.diff(bin_of_value, prepend=-1) > 0])
        highest.append(values[np.diff(bin_of_value, append=len(values)) > 0])
    return BinnedFeatures(codes, nominal, lowest, highest)
