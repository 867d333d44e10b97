"""Splitting households."""

import numpy as np
import pandas as pd

from albatross_sim.errors import InputError
from albatross_sim.hashing import seeded_uniforms
from albatross_sim.survey.data import Survey


def household_folds(household_ids: pd.Series, folds: int, seed: int, purpose: str) -> np.ndarray:
    """A fold from 0 to `folds` - 1 for each id, which depends on nothing but the id and the seed."""
    return (seeded_uniforms(household_ids, seed, purpose) * folds).astype(int)


def split_survey(survey: Survey, test_share: float = 0.25, seed: int = 0) -> tuple[Survey, Survey]:
    """Training and test surveys that share no household."""
    ids = survey.households["household_id"]
    order = np.argsort(seeded_uniforms(ids, seed, "split"))
    test_size = round(len(ids) * test_share)
    if not 0 < test_size < len(ids):
        raise InputError(
            f"A test share of {test_share:g} of {len(ids):,} households leaves one side empty. "
            "Choose a share between 0 and 1, such as 0.25."
        )
    return survey.subset(ids.iloc[order[test_size:]]), survey.subset(ids.iloc[order[:test_size]])
