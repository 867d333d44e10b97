"""`text_keys` for long columns of ids, without making a Python string of each."""

from typing import Any

import numpy as np
import pandas as pd

from albatross_sim.compiled.jit import helper, kernel
from albatross_sim.hashing import scramble
from albatross_sim.tables.ids import as_arrow

# pandas hashes text by SipHash-2-4, whose state starts as these constants mixed with pandas' key.
_START = tuple(
    np.frombuffer(b"somepseudorandomlygeneratedbytes", ">u8") ^ np.frombuffer(b"0123456789123456" * 2, "<u8")
)


@helper
def _mixed(total: Any, turned: Any, bits: int) -> tuple[Any, Any]:
    total += turned
    return total, (turned << np.uint64(bits) | turned >> np.uint64(64 - bits)) ^ total


@helper
def _rounds(a: Any, b: Any, c: Any, d: Any, count: int) -> tuple[Any, Any, Any, Any]:
    half = np.uint64(32)
    for _ in range(count):
        a, b = _mixed(a, b, 13)
        c, d = _mixed(c, d, 16)
        a, d = _mixed(a << half | a >> half, d, 21)
        c, b = _mixed(c, b, 17)
        c = c << half | c >> half
    return a, b, c, d


@kernel
def _hash(letters: np.ndarray, ends: np.ndarray, hashes: np.ndarray) -> None:
    for row in range(len(hashes)):
        (a, b, c, d), start, stop = _START, ends[row], ends[row + 1]
        for first in range(start, stop + 1, 8):
            # The last word has seven letters at most, and ends with the length.
            word = np.uint64(0 if first + 8 <= stop else (stop - start) << 56)
            for place in range(min(stop - first, 8)):
                word |= np.uint64(letters[first + place]) << np.uint64(8 * place)
            a, b, c, d = _rounds(a, b, c, d ^ word, 2)
            a ^= word
        a, b, c, d = _rounds(a, b, c ^ np.uint64(0xFF), d, 4)
        hashes[row] = a ^ b ^ c ^ d


def id_keys(ids: pd.Series) -> np.ndarray:
    """None of them may be missing."""
    text, hashes = as_arrow(ids), np.empty(len(ids), np.uint64)
    if len(text):
        _, offsets, letters = text.buffers()
        ends = np.frombuffer(offsets, np.int64, len(text) + 1, text.offset * 8)
        # Copied, as a buffer that is read-only would have the kernel compiled a second time.
        _hash(np.frombuffer(letters, np.uint8)[ends[0] : ends[-1]].copy(), ends - ends[0], hashes)
    return scramble(hashes)
