"""Zones in blocks of neighbours, so that a search can pass over those that lie too far or too near.

A column is a zone's place in that order. The columns of `World.matrices` are in that order.
"""

from typing import NamedTuple

import numpy as np

from albatross_sim.region.matrices import row_spans
from albatross_sim.region.skims import UNREACHABLE
from albatross_sim.schedule.state import BLOCK


def _in_order(km: np.ndarray, zones: np.ndarray) -> list[np.ndarray]:
    """Halved again and again, across the line between two zones that lie far apart."""
    if len(zones) <= BLOCK:
        return [zones]
    one = zones[km[zones[0], zones].argmax()]
    other = zones[km[one, zones].argmax()]
    zones = zones[np.argsort(km[one, zones] ** 2 - km[other, zones] ** 2, kind="stable")]
    half = -(-len(zones) // BLOCK) // 2 * BLOCK
    return _in_order(km, zones[:half]) + _in_order(km, zones[half:])


class ZoneOrder(NamedTuple):
    # The last block is filled up with repeats of its last zone. The places outside follow it, and are in no block.
    # They are filled up likewise, so that every row of a matrix starts on a line of the processor's cache.
    zone_at: np.ndarray
    column_of: np.ndarray

    @classmethod
    def by_distance(cls, km: np.ndarray, zones: int) -> "ZoneOrder":
        order = np.concatenate(_in_order(km, np.arange(zones)))
        zone_at = np.append(np.pad(order, (0, -zones % BLOCK), mode="edge"), np.arange(zones, len(km)))
        zone_at = np.pad(zone_at, (0, -len(zone_at) % BLOCK), mode="edge")
        return cls(zone_at, np.unique(zone_at, return_index=True)[1])

    def arranged(self, by_zone: np.ndarray) -> np.ndarray:
        """By column, with 0 for the repeats."""
        by_column = by_zone.take(self.zone_at, axis=-1)
        by_column[..., self.column_of[self.zone_at] != np.arange(len(self.zone_at))] = 0
        return by_column


def block_bounds(matrices: np.ndarray, layers: np.ndarray, zones: int) -> tuple[np.ndarray, np.ndarray]:
    """For these layers: `World.block_minutes` and `World.farthest`."""
    matrices = matrices[:, :, : zones + -zones % BLOCK]
    bounds = np.zeros((*matrices.shape[:2], 2, matrices.shape[2] // BLOCK), np.float32)
    starts = np.arange(0, matrices.shape[2], BLOCK)
    for layer in np.unique(layers):
        for span in row_spans(matrices.shape[1]):
            rows, out = matrices[layer, span], bounds[layer, span]
            out[:, 0] = np.minimum.reduceat(rows, starts, axis=1)
            out[:, 1] = np.maximum.reduceat(rows * (rows < UNREACHABLE), starts, axis=1)
    return bounds, bounds[:, :, 1].max(axis=2)
