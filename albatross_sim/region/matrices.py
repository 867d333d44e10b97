"""Work on matrices of zones by zones, in pieces that stay in the processor's cache.

With thousands of zones, a temporary matrix costs more in fresh memory than in arithmetic.
"""

from collections.abc import Callable, Iterable
from functools import reduce
from itertools import product

import numpy as np

CELLS_AT_ONCE, TILE = 2**17, 256


def _spans(count: int, step: int) -> list[slice]:
    return [slice(first, first + step) for first in range(0, count, step)]


def row_spans(zones: int) -> list[slice]:
    return _spans(zones, max(CELLS_AT_ONCE // zones, 1))


def pieces(matrix: np.ndarray) -> list[np.ndarray]:
    return [matrix[rows] for rows in row_spans(len(matrix))]


def by_rows(zones: int, make: Callable[[slice], np.ndarray]) -> np.ndarray:
    """The 32-bit matrix of which `make` gives any rows."""
    matrix = np.empty((zones, zones), np.float32)
    for rows in row_spans(zones):
        matrix[rows] = make(rows)
    return matrix


def least_of(matrices: Iterable[np.ndarray]) -> np.ndarray:
    """Cell by cell. A matrix that is the only one is not copied."""
    first, *others = {id(matrix): matrix for matrix in matrices}.values()
    if not others:
        return first
    return by_rows(len(first), lambda rows: reduce(np.minimum, (other[rows] for other in others), first[rows]))


def are_equal(one: np.ndarray, other: np.ndarray) -> bool:
    """In tiles, as either may be transposed."""
    tiles = product(_spans(len(one), TILE), repeat=2)
    return all((one[tile] == other[tile]).all() for tile in tiles)
