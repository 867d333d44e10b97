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
# To save the kernel's time, the least inputs are dropped, up to this share of what all explain.
SLIGHT_SHARE = 0.008
# Inputs are held in a byte each.
FULL = 255
KEPT_BITS = 11
SAMPLE = 5000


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
        return (
            np.rint(FULL * (self.levels[piece] + self.slopes[piece] * values[:, None])).clip(0, FULL).astype(np.uint8)
        )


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
    offsets: np.ndarray
    # [case, class]: 1 for the class that was chosen.
    targets: np.ndarray

    def centred(self, rows: np.ndarray) -> np.ndarray:
        return self.columns[rows] * np.float32(1 / FULL) - self.means

    def gradient(self, layers: _Layers, rows: np.ndarray, into: _Layers) -> None:
        columns = self.centred(rows)
        units = layers.units(columns)
        errors = (layers.probabilities(units, self.offsets[rows]) - self.targets[rows]) / len(rows)
        back = errors @ layers.outputs.T * (units > 0)
        into.hidden[:], into.outputs[:] = columns.T @ back, units.T @ errors
        into.hidden_biases[:], into.output_biases[:] = back.sum(axis=0), errors.sum(axis=0)


def _trained(examples: _Examples, is_free: np.ndarray, random: np.random.Generator) -> _Layers:
    """By Adam, with a lasso on the hidden weights. That keeps it from learning the cases by heart."""
    (cases, columns), classes = examples.columns.shape, examples.offsets.shape[1]
    adam = Adam(np.zeros((columns + classes + 1) * UNITS + classes, np.float32))
    layers, gradient = _Layers.within(adam.weights, columns, classes), _Layers.within(adam.gradient, columns, classes)
    layers.hidden[:] = random.normal(0, columns**-0.5, (columns, UNITS))
    offered = layers.probabilities(np.zeros((1, UNITS), np.float32), examples.offsets).sum(axis=0)
    layers.output_biases[:] = np.log((examples.targets.sum(axis=0) + 1) / (offered + 1))
    batch = min(max(PASSES * cases // MOST_STEPS, SMALLEST_BATCH), LARGEST_BATCH)
    steps = min(max(PASSES * cases // batch, FEWEST_STEPS), MOST_STEPS)
    # Adam measures a gradient by its spread over batches.
    lasso = np.where(is_free, 0, STANDARD_ERRORS * (batch / cases) ** 0.5).astype(np.float32)[:, None]
    order = np.concatenate([random.permutation(cases) for _ in range(steps * batch // cases + 1)])
    for step, rows in enumerate(order[: steps * batch].reshape(steps, batch)):
        rate = LEARNING_RATE * min(2 * (1 - step / steps), 1)
        examples.gradient(layers, rows, gradient)
        adam.step(rate)
        layers.hidden[:] -= layers.hidden.clip(-rate * lasso, rate * lasso)
    return layers


def _worth_keeping(
    parts: list[np.ndarray], by_input: list[np.ndarray], layers: _Layers, active: np.ndarray
) -> np.ndarray:
    """The numbers of the inputs. `active` is the share of the cases in which each unit is."""
    effect = active * layers.outputs.var(axis=1)
    explained = np.array([(part @ own).var(axis=0) @ effect for part, own in zip(parts, by_input, strict=True)])
    order = np.argsort(explained, kind="stable")
    return np.sort(order[explained[order].cumsum() >= SLIGHT_SHARE * explained.sum()])


def _rounded(weights: np.ndarray) -> np.ndarray:
    """No survey settles more digits, and a model's file is a quarter smaller without them."""
    fractions, exponents = np.frexp(weights)
    return np.ascontiguousarray(np.ldexp(np.round(fractions * 2**KEPT_BITS), exponents - KEPT_BITS), np.float32)


def fit_neural(
    X: np.ndarray, nominal: list[int], free: list[int], chosen: np.ndarray, offers: np.ndarray, seed: int
) -> Neural:
    """`chosen` numbers the columns of `offers`, each of which somebody chose.

    All cases count alike, as weights would waste evidence. A facet's constants bring the weights back in.
    """
    random, inputs = np.random.default_rng(library_seed(seed)), _inputs(X, nominal)
    parts = [each.columns(X) for each in inputs]
    columns = np.hstack(parts)
    means = (columns.mean(axis=0) / FULL).astype(np.float32)
    offsets = np.log(offers + 1e-30).astype(np.float32)
    examples = _Examples(columns, means, offsets, np.eye(offers.shape[1], dtype=np.float32)[chosen])
    layers = _trained(
        examples, np.repeat([each.feature in free for each in inputs], [part.shape[1] for part in parts]), random
    )

    edges, some = (
        np.cumsum([part.shape[1] for part in parts])[:-1],
        examples.centred(random.permutation(len(X))[:SAMPLE]),
    )
    by_input, own_means = np.split(layers.hidden, edges), np.split(means, edges)
    kept = _worth_keeping(np.split(some, edges, axis=1), by_input, layers, (layers.units(some) > 0).mean(axis=0))
    biases = layers.hidden_biases - sum(own_means[number] @ by_input[number] for number in kept)
    pairs, inputs = [(inputs[number], by_input[number]) for number in kept], [inputs[number] for number in kept]
    pieces = np.array([len(each.levels) for each in inputs])
    return Neural(
        features=np.array([each.feature for each in inputs]),
        cuts=np.array([np.append(each.cuts, [np.inf] * MOST_CUTS)[:MOST_CUTS] for each in inputs], np.float32),
        first_pieces=1 + np.cumsum(pieces) - pieces,
        levels=_rounded(np.vstack([biases, *(each.levels @ own for each, own in pairs)])),
        slopes=_rounded(np.vstack([0 * biases, *(each.slopes @ own for each, own in pairs if each.slopes.any())])),
        outputs=_rounded(layers.outputs.T),
        output_biases=_rounded(layers.output_biases),
    )
