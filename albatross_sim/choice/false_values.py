"""Missing-value codes and impossible values, in columns of which only the values are known."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from albatross_sim.tables.expression_columns import Columns
from albatross_sim.tables.expressions import columns_in, comparisons_in, evaluate

_NINES = [round(10**digits - less, 2) for digits in range(2, 13) for less in (1, 2, 3, 4, 5, 0.1, 0.01)]
_REPEATS = [int(digit * digits) for digit in "78" for digits in range(2, 13)]
# Such as 99999, 998, 999.9 and 88, and the largest integers of 16 and 32 bits. Either sign.
CODES = np.array([9, *_NINES, *_REPEATS, 2**15 - 1, 2**15, 2**16 - 1, 2**31 - 1, 2**31])
# A column with no more distinct values than this is a scale or a design, in which wide steps are usual.
FEW_LEVELS = 12
# A code is this many times the largest real value.
CODE_STEP, CODE_STEP_IN_A_SCALE = 1.5, 3
# Or else it is in this many rows, and this many times as frequent as any value within a fifth of it.
HEAP_ROWS, HEAP_RATIO = 5, 4
# Any other value is this many times the largest of the rest.
WILD_STEP = 10
RARE = 0.05


def _looks_like_code(values: np.ndarray) -> np.ndarray:
    return np.isin(np.abs(values).round(4), CODES)


def _codes(levels: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Those that lie well beyond the real values, and nines that are heaped up among them."""
    sizes, looks = np.abs(levels), _looks_like_code(levels)
    if not sizes[~looks].any():
        return looks & (sizes >= 999)
    is_scale = (~looks).sum() <= FEW_LEVELS
    steps = np.where(is_scale | (sizes < 90), CODE_STEP_IN_A_SCALE, CODE_STEP)
    codes = looks & (sizes >= steps * sizes[~looks].max())
    for level in () if is_scale else np.flatnonzero(looks & (counts >= HEAP_ROWS) & (np.ceil(sizes + 1) % 100 == 0)):
        # People round what they report, so round numbers are heaped too.
        near = ~looks & (np.abs(levels / levels[level] - 1) < 0.2) & (levels % 5 != 0)
        codes[level] |= counts[level] >= HEAP_RATIO * counts[near].max(initial=0)
    return codes


def _stray_negatives(levels: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Those of a column that is not meant to have any, unlike a difference or a scale from -2 to 2."""
    is_negative = levels < 0
    below, others, steps = levels[is_negative], levels[~is_negative], np.diff(levels)
    if not len(below) or not others.any():
        return np.zeros(len(levels), bool)
    is_mirrored = -below[0] == others[-1] and len(levels) <= FEW_LEVELS
    runs_through_zero = np.array_equal(below[-3:], [-3, -2, -1]) or (np.ptp(steps) == 0 and steps[0] != 1)
    are_codes = len(below) <= 4 and ((below % 1 == 0) & (below >= -10) | _looks_like_code(below)).all()
    quartile = others[np.searchsorted(np.cumsum(counts[~is_negative]), counts[~is_negative].sum() / 4)]
    are_rare = counts[is_negative].sum() <= max(RARE * counts[levels > 0].sum(), 1)
    # Where many values are 0, a tail may pass through it.
    are_apart = others[0] - below[-1] > max(quartile - others[0], np.median(others) / 10)
    return is_negative & (not (is_mirrored or runs_through_zero) and (are_codes or (are_rare and are_apart)))


def _wild(levels: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Those beyond a gap that dwarfs the spread of the rest, so that no long tail explains it."""
    order = np.argsort(np.abs(levels))
    order = order[levels[order] != 0]
    sizes, within = np.abs(levels[order]), np.cumsum(counts[order])
    for last in np.flatnonzero(sizes[1:] >= WILD_STEP * sizes[:-1]):
        median = sizes[np.searchsorted(within, within[last] / 2)]
        are_rare = within[-1] - within[last] <= RARE * within[-1] or FEW_LEVELS <= last == len(sizes) - 2
        if are_rare and sizes[last + 1] / sizes[last] > (sizes[last] / median) ** 2:
            return np.abs(levels) > sizes[last]
    return np.zeros(len(levels), bool)


FAULTS = {
    "looks like a code for a missing value": _codes,
    "is negative, unlike the other values, so it is a code for a missing value or a mistake": _stray_negatives,
    "is far beyond all other values, so it is a code for a missing value or a mistake": _wild,
}


@dataclass(frozen=True)
class _StandIn:
    """The columns with other numbers in one of them, to see whether an expression depends on its own."""

    columns: Columns
    name: str
    values: np.ndarray
    in_comparisons: bool

    def __len__(self) -> int:
        return len(self.columns)

    def numbers(self, name: str) -> np.ndarray:
        return self.values if name == self.name else self.columns.numbers(name)

    def holds(self, name: str, texts: list[str]) -> np.ndarray:
        return self.columns.holds(name, texts)

    def is_empty(self, name: str) -> np.ndarray:
        return self.columns.is_empty(name)

    def unscaled(self) -> Self | Columns:
        return self if self.in_comparisons else self.columns


def _taken_as_real(columns: Columns, expression: str, name: str, false: np.ndarray, real: np.ndarray) -> np.ndarray:
    """Of the rows with a false value, those where it counts. It does not in `where(X == -1, 0, X)`, nor in `X == 2`."""
    values, is_ranked, is_told_apart = columns.numbers(name), False, False
    for comparison, is_ranking in comparisons_in(expression).items():
        if name in columns_in(comparison):
            outcome = evaluate(comparison, columns)
            is_told_apart |= not np.isin(outcome[~false], outcome[false]).any()
            is_ranked |= is_ranking
    stand_in, result = _StandIn(columns, name, values, is_ranked and not is_told_apart), evaluate(expression, columns)
    ends = (real.min(), real.max()) if len(real) else (1, 2)
    others = [evaluate(expression, replace(stand_in, values=np.where(false, end, values))) for end in ends]
    return false & (np.array(others) != result).any(axis=0)


def refuse_false_values(columns: Columns, expression: str, name: str, accepted: np.ndarray) -> None:
    """Stop if the expression takes a false value of this column for a real one.

    `accepted` are the values that a model was fitted to, against which even a single new row can be judged.
    """
    values = columns.numbers(name)
    levels, counts = np.unique(np.append(values[np.isfinite(values)], accepted), return_counts=True)
    cure = (
        f'Mend it, or leave such rows out with `filter`. If it is a real value, add `as_written = ["{name}"]` to '
        "the specification."
    )
    for fault, find in FAULTS.items():
        is_false = find(levels, counts)
        false_levels, levels, counts = np.setdiff1d(levels[is_false], accepted), levels[~is_false], counts[~is_false]
        if len(false_levels):
            taken = _taken_as_real(columns, expression, name, np.isin(values, false_levels), levels)
            columns.refuse(taken, name, fault, cure)
