"""Random numbers that belong to a thing, not to the order in which things are visited."""

from typing import Any

import numpy as np
import pandas as pd

from albatross_sim.compiled.jit import helper


@helper
def scramble(bits: Any) -> Any:
    """The SplitMix64 finaliser, for one uint64 or an array of them."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@helper
def uniform(key: Any) -> Any:
    """The number strictly between 0 and 1 that a key stands for."""
    # Signed integers become floats in one instruction.
    return (np.int64(key >> np.uint64(12)) + 0.5) / 2.0**52


def text_keys(texts: Any) -> np.ndarray:
    """A 64-bit key for each text, the same on every machine."""
    return pd.util.hash_array(np.asarray(texts, dtype=object), categorize=False)


def reseeded(keys: np.ndarray, seed: int, purpose: str) -> np.ndarray:
    """Keys that are unrelated to those under any other seed or purpose."""
    return scramble(keys ^ text_keys([f"{purpose} {seed}"]))


def seeded_keys(texts: Any, seed: int, purpose: str) -> np.ndarray:
    return reseeded(text_keys(texts), seed, purpose)


def seeded_uniforms(texts: Any, seed: int, purpose: str) -> np.ndarray:
    return uniform(seeded_keys(texts, seed, purpose))


def pick_by_weight(weights: np.ndarray, uniforms: np.ndarray) -> np.ndarray:
    """The index that each uniform number falls on, each index being as wide as its weight."""
    cumulative = np.cumsum(weights, dtype=float)
    return np.searchsorted(cumulative / cumulative[-1], uniforms, side="right")


def library_seed(seed: int) -> int:
    """Any seed as one that NumPy and scikit-learn accept."""
    return seed % 2**32
