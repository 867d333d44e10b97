"""A sample of whole days from the user's trips, in their order, on which guesses are tried."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from albatross_sim.survey.importers.mapping.profiles import MOST_ROWS_TRIED, Profile, Profiles, is_in, share, spread
from albatross_sim.survey.importers.mapping.trials import FEWEST_CASES

# The share of trips that must start where, or with what, the one before ended.
MOSTLY_CHAINED = 0.7
# In a shuffled file, half of the trips leave after the one above them.
MOSTLY_IN_ORDER = 0.6
NEXT_DAY_MINUTES = 120


@dataclass(frozen=True)
class Diaries:
    trips: Profiles
    # For each trip, its row in the persons and in the households, or -1.
    person: np.ndarray
    household: np.ndarray
    # For each trip, a number that the trips of its day share, or -1.
    day: np.ndarray
    # For each trip, its minute of departure, or NaN.
    departs: np.ndarray

    @classmethod
    def sampled(cls, trips: pd.DataFrame, person: np.ndarray, household: np.ndarray, day: np.ndarray) -> "Diaries":
        known = np.flatnonzero(day >= 0)
        if len(known):
            days = pd.unique(day[known])
            kept = days[spread(len(days), max(1, len(days) * MOST_ROWS_TRIED // len(known)))]
            rows = np.flatnonzero(is_in(day, kept))
            rows = rows[np.argsort(day[rows], kind="stable")]
        else:
            rows = spread(len(day), MOST_ROWS_TRIED)
        return cls(Profiles(trips.iloc[rows]), person[rows], household[rows], day[rows], np.full(len(rows), np.nan))

    def ordered_by(self, minutes: np.ndarray) -> "Diaries":
        """A file that is mostly in order is left so, and where its clock goes back a person's next day begins."""
        steps = np.where(self.follows, minutes - np.roll(minutes, 1), np.nan)
        if share(steps[~np.isnan(steps)] >= 0) >= MOSTLY_IN_ORDER:
            days = np.cumsum(~self.follows | (steps < -NEXT_DAY_MINUTES))
            return replace(self, day=np.where(self.day >= 0, days, -1), departs=minutes)
        # A trip with no time stays behind the one that it followed in the file.
        rows = np.lexsort((pd.Series(minutes).groupby(self.day).ffill().fillna(0), self.day))
        trips = Profiles(self.trips.frame.iloc[rows])
        return Diaries(trips, self.person[rows], self.household[rows], self.day[rows], minutes[rows])

    @cached_property
    def follows(self) -> np.ndarray:
        """Whether the trip comes after another of the same person."""
        return (self.day == np.append(-1, self.day[:-1])) & (self.day >= 0)

    @cached_property
    def last(self) -> np.ndarray:
        """Of the days with several trips, as is `first`."""
        return self.follows & ~np.roll(self.follows, -1)

    @cached_property
    def first(self) -> np.ndarray:
        return ~self.follows & np.roll(self.follows, -1)

    @property
    def are_enough(self) -> bool:
        return bool(self.last.sum() >= FEWEST_CASES)

    def chained(self, start: Profile, end: Profile) -> float:
        """The share of trips whose `start` is the `end` of the trip before."""
        before = np.roll(end.keys, 1)
        return share((start.keys == before)[self.follows & start.filled & (before > 0)])

    def changes(self, column: Profile) -> float:
        """The share of trips whose value is not that of the trip before. It is 0 for a fact about the person."""
        return share((column.codes != np.roll(column.codes, 1))[self.follows])

    def ends_alike(self, column: Profile) -> float:
        """The share of days that end with the commonest value. Days end with one purpose, but in many zones."""
        return share(column.codes[self.last & column.filled] == column.commonest(self.last))
