"""Choices as arrays, and their split by respondent."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from albatross_sim.errors import InputError


@dataclass(frozen=True)
class Observations:
    terms: np.ndarray  # [rows, alternatives, terms], zero where unavailable
    inputs: np.ndarray  # [rows, inputs of the network]
    available: np.ndarray  # [rows, alternatives]
    offsets: np.ndarray  # [rows, alternatives]
    chosen: np.ndarray  # The position of each row's alternative.
    weights: np.ndarray  # Their mean is 1.
    respondents: np.ndarray  # Numbered from 0.

    def __len__(self) -> int:
        return len(self.chosen)

    def take(self, rows: np.ndarray) -> Self:
        return type(self)(**{name: array[rows] for name, array in vars(self).items()})


def _require(holds: Any, message: str) -> None:
    if not holds:
        raise InputError(message)


def _shaped(name: str, given: Any, default: Any, shape: tuple[int, ...], dtype: type) -> np.ndarray:
    array: np.ndarray = np.full(shape, default, dtype) if given is None else np.asarray(given, dtype)
    _require(array.shape == shape, f"`{name}` has shape {array.shape}. Give it shape {shape}, to match `terms`.")
    return array


def make_cases(
    terms: Any,
    inputs: Any = None,
    chosen: Any = None,
    available: Any = None,
    weights: Any = None,
    respondents: Any = None,
    offsets: Any = None,
) -> Observations:
    """Check arrays and fill in those left out. What an unavailable alternative holds is ignored."""
    terms = np.asarray(terms, float)
    _require(terms.ndim == 3 and len(terms), "`terms` must be an array of [rows, alternatives, terms], with rows.")
    rows, alternatives, _ = terms.shape
    inputs = np.empty((rows, 0)) if inputs is None else np.asarray(inputs, float)
    _require(inputs.ndim == 2 and len(inputs) == rows, f"`inputs` must be an array of [{rows} rows, inputs].")
    available = _shaped("available", available, True, (rows, alternatives), bool)
    offsets = np.where(available, _shaped("offsets", offsets, 0, (rows, alternatives), float), 0)
    terms = terms if available.all() else np.where(available[:, :, None], terms, 0)
    weights = _shaped("sample_weight", weights, 1, (rows,), float)
    for name, array in {"terms": terms, "inputs": inputs, "offsets": offsets, "sample_weight": weights}.items():
        if not np.isfinite(array).all():
            row = np.argwhere(~np.isfinite(array))[0, 0]
            raise InputError(f"`{name}` is missing or infinite in row {row}. Fill it in, or leave the row out.")
    _require(weights.min() >= 0 and weights.max() > 0, "Weights must be zero or more, and not all zero.")
    _require(available.any(axis=1).all(), f"Row {available.any(axis=1).argmin()} has no alternative available.")
    chosen = _shaped("chosen", available.argmax(axis=1) if chosen is None else chosen, 0, (rows,), float)
    _require(np.isin(chosen, range(alternatives)).all(), f"`chosen` must hold positions from 0 to {alternatives - 1}.")
    chosen = chosen.astype(np.intp)
    possible = available[np.arange(rows), chosen]
    _require(possible.all(), f"Row {possible.argmin()} chose an alternative that is not available. Leave it out.")
    respondents = np.arange(rows) if respondents is None else np.unique(respondents, return_inverse=True)[1]
    _require(respondents.shape == (rows,), f"`groups` must have one label for each of the {rows} rows.")
    return Observations(terms, inputs, available, offsets, chosen, weights / weights.mean(), respondents)


def respondent_folds(respondents: np.ndarray, folds: int, seed: int) -> np.ndarray:
    """A fold for each row, drawn at random, with all of a respondent's rows in the same one."""
    labels, numbers = np.unique(respondents, return_inverse=True)
    _require(folds >= 2, f"{folds} folds leave nothing to hold out. Ask for 2 or more.")
    _require(len(labels) >= folds, f"{len(labels)} respondents cannot fill {folds} folds. Give more rows.")
    return (np.random.default_rng(seed).permutation(len(labels)) % folds)[numbers]
