"""A neural network of one hidden layer, laid out so that a condition costs one look into a table.

Each input's range is cut into pieces. Within a piece, what it adds to the hidden units is a level and a slope.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from albatross_sim.compiled.jit import kernel, pasted
from albatross_sim.compiled.lanes import COMPARED, LANES, count_below, row_of, total, where

NEURAL = "neural"
UNITS, MOST_CUTS = LANES, COMPARED
# Keeps the odds of any two alternatives within what a float can hold.
LARGEST_SCORE = 30.0


class Neural(NamedTuple):
    # By input: the feature that it reads, where its pieces meet (padded with infinity), and its first piece.
    features: np.ndarray
    cuts: np.ndarray
    first_pieces: np.ndarray
    # [piece, unit]. The first piece holds the units' biases. The inputs that have slopes come first.
    levels: np.ndarray
    slopes: np.ndarray
    # [class, unit] and [class].
    outputs: np.ndarray
    output_biases: np.ndarray

    @property
    def sloped_inputs(self) -> int:
        return int(np.searchsorted(self.first_pieces, len(self.slopes)))

    def predict_proba(self, table: np.ndarray, rows: np.ndarray) -> np.ndarray:
        odds = np.ones((len(rows), len(self.outputs)))
        _weigh_rows(self, self.sloped_inputs, np.ascontiguousarray(table, np.float32), rows, odds)
        return odds / odds.sum(axis=1, keepdims=True)

    def is_sound(self, features: int, classes: int) -> bool:
        """Compiled code checks no bounds."""
        inputs, pieces = len(self.features), np.isfinite(self.cuts).sum(axis=-1) + 1
        shapes = [(inputs,), (inputs, MOST_CUTS), (inputs,), (1 + pieces.sum(), UNITS), (len(self.slopes), UNITS)]
        return bool(
            [array.shape for array in self] == [*shapes, (classes, UNITS), (classes,)]
            and all(
                array.dtype == like.dtype and array.flags.c_contiguous
                for array, like in zip(self, NO_NEURAL, strict=True)
            )
            and ((self.features >= 0) & (self.features < features)).all()
            and (self.cuts > -np.inf).all()
            and (self.first_pieces == 1 + np.cumsum(pieces) - pieces).all()
            and len(self.slopes) in (*self.first_pieces, len(self.levels))
            and all(np.isfinite(array).all() for array in self[3:])
        )


_WHOLE, _TABLE = np.empty(0, np.int64), np.empty((0, UNITS), np.float32)
NO_NEURAL = Neural(
    _WHOLE, np.empty((0, MOST_CUTS), np.float32), _WHOLE, _TABLE, _TABLE, _TABLE, np.empty(0, np.float32)
)


class Span(NamedTuple):
    """Where one network lies, in the arrays of several that are laid end to end."""

    first_input: int
    end_of_sloped: int
    end_of_inputs: int
    first_level: int
    first_slope: int
    first_output: int


@pasted
def _piece(nets: Neural, number: int, conditions: np.ndarray) -> tuple[int, Any]:
    value = conditions[np.uint64(nets.features[np.uint64(number)])]
    return nets.first_pieces[np.uint64(number)] + count_below(nets.cuts, number, value), value


@pasted
def weigh_by_neural(nets: Neural, span: Span, conditions: np.ndarray, offer: np.ndarray) -> None:
    """Multiply each alternative that is on offer by its odds."""
    level = row_of(nets.levels, span.first_level)
    sloping = level * np.float32(0)
    for number in range(span.first_input, span.end_of_sloped):
        piece, value = _piece(nets, number, conditions)
        level = level + row_of(nets.levels, span.first_level + piece)
        sloping = sloping + row_of(nets.slopes, span.first_slope + piece) * value
    for number in range(span.end_of_sloped, span.end_of_inputs):
        level = level + row_of(nets.levels, span.first_level + _piece(nets, number, conditions)[0])
    level = level + sloping
    hidden = where(level > np.float32(0), level, np.float32(0))
    for alternative in range(len(offer)):
        if offer[alternative] > 0:
            output = span.first_output + alternative
            score = total(hidden * row_of(nets.outputs, output)) + nets.output_biases[np.uint64(output)]
            offer[alternative] *= math.exp(min(max(score, np.float32(-LARGEST_SCORE)), np.float32(LARGEST_SCORE)))


@kernel
def _weigh_rows(net: Neural, sloped: int, table: np.ndarray, rows: np.ndarray, odds: np.ndarray) -> None:
    for row in range(len(rows)):
        weigh_by_neural(net, Span(0, sloped, len(net.features), 0, 0, 0), table[rows[row]], odds[row])
