"""Trips by origin, destination, mode, activity and period, summed over chunks."""

import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa

from albatross_sim.region.outside import NO_GATEWAY, Outside
from albatross_sim.runs.sums import SortedSums
from albatross_sim.runs.tables import labelled, labelled_or_empty, place_labels, table_writer
from albatross_sim.survey.diaries import Diaries
from albatross_sim.vocabulary import Vocabulary

GROUP_ROWS = 262_144
WEIGHT_BITS = 32


def _shape(zones: int, vocabulary: Vocabulary) -> tuple[int, ...]:
    """An end is a zone, or else outside: through the gateway of a zone's number, or through none."""
    return 2 * zones + 1, 2 * zones + 1, len(vocabulary.modes), len(vocabulary.activities), len(vocabulary.periods)


def _unit(largest_weight: float) -> float:
    return 2.0 ** (math.frexp(largest_weight)[1] - WEIGHT_BITS)


def od_cells(
    days: Diaries, weight: np.ndarray, outside: Outside, vocabulary: Vocabulary, largest_weight: float
) -> np.ndarray:
    """A chunk's trips, ready for `OdTotals.add`."""
    arrivals, episodes = days.arrivals, days.episodes
    period = vocabulary.period_of(episodes["end"][arrivals - 1])
    zones, ends = outside.zones, episodes["zone"][[arrivals - 1, arrivals]]
    ends = np.where(ends < zones, ends, zones + outside.gateway(*ends) % (zones + 1))
    kinds = episodes["mode"][arrivals], episodes["activity"][arrivals], period
    cell = np.ravel_multi_index((*ends, *kinds), _shape(zones, vocabulary))
    units = np.rint(weight / _unit(largest_weight)).astype(np.int64)[days.owner[arrivals]]
    return np.stack([cell, units, np.ones_like(cell)])


def _in_groups(pieces: Iterator[np.ndarray]) -> Iterator[np.ndarray]:
    """The same rows in groups of one size, so that the file's bytes do not depend on the pieces."""
    rows = np.empty((3, 0), np.int64)
    for piece in pieces:
        rows = np.concatenate([rows, piece], axis=1)
        while rows.shape[1] > GROUP_ROWS:
            yield rows[:, :GROUP_ROWS]
            rows = rows[:, GROUP_ROWS:]
    yield rows


class OdTotals:
    """Sums weights as integers, because a sum of floats would depend on the size of the chunks."""

    def __init__(self, zone_ids: pa.Array, vocabulary: Vocabulary, largest_weight: float, folder: Path) -> None:
        self._folder, self._zone_ids, self._unit = folder, zone_ids, _unit(largest_weight)
        self._vocabulary = vocabulary
        ends, _, *kinds = _shape(len(zone_ids), vocabulary)
        # The mode, activity and period of each cell of a pair.
        self._kinds = np.indices(kinds, np.int32).reshape(len(kinds), -1)
        self._sums = SortedSums(np.arange(ends + 1) * ends * math.prod(kinds), folder)

    def add(self, cells: np.ndarray) -> None:
        self._sums.add(cells)

    def _table(self, rows: np.ndarray) -> pa.Table:
        cell, units, count = rows
        zones, kinds = len(self._zone_ids), self._kinds.shape[1]
        pair = cell // kinds
        ends, places = np.array(np.divmod(pair, 2 * zones + 1)), place_labels(self._zone_ids)
        gateway = ends.max(axis=0, initial=0) - zones
        mode, activity, period = self._kinds.take(cell - pair * kinds, axis=1)
        columns = {
            "origin": labelled(np.minimum(ends[0], zones), places),
            "destination": labelled(np.minimum(ends[1], zones), places),
            "mode": labelled(mode, self._vocabulary.modes.names),
            "activity": labelled(activity, self._vocabulary.activities.names),
            "period": labelled(period, self._vocabulary.periods.names),
        }
        sums = {"trips": units * self._unit, "simulated_trips": count}
        gateways = labelled_or_empty(np.where(gateway < zones, gateway, NO_GATEWAY), self._zone_ids)
        return pa.table(columns | sums | {"gateway": gateways})

    def write(self) -> None:
        schema = self._table(np.empty((3, 0), np.int64)).schema
        with table_writer(schema, self._folder / "od.parquet") as file:
            for rows in _in_groups(self._sums.drain()):
                file.write_table(self._table(rows))
