"""Travel times and distances between zones."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from albatross_sim.vocabulary import PASSENGER, PERIODS, TRANSIT, WALK

# Longer than any day, so a trip that takes this long never fits.
UNREACHABLE = 10_000.0
MIDDAY = PERIODS.index("midday")


def quickest_of(matrices: Iterable[np.ndarray]) -> np.ndarray:
    return reduce(np.minimum, {id(matrix): matrix for matrix in matrices}.values())


@dataclass(frozen=True, eq=False)
class Skims:
    """32-bit matrices by origin and destination. Periods that are alike share one array.

    A region's may lack modes, which the model then fills in.
    """

    # By mode, and then period.
    minutes: Mapping[int, tuple[np.ndarray, ...]]
    # By mode.
    km: Mapping[int, np.ndarray]
    # What a driver pays on the way, by period.
    tolls: tuple[np.ndarray, ...] = ()

    @classmethod
    def all_day(cls, minutes: Sequence[np.ndarray], km: Sequence[np.ndarray]) -> "Skims":
        """From matrices in the order of `MODES`."""
        return cls({mode: (matrix,) * len(PERIODS) for mode, matrix in enumerate(minutes)}, dict(enumerate(km)))

    def __len__(self) -> int:
        return len(next(iter(self.minutes.values()))[0])

    def take(self, zones: np.ndarray) -> "Skims":
        """For the zones at these positions, in this order."""
        if np.array_equal(zones, np.arange(len(self))):
            return self
        matrices = {
            id(matrix): matrix for each in (*self.minutes.values(), self.km.values(), self.tolls) for matrix in each
        }
        taken = {key: matrix[np.ix_(zones, zones)] for key, matrix in matrices.items()}
        minutes = {mode: tuple(taken[id(matrix)] for matrix in day) for mode, day in self.minutes.items()}
        km = {mode: taken[id(matrix)] for mode, matrix in self.km.items()}
        return Skims(minutes, km, tuple(taken[id(matrix)] for matrix in self.tolls))

    def off_peak(self, mode: int) -> np.ndarray:
        return self.minutes[mode][MIDDAY]

    def quickest(self, mode: int) -> np.ndarray:
        return quickest_of(self.minutes[mode])

    def without_a_vehicle(self) -> np.ndarray:
        """The minutes off peak by the quickest of the modes that are open to everybody."""
        return quickest_of(self.off_peak(mode) for mode in (PASSENGER, TRANSIT, WALK))

    def trip_km(self, mode: np.ndarray, origin: np.ndarray, destination: np.ndarray) -> np.ndarray:
        km = np.empty(len(mode))
        for each, matrix in self.km.items():
            own = np.flatnonzero(mode == each)
            km[own] = matrix[origin[own], destination[own]]
        return km.round(3)
