"""What every learner promises."""

import subprocess
import sys
from functools import cache

import numpy as np
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import log_loss
from sklearn.svm import LinearSVC
from sklearn.utils.estimator_checks import parametrize_with_checks

from albatross_sim.errors import InputError
from albatross_sim.learners.boosted import Boosted
from albatross_sim.learners.c45 import C45
from albatross_sim.learners.cart import Cart, Forest
from albatross_sim.learners.committees import AdaBoosted, Bagged
from albatross_sim.learners.flat_tree import FlatTree
from albatross_sim.learners.flatten import flatten
from albatross_sim.learners.naive_bayes import NaiveBayes
from albatross_sim.learners.registry import LEARNERS, SIZES, make_learner
from albatross_sim.learners.relief import ReliefSelected
from albatross_sim.learners.rules import OneR, ZeroR

NAMES = [*LEARNERS, "relief-f+chaid", "relief-f+naive-bayes"]
NOMINAL = [11]


def choices(size, seed):
    """Nine features of noise, two ordered ones that matter, and a nominal one. Also the true probabilities."""
    rng = np.random.default_rng(seed)
    X = np.column_stack([rng.normal(size=(size, 11)), rng.integers(-1, 5, size)]).astype(np.float32).astype(float)
    odds = np.exp(np.column_stack([2 * X[:, 9], 3.0 * (X[:, 11] % 2) - 1, X[:, 10], np.full(size, -3)]))
    truth = odds / odds.sum(axis=1, keepdims=True)
    X[rng.random(X.shape) < 0.03] = np.nan
    return X, (rng.random((size, 1)) > truth.cumsum(axis=1)).sum(axis=1), truth


def seeded(name, nominal=NOMINAL):
    """Selection keeps 10 of the 12 features, so that it has some to drop."""
    learner = make_learner(name, nominal)
    learner.set_params(**{key: 10 for key in learner.get_params() if key.endswith("n_features")})
    return learner.set_params(**{key: 0 for key in learner.get_params() if key.endswith("random_state")})


@cache
def fitted(name):
    X, y, _ = choices(2500, seed=0)
    return seeded(name).fit(X, y, sample_weight=np.random.default_rng(0).uniform(0.2, 1.8, len(y)))


@parametrize_with_checks(
    [
        ZeroR(),
        OneR(),
        NaiveBayes(),
        C45(min_leaf=2, smoothing=1),
        Cart(min_leaf=2, leaf_cost=1, smoothing=1),
        Forest(n_estimators=3, min_leaf=2),
        Boosted(n_estimators=3, learning_rate=0.5, min_leaf=2, l2_regularization=1),
        Bagged(C45(min_leaf=2, smoothing=1), n_estimators=3),
        AdaBoosted(C45(min_leaf=2, smoothing=1), n_estimators=3),
        ReliefSelected(C45(min_leaf=2, smoothing=1), n_probes=20),
    ]
)
def test_scikit_learn_conformance(estimator, check):
    check(estimator)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_flat_arrays_give_the_learners_probabilities_from_a_wider_table(name, dtype):
    X = choices(700, seed=1)[0]
    X[:20, 11] = 77
    columns, rows = np.arange(12)[::-1] + 3, np.arange(0, 700, 2)
    table = np.zeros((700, 15), dtype)
    table[:, columns] = X
    flat = flatten(fitted(name)).on_columns(columns)
    assert flat.is_sound(15, 4)
    answers = flat.values[flat.apply(table, rows)] if isinstance(flat, FlatTree) else flat.predict_proba(table, rows)
    np.testing.assert_allclose(answers, fitted(name).predict_proba(X[rows]), rtol=1e-12)


@pytest.mark.parametrize("name", NAMES)
def test_probabilities_are_fit_to_draw_from(name):
    X, y, truth = choices(6000, seed=2)
    probabilities = fitted(name).predict_proba(X)
    assert probabilities.min() > 0
    np.testing.assert_allclose(probabilities.mean(axis=0), truth.mean(axis=0), atol=0.04)
    assert 0.5 < probabilities[:, 3].mean() / truth[:, 3].mean() < 2
    if name != "zero-r":
        assert log_loss(y, probabilities) < 0.9 * log_loss(y, fitted("zero-r").predict_proba(X))


THIN = {
    "a class with one case": (choices(60, seed=3)[0], np.append(np.arange(59) % 2, 2), None),
    "ten rows": (choices(10, seed=3)[0], np.arange(10) % 4, None),
    "two rows": (choices(2, seed=3)[0], np.arange(2), None),
    "constant features": (np.ones((40, 12)), np.arange(40) % 2, None),
    "no values": (np.full((40, 12), np.nan), np.arange(40) % 3, None),
    "one class": (choices(20, seed=3)[0], np.zeros(20, int), None),
    "a class without weight": (choices(30, seed=3)[0], np.arange(30) % 3, np.arange(30) % 3 * 0.7),
}


@pytest.mark.parametrize("name", LEARNERS)
@pytest.mark.parametrize("case", THIN)
def test_thin_data_still_gives_every_class_a_chance(name, case):
    X, y, weight = THIN[case]
    learner = seeded(name)
    learner.set_params(**{key: 4 for key in learner.get_params() if key.endswith("n_estimators")})
    probabilities = learner.fit(X, y, sample_weight=weight).predict_proba(choices(50, seed=4)[0])
    assert probabilities.shape == (50, y.max() + 1)
    assert probabilities.min() > 0
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    assert flatten(learner).is_sound(12, y.max() + 1)


@pytest.mark.parametrize("name", ["one-r", "c45", "cart", "forest", "boosted", "bagged-fs", "naive-bayes"])
def test_a_weight_on_a_few_distinct_rows_counts_as_that_many_cases(name):
    X, y = np.array([[0.0], [0], [1], [1]]), [0, 1, 0, 1]
    learner = seeded(name, []).fit(X, y, sample_weight=[900, 100, 200, 800])
    np.testing.assert_allclose(learner.predict_proba(X[::2])[:, 1], [0.1, 0.8], atol=0.03)


def test_calibration_stops_naive_bayes_from_counting_a_copied_feature_again():
    X, y = np.repeat([[0.0], [0], [1], [1]], 8, axis=1), [0, 1, 0, 1]
    learner = NaiveBayes().fit(X, y, sample_weight=[700, 300, 300, 700])
    np.testing.assert_allclose(learner.predict_proba(X[::2])[:, 1], [0.3, 0.7], atol=0.005)


def test_adaboost_is_not_sure_of_noise_that_it_has_memorised():
    rng = np.random.default_rng(0)
    learner = AdaBoosted(C45(min_leaf=1, confidence=0.9, smoothing=0.1), random_state=0)
    X = rng.random((1000, 5))
    assert abs(learner.fit(X, rng.random(1000) < 0.5).predict_proba(X) - 0.5).max() < 0.2


def test_cart_parts_alternating_categories_in_one_split():
    X = np.repeat(np.arange(-1.0, 5), 100)[:, None]
    assert flatten(Cart(categorical_features=[0]).fit(X, X[:, 0] % 2)).leaf_count == 2


@pytest.mark.parametrize("name", SIZES)
def test_sizes_go_from_small_to_large(name):
    X, y, _ = choices(2500, seed=0)
    leaves = [flatten(seeded(name).set_params(**size).fit(X, y == 0)).leaf_count for size in SIZES[name]]
    assert leaves == sorted(set(leaves))


def test_names_ignore_case_and_wrong_ones_get_a_suggestion():
    assert isinstance(make_learner("Relief-F+CART").estimator, Cart)
    with pytest.raises(InputError, match="Did you mean 'forest'"):
        make_learner("relief-f+forrest")
    with pytest.raises(InputError, match="no predict_proba"):
        make_learner(LinearSVC())


def test_nominal_features_are_set_on_a_copy_and_only_on_our_estimators():
    given = CalibratedClassifierCV(C45())
    assert make_learner(given, [2]).estimator.categorical_features == [2]
    assert given.estimator.categorical_features is None
    assert make_learner(HistGradientBoostingClassifier(categorical_features=[0]), [2]).categorical_features == [0]


def test_selection_renumbers_the_nominal_features():
    learner = fitted("bagged-fs")
    assert {9, 10, 11} <= set(learner.columns_)
    assert learner.columns_[learner.estimator_.categorical_features].tolist() == NOMINAL


@pytest.mark.parametrize(
    "learner",
    [C45(confidence=1), OneR(smoothing=0), AdaBoosted(OneR(), held_out=1), Bagged(Cart()), ReliefSelected(C45(), 0)],
)
def test_bad_settings_are_refused(learner):
    with pytest.raises(ValueError, match="must be"):
        learner.fit(*choices(50, seed=0)[:2])


def test_names_and_flat_arrays_need_no_scikit_learn():
    modules = "albatross_sim.learners.registry, albatross_sim.learners.flat_ensemble"
    subprocess.run([sys.executable, "-c", f"import sys, {modules}; assert 'sklearn' not in sys.modules"], check=True)
