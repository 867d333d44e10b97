"""Travel times and distances between zones."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from albatross_sim.vocabulary import PERIODS

# Longer than any day, so a trip that takes this long never fits.
UNREACHABLE = 10_000.0
MIDDAY = PERIODS.index("midday")


@dataclass(frozen=True)
class Skims:
    """32-bit matrices by origin and destination. Periods that are alike share one array."""

    # By mode and period.
    minutes: tuple[tuple[np.ndarray, ...], ...]
    # By mode.
    km: tuple[np.ndarray, ...]

    @classmethod
    def all_day(cls, minutes: Sequence[np.ndarray], km: Sequence[np.ndarray]) -> "Skims":
        return cls(tuple((matrix,) * len(PERIODS) for matrix in minutes), tuple(km))

    def off_peak(self, mode: int) -> np.ndarray:
        return self.minutes[mode][MIDDAY]

    def trip_km(self, mode: np.ndarray, origin: np.ndarray, destination: np.ndarray) -> np.ndarray:
        km = np.empty(len(mode))
        for each, matrix in enumerate(self.km):
            own = np.flatnonzero(mode == each)
            km[own] = matrix[origin[own], destination[own]]
        return km.round(3)
