"""Training linear terms and one hidden layer together, by Adam with dropout."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from albatross_sim.adam import Adam
from albatross_sim.choice.cases import Observations
from albatross_sim.choice.newton import Bounds

# Batches grow with the table, so that an epoch is about as much learning in a small table as in a large one.
BATCHES_IN_EPOCH, SMALLEST_BATCH, LARGEST_BATCH = 50, 16, 512


class Weights(NamedTuple):
    coefficients: np.ndarray  # [terms]
    hidden_weights: np.ndarray  # [inputs, units]
    hidden_biases: np.ndarray  # [units]
    output_weights: np.ndarray  # [units, alternatives]
    output_biases: np.ndarray  # [alternatives]

    def network_utilities(self, inputs: np.ndarray) -> np.ndarray:
        hidden = np.maximum(inputs @ self.hidden_weights + self.hidden_biases, 0)
        return hidden @ self.output_weights + self.output_biases

    def utilities(self, cases: Observations) -> np.ndarray:
        return cases.terms @ self.coefficients + self.network_utilities(cases.inputs) + cases.offsets


@dataclass(frozen=True)
class Training:
    hidden_units: int
    dropout: float
    learning_rate: float
    weight_decay: float
    seed: int
    lasso: float = 0


def _views(flat: np.ndarray, like: Weights) -> Weights:
    """Parts of one vector, so that Adam updates them all at once."""
    parts = np.split(flat, np.cumsum([array.size for array in like])[:-1])
    return Weights(*(part.reshape(array.shape) for part, array in zip(parts, like, strict=True)))


def _spread(values: np.ndarray) -> np.ndarray:
    """The standard deviation of each column, and infinity for a constant one, which scales it to nothing."""
    return np.where(np.ptp(values, axis=0) > 0, values.std(axis=0), np.inf)


def backpropagate(weights: Weights, batch: Observations, kept: np.ndarray, gradient: Weights) -> None:
    """Fill `gradient` with that of the mean loss. `kept` is the dropout mask, and offsets carry availability."""
    hidden = batch.inputs @ weights.hidden_weights + weights.hidden_biases
    gate = kept * (hidden > 0)
    hidden *= gate
    terms = batch.terms.reshape(batch.offsets.size, len(weights.coefficients))
    utilities = hidden @ weights.output_weights + weights.output_biases + batch.offsets
    utilities += (terms @ weights.coefficients).reshape(utilities.shape)
    errors = np.exp(utilities - utilities.max(axis=1, keepdims=True))
    errors /= errors.sum(axis=1, keepdims=True)
    errors[np.arange(len(batch)), batch.chosen] -= 1
    errors *= batch.weights[:, None] / len(batch)
    hidden_errors = (errors @ weights.output_weights.T) * gate
    gradient.coefficients[:] = errors.ravel() @ terms
    gradient.hidden_weights[:] = batch.inputs.T @ hidden_errors
    gradient.hidden_biases[:] = hidden_errors.sum(axis=0)
    gradient.output_weights[:] = hidden.T @ errors
    gradient.output_biases[:] = errors.sum(axis=0)


def epochs(cases: Observations, coefficients: np.ndarray, bounds: Bounds, training: Training) -> Iterator[Weights]:
    """Starting from a logit's coefficients, the mean weights over each epoch in turn, in the data's own units."""
    random, units = np.random.default_rng(training.seed), training.hidden_units
    (rows, alternatives, _), inputs = cases.terms.shape, cases.inputs.shape[1]
    row_means = cases.terms.sum(axis=1, keepdims=True) / cases.available.sum(axis=1)[:, None, None]
    centred = (cases.terms - row_means) * cases.available[:, :, None]
    term_scale = np.sqrt((centred**2).mean(axis=(0, 1)))
    term_scale[term_scale < 1e-12] = 1
    input_mean, input_scale = cases.inputs.mean(axis=0), _spread(cases.inputs)
    standard = Observations(
        (centred / term_scale).astype(np.float32),
        ((cases.inputs - input_mean) / input_scale).astype(np.float32),
        cases.available,
        np.where(cases.available, cases.offsets, -np.inf).astype(np.float32),
        cases.chosen,
        cases.weights.astype(np.float32),
        cases.respondents,
    )
    lowest, highest = bounds[0] * term_scale, bounds[1] * term_scale
    # Output weights start at zero, so training starts from the logit itself.
    start = Weights(
        coefficients * term_scale,
        random.normal(0, np.sqrt(2 / (inputs + units)), (inputs, units)),
        np.zeros(units),
        np.zeros((units, alternatives)),
        np.zeros(alternatives),
    )
    flat = np.concatenate([array.ravel() for array in start]).astype(np.float32)
    adam, decay = Adam(flat), np.zeros_like(flat)
    weights, gradient = _views(flat, start), _views(adam.gradient, start)
    _views(decay, start).hidden_weights[:] = _views(decay, start).output_weights[:] = training.weight_decay
    batches = max(1, rows // int(np.clip(rows // BATCHES_IN_EPOCH, SMALLEST_BATCH, LARGEST_BATCH)))
    boost = np.float32(1 / (1 - training.dropout))
    shrink = training.learning_rate * training.lasso / batches**0.5
    while True:
        total = np.zeros(len(flat))
        for batch in np.array_split(random.permutation(rows), batches):
            kept = (random.random((len(batch), units), np.float32) >= training.dropout) * boost
            backpropagate(weights, standard.take(batch), kept, gradient)
            adam.step(training.learning_rate, decay)
            weights.hidden_weights[:] -= weights.hidden_weights.clip(-shrink, shrink)
            np.clip(weights.coefficients, lowest, highest, out=weights.coefficients)
            total += flat
        averaged = _views(total / batches, start)
        hidden_weights = averaged.hidden_weights / input_scale[:, None]
        yield averaged._replace(
            coefficients=np.clip(averaged.coefficients / term_scale, *bounds),
            hidden_weights=hidden_weights,
            hidden_biases=averaged.hidden_biases - input_mean @ hidden_weights,
        )
