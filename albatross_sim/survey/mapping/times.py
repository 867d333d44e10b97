"""The spellings of a time that a mapping can declare."""

import numpy as np
import pandas as pd

from albatross_sim.survey.cells import clock_minutes
from albatross_sim.vocabulary import DAY_START

MINUTES_A_DAY = 1440
# How each writes twenty to eight in the morning.
EXAMPLES = {
    "minutes": "460", "clock": "07:40", "hhmm": "740", "hh.mm": "7.40", "hours": "7.667", "day_fraction": "0.3194",
    "hour_minute": "7 and 40",
}  # fmt: skip
MINUTES_IN = {"minutes": 1, "hours": 60, "day_fraction": MINUTES_A_DAY}


def _numbers(cells: pd.Series) -> pd.Series:
    return pd.to_numeric(cells.astype("str").str.replace(",", "."), errors="coerce").astype(float)


def from_hour_and_minute(hours: pd.Series, minutes: pd.Series) -> pd.Series:
    hours, minutes = _numbers(hours), _numbers(minutes)
    return (hours * 60 + minutes).where(hours.between(0, 47) & (hours % 1 == 0) & minutes.between(0, 59))


def minutes_of(cells: pd.Series, spelling: str) -> pd.Series:
    """Minutes, or NaN where a cell is empty or not in this spelling."""
    if spelling == "clock":
        minutes = cells.map({cell: clock_minutes(cell) for cell in cells.dropna().unique()}).astype(float)
    elif spelling in MINUTES_IN:
        minutes = _numbers(cells) * MINUTES_IN[spelling]
        # Rounded decimals would put an arrival a second after the next departure.
        minutes = minutes if spelling == "minutes" else minutes.round()
    else:
        digits = (_numbers(cells) * (100 if spelling == "hh.mm" else 1)).round(3)
        minutes = from_hour_and_minute(digits // 100, digits % 100).where(digits % 1 == 0)
    return minutes.where(minutes.between(0, 2 * MINUTES_A_DAY))


def within_day(minutes: pd.Series) -> pd.Series:
    """The small hours belong to the end of the diary day."""
    return minutes.mask(minutes < DAY_START, minutes + MINUTES_A_DAY)


def as_clock(minutes: pd.Series) -> pd.Series:
    """Text that the survey's own reader cannot take for anything else."""

    def clock(value: float) -> str:
        seconds = int(np.round(min(value, 2 * MINUTES_A_DAY) * 60))
        return f"{seconds // 3600:02d}:{seconds // 60 % 60:02d}:{seconds % 60:02d}"

    return minutes.map({value: clock(value) for value in minutes.dropna().unique()}).astype("str")
