"""Numbers that no road or demand can have: missing-value codes, and values beyond a limit."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from albatross_sim.errors import InputError
from albatross_sim.network.model import first_ids

MOST_KM_PER_HOUR, MOST_LANES, MOST_CURVE = 250, 20, 50
NINES = [10**digits - last for digits in range(3, 10) for last in (1, 2, 3, 0.1, 0.01)]
# Nines are a code where they lie this many times the range of the other values outside it.
APART = 4


def are_apart(values: pd.Series, suspect: pd.Series, start: float = np.nan) -> pd.Series:
    """Which suspect values lie far from all the others. `start` widens their range, as amounts start from 0."""
    others = values[~suspect].dropna()
    low, high = np.fmin(others.min(), start), others.max()
    return suspect & ((values < low - APART * (high - low)) | (values > high + APART * (high - low)))


def are_nines(values: pd.Series) -> pd.Series:
    return values.abs().round(2).isin(np.round(NINES, 2))


def are_codes(amounts: pd.Series) -> pd.Series:
    """A true largest value is seldom 999, and all but never 9999."""
    nines = are_nines(amounts)
    return are_apart(amounts, nines, 0) | (nines & (amounts > np.maximum(amounts[~nines].max(), 1000)))


def limited(capacities: pd.Series) -> pd.Series:
    """Without those of 99,999 and more, which are other tools' way to say that a link has no limit."""
    return capacities.mask(capacities >= 99_999)


def require_possible(source: str, place: str, table: pd.DataFrame, most: Mapping[str, float] = {}) -> None:
    """Refuse codes in any column, and values over `most`. The index names each `place`, such as a row."""
    faults = []
    for name, values in table.items():
        limit = most.get(str(name), np.inf)
        if len(bad := values[values > limit]):
            fault = f"is over {limit:.0f}, which no road has. Give the true value"
        elif len(bad := values[are_codes(values)]):
            fault = "is above all the rest, and looks like a code. Give the true value or, if this is it, round it"
        else:
            continue
        more = f" ({len(bad):,} have this fault: {first_ids(bad.index)})" if len(bad) > 1 else ""
        faults.append(f"{source}, {place} {bad.index[0]}, column {name}: {bad.iloc[0]:.10g} {fault}.{more}")
    if faults:
        raise InputError("\n".join(faults))
