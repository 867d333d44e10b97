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


def bin_features(X: np.ndarray, weight: np.ndarray, nominal: np.ndarray) -> BinnedFeatures:
    """One code a category for nominal features, and bins of about equal weight for the others."""
    codes = np.full(X.shape[::-1], MISSING, np.uint8)
    lowest, highest = [], []
    for feature, column in enumerate(X.T):
        given = ~np.isnan(column)
        values, position = np.unique(column[given], return_inverse=True)
        if nominal[feature] and len(values) > MISSING:
            raise ValueError(f"Feature {feature} has {len(values)} categories, and the limit is {MISSING}.")
        bin_of_value = np.arange(len(values))
        if not nominal[feature] and len(values) > ORDINAL_BINS:
            mass = np.bincount(position, weight[given])
            centre = (np.cumsum(mass) - mass / 2) / mass.sum()
            bin_of_value = np.unique((centre * ORDINAL_BINS).astype(int), return_inverse=True)[1]
        codes[feature, given] = bin_of_value[position]
        lowest.append(values[np.diff(bin_of_value, prepend=-1) > 0])
        highest.append(values[np.diff(bin_of_value, append=len(values)) > 0])
    return BinnedFeatures(codes, nominal, lowest, highest)
