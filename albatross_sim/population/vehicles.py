"""How many vehicles households have, where their table may not say."""

import numpy as np

from albatross_sim.survey.data import Region, codes

# Few surveys count these, and most people can get one.
ONE_EACH_UNLESS_STATED = ("bikes",)


def vehicles_owned(people: Region, column: str) -> np.ndarray:
    """By household. Where the column or its cell is absent there are none, or else one for each member."""
    households = people.households
    stated = households.reindex(columns=[column])[column].to_numpy(float, na_value=np.nan)
    members = np.bincount(codes(people.persons["household_id"], households["household_id"]), minlength=len(households))
    return np.where(np.isnan(stated), members * (column in ONE_EACH_UNLESS_STATED), stated).astype(np.int64)
