"""The map of the largest flows between zones, or of the largest changes in them."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from albatross_sim.report.maps import Indicator, Map
from albatross_sim.report.style import MODE_WORDS, number, percent
from albatross_sim.report.views import Ground, View

MOST_FLOWS = 300
BATCH_ROWS = 250_000
COLUMNS = {"trips": "All trips"} | {mode: f"{words} trips" for mode, words in MODE_WORDS.items()}
# Flows bow to their right by this much of their length, which parts the two directions.
BOW = 0.14


@dataclass
class _Largest:
    """The rows of most size in one column, among all those seen so far."""

    column: str
    rows: pa.Table | None = None
    count: int = 0
    total: float = 0

    def _sizes(self, table: pa.Table) -> np.ndarray:
        return np.nan_to_num(np.abs(table[self.column].to_numpy()))

    def _top(self, table: pa.Table) -> pa.Table:
        sizes = self._sizes(table)
        least = np.partition(sizes, -MOST_FLOWS)[-MOST_FLOWS] if len(sizes) > MOST_FLOWS else 0
        rows = np.flatnonzero((sizes >= least) & (sizes > 0))
        return table.take(rows[np.argsort(-sizes[rows], kind="stable")[:MOST_FLOWS]])

    def add(self, table: pa.Table) -> None:
        sizes, top = self._sizes(table), self._top(table)
        self.count, self.total = self.count + int(np.count_nonzero(sizes)), self.total + sizes.sum()
        self.rows = top if self.rows is None else self._top(pa.concat_tables([self.rows, top]))


def _scan(path: Path, scenario: str | None) -> dict[str, _Largest]:
    suffixes = [""] if scenario is None else ["_change", "_base"]
    largest = {column: _Largest(column + suffixes[0]) for column in COLUMNS}
    columns = ["origin", "destination", *(column + suffix for column in COLUMNS for suffix in suffixes)]
    with pq.ParquetFile(path) as file:
        for batch in file.iter_batches(BATCH_ROWS, columns=columns + ["scenario"] * (scenario is not None)):
            wanted = pc.not_equal(batch["origin"], batch["destination"])
            if scenario is not None:
                wanted = pc.and_(wanted, pc.equal(batch["scenario"], scenario))
            table = pa.table(batch.filter(wanted))
            for own in largest.values():
                own.add(table)
    return {column: own for column, own in largest.items() if own.count}


def _arcs(view: View, start: np.ndarray, end: np.ndarray) -> dict[int, str]:
    a, b = view.grid(np.nan_to_num(start)), view.grid(np.nan_to_num(end))
    bend = ((a + b) / 2 + BOW * (b - a)[:, ::-1] * (-1, 1)).astype(int)
    in_sight = ((a >= 0) & (a <= view.size)).all(axis=1) | ((b >= 0) & (b <= view.size)).all(axis=1)
    shown = np.flatnonzero(in_sight & np.isfinite(start + end).all(axis=1)).tolist()
    points = np.hstack([a, bend, b]).tolist()
    return {i: "M{} {}Q{} {} {} {}".format(*points[i]) for i in shown}


def _indicator(column: str, largest: _Largest, rows: pd.DataFrame, pairs: pd.Index, changes: bool) -> Indicator:
    shown, own = rows[largest.column], rows.reindex(pairs)
    count = (
        f"{number(len(rows))} largest of {number(largest.count)}" if len(rows) < largest.count else number(len(rows))
    )
    note = (
        f"The {count} changes in flows between zones."
        if changes
        else f"The {count} flows between zones, which carry {percent(shown.sum(), largest.total, 0)} of such trips."
    )
    base = own[f"{column}_base"].to_numpy(float) if changes else None
    decimals = int(shown.abs().min() < 1)
    return Indicator(COLUMNS[column], {"": own[largest.column].to_numpy(float)}, decimals, "", changes, base, note)


def flow_map(path: Path, zones: pd.DataFrame, ground: Ground, scenario: str | None = None) -> Map | None:
    """From a run's `flows.parquet`, or one scenario's rows of a comparison's. None if there is nothing to draw."""
    largest = _scan(path, scenario)
    if not largest:
        return None
    rows: Mapping[str, pd.DataFrame] = {
        column: own.rows.to_pandas().set_index(["origin", "destination"]) for column, own in largest.items() if own.rows
    }
    pairs = pd.concat(rows.values()).index.unique()
    centres = pd.DataFrame(ground.plane.km(zones[["lon", "lat"]].to_numpy(float)), zones["zone_id"])
    start, end = (centres.reindex(pairs.get_level_values(side)).to_numpy() for side in (0, 1))
    changes = scenario is not None
    indicators = [_indicator(column, own, rows[column], pairs, changes) for column, own in largest.items()]
    return Map(
        "Change in flows" if changes else "Flows",
        "Each line bows to the right of its direction of travel.",
        [f"From {origin} to {destination}" for origin, destination in pairs],
        sorted(indicators, key=lambda indicator: not (changes and indicator.name == COLUMNS["car"])),
        [_arcs(view, start, end) for view in ground.views],
    )
