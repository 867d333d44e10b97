"""Travel matrices for every kind of person and time of day, each distinct matrix stored once.

A market is the people to whom the same levers apply. A regime is the travel times and costs that a
market meets during part of the day.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np

from albatross_sim.errors import InputError
from albatross_sim.region.skims import Skims
from albatross_sim.region.tariff import Tariff, TravelChange
from albatross_sim.schedule.blocks import Slots
from albatross_sim.schedule.state import ANY_TIME, ANY_TIME_WITHOUT_CAR, EFFORT, FOR_USUAL_PLACE, MINUTES
from albatross_sim.vocabulary import DAY_END, DAY_START, MODES, PASSENGER, PERIOD_STARTS, TRANSIT, WALK, period_of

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

    def pairs(self) -> list[tuple[int, int]]:
        """The regimes that somebody can meet on the way out, and then on the way back."""
        days = (day[np.flatnonzero(np.diff(day, prepend=-1))].tolist() for day in self.regimes[:, DAY_START:])
        return sorted({(out, back) for day in days for number, out in enumerate(day) for back in day[number:]})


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

    def joined(self, columns: np.ndarray) -> np.ndarray:
        """One array. Each matrix is let go once it is copied, so that memory never holds both."""
        joined = np.empty((len(self.matrices), len(self.matrices[0]), len(columns)), np.float32)
        while self.matrices:
            self.matrices[-1].astype(np.float32, copy=False).take(columns, 1, joined[len(self.matrices) - 1], "clip")
            self.matrices.pop()
        return joined


def _mode_layers(stack: _Stack, tariff: Tariff, mode: int, period: int, in_force: list[TravelChange]) -> list[int]:
    changes = tuple(change for change in in_force if mode in change.modes)
    recipe = (period if tariff.skims.tolls else id(tariff.skims.minutes[mode][period]), id(tariff.skims), mode, changes)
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


def _any_time(stack: _Stack, timed: Sequence[Any], priced: Sequence[Any], edges: list[int]) -> list[int]:
    """From a lift's layers through the day: the longest minutes, so that it fits at any time, and the mean effort."""
    minutes, efforts = tuple(int(lift[MINUTES]) for lift in timed), tuple(int(lift[EFFORT]) for lift in priced)
    shares = np.diff(np.clip(edges, *BUSY_HOURS)) / np.ptp(BUSY_HOURS)

    def mean() -> np.ndarray:
        first = stack.matrices[efforts[0]]
        others = ((float(share), layer) for share, layer in zip(shares, efforts, strict=True) if layer != efforts[0])
        return sum((share * (stack.matrices[layer] - first) for share, layer in others), first)

    longest = stack.layer(("most", minutes), lambda: np.maximum.reduce([stack.matrices[n] for n in set(minutes)]))
    return stack.both_ways(longest) + stack.both_ways(stack.layer(("mean", efforts), mean))


def build_regimes(tariff: Tariff, usual: Skims, markets: Sequence[int], slots: Slots, places_move: bool) -> Regimes:
    """`markets` gives the group bits of each market. Unless `places_move`, usual places go by the `usual` skims."""
    edges = sorted({*PERIOD_STARTS, DAY_END, *(m for change in tariff.changes for span in change.hours for m in span)})
    stack, regimes = _Stack(), np.zeros((len(markets), DAY_END + 1), np.int64)
    known: dict[bytes, tuple[int, np.ndarray, np.ndarray]] = {}

    def regime(layers: np.ndarray, parking: np.ndarray) -> int:
        return known.setdefault(layers.tobytes() + parking.tobytes(), (len(known), layers, parking))[0]

    periods = period_of(np.array(edges[:-1])).tolist()
    unchanged = [_mode_layers(stack, replace(tariff, skims=usual), PASSENGER, period, []) for period in periods]
    for market, groups in enumerate(markets):
        day, parking = [], []
        for period, (begins, ends) in zip(periods, pairwise(edges), strict=True):
            in_force = [change for change in tariff.changes if change.is_in_force(begins, groups)]
            day.append(_layers(stack, tariff, period, in_force))
            parking.append(tariff.parking_minutes(in_force).astype(np.float32))
            regimes[market, begins : ends + 1] = regime(day[-1], parking[-1])
        lifts = [layers[PASSENGER] for layers in day]
        # The price of fuel is no reason for somebody without a car to go elsewhere.
        bases = {ANY_TIME: (lifts, lifts), ANY_TIME_WITHOUT_CAR: (lifts, unchanged)}
        for minute, (timed, priced) in list(bases.items()):
            bases[minute + FOR_USUAL_PLACE] = (timed, priced) if places_move else (unchanged, unchanged)
        for minute, (timed, priced) in bases.items():
            layers = day[0].copy()
            layers[PASSENGER] = _any_time(stack, timed, priced, edges)
            regimes[market, minute] = regime(layers, parking[0])
    _, layers, parkings = zip(*known.values(), strict=True)
    return Regimes(stack.joined(slots.zone_at), np.array(layers), regimes, slots.arranged(np.array(parkings)))
