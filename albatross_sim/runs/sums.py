"""Sums by cell over more cells than memory holds."""

import weakref
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import numpy as np

ROWS_IN_MEMORY = 500_000
# A cell, and the two numbers that are summed.
WIDTH = 3


def _merged(parts: list[np.ndarray]) -> np.ndarray:
    rows = np.concatenate(parts, axis=1)
    bits = rows.shape[1].bit_length()
    if int(rows[0].max(initial=0)).bit_length() + bits < 64:
        # Sorting cells that carry their positions is several times as fast as `argsort`.
        packed = rows[0] << bits | np.arange(rows.shape[1])
        packed.sort()
        order = packed & ((1 << bits) - 1)
    else:
        order = np.argsort(rows[0])
    cells = rows[0].take(order)
    last = np.flatnonzero(np.diff(cells, append=-1))
    merged = np.empty((WIDTH, len(last)), np.int64)
    merged[0] = cells.take(last)
    for row in range(1, WIDTH):
        # A running sum may wrap around, which leaves its differences right.
        merged[row] = np.diff(np.cumsum(rows[row].take(order)).take(last), prepend=0)
    return merged


class SortedSums:
    """Takes arrays of three rows: cells, and two whole numbers to sum for each.

    What outgrows memory goes, sorted, to a nameless file in `folder`. `edges` cut the cells into blocks, which are
    read back a few at a time.
    """

    def __init__(self, edges: np.ndarray, folder: Path) -> None:
        self._edges, self._folder = edges, folder
        self._waiting, self._waiting_rows = [np.empty((WIDTH, 0), np.int64)], 0
        self._file: IO[bytes] | None = None
        # For each spill: where it starts in the file, and the place in it of each edge.
        self._spills: list[tuple[int, np.ndarray]] = []

    def add(self, rows: np.ndarray) -> None:
        self._waiting.append(rows)
        self._waiting_rows += rows.shape[1]
        if self._waiting_rows > ROWS_IN_MEMORY:
            rows = _merged(self._waiting)
            if rows.shape[1] > ROWS_IN_MEMORY // 2:
                self._spill(rows)
                rows = np.empty((WIDTH, 0), np.int64)
            self._waiting, self._waiting_rows = [rows], rows.shape[1]

    def _spill(self, rows: np.ndarray) -> None:
        if self._file is None:
            self._file = TemporaryFile(dir=self._folder)  # noqa: SIM115
            weakref.finalize(self, self._file.close)
        self._spills.append((self._file.tell(), np.searchsorted(rows[0], self._edges)))
        self._file.write(rows.data)

    def _read(self, start: int, places: np.ndarray, first: int, stop: int) -> np.ndarray:
        assert self._file is not None
        rows = np.empty((WIDTH, places[stop] - places[first]), np.int64)
        for number, row in enumerate(rows):
            self._file.seek(start + int(number * places[-1] + places[first]) * rows.itemsize)
            self._file.readinto(row)  # type: ignore[attr-defined]
        return rows

    def drain(self) -> Iterator[np.ndarray]:
        """Every cell once with its sums, rising, a piece at a time. Nothing can be added afterwards."""
        last, self._waiting = _merged(self._waiting), []
        if self._file is None:
            yield last
            return
        with self._file:
            self._spill(last)
            # Small pieces sort within the processor's cache.
            piece = np.sum([places for _, places in self._spills], axis=0)[:-1] // max(ROWS_IN_MEMORY // 4, 1)
            firsts = np.flatnonzero(np.diff(piece, prepend=-1)).tolist()
            for first, stop in zip(firsts, [*firsts[1:], len(piece)], strict=True):
                yield _merged([self._read(*spill, first, stop) for spill in self._spills])
