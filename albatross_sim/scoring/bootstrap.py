"""Intervals from resampling households."""

import numpy as np
import pandas as pd

from albatross_sim.hashing import library_seed

RESAMPLES = 200


def resampled_weights(household: np.ndarray, weight: np.ndarray, seed: int) -> np.ndarray:
    """Row 0 is `weight`. Each later row multiplies it by how often a resample drew the row's household."""
    distinct, position = np.unique(household, return_inverse=True)
    rng = np.random.default_rng(library_seed(seed))
    copies = rng.multinomial(len(distinct), np.full(len(distinct), 1 / len(distinct)), RESAMPLES)
    return np.vstack([weight, copies[:, position] * weight])


def intervals(resampled: pd.DataFrame) -> pd.DataFrame:
    """A row for each column: `measure`, `value` (row 0), and the `low` and `high` ends of a 95% interval.

    Resampling repeats households, which lowers every correlation and raises every gap. So the
    resamples give the interval its width, and it is centred on the value.
    """
    value, spread = resampled.iloc[0], resampled.iloc[1:] - resampled.iloc[1:].mean()
    table = pd.DataFrame(
        {"value": value, "low": value + spread.quantile(0.025), "high": value + spread.quantile(0.975)}
    )
    return table.rename_axis("measure").reset_index()
