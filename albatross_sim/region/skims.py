"""Travel times and distances between zones."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from albatross_sim.region.matrices import least_of
from albatross_sim.vocabulary import BUILT_IN, NOON, Mode, Period, Terms, first_among
from albatross_sim.vocabulary.vocabulary import period_of

# Longer than any day, so a trip that takes this long never fits.
UNREACHABLE = 10_000.0


@dataclass(frozen=True, eq=False)
class Skims:
    """Travel times and distances between zones, as 32-bit matrices of [origin, destination].

    A region's skims may lack modes, which the model then fills in. Periods that are alike share one array.

    Parameters
    ----------
    minutes
        For each mode's name, a matrix of minutes for each period.
    km
        For each mode's name, a matrix of kilometres.
    tolls
        For each period, a matrix of what a driver pays on the way.
    periods
        The periods of the vocabulary that the matrices follow.
    strain
        For a mode whose minutes do not all count alike, a matrix for each period: what one of them counts as. A
        timetable supplies this, as waiting and walking weigh more than riding.

    Examples
    --------
    >>> minutes, km = np.float32([[3, 12], [12, 3]]), np.float32([[1, 6], [6, 1]])
    >>> albatross.Skims.all_day({"car": minutes}, {"car": km})
    Skims(2 zones, 5 periods, for car)
    """

    minutes: Mapping[str, tuple[np.ndarray, ...]]
    km: Mapping[str, np.ndarray]
    tolls: tuple[np.ndarray, ...] = ()
    periods: Terms[Period] = BUILT_IN.periods
    strain: Mapping[str, tuple[np.ndarray, ...]] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"Skims({len(self):,} zones, {len(self.periods)} periods, for {', '.join(self.minutes)})"

    @classmethod
    def all_day(
        cls, minutes: Mapping[str, np.ndarray], km: Mapping[str, np.ndarray], periods: Terms[Period] = BUILT_IN.periods
    ) -> "Skims":
        """Make skims that are the same in every period.

        Parameters
        ----------
        minutes, km
            One matrix for each mode's name.
        periods
            The periods of the region's vocabulary.
        """
        return cls({mode: (matrix,) * len(periods) for mode, matrix in minutes.items()}, km, (), periods)

    def __len__(self) -> int:
        return len(next(iter(self.minutes.values()))[0])

    @property
    def midday(self) -> int:
        """The period that holds noon."""
        return period_of(self.periods, NOON)

    def take(self, zones: np.ndarray) -> "Skims":
        """For the zones at these positions, in this order."""
        if np.array_equal(zones, np.arange(len(self))):
            return self
        groups = (*self.minutes.values(), *self.strain.values(), self.km.values(), self.tolls)
        matrices = {id(matrix): matrix for each in groups for matrix in each}
        taken = {key: matrix[np.ix_(zones, zones)] for key, matrix in matrices.items()}
        minutes, strain = (
            {mode: tuple(taken[id(matrix)] for matrix in day) for mode, day in by_mode.items()}
            for by_mode in (self.minutes, self.strain)
        )
        km, tolls = {mode: taken[id(matrix)] for mode, matrix in self.km.items()}, (taken[id(m)] for m in self.tolls)
        return Skims(minutes, km, tuple(tolls), self.periods, strain)

    def in_periods(self, periods: Terms[Period]) -> "Skims":
        """Each period takes its own matrices, or those of one that it is like, or else those of its first minute."""
        names = (first_among(period.lineage, self.periods.names) for period in periods)
        own = [
            self.periods.code(name) if name else period_of(self.periods, period.starts)
            for name, period in zip(names, periods, strict=True)
        ]
        minutes = {mode: tuple(day[number] for number in own) for mode, day in self.minutes.items()}
        return Skims(minutes, self.km, tuple(self.tolls[number] for number in own if self.tolls), periods)

    def felt(self, mode: str, period: int, minutes: np.ndarray | None = None) -> np.ndarray:
        """What the mode's minutes, or these in their place, count as."""
        minutes = self.minutes[mode][period] if minutes is None else minutes
        if mode not in self.strain:
            return minutes
        return np.where(minutes < UNREACHABLE, minutes * self.strain[mode][period], minutes)

    def off_peak(self, mode: str) -> np.ndarray:
        return self.minutes[mode][self.midday]

    def quickest(self, mode: str) -> np.ndarray:
        return least_of(self.minutes[mode])

    def without_a_vehicle(self, modes: Terms[Mode]) -> np.ndarray:
        """The minutes off peak by the quickest of the modes that are open to everybody."""
        return least_of(self.off_peak(mode.name) for mode in modes if mode.is_open_to_all)

    def trip_km(self, modes: Terms[Mode], mode: np.ndarray, origin: np.ndarray, destination: np.ndarray) -> np.ndarray:
        """`mode` has each trip's code among `modes`."""
        # It is read once for each mode, and may be a field of wide records.
        km, mode = np.empty(len(mode)), np.ascontiguousarray(mode)
        for code, name in enumerate(modes.names):
            own = np.flatnonzero(mode == code)
            km[own] = self.km[name][origin[own], destination[own]]
        return km.round(3)
