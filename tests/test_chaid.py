import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.utils.estimator_checks import parametrize_with_checks

from albatross_sim import Chaid
from albatross_sim.learners.chi_square import bonferroni_multiplier, homogeneity_log_p, log_p_value
from albatross_sim.learners.flat_tree import LEAF


@parametrize_with_checks([Chaid(min_leaf=2)])
def test_scikit_learn_conformance(estimator, check):
    check(estimator)


@given(st.floats(0.001, 1200), st.integers(1, 150))
def test_chi_square_tail_agrees_with_scipy(statistic, freedom):
    assert log_p_value(statistic, freedom) == pytest.approx(stats.chi2.logsf(statistic, freedom), rel=1e-6, abs=1e-9)


def test_with_equal_exposure_the_test_is_pearsons():
    observed = np.random.default_rng(0).integers(5, 60, (4, 3)).astype(float)
    expected = observed.sum(axis=1, keepdims=True) * [0.2, 0.5, 0.3]
    pearson = stats.chi2_contingency(observed).pvalue
    assert homogeneity_log_p(observed, expected, np.arange(4), 4) == pytest.approx(np.log(pearson))


def test_bonferroni_multipliers_count_the_ways_to_merge():
    assert bonferroni_multiplier(5, 3, nominal=False, floating=False) == 6
    assert bonferroni_multiplier(5, 3, nominal=True, floating=False) == 25
    # {a}{b}{c}{missing} into two groups: abc|m, a|bcm, am|bc, ab|cm, abm|c.
    assert bonferroni_multiplier(4, 2, nominal=False, floating=True) == 5


def sample(chance_by_category, size=6000):
    rng = np.random.default_rng(1)
    x = rng.integers(0, len(chance_by_category), size)
    return np.column_stack([x, rng.random(size)]), rng.random(size) < np.take(chance_by_category, x)


def groups(tree, categories):
    """The categories of the first feature, grouped by the leaf that they reach."""
    leaves = tree.tree_.apply(np.array([[c, 0.5] for c in categories], float), np.arange(len(categories)))
    return sorted(np.flatnonzero(leaves == leaf).tolist() for leaf in set(leaves))


def test_nominal_categories_merge_in_any_order_into_a_multiway_split():
    tree = Chaid(categorical_features=[0]).fit(*sample([0.1, 0.5, 0.9, 0.5, 0.1, 0.9]))
    assert groups(tree, range(6)) == [[0, 4], [1, 3], [2, 5]]
    assert len(tree.tree_.nodes) == 4
    assert tree.predict_proba([[99, 0.5]])[0] == pytest.approx(tree.tree_.values[0])


def test_ordered_categories_merge_only_with_their_neighbours():
    tree = Chaid().fit(*sample([0.1, 0.1, 0.8, 0.8, 0.1]))
    assert groups(tree, range(5)) == [[0, 1], [2, 3], [4]]


def test_missing_values_join_the_group_that_they_resemble():
    X, y = sample([0.1, 0.5, 0.9, 0.1])
    X[X[:, 0] == 3, 0] = np.nan
    assert groups(Chaid().fit(X, y), [0, 1, 2, np.nan]) == [[0, 3], [1], [2]]


def test_bonferroni_keeps_noise_from_splitting():
    rng = np.random.default_rng(0)
    tree = Chaid(alpha_merge=0.05, alpha_split=0.05, min_leaf=5, categorical_features=[0])
    splits = [tree.fit(rng.integers(0, 10, (400, 1)), rng.random(400) < 0.5).tree_.leaf_count > 1 for _ in range(100)]
    assert np.mean(splits) <= 0.05


@given(st.integers(5, 400))
def test_no_leaf_is_under_the_minimum(min_leaf):
    X, y = sample(np.linspace(0, 1, 30), 1500)
    weight = np.random.default_rng(2).uniform(0.2, 1.8, len(y))
    tree = Chaid(min_leaf=min_leaf, alpha_merge=0.3, alpha_split=0.5).fit(X, y, sample_weight=weight).tree_
    assert tree.leaf_count > 1
    assert tree.weights[tree.nodes["feature"] == LEAF].min() >= min_leaf


def test_exposure_recovers_the_rates_and_spends_no_split_on_availability():
    rng = np.random.default_rng(0)
    available = np.column_stack([np.ones((8000, 2)), rng.random(8000) < 0.3])
    odds = available * [0.2, 0.2, 0.6]
    y = (rng.random((8000, 1)) > np.cumsum(odds / odds.sum(axis=1, keepdims=True), axis=1)).sum(axis=1)
    tree = Chaid().fit(available[:, 2:], y, exposure=available)
    assert tree.tree_.leaf_count == 1
    share_where_available = (y[available[:, 2] == 1] == 2).mean()
    assert tree.predict_proba([[0]])[0, 2] == pytest.approx(share_where_available, abs=1e-3)
