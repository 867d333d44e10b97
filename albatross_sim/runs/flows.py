"""Desire lines: the trips between each pair of different zones, by mode."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from albatross_sim.geoparquet import line_wkb, write_geoparquet
from albatross_sim.runs.tables import labelled
from albatross_sim.vocabulary import MODES

BATCH_ROWS = 262_144
KEYS = ["origin", "destination", "mode"]


def _codes(column: pa.DictionaryArray, labels: pa.Array) -> np.ndarray:
    return pc.index_in(column.dictionary, labels).to_numpy().astype(np.int64)[column.indices.to_numpy()]


def _sum_by_key(keys: np.ndarray, trips: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    # A stable sort takes one pass over keys that are in order already, as a run's are.
    order = np.argsort(keys, kind="stable")
    first = np.flatnonzero(np.diff(keys[order], prepend=-1))
    return keys[order[first]], np.add.reduceat(trips[order], first)


def _trips_by_pair(od_path: Path, zone_ids: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """The pairs that have trips, as origin * zones + destination, and a row of trips for each mode."""
    parts = [(np.empty(0, np.int64), np.empty(0))]
    for path in sorted(od_path.glob("*.parquet")) if od_path.is_dir() else [od_path]:
        with pq.ParquetFile(path, read_dictionary=KEYS) as file:
            for batch in file.iter_batches(BATCH_ROWS, columns=[*KEYS, "trips"], use_threads=False):
                origin, destination = _codes(batch["origin"], zone_ids), _codes(batch["destination"], zone_ids)
                keys = (origin * len(zone_ids) + destination) * len(MODES) + _codes(batch["mode"], pa.array(MODES))
                between = origin != destination
                parts.append(_sum_by_key(keys[between], batch["trips"].to_numpy()[between]))
    keys, trips = _sum_by_key(*map(np.concatenate, zip(*parts, strict=True)))
    pair, mode = np.divmod(keys, len(MODES))
    is_new = np.diff(pair, prepend=-1) != 0
    by_mode = np.zeros((len(MODES), is_new.sum()))
    by_mode[mode, np.cumsum(is_new) - 1] = trips
    return pair[is_new], by_mode


def write_flows(od_path: Path, zone_ids: pd.Series, points: np.ndarray, path: Path) -> None:
    """Write the desire lines of an OD table, which is read a batch at a time."""
    ids = pa.array(zone_ids.tolist(), pa.string())
    pair, by_mode = _trips_by_pair(od_path, ids)
    origin, destination = np.divmod(pair, len(ids))
    ends = {"origin": labelled(origin, ids), "destination": labelled(destination, ids)}
    table = pa.table(ends | {"trips": by_mode.sum(axis=0)} | dict(zip(MODES, by_mode, strict=True)))
    write_geoparquet(table, line_wkb(points.take(origin, axis=0), points.take(destination, axis=0)), path)
