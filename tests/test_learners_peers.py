"""Our learners against other implementations and a textbook."""

import CHAID
import numpy as np
import pytest
from scipy import stats
from skrebate import ReliefF

from albatross_sim.learners.c45 import C45, estimated_errors
from albatross_sim.learners.chaid import Chaid
from albatross_sim.learners.flat_tree import LEAF
from albatross_sim.learners.relief import ReliefSelected
from albatross_sim.learners.rules import OneR

SUNNY, OVERCAST, RAIN = range(3)
OUTLOOK, TEMPERATURE, HUMIDITY, WINDY = range(4)
# Quinlan's fourteen days. The last column is whether to play.
DAYS = np.array([
    [SUNNY, 85, 85, 0, 0], [SUNNY, 80, 90, 1, 0], [OVERCAST, 83, 78, 0, 1], [RAIN, 70, 96, 0, 1],
    [RAIN, 68, 80, 0, 1], [RAIN, 65, 70, 1, 0], [OVERCAST, 64, 65, 1, 1], [SUNNY, 72, 95, 0, 0],
    [SUNNY, 69, 70, 0, 1], [RAIN, 75, 80, 0, 1], [SUNNY, 75, 70, 1, 1], [OVERCAST, 72, 90, 1, 1],
    [OVERCAST, 81, 75, 0, 1], [RAIN, 71, 80, 1, 0],
], float)  # fmt: skip


def test_c45_grows_quinlans_play_tennis_tree():
    learner = C45(min_leaf=2, smoothing=0.01, categorical_features=[OUTLOOK, WINDY]).fit(DAYS[:, :4], DAYS[:, 4])
    tree = learner.flat_
    assert tree.nodes["feature"].tolist() == [OUTLOOK, HUMIDITY, LEAF, WINDY, LEAF, LEAF, LEAF, LEAF]
    assert tree.weights.tolist() == [14, 5, 4, 5, 2, 3, 3, 2]
    assert 70 <= tree.branches["value"][tree.nodes["first_branch"][1]] < 85
    assert learner.score(DAYS[:, :4], DAYS[:, 4]) == 1


def test_gain_ratio_passes_over_a_feature_with_many_values():
    y = np.arange(64) % 2
    nearly_y = np.where(np.arange(64) < 2, 1 - y, y)
    X = np.column_stack([np.arange(64) % 32, nearly_y, np.arange(64) % 3])
    assert C45(min_leaf=2, categorical_features=[0, 1, 2]).fit(X, y).flat_.nodes["feature"][0] == 1


def test_estimated_errors_are_the_upper_binomial_limit():
    counts = np.array([[6.0, 0], [9, 0], [1, 0], [15, 1]])
    rates = estimated_errors(counts, 0.25) / counts.sum(axis=1)
    np.testing.assert_allclose(stats.binom.cdf(counts[:, 1], counts.sum(axis=1), rates), 0.25)


@pytest.mark.parametrize(("confidence", "leaves"), [(0.25, 1), (0.9, 3)])
def test_c45_prunes_a_split_that_isolates_one_case(confidence, leaves):
    learner = C45(min_leaf=2, confidence=confidence, categorical_features=[0])
    assert learner.fit([[0], [1], [2]], [0, 0, 1], sample_weight=[6, 9, 1]).flat_.leaf_count == leaves


def test_c45_gives_missing_values_a_branch():
    X = np.repeat([1, 2, np.nan], 100)[:, None]
    assert C45().fit(X, np.repeat([0, 1, 2], 100)).predict([[1], [2], [np.nan]]).tolist() == [0, 1, 2]


def test_one_r_picks_by_accuracy_and_breaks_ties_by_entropy():
    X, y = np.array([[0, 0], [0, 0], [0, 1], [0, 1], [1, 0], [1, 0], [1, 1], [1, 1]]), [0, 1] * 4
    # The first feature has a pure branch and is right in 60 of 100 cases. The second is right in 65.
    assert OneR().fit(X, y, sample_weight=[26, 17, 14, 23, 0, 0, 0, 20]).flat_.nodes["feature"][0] == 1
    assert OneR().fit(X, y, sample_weight=[50, 1, 50, 20, 50, 1, 50, 20]).flat_.nodes["feature"][0] == 1


@pytest.mark.parametrize("classes", [2, 3])
def test_relief_scores_agree_with_skrebate(classes):
    rng = np.random.default_rng(0)
    y = np.arange(150) % classes
    X = rng.normal(size=(150, 5)) + y[:, None] * [1.5, 0.7, 0, 0, 0]
    ours = ReliefSelected(OneR(), n_features=2, n_neighbours=5).fit(X, y)
    np.testing.assert_allclose(ours.scores_, ReliefF(n_neighbors=5).fit(X, y).feature_importances_, atol=1e-6)
    assert ours.columns_.tolist() == [0, 1]


def test_relief_finds_nominal_features_that_only_matter_together():
    X = np.random.default_rng(0).integers(0, 3, (400, 6))
    learner = ReliefSelected(C45(), n_features=2, categorical_features=range(6), random_state=0)
    assert learner.fit(X, (X[:, 1] + X[:, 4]) % 3).columns_.tolist() == [1, 4]


@pytest.mark.parametrize("seed", range(3))
def test_chaid_forms_the_same_leaves_as_the_chaid_package(seed):
    rng = np.random.default_rng(seed)
    X = rng.integers(0, 5, (6000, 3))
    y = rng.random(6000) < np.take([0.1, 0.4, 0.1, 0.7, 0.4], X[:, 0]) + 0.2 * (X[:, 1] > 2)
    ours = Chaid(alpha_merge=1e-4, alpha_split=1, min_leaf=30, max_depth=2, categorical_features=[0, 2]).fit(X, y)
    theirs = CHAID.Tree.from_numpy(X, y.astype(int), 1e-4, variable_types=["nominal", "ordinal", "nominal"])
    our_leaves, their_leaves = ours.tree_.apply(X.astype(float), np.arange(6000)), theirs.node_predictions()
    assert len(set(zip(our_leaves, their_leaves, strict=True))) == len(set(our_leaves)) == len(set(their_leaves)) == 6
