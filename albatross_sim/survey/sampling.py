"""Splitting and drawing households."""

import numpy as np
import pandas as pd

from albatross_sim.errors import InputError
from albatross_sim.hashing import pick_by_weight, seeded_uniforms
from albatross_sim.survey.data import Region, Survey, codes, gather_groups

MOST_DRAWN_HOUSEHOLDS = 50_000_000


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


def draw_households(region: Region, count: int, seed: int = 0) -> Region:
    """`count` households drawn by weight, each standing for an equal share of the region.

    Systematic sampling gives each household its expected number of copies to within one.
    The third copy of household or person `17` has the id `17#3`.
    """
    if not 1 <= count <= MOST_DRAWN_HOUSEHOLDS:
        raise InputError(f"Cannot draw {count:,} households. Ask for 1 to {MOST_DRAWN_HOUSEHOLDS:,}.")
    ids, weight = region.households["household_id"], region.households["weight"].to_numpy()
    order = np.argsort(seeded_uniforms(ids, seed, "draw order"))
    positions = (np.arange(count) + seeded_uniforms(["start"], seed, "draw")) / count
    drawn = np.sort(order[pick_by_weight(weight[order], positions)])
    suffix = "#" + pd.Series(np.arange(count) - np.searchsorted(drawn, drawn) + 1).astype("str")

    households = region.households.iloc[drawn].reset_index(drop=True)
    households = households.assign(household_id=households["household_id"] + suffix)
    households = households.assign(weight=weight.sum() / count)
    first_member = np.searchsorted(codes(region.persons["household_id"], ids), np.arange(len(ids) + 1))
    first_copy, members = gather_groups(first_member, drawn)
    household = np.repeat(np.arange(count), np.diff(first_copy))
    persons = region.persons.iloc[members].reset_index(drop=True)
    persons = persons.assign(
        household_id=households["household_id"].array.take(household),
        person_id=persons["person_id"] + suffix.array.take(household),
        weight=weight.sum() / count,
    )
    return Region(
        region.zones,
        households.sort_values("household_id", ignore_index=True),
        persons.sort_values(["household_id", "person_id"], ignore_index=True),
    )
