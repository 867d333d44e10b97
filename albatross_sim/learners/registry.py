"""Learners by name."""

from collections.abc import Callable
from typing import Any

from albatross_sim.errors import InputError, suggestion


def _chaid() -> Any:
    from albatross_sim.learners.chaid import Chaid

    return Chaid()


# Each builds its learner on demand, because importing scikit-learn takes a second.
LEARNERS: dict[str, Callable[[], Any]] = {"chaid": _chaid}


def make_learner(learner: Any) -> Any:
    """A fresh, unfitted classifier, from a name or from any scikit-learn classifier."""
    from sklearn.base import clone

    if isinstance(learner, str):
        if learner.lower() not in LEARNERS:
            raise InputError(f"There is no learner named '{learner}'. {suggestion(learner, LEARNERS)}")
        return LEARNERS[learner.lower()]()
    if not hasattr(learner, "predict_proba"):
        raise InputError(f"{learner!r} has no predict_proba. Choices are drawn, so use a classifier that has.")
    return clone(learner)
