"""Finding the values that skims lack, and inferring them from the rest."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from albatross_sim.region.distance import NEIGHBOURS, ROUTE_KM_PER_CROW_KM
from albatross_sim.region.skim_files.checks import SkimZones, ratios, reach_km, rough_km
from albatross_sim.vocabulary import Mode

NINES = np.array([10**digits - short for digits in range(3, 10) for short in (1, 0.1, 0.01)], np.float32)
# A code has no other value within this share of itself, or is this many times as common as any that is.
NEAR, MORE_COMMON = 0.1, 5
LONE_ZONE_MINUTES, LONE_ZONE_KM = 5, 1

Pairs = tuple[np.ndarray, ...]


def are_codes(matrix: np.ndarray) -> np.ndarray:
    """Where a number such as 999 marks a missing value. Among seconds or metres, it may be a value like any other."""
    large, codes = matrix[matrix > NINES[0] * (1 - NEAR)], []
    is_nines = np.isin(large, NINES)
    for value, count in zip(*np.unique(large[is_nines], return_counts=True), strict=True):
        near = large[~is_nines & (np.abs(large - value) < NEAR * value)]
        if count > MORE_COMMON * np.unique(near, return_counts=True)[1].max(initial=0):
            codes.append(value)
    return np.isin(matrix, codes)


def _gaps_between_zones(matrix: np.ndarray) -> np.ndarray:
    gaps = np.isnan(matrix)
    np.fill_diagonal(gaps, False)
    return gaps


def fill_diagonal(matrix: np.ndarray, lone_zone: float) -> np.ndarray:
    """Where a zone's own value is NaN, make it half the mean to its nearest neighbours. Returns those zones."""
    lacking = np.flatnonzero(np.isnan(np.diag(matrix)))
    nearest = pd.DataFrame(np.sort(matrix[lacking], axis=1)[:, :NEIGHBOURS]).replace(np.inf, np.nan)
    matrix[lacking, lacking] = (nearest.mean(axis=1) / 2).fillna(lone_zone)
    return lacking


def slow_down(mode: Mode, minutes: np.ndarray, km: np.ndarray, inferred: Pairs) -> None:
    """Give the mode's usual speed to those inferred times that are too short for their distance."""
    too_fast = km[inferred] > reach_km(mode, minutes[inferred])
    if too_fast.any():
        at = tuple(index[too_fast] for index in inferred)
        minutes[at] = km[at] * ratios(minutes, km).median()


def fill_road_times(mode: Mode, minutes: np.ndarray, km: np.ndarray | None) -> int:
    """Zones that reach each other by way of others have a road between them. Returns how many times were inferred."""
    gaps = _gaps_between_zones(minutes)
    if not gaps.any():
        return 0
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    island = connected_components(csr_array(np.isfinite(minutes)), connection="strong")[1]
    at = np.nonzero(gaps & (island[:, None] == island))
    back = minutes[at[::-1]]
    by_distance = np.nan if km is None else km[at] * ratios(minutes, km).median()
    minutes[at] = np.where(np.isfinite(back), back, by_distance)
    if km is not None:
        slow_down(mode, minutes, km, at)
    return int(np.count_nonzero(~np.isnan(minutes[at])))


@dataclass(frozen=True)
class DistanceClues:
    """What a file gives, by mode, with NaN for what it lacks."""

    zones: SkimZones
    km: Mapping[Mode, np.ndarray]
    # In the quickest period.
    minutes: Mapping[Mode, np.ndarray]

    @cached_property
    def _km_a_minute(self) -> dict[Mode, float]:
        rough = {mode: rough_km(self.zones, self.km, mode) for mode in self.minutes}
        return {mode: ratios(km, self.minutes[mode]).median() for mode, km in rough.items() if km is not None}

    def _guesses(self, mode: Mode, at: Pairs) -> Iterator[np.ndarray]:
        """The best first: the way back, other modes, the centroids, and then the times."""
        for each in sorted(self.km, key=lambda each: each != mode):
            yield from (self.km[each][at], self.km[each][at[::-1]])
        if self.zones.crow is not None:
            detours = ratios(self.km[mode], self.zones.crow) if mode in self.km else ()
            yield self.zones.crow[at] * (np.median(detours) if len(detours) else ROUTE_KM_PER_CROW_KM)
        for each in sorted(self._km_a_minute, key=lambda each: each != mode):
            yield self.minutes[each][at] * self._km_a_minute[each]

    def inferred(self, mode: Mode, at: Pairs) -> np.ndarray:
        """For each pair, the best guess that the mode can cover in its time, or NaN."""
        km = np.full(len(at[0]), np.nan, np.float32)
        reach = reach_km(mode, self.minutes[mode][at]) if mode in self.minutes else np.inf
        for guess in self._guesses(mode, at):
            np.copyto(km, guess, where=np.isnan(km) & np.isfinite(guess) & ~(guess > reach))
        return km

    def filled(self, mode: Mode, km: np.ndarray) -> np.ndarray:
        """A copy with its gaps inferred. A pair that no mode links, in zones with no centroids, stays NaN."""
        km, at = km.copy(), np.nonzero(_gaps_between_zones(km))
        km[at] = self.inferred(mode, at)
        own = fill_diagonal(km, LONE_ZONE_KM)
        if mode in self.minutes:
            minutes = self.minutes[mode][own, own]
            too_far = km[own, own] > reach_km(mode, minutes)
            usual = np.fmin(minutes * self._km_a_minute.get(mode, np.nan), reach_km(mode, minutes))
            km[own, own] = np.where(too_far, usual, km[own, own])
        return km
