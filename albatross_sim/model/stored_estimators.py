"""Storing scikit-learn estimators with skops, which builds only the types that it is told to trust."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from albatross_sim.errors import InputError

TREE = "sklearn.tree._tree.Tree"
BOOSTED_TREE = "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor"

# Beyond skops' own list. The trees are safe once their indices are checked; the others only hold numbers.
TRUSTED = (
    TREE,
    BOOSTED_TREE,
    "sklearn.calibration._CalibratedClassifier",
    "sklearn.calibration._SigmoidCalibration",
    "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    "sklearn.neural_network._stochastic_optimizers.SGDOptimizer",
)


def dump_estimator(estimator: Any) -> bytes:
    from skops.io import dumps

    return dumps(estimator)


def _check_tree(is_split: np.ndarray, left: np.ndarray, right: np.ndarray, feature: np.ndarray, features: int) -> None:
    number = np.flatnonzero(is_split)
    in_order = all(((child[number] > number) & (child[number] < len(left))).all() for child in (left, right))
    if not (len(left) and in_order and ((feature[number] >= 0) & (feature[number] < features)).all()):
        raise ValueError("one of its trees points outside itself")


def _check_trees(part: Any, features: int, seen: set[int]) -> None:
    """scikit-learn follows a tree's indices without checking them."""
    if id(part) in seen:
        return
    seen.add(id(part))
    name = f"{type(part).__module__}.{type(part).__name__}"
    if name == TREE:
        _check_tree(part.children_left != -1, part.children_left, part.children_right, part.feature, features)
    elif name == BOOSTED_TREE:
        nodes = part.nodes
        _check_tree(nodes["is_leaf"] == 0, nodes["left"], nodes["right"], nodes["feature_idx"], features)
        bitsets = nodes["bitset_idx"][nodes["is_categorical"] != 0]
        if (bitsets >= len(part.raw_left_cat_bitsets)).any():
            raise ValueError("one of its trees points outside itself")
    elif isinstance(part, dict | list | tuple) or (isinstance(part, np.ndarray) and part.dtype == object):
        for item in part.values() if isinstance(part, dict) else part.flat if isinstance(part, np.ndarray) else part:
            _check_trees(item, features, seen)
    elif hasattr(part, "__dict__") and not isinstance(part, type):
        _check_trees(vars(part), vars(part).get("n_features_in_", features), seen)


def load_estimator(content: bytes, features: int, trusted: Sequence[str]) -> Any:
    from skops.io import get_untrusted_types, loads

    types = get_untrusted_types(data=content)
    if strangers := sorted(set(types) - {*TRUSTED, *trusted}):
        raise InputError(
            f"The model holds types that could run code when opened: {', '.join(strangers)}. "
            "If you made it, open it in Python with load_model(path, trusted=[...])."
        )
    estimator = loads(content, trusted=types)
    _check_trees(estimator, features, set())
    return estimator
