"""The part of a change in prices that is the same for every destination, and so favours none of them."""

from functools import cache

import numpy as np

from albatross_sim.region.matrices import row_spans
from albatross_sim.region.skims import UNREACHABLE
from albatross_sim.schedule.state import EFFORT, EFFORT_TO, MINUTES, MINUTES_TO
from albatross_sim.schedule.world.travel_matrices import Regimes


def _shared_change(now: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """By row: the least rise in money if all trips are dearer, and the least fall if all are cheaper.

    Both are [minutes and then effort, row, column].
    """
    change, runs = (now[1] - now[0]) - (usual[1] - usual[0]), (now[0] < UNREACHABLE) & (usual[0] < UNREACHABLE)
    rise, fall = change.min(axis=1, where=runs, initial=np.inf), change.max(axis=1, where=runs, initial=-np.inf)
    return np.where(runs.any(axis=1), np.maximum(rise, 0), 0) + np.where(runs.any(axis=1), np.minimum(fall, 0), 0)


def flat_prices(travel: Regimes) -> np.ndarray:
    """`World.flat_prices`."""
    zones = travel.matrices.shape[1]

    @cache
    def by_zone(now: tuple[int, int], usual: tuple[int, int]) -> np.ndarray:
        if now == usual or (now[0] == now[1] and usual[0] == usual[1]):
            return np.zeros(zones)
        spans = (travel.matrices[:, span] for span in row_spans(zones))
        return np.concatenate([_shared_change(rows[list(now)], rows[list(usual)]) for rows in spans])

    regimes = travel.regimes["regime"]
    flat = np.zeros((*travel.layers.shape[:2], 2, zones), np.float32)
    usual_of = dict(zip(regimes[:-1].ravel().tolist(), np.tile(regimes[-1], len(regimes) - 1).tolist(), strict=True))
    for regime, usual in usual_of.items():
        for pace, way in np.ndindex(flat.shape[1:3]):
            kinds = [[MINUTES, EFFORT], [MINUTES_TO, EFFORT_TO]][way]
            flat[regime, pace, way] = by_zone(*(tuple(travel.layers[each, pace, kinds]) for each in (regime, usual)))
    return flat
