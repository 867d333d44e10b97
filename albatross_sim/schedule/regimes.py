"""Travel matrices for every kind of person and time of day, each distinct matrix stored once.

A market is the people to whom the same levers apply. A regime is the travel times and costs that a
market meets during part of the day.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from albatross_sim.errors import InputError
from albatross_sim.region.tariff import Tariff, TravelChange
from albatross_sim.schedule.state import ANY_TIME, ANY_TIME_WITHOUT_CAR, EFFORT, MINUTES
from albatross_sim.vocabulary import DAY_END, MODES, PASSENGER, PERIOD_STARTS, TRANSIT, WALK, period_of

MOST_BYTES = 24 * 2**30
# A trip whose time is not yet known is priced at the mean of these hours.
BUSY_HOURS = (420, 1200)


@dataclass(frozen=True)
class Regimes:
    # As in `World`.
    matrices: np.ndarray
    layers: np.ndarray
    regimes: np.ndarray
    parking: np.ndarray


class _Stack:
    """Numbers each distinct matrix."""

    def __init__(self) -> None:
        self.matrices: list[np.ndarray] = []
        self._by_recipe: dict[Hashable, int] = {}

    def layer(self, recipe: Hashable, make: Callable[[], np.ndarray]) -> int:
        if recipe not in self._by_recipe:
            new = make()
            alike = (n for n, old in enumerate(self.matrices) if (old[-1] == new[-1]).all() and (old == new).all())
            self._by_recipe[recipe] = next(alike, len(self.matrices))
            if self._by_recipe[recipe] == len(self.matrices):
                self._add(new)
        return self._by_recipe[recipe]

    def _add(self, matrix: np.ndarray) -> None:
        self.matrices.append(matrix)
        if len(self.matrices) * matrix.nbytes > MOST_BYTES:
            raise InputError(
                f"The travel matrices need more than {MOST_BYTES >> 30} GiB, which is the limit. "
                "Use fewer zones, or levers with fewer different hours and groups."
            )

    def both_ways(self, layer: int) -> list[int]:
        return [layer, self.layer(("reversed", layer), lambda: self.matrices[layer].T)]

    def joined(self) -> np.ndarray:
        """One array. Each matrix is let go once it is copied, so that memory never holds both."""
        joined = np.empty((len(self.matrices), *self.matrices[0].shape), np.float32)
        while self.matrices:
            joined[len(self.matrices) - 1] = self.matrices[-1]
            self.matrices.pop()
        return joined


def _mode_layers(stack: _Stack, tariff: Tariff, mode: int, period: int, in_force: list[TravelChange]) -> list[int]:
    changes = tuple(change for change in in_force if mode in change.modes)
    recipe = (period if tariff.skims.tolls else id(tariff.skims.minutes[mode][period]), mode, changes)
    minutes = stack.layer(("minutes", recipe), lambda: tariff.minutes(mode, period, changes))
    effort = stack.layer(
        ("effort", recipe), lambda: stack.matrices[minutes] + tariff.money_minutes(mode, period, changes)
    )
    return stack.both_ways(minutes) + stack.both_ways(effort)


def _layers(stack: _Stack, tariff: Tariff, period: int, in_force: list[TravelChange]) -> np.ndarray:
    """By mode, `TRANSIT_OR_WALK` included, and kind."""
    layers = [_mode_layers(stack, tariff, mode, period, in_force) for mode in range(len(MODES))]

    def lesser(kind: int) -> list[int]:
        one, other = layers[TRANSIT][kind], layers[WALK][kind]
        least = stack.layer(("least", one, other), lambda: np.minimum(stack.matrices[one], stack.matrices[other]))
        return stack.both_ways(least)

    return np.array([*layers, lesser(MINUTES) + lesser(EFFORT)])


def _any_time(stack: _Stack, day: list[np.ndarray], priced: list[np.ndarray], edges: list[int]) -> np.ndarray:
    """For a lift at an unknown time: the day's longest minutes, so that it fits at any, and the mean priced effort."""
    minutes = tuple(int(layers[PASSENGER, MINUTES]) for layers in day)
    efforts = tuple(int(layers[PASSENGER, EFFORT]) for layers in priced)
    shares = np.diff(np.clip(edges, *BUSY_HOURS)) / np.ptp(BUSY_HOURS)

    def mean() -> np.ndarray:
        first = stack.matrices[efforts[0]]
        others = ((float(share), layer) for share, layer in zip(shares, efforts, strict=True) if layer != efforts[0])
        return sum((share * (stack.matrices[layer] - first) for share, layer in others), first)

    longest = stack.layer(("most", minutes), lambda: np.maximum.reduce([stack.matrices[n] for n in set(minutes)]))
    layers = day[0].copy()
    layers[PASSENGER] = stack.both_ways(longest) + stack.both_ways(stack.layer(("mean", efforts), mean))
    return layers


def build_regimes(tariff: Tariff, markets: Sequence[int]) -> Regimes:
    """`markets` gives the group bits of each market."""
    edges = sorted({*PERIOD_STARTS, DAY_END, *(m for change in tariff.changes for span in change.hours for m in span)})
    stack, regimes = _Stack(), np.zeros((len(markets), DAY_END + 1), np.int64)
    known: dict[bytes, tuple[int, np.ndarray, np.ndarray]] = {}

    def regime(layers: np.ndarray, parking: np.ndarray) -> int:
        return known.setdefault(layers.tobytes() + parking.tobytes(), (len(known), layers, parking))[0]

    periods = period_of(np.array(edges[:-1])).tolist()
    unchanged = [_layers(stack, tariff, period, []) for period in periods]
    for market, groups in enumerate(markets):
        day, parking = [], []
        for period, (begins, ends) in zip(periods, pairwise(edges), strict=True):
            in_force = [change for change in tariff.changes if change.is_in_force(begins, groups)]
            day.append(_layers(stack, tariff, period, in_force))
            parking.append(tariff.parking_minutes(in_force).astype(np.float32))
            regimes[market, begins : ends + 1] = regime(day[-1], parking[-1])
        regimes[market, ANY_TIME] = regime(_any_time(stack, day, day, edges), parking[0])
        # The price of fuel is no reason for a pupil to change school.
        regimes[market, ANY_TIME_WITHOUT_CAR] = regime(_any_time(stack, day, unchanged, edges), parking[0])
    _, layers, parkings = zip(*known.values(), strict=True)
    return Regimes(stack.joined(), np.array(layers), regimes, np.array(parkings))
