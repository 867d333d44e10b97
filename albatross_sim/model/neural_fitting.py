"""Fitting a facet's neural network, which multiplies the offers as a tree's odds do."""

from typing import NamedTuple

import numpy as np

from albatross_sim.adam import Adam
from albatross_sim.hashing import library_seed
from albatross_sim.schedule.neural import MOST_CUTS, UNITS, Neural
from albatross_sim.schedule.state import NONE

# Fewer are left to trees.
FEWEST_CASES, FEWEST_HOUSEHOLDS = 500, 100
KNOTS, NEAREST_KNOTS = 8, 1e-3
LEARNING_RATE = 0.012
# A weight stays at 0 unless the cases pull it by so many standard errors.
STANDARD_ERRORS = 1.7
PASSES, FEWEST_STEPS, MOST_STEPS = 15, 150, 1500
SMALLEST_BATCH, LARGEST_BATCH = 128, 1024
# An adjustment sees each decision once, and takes smaller steps.
ADJUSTING_RATE, ADJUSTING_STEPS = 0.003, 150
# Inputs are held in a byte each.
FULL = 255
KEPT_BITS = 11


class _Input(NamedTuple):
    """One feature, or some of its categories."""

    feature: int
    cuts: np.ndarray
    # [piece, column]: the columns that training sees are these levels, plus these slopes times the value.
    levels: np.ndarray
    slopes: np.ndarray

    def columns(self, X: np.ndarray) -> np.ndarray:
        values = X[:, self.feature]
        piece = np.searchsorted(self.cuts, values)
        if not self.slopes.any():
            return (FULL * self.levels).astype(np.uint8).take(piece, axis=0)
        levels, slopes = ((FULL * table).astype(np.float32).take(piece, axis=0) for table in (self.levels, self.slopes))
        return np.rint(levels + slopes * values[:, None]).clip(0, FULL).astype(np.uint8)


def _of_categories(feature: int, values: np.ndarray) -> list[_Input]:
    """A column for each that occurs. One that does not is like none of them."""
    seen, inputs = np.unique(values), []
    for first in range(int(seen[0]), int(seen[-1]) + 1, MOST_CUTS - 1):
        own = np.arange(first, min(first + MOST_CUTS - 1, seen[-1] + 1))
        levels = np.eye(len(own) + 2)[:, 1:-1][:, np.isin(own, seen)]
        inputs.append(_Input(feature, np.append(own - 0.5, own[-1] + 0.5), levels, 0 * levels))
    return inputs


def _of_numbers(feature: int, values: np.ndarray) -> _Input:
    """A column for each stretch between two quantiles, which rises across it. Beyond the last, nothing changes."""
    is_none = values == NONE
    knots = np.unique(np.quantile(values[~is_none], np.linspace(0, 1, KNOTS), method="nearest")).astype(float)
    # Between knots that differ only by rounding, the slope would be too steep to store.
    knots = knots[np.diff(knots, prepend=-np.inf) > NEAREST_KNOTS * np.abs(knots)]
    stretches = len(knots) - 1
    if len(np.unique(values[~is_none])) == len(knots):
        cuts, levels = (knots[1:] + knots[:-1]) / 2, np.tri(len(knots), stretches, -1)
        slopes = 0 * levels
    else:
        cuts, slopes = knots, np.eye(stretches + 2, stretches, -1) / np.diff(knots)
        levels = np.tri(stretches + 2, stretches, -2) - slopes * knots[:-1]
    if is_none.any() and knots[0] >= 0:
        cuts, levels, slopes = (
            np.append(NONE / 2, cuts),
            np.pad(levels, ((1, 0), (1, 0))),
            np.pad(slopes, ((1, 0), (1, 0))),
        )
        levels[0, 0] = 1
    return _Input(feature, cuts, levels, slopes)


def _inputs(X: np.ndarray, nominal: list[int]) -> list[_Input]:
    inputs = []
    for feature in np.flatnonzero(np.ptp(X, axis=0) > 0).tolist():
        inputs += (
            _of_categories(feature, X[:, feature]) if feature in nominal else [_of_numbers(feature, X[:, feature])]
        )
    return sorted(inputs, key=lambda each: not each.slopes.any())


class _Layers(NamedTuple):
    hidden: np.ndarray
    outputs: np.ndarray
    hidden_biases: np.ndarray
    output_biases: np.ndarray

    @classmethod
    def within(cls, flat: np.ndarray, columns: int, classes: int) -> "_Layers":
        """Parts of one vector, so that a step changes them all at once."""
        hidden, outputs, *biases = np.split(flat, np.cumsum([columns * UNITS, UNITS * classes, UNITS]))
        return cls(hidden.reshape(columns, UNITS), outputs.reshape(UNITS, classes), *biases)

    def probabilities(self, units: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        scores = units @ self.outputs + self.output_biases + offsets
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)

    def units(self, columns: np.ndarray) -> np.ndarray:
        return np.maximum(columns @ self.hidden + self.hidden_biases, 0)


class _Examples(NamedTuple):
    columns: np.ndarray
    means: np.ndarray
    # [case, class]. A target is 1 for a class that was chosen.
    offsets: np.ndarray
    targets: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(
        cls, inputs: list[_Input], X: np.ndarray, offers: np.ndarray, targets: np.ndarray, weights: np.ndarray
    ) -> "_Examples":
        columns = np.hstack([each.columns(X) for each in inputs])
        floats = columns.mean(axis=0) / FULL, np.log(offers + 1e-30), targets, weights / weights.mean()
        return cls(columns, *(each.astype(np.float32) for each in floats))

    def gradient(self, layers: _Layers, rows: np.ndarray, into: _Layers) -> None:
        columns = self.columns[rows] * np.float32(1 / FULL) - self.means
        units = layers.units(columns)
        errors = layers.probabilities(units, self.offsets[rows]) - self.targets[rows]
        errors *= self.weights[rows, None] / len(rows)
        back = errors @ layers.outputs.T * (units > 0)
        into.hidden[:], into.outputs[:] = columns.T @ back, units.T @ errors
        into.hidden_biases[:], into.output_biases[:] = back.sum(axis=0), errors.sum(axis=0)


def _descended(
    start: _Layers, examples: _Examples, batches: np.ndarray, rate: float, lasso: np.ndarray | float
) -> _Layers:
    """By Adam, with a step for each row of `batches`. The steps shrink to nothing over the second half."""
    adam = Adam(np.concatenate([each.ravel() for each in start], dtype=np.float32))
    shape = len(start.hidden), len(start.output_biases)
    layers, gradient = _Layers.within(adam.weights, *shape), _Layers.within(adam.gradient, *shape)
    for number, rows in enumerate(batches):
        step = rate * min(2 * (1 - number / len(batches)), 1)
        examples.gradient(layers, rows, gradient)
        adam.step(step)
        layers.hidden[:] -= layers.hidden.clip(-step * lasso, step * lasso)
    return layers


def _batches(cases: int, steps: int, size: int, random: np.random.Generator) -> np.ndarray:
    order = np.concatenate([random.permutation(cases) for _ in range(steps * size // cases + 1)])
    return order[: steps * size].reshape(steps, size)


def _rounded(weights: np.ndarray) -> np.ndarray:
    """No survey settles more digits, and a model's file is a quarter smaller without them."""
    fractions, exponents = np.frexp(weights)
    return np.ascontiguousarray(np.ldexp(np.round(fractions * 2**KEPT_BITS), exponents - KEPT_BITS), np.float32)


def _as_tables(inputs: list[_Input], layers: _Layers, means: np.ndarray) -> Neural:
    by_input = np.split(layers.hidden, np.cumsum([each.levels.shape[1] for each in inputs])[:-1])
    pairs, pieces = list(zip(inputs, by_input, strict=True)), np.array([len(each.levels) for each in inputs])
    biases = layers.hidden_biases - means @ layers.hidden
    return Neural(
        features=np.array([each.feature for each in inputs]),
        cuts=np.array([np.append(each.cuts, [np.inf] * MOST_CUTS)[:MOST_CUTS] for each in inputs], np.float32),
        first_pieces=1 + np.cumsum(pieces) - pieces,
        levels=_rounded(np.vstack([biases, *(each.levels @ own for each, own in pairs)])),
        slopes=_rounded(np.vstack([0 * biases, *(each.slopes @ own for each, own in pairs if each.slopes.any())])),
        outputs=_rounded(layers.outputs.T),
        output_biases=_rounded(layers.output_biases),
    )


def _as_layers(inputs: list[_Input], net: Neural, means: np.ndarray) -> _Layers:
    """The reverse of `_as_tables`."""
    by_input = []
    for each, first in zip(inputs, net.first_pieces, strict=True):
        own = slice(first, first + len(each.levels))
        basis, table = each.levels, net.levels[own]
        if each.slopes.any():
            # A stretch is known by its slope, which rounding has changed least.
            is_stretch = np.abs(each.slopes).sum(axis=1, keepdims=True) > 0
            basis, table = np.where(is_stretch, each.slopes, basis), np.where(is_stretch, net.slopes[own], table)
            basis, table = (rows / np.abs(basis).max(axis=1, keepdims=True).clip(1e-12) for rows in (basis, table))
        by_input.append(np.linalg.lstsq(basis, table, rcond=None)[0])
    hidden = np.vstack(by_input)
    return _Layers(hidden, net.outputs.T, net.levels[0] + means @ hidden, net.output_biases)


def fit_neural(
    X: np.ndarray,
    nominal: list[int],
    free: list[int],
    chosen: np.ndarray,
    offers: np.ndarray,
    weights: np.ndarray,
    seed: int,
) -> Neural:
    """`chosen` numbers the columns of `offers`, each of which somebody chose.

    A lasso on all but the `free` features keeps it from learning the cases by heart.
    """
    random, inputs = np.random.default_rng(library_seed(seed)), _inputs(X, nominal)
    examples = _Examples.of(inputs, X, offers, np.eye(offers.shape[1])[chosen], weights)
    (cases, columns), classes = examples.columns.shape, offers.shape[1]
    offered = weights @ (offers / offers.sum(axis=1, keepdims=True)) / weights.mean()
    start = _Layers(
        random.normal(0, columns**-0.5, (columns, UNITS)),
        np.zeros((UNITS, classes)),
        np.zeros(UNITS),
        np.log((examples.weights @ examples.targets + 1) / (offered + 1)),
    )
    size = min(max(PASSES * cases // MOST_STEPS, SMALLEST_BATCH), LARGEST_BATCH)
    batches = _batches(cases, min(max(PASSES * cases // size, FEWEST_STEPS), MOST_STEPS), size, random)
    is_held = np.array([each.feature not in free for each in inputs for _ in each.levels.T])
    # Among many columns and few cases, more are pulled by chance. Adam measures a gradient by its spread over batches.
    errors = STANDARD_ERRORS * (1 + columns / cases)
    lasso = is_held[:, None] * np.float32(errors * (size / cases) ** 0.5)
    return _as_tables(inputs, _descended(start, examples, batches, LEARNING_RATE, lasso), examples.means)


def adjusted_neural(
    net: Neural,
    fitted_on: np.ndarray,
    nominal: list[int],
    X: np.ndarray,
    probabilities: np.ndarray,
    targets: np.ndarray,
    seed: int,
) -> Neural:
    """A network nearer to giving the `targets`, where with its offers and constants it gave these `probabilities`."""
    inputs, offers = _inputs(fitted_on, nominal), probabilities / net.predict_proba(X, np.arange(len(X)))
    examples = _Examples.of(inputs, X, offers, targets, np.ones(len(X)))
    size = max(len(X) // ADJUSTING_STEPS, SMALLEST_BATCH)
    batches = _batches(len(X), max(len(X) // size, 1), size, np.random.default_rng(library_seed(seed)))
    start = _as_layers(inputs, net, examples.means)
    return _as_tables(inputs, _descended(start, examples, batches, ADJUSTING_RATE, 0), examples.means)
