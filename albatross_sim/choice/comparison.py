"""Linear, semi-linear and nonlinear classifiers side by side, on whether one alternative is chosen."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import GridSearchCV, GroupKFold, GroupShuffleSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from albatross_sim.choice.fractional import FractionalPolynomialLogit
from albatross_sim.errors import InputError
from albatross_sim.progress import Progress, silent
from albatross_sim.tables.expression_columns import Columns
from albatross_sim.tables.files import frame_table

LOGITS: dict[str, dict[str, int]] = {
    "linear": {"max_degree": 0},
    "fractional polynomial": {"max_degree": 2},
    "interactions": {"max_degree": 0, "max_interactions": 10},
}
KERNELS = {"SVM, linear": "linear", "SVM, polynomial": "poly", "SVM, radial basis": "rbf", "SVM, neural net": "sigmoid"}
MODELS = (*LOGITS, *KERNELS, "CART")
PRUNING_FOLDS = 5
PRUNING_STRENGTHS = np.geomspace(1e-4, 0.05, 10)


def _fitted(name: str, X: np.ndarray, y: np.ndarray, groups: np.ndarray, balanced: bool, seed: int) -> Any:
    class_weight = "balanced" if balanced else None
    if name in LOGITS:
        return FractionalPolynomialLogit(**LOGITS[name]).fit(X, y)
    if name in KERNELS:
        offset = 1.0 if KERNELS[name] == "poly" else 0.0
        machine = SVC(kernel=KERNELS[name], coef0=offset, class_weight=class_weight)
        return make_pipeline(StandardScaler(), machine).fit(X, y)
    tree = DecisionTreeClassifier(min_samples_leaf=5, class_weight=class_weight, random_state=seed)
    scoring = "balanced_accuracy" if balanced else "accuracy"
    pruning = GridSearchCV(tree, {"ccp_alpha": PRUNING_STRENGTHS}, scoring=scoring, cv=GroupKFold(PRUNING_FOLDS))
    return pruning.fit(X, y, groups=groups)


def _numbers(features: pd.DataFrame) -> np.ndarray:
    columns = Columns(frame_table(features.reset_index(drop=True), "The features"), np.arange(len(features)))
    for name in features:
        columns.refuse(~np.isfinite(columns.numbers(name)), name, "is not a number", "Fill it in, or drop the row.")
    return np.column_stack([columns.numbers(name) for name in features])


def compare_classifiers(
    features: pd.DataFrame,
    outcome: Any,
    respondents: Any = None,
    test_share: float = 0.3,
    balanced: bool = False,
    seed: int = 0,
    progress: Progress = silent,
) -> pd.DataFrame:
    """Score eight classifiers of a yes-or-no choice on held-out respondents.

    Parameters
    ----------
    features
        A DataFrame of numbers, with a row for each choice.
    outcome
        For each row, whether the alternative was chosen.
    respondents
        For each row, who chose. One person's rows stay on one side of the split.
    test_share
        The share of the respondents that is held out.
    balanced
        Whether both outcomes count equally. The logits then say yes above the training share instead of above a half,
        and the others weight their classes.
    seed
        The seed of the split and of the classifiers.
    progress
        A function that is called with the name of each task, how much of it is done and its total.

    Returns
    -------
    DataFrame
        A row for each classifier, with its sensitivity, specificity and accuracy.

    Examples
    --------
    >>> scores = choice.compare_classifiers(data[["bus_minutes", "car_minutes"]], data["mode"] == "car")
    >>> scores.shape
    (8, 3)
    """
    X, y = _numbers(features), np.asarray(outcome)
    groups = np.arange(len(X)) if respondents is None else np.asarray(respondents)
    if y.shape != (len(X),) or groups.shape != y.shape or not np.isin(y, (0, 1)).all():
        raise InputError(f"Give a true or false outcome, and any respondent, for each of the {len(X):,} rows.")
    if not 0 < test_share < 1:
        raise InputError(f"test_share is {test_share}. Give a share between 0 and 1.")
    y = y.astype(bool)
    train, test = next(GroupShuffleSplit(1, test_size=test_share, random_state=seed).split(X, y, groups))
    if min(len(np.unique(groups[rows][y[rows] == side])) for rows in (train, test) for side in (0, 1)) < PRUNING_FOLDS:
        raise InputError(f"Each outcome needs {PRUNING_FOLDS} respondents on each side of the split. Give more rows.")
    scores = {}
    for done, name in enumerate(MODELS):
        progress("Comparing classifiers", done, len(MODELS))
        model = _fitted(name, X[train], y[train], groups[train], balanced, seed)
        by_share = balanced and name in LOGITS
        said = model.predict_proba(X[test])[:, 1] > y[train].mean() if by_share else model.predict(X[test])
        right = said == y[test]
        scores[name] = right[y[test]].mean(), right[~y[test]].mean(), right.mean()
    return pd.DataFrame.from_dict(scores, orient="index", columns=["sensitivity", "specificity", "accuracy"])
