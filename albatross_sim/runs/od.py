"""Trips by origin, destination, mode, activity and period, summed over chunks."""

import math
from pathlib import Path

import numpy as np
import pyarrow as pa

from albatross_sim.runs.tables import labelled, write_table
from albatross_sim.survey.diaries import Diaries
from albatross_sim.vocabulary import ACTIVITIES, MODES, PERIODS, period_of

FEWEST_ROWS_TO_MERGE = 2_000_000
WEIGHT_BITS = 32


def _shape(zones: int) -> tuple[int, ...]:
    return zones, zones, len(MODES), len(ACTIVITIES), len(PERIODS)


def _unit(largest_weight: float) -> float:
    return 2.0 ** (math.frexp(largest_weight)[1] - WEIGHT_BITS)


def od_cells(days: Diaries, weight: np.ndarray, zones: int, largest_weight: float) -> np.ndarray:
    """A chunk's trips, ready for `OdTotals.add`."""
    arrivals, episodes = days.arrivals, days.episodes
    period = period_of(episodes["end"][arrivals - 1])
    there = (episodes[name][arrivals] for name in ("zone", "mode", "activity"))
    cell = np.ravel_multi_index((episodes["zone"][arrivals - 1], *there, period), _shape(zones))
    units = np.rint(weight / _unit(largest_weight)).astype(np.int64)[days.owner[arrivals]]
    return np.stack([cell, units, np.ones_like(cell)])


class OdTotals:
    """Sums weights as integers, because a sum of floats would depend on the size of the chunks."""

    def __init__(self, zone_ids: pa.Array, largest_weight: float, folder: Path) -> None:
        self._folder = folder
        self._labels = {
            "origin": zone_ids, "destination": zone_ids, "mode": MODES, "activity": ACTIVITIES, "period": PERIODS,
        }  # fmt: skip
        self._shape, self._unit = _shape(len(zone_ids)), _unit(largest_weight)
        # Rows of cell, weight and number of trips. The first part is merged already.
        self._parts = [np.empty((3, 0), np.int64)]

    def add(self, cells: np.ndarray) -> None:
        self._parts.append(cells)
        if sum(part.shape[1] for part in self._parts[1:]) > max(FEWEST_ROWS_TO_MERGE, self._parts[0].shape[1]):
            self._merge()

    def _merge(self) -> None:
        rows = np.concatenate(self._parts, axis=1)
        rows = rows.take(np.argsort(rows[0]), axis=1)
        first = np.flatnonzero(np.diff(rows[0], prepend=-1))
        self._parts = [np.vstack([rows[0, first], np.add.reduceat(rows[1:], first, axis=1)])]

    def write(self) -> None:
        self._merge()
        cell, units, count = self._parts[0]
        positions = np.unravel_index(cell, self._shape)
        keys = {name: labelled(at, labels) for (name, labels), at in zip(self._labels.items(), positions, strict=True)}
        write_table(
            pa.table(keys | {"trips": units * self._unit, "simulated_trips": count}), self._folder / "od.parquet"
        )
