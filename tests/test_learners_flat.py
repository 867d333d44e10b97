"""Flat arrays against scikit-learn's own predictions."""

import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier

from albatross_sim.learners.boosted import Boosted
from albatross_sim.learners.c45 import C45
from albatross_sim.learners.flat_ensemble import FlatEnsemble
from albatross_sim.learners.flat_tree import FlatTree
from albatross_sim.learners.flatten import flatten
from albatross_sim.learners.relief import ReliefSelected


def sample(classes, seed=0):
    """The first feature is noise, and the third has 40 categories."""
    rng = np.random.default_rng(seed)
    X = np.column_stack([rng.normal(size=(1500, 2)), rng.integers(-1, 39, 1500)])
    y = ((X[:, 1] > 0) + X[:, 2] % 3 + (rng.random(1500) < 0.1)).astype(int) % classes
    X[rng.random(X.shape) < 0.05] = np.nan
    return X, y


def probabilities(flat, X):
    rows = np.arange(len(X))
    return flat.values[flat.apply(X, rows)] if isinstance(flat, FlatTree) else flat.predict_proba(X, rows)


@pytest.fixture(scope="module")
def ensemble():
    return flatten(HistGradientBoostingClassifier(max_iter=5, categorical_features=[2]).fit(*sample(3)))


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    "estimator",
    [
        DecisionTreeClassifier(random_state=0),
        RandomForestClassifier(5, random_state=0),
        ExtraTreesClassifier(5, random_state=0),
        HistGradientBoostingClassifier(max_iter=5),
        HistGradientBoostingClassifier(max_iter=5, categorical_features=[2]),
    ],
)
def test_scikit_learns_trees_flatten_exactly(estimator, classes):
    flat = flatten(estimator.fit(*sample(classes)))
    assert flat.is_sound(3, classes)
    X = sample(classes, seed=1)[0]
    X[:50, 2] = 99
    # Values at a threshold and next to it show up any difference in rounding.
    bounds = flat.branches["value"][np.isfinite(flat.branches["value"])][:300]
    edges = np.concatenate([bounds, np.nextafter(bounds, np.inf), np.nextafter(bounds, -np.inf)])
    X[-len(edges) :, :2] = edges[:, None]
    np.testing.assert_allclose(probabilities(flat, X), estimator.predict_proba(X), atol=1e-12)


def test_boosting_on_codes_answers_as_scikit_learn_does_on_the_values():
    X, y = sample(3)
    X = X.round(1)
    ours = Boosted(5, max_features=1.0, categorical_features=[2]).fit(X, y)
    theirs = HistGradientBoostingClassifier(
        learning_rate=0.15, max_iter=5, max_leaf_nodes=10, min_samples_leaf=30, l2_regularization=30
    )
    theirs.set_params(categorical_features=[2]).fit(X, y)
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-6)


def test_an_ensemble_walks_multiway_trees_as_they_do_alone():
    trees = [C45(min_leaf=5, categorical_features=[2]).fit(*sample(3, seed)).flat_ for seed in range(3)]
    X = sample(3, seed=4)[0]
    X[:50, 2] = 99
    mean = np.mean([probabilities(tree, X) for tree in trees], axis=0)
    np.testing.assert_allclose(probabilities(FlatEnsemble.mean_of(trees), X), mean)


def test_other_classifiers_do_not_flatten():
    X, y = sample(2)
    for estimator in (LogisticRegression(), ReliefSelected(LogisticRegression(), n_probes=10)):
        assert flatten(estimator.fit(np.nan_to_num(X), y)) is None


def test_an_ensemble_survives_npy_files(ensemble, tmp_path):
    for name, array in ensemble._asdict().items():
        np.save(tmp_path / name, array, allow_pickle=False)
    loaded = FlatEnsemble(*(np.load(tmp_path / f"{name}.npy") for name in FlatEnsemble._fields))
    np.testing.assert_array_equal(probabilities(loaded, sample(3)[0]), probabilities(ensemble, sample(3)[0]))


def test_a_constant_feature_is_not_used(ensemble):
    assert ensemble.features_used.tolist() == [0, 1, 2]


def test_damaged_arrays_are_not_sound(ensemble):
    looping = ensemble.branches.copy()
    looping["child"][0] = 0
    for damage in (
        {"branches": looping},
        {"roots": ensemble.roots + len(ensemble.nodes)},
        {"roots": ensemble.roots.astype(float)},
        {"first_classes": ensemble.first_classes + 1},
        {"first_classes": ensemble.first_classes[1:]},
        {"values": ensemble.values[1:]},
        {"values": ensemble.values * np.nan},
        {"offsets": ensemble.offsets[1:]},
        {"softmax": np.array([False])},
    ):
        assert not ensemble._replace(**damage).is_sound(3, 3), list(damage)
    assert not ensemble.is_sound(2, 3)
