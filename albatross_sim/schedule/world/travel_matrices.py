"""Travel matrices for every kind of person and time of day, each distinct matrix stored once.

A market is the people to whom the same levers apply. A regime is the travel times and costs that a
market meets during part of the day.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from albatross_sim.compiled.lanes import aligned_empty
from albatross_sim.errors import InputError
from albatross_sim.region.matrices import are_equal, by_rows, least_of
from albatross_sim.region.penalties import penalised
from albatross_sim.region.skims import Skims
from albatross_sim.region.tariff import Tariff, TravelChange
from albatross_sim.schedule.state import (
    ANY_TIME,
    ANY_TIME_WITHOUT_CAR,
    EFFORT,
    MINUTES,
    STRETCH,
)
from albatross_sim.schedule.world.blocks import ZoneOrder
from albatross_sim.schedule.world.terms import mixed_paces
from albatross_sim.vocabulary import FIRST_MINUTE, LAST_MINUTE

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

    @property
    def are_usual(self) -> bool:
        """Whether nobody meets a lever or congestion."""
        return bool((self.regimes["regime"] == self.regimes["regime"][-1]).all())

    def pairs(self) -> list[tuple[int, int]]:
        """The regimes that somebody can meet on the way out, and then on the way back."""
        days = (day["regime"][np.unique(day["begins"])].tolist() for day in self.regimes[:, : LAST_MINUTE + 1])
        return sorted({(out, back) for day in days for number, out in enumerate(day) for back in day[number:]})


class _Stack:
    """Numbers each distinct matrix."""

    def __init__(self) -> None:
        self.matrices: list[np.ndarray] = []
        self._by_recipe: dict[Hashable, int] = {}

    def layer(self, recipe: Hashable, make: Callable[[], np.ndarray]) -> int:
        if recipe not in self._by_recipe:
            new = make()
            alike = (n for n, old in enumerate(self.matrices) if are_equal(old, new))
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

    def least(self, layers: list[int]) -> int:
        distinct = tuple(sorted(set(layers)))
        if len(distinct) == 1:
            return distinct[0]
        return self.layer(("least", distinct), lambda: least_of(self.matrices[n] for n in distinct))

    def both_ways(self, layer: int) -> list[int]:
        return [layer, self.layer(("reversed", layer), lambda: self.matrices[layer].T)]

    def joined(self, columns: np.ndarray) -> np.ndarray:
        """One array. Each matrix is let go once it is copied, so that memory never holds both."""
        joined = aligned_empty((len(self.matrices), len(self.matrices[0]), len(columns)))
        while self.matrices:
            self.matrices[-1].astype(np.float32, copy=False).take(columns, 1, joined[len(self.matrices) - 1], "clip")
            self.matrices.pop()
        return joined


def _mode_layers(
    stack: _Stack, tariff: Tariff, code: int, period: int, in_force: list[TravelChange], weight: float
) -> list[int]:
    changes, mode = tuple(change for change in in_force if code in change.modes), tariff.vocabulary.modes[code]
    times = period if tariff.skims.tolls else id(tariff.skims.minutes[mode.name][period])
    recipe = (times, id(tariff.skims), code, changes)
    minutes = stack.layer(("minutes", recipe), lambda: tariff.minutes(mode, period, changes))

    def effort_matrix() -> np.ndarray:
        felt = tariff.skims.felt(mode.name, period, stack.matrices[minutes])
        effort = by_rows(len(felt), lambda rows: felt[rows] + tariff.money_minutes(mode, period, changes, weight, rows))
        return penalised(effort, mode, tariff.penalties)

    effort = stack.layer(("effort", recipe, weight if changes or tariff.skims.tolls else 1), effort_matrix)
    return stack.both_ways(minutes) + stack.both_ways(effort)


def _layers(
    stack: _Stack, tariff: Tariff, period: int, in_force: list[TravelChange], mixed: list[list[int]], weight: float
) -> np.ndarray:
    """[pace, kind]."""
    layers = [
        _mode_layers(stack, tariff, mode, period, in_force, weight) for mode in range(len(tariff.vocabulary.modes))
    ]
    for modes in mixed:
        minutes, effort = (stack.least([layers[mode][kind] for mode in modes]) for kind in (MINUTES, EFFORT))
        layers.append(stack.both_ways(minutes) + stack.both_ways(effort))
    return np.array(layers)


def _any_time(stack: _Stack, timed: np.ndarray, priced: np.ndarray, edges: list[int]) -> list[int]:
    """From a pace's layers through the day: the least minutes, so that no place is overlooked, and the mean effort.

    The mean is harmonic, so that a place loses no more of its pull than the share of the hours that it is cut off.
    """
    efforts, by_stretch = np.unique(priced[:, EFFORT], return_inverse=True)
    shares = np.bincount(by_stretch, np.diff(np.clip(edges, *BUSY_HOURS)) / np.ptp(BUSY_HOURS))
    terms = tuple((float(share), int(layer)) for share, layer in zip(shares, efforts, strict=True) if share)

    def mean() -> np.ndarray:
        parts = [(share, stack.matrices[layer]) for share, layer in terms]
        return by_rows(len(parts[0][1]), lambda rows: np.reciprocal(sum(share / each[rows] for share, each in parts)))

    effort = terms[0][1] if len(terms) == 1 else stack.layer(("mean", terms), mean)
    return stack.both_ways(stack.least(timed[:, MINUTES].tolist())) + stack.both_ways(effort)


def _stretches(regimes: np.ndarray) -> np.ndarray:
    """`World.regimes`, from the regime by market and minute."""
    stretches = np.zeros(regimes.shape, STRETCH)
    stretches["regime"] = regimes
    for day in stretches:
        changes = np.flatnonzero(np.diff(day["regime"][: LAST_MINUTE + 1])) + 1
        for begins, ends in pairwise([FIRST_MINUTE, *changes, LAST_MINUTE + 1]):
            day["begins"][begins:ends], day["ends"][begins:ends] = begins, ends
    return stretches


def build_regimes(
    tariff: Tariff, usual: Skims, markets: Sequence[int], order: ZoneOrder, all_get_lifts: bool
) -> Regimes:
    """`markets` gives the group bits of each market. One more follows them, with the `usual` skims and no levers."""
    vocabulary, mixed = tariff.vocabulary, mixed_paces(tariff.vocabulary, all_get_lifts)
    starts = vocabulary.periods.array("starts").tolist()
    hours = [minute for change in tariff.changes for span in change.hours for minute in span]
    edges = np.unique(np.clip([*starts, LAST_MINUTE, *hours], vocabulary.day_start, vocabulary.day_end)).tolist()
    stack, regimes = _Stack(), np.zeros((len(markets) + 1, ANY_TIME_WITHOUT_CAR + 1), np.int64)
    known: dict[bytes, tuple[int, np.ndarray, np.ndarray]] = {}

    def regime(layers: np.ndarray, parking: np.ndarray) -> int:
        return known.setdefault(layers.tobytes() + parking.tobytes(), (len(known), layers, parking))[0]

    def through_the_day(market: int, own: Tariff, groups: int) -> np.ndarray:
        """The layers, by the stretch between two edges."""
        day, weight = [], own.money_weight(groups)
        for begins in edges[:-1]:
            in_force = [change for change in own.changes if change.is_in_force(begins, groups)]
            day.append(_layers(stack, own, vocabulary.period_of(begins), in_force, mixed, weight))
            # The first and last regime also hold before and after the day.
            since = begins if begins > edges[0] else FIRST_MINUTE
            regimes[market, since:] = regime(day[-1], own.parking_minutes(in_force, weight).astype(np.float32))
        return np.array(day)

    days = [through_the_day(market, tariff, groups) for market, groups in enumerate(markets)]
    days.append(through_the_day(len(markets), replace(tariff, skims=usual, changes=(), usual_tolls=None), 0))
    for market, day in enumerate(days):
        # The price of fuel is no reason for somebody without a car to go elsewhere.
        for minute, priced in ((ANY_TIME, day), (ANY_TIME_WITHOUT_CAR, days[-1])):
            layers = day[0].copy()
            for pace in (-2, -1):
                layers[pace] = _any_time(stack, day[:, pace], priced[:, pace], edges)
            for mode in np.flatnonzero(~vocabulary.modes.array("is_open_to_all")):
                layers[mode] = _any_time(stack, day[:, mode], day[:, mode], edges)
            regimes[market, minute] = regime(layers, tariff.parking_minutes([]).astype(np.float32))
    _, layers, parkings = zip(*known.values(), strict=True)
    return Regimes(
        stack.joined(order.zone_at), np.array(layers), _stretches(regimes), order.arranged(np.array(parkings))
    )
