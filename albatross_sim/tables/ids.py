"""Questions about long columns of ids, answered in Arrow. Pandas would make a Python string of each id."""

from bisect import bisect_left
from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

_FIRST_LETTERS = np.array([256**count - 1 for count in range(9)], np.uint64)
_ODD = np.uint64(0x9E3779B97F4A7C15)


def as_arrow(ids: pd.Series) -> pa.Array:
    text = pa.array(ids, pa.large_string())
    if isinstance(text, pa.ChunkedArray):
        return text.chunk(0) if text.num_chunks == 1 else text.combine_chunks()
    return text


def _all(flags: pa.Array) -> bool:
    return flags.true_count == len(flags)


def are_plain(ids: pd.Series) -> bool:
    """Whether no id is empty, and all are printable ASCII with no space or plus sign."""
    text = as_arrow(ids)
    if text.null_count == len(text):
        return False
    _, offsets, data = text.buffers()
    ends = np.frombuffer(offsets, np.int64, len(text) + 1, text.offset * 8)
    if pc.min(pc.binary_length(text)).as_py() == 0:
        return False
    letters = np.frombuffer(data, np.uint8)[ends[0] : ends[-1]]
    return bool(letters.min() > ord(" ") and letters.max() <= ord("~") and not (letters == ord("+")).any())


def are_rising(ids: pa.Array) -> bool:
    """Equal neighbours are allowed, and missing ids are not."""
    return not ids.null_count and _all(pc.less_equal(ids[:-1], ids[1:]))


def are_unique(ids: pd.Series) -> bool:
    text = as_arrow(ids)
    return _all(pc.less(text[:-1], text[1:])) or len(pc.unique(text)) == len(text)


def _run_starts(ids: pa.Array) -> np.ndarray:
    differs = pc.not_equal(ids[:-1], ids[1:]).fill_null(True).to_numpy(zero_copy_only=False)
    return np.flatnonzero(np.concatenate([[len(ids) > 0], differs]))


def positions(ids: pd.Series, known: pd.Series) -> np.ndarray:
    """The position of each id among `known`, or -1."""
    text, among = as_arrow(ids), as_arrow(known)
    # Members usually come in the order of their households, and then nothing need be looked up.
    starts = _run_starts(text)
    if len(starts) == len(among) and text.take(starts).equals(among):
        return np.repeat(np.arange(len(among)), np.diff(starts, append=len(text)))
    return pc.index_in(text, among).fill_null(-1).to_numpy()


def most_repeats(ids: pd.Series) -> int:
    text = as_arrow(ids)
    if are_rising(text):
        return int(np.diff(_run_starts(text), append=len(text)).max(initial=0))
    return pc.max(pc.value_counts(text).field("counts")).as_py()


def sorted_by_ids(frame: pd.DataFrame, keys: Sequence[str]) -> pd.DataFrame:
    """The rows in the order of these columns, numbered from 0."""
    columns = {key: as_arrow(frame[key]) for key in keys}
    first, *earlier = reversed(columns.values())
    in_order = pc.less_equal(first[:-1], first[1:])
    for ids in earlier:
        in_order = pc.or_(pc.less(ids[:-1], ids[1:]), pc.and_(pc.equal(ids[:-1], ids[1:]), in_order))
    if not _all(in_order):
        frame = frame.take(pc.sort_indices(pa.table(columns), [(key, "ascending") for key in keys]).to_numpy())
    return frame.reset_index(drop=True)


def quick_keys(ids: pa.Array) -> np.ndarray:
    """A 64-bit key for each id. Equal ids have equal keys, and others seldom do."""
    if not len(ids):
        return np.empty(0, np.uint64)
    _, offsets, data = ids.buffers()
    ends = np.frombuffer(offsets, np.int64, len(ids) + 1, ids.offset * 8)
    letters = np.concatenate([np.frombuffer(data, np.uint8)[ends[0] : ends[-1]], np.zeros(8, np.uint8)])
    # The eight letters that start at each position.
    words = np.ndarray(len(letters) - 7, "<u8", letters, strides=(1,))
    keys, rows, start, left = np.zeros(len(ids), np.uint64), np.arange(len(ids)), ends[:-1] - ends[0], np.diff(ends)
    while len(rows):
        mixed = (keys[rows] ^ (words[start] & _FIRST_LETTERS[np.minimum(left, 8)])) * _ODD
        keys[rows] = mixed ^ (mixed >> np.uint64(32))
        longer = np.flatnonzero(left > 8)
        rows, start, left = rows[longer], start[longer] + 8, left[longer] - 8
    return keys


def range_of(ids: pa.Array, bounds: Sequence[str]) -> np.ndarray:
    """How many of the rising `bounds` each id has reached."""
    order = None if are_rising(ids) else pc.sort_indices(ids).to_numpy()
    rising = ids if order is None else ids.take(order)
    cuts = [bisect_left(rising, bound, key=pa.LargeStringScalar.as_py) for bound in bounds]
    ranges = np.repeat(np.arange(len(bounds) + 1), np.diff([0, *cuts, len(ids)]))
    if order is not None:
        ranges[order] = ranges.copy()
    return ranges
