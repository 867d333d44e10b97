"""Fitted classifiers as flat arrays, which run without scikit-learn and are stored as plain data."""

from typing import Any

from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier

from albatross_sim.learners.base import FlatLearner
from albatross_sim.learners.binary_trees import flat_boosting, flat_decision_tree
from albatross_sim.learners.chaid import Chaid
from albatross_sim.learners.flat_ensemble import FlatEnsemble
from albatross_sim.learners.flat_tree import FlatTree
from albatross_sim.learners.relief import ReliefSelected


def flatten(estimator: Any) -> FlatTree | FlatEnsemble | None:
    """Turn a fitted tree or ensemble of trees into arrays that run in compiled code.

    Parameters
    ----------
    estimator
        A fitted classifier.

    Returns
    -------
    FlatTree, FlatEnsemble or None
        Arrays that give the same probabilities in the order of `classes_`, or None if this classifier has no such form.
    """
    if isinstance(estimator, FlatLearner):
        return estimator.flat_
    if isinstance(estimator, Chaid):
        return estimator.tree_
    if isinstance(estimator, ReliefSelected):
        flat = flatten(estimator.estimator_)
        return None if flat is None else flat.on_columns(estimator.columns_)
    # Exact types, because a subclass may predict in its own way.
    kind = type(estimator)
    if kind in (DecisionTreeClassifier, ExtraTreeClassifier) and estimator.n_outputs_ == 1:
        return flat_decision_tree(estimator)
    if kind in (RandomForestClassifier, ExtraTreesClassifier) and estimator.n_outputs_ == 1:
        return FlatEnsemble.mean_of([flat_decision_tree(tree) for tree in estimator.estimators_])
    if kind is HistGradientBoostingClassifier and len(estimator.classes_) > 1:
        # Fitted on a data frame, its categories may be words.
        has_frame_categories = estimator.is_categorical_ is not None and hasattr(estimator, "feature_names_in_")
        return None if has_frame_categories else flat_boosting(estimator)
    return None
