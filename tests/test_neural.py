import numpy as np
import pytest

from albatross_sim.model.neural_fitting import adjusted_neural, fit_neural
from albatross_sim.schedule.neural import MOST_CUTS

CASES, CATEGORIES = 8000, 2 * MOST_CUTS


def truth(X):
    """A bend in a number, an interaction with a flag, a number that does not apply, and one category among many."""
    hour, flag, km, kind = X.T[:4]
    scores = [0 * hour, 2 * np.sin(hour / 200) * (2 * flag - 1), np.where(km < 0, 1.5, -km / 10) + 2 * (kind == 20)]
    return np.exp(np.transpose(scores))


def sample(seed):
    rng = np.random.default_rng(seed)
    km = np.where(rng.random(CASES) < 0.2, -1, rng.random(CASES) * 30)
    columns = rng.uniform(300, 1300, CASES), rng.integers(0, 2, CASES), km, rng.integers(0, CATEGORIES, CASES)
    X = np.column_stack([*columns, np.full(CASES, 7)]).astype(np.float32)
    offers = np.column_stack([np.ones(CASES), rng.choice([0, 0.2, 1], (CASES, 2))])
    return X, offers, (truth(X) * offers / rng.exponential(size=offers.shape)).argmax(axis=1)


@pytest.fixture(scope="module")
def net():
    X, offers, chosen = sample(0)
    return fit_neural(X, [1, 3], [], chosen, offers, np.ones(CASES), 0)


def answers(net, X):
    return net.predict_proba(X, np.arange(len(X)))


def test_it_finds_the_odds_behind_the_offers(net):
    X = sample(1)[0]
    expected = truth(X) / truth(X).sum(axis=1, keepdims=True)
    gaps = np.abs(answers(net, X) - expected).sum(axis=1) / 2
    assert gaps.mean() < 0.08 < 0.2 < np.abs(expected.mean(axis=0) - expected).sum(axis=1).mean() / 2
    assert gaps[X[:, 3] == 20].mean() < 0.15
    assert net.is_sound(5, 3) and not net.is_sound(3, 3)


def test_nothing_changes_beyond_what_it_has_seen(net):
    X = np.tile(np.array([1300, 1, 30, 99, 7], np.float32), (2, 1))
    X[1] = [1e9, 1, 1e6, 500, -3]
    np.testing.assert_array_equal(*answers(net, X))


def test_it_has_no_jumps_within_a_number(net):
    X = np.tile(np.array([0, 1, 5, 3, 7], np.float32), (2000, 1))
    X[:, 0] = np.linspace(200, 1400, len(X))
    assert np.abs(np.diff(answers(net, X), axis=0)).max() < 0.01


def test_a_weight_counts_as_that_many_cases():
    rng = np.random.default_rng(0)
    X, chosen = rng.random((4000, 1), np.float32), rng.integers(0, 2, 4000)
    weights = np.where((X[:, 0] > 0.5) & (chosen == 1), 4.0, 1.0)
    net = fit_neural(X, [], [], chosen, np.ones((4000, 2)), weights, 0)
    assert answers(net, np.array([[0.2], [0.8]]))[:, 1] == pytest.approx([0.5, 0.8], abs=0.06)


def test_values_that_differ_only_by_rounding_get_the_same_answer():
    rng, alike = np.random.default_rng(0), np.float32([0.7, np.nextafter(np.float32(0.7), 1)])
    X = np.where(rng.random(4000) < 0.6, rng.choice(alike, 4000), rng.random(4000, np.float32))[:, None]
    net = fit_neural(X, [], [], 1 * (rng.random(4000) < X[:, 0]), np.ones((4000, 2)), np.ones(4000), 0)
    assert answers(net, alike[:, None])[:, 1] == pytest.approx([0.7, 0.7], abs=0.04)


def test_a_small_survey_is_not_learned_by_heart():
    rng = np.random.default_rng(0)
    X, fresh = rng.random((2, 700, 40), np.float32)
    net = fit_neural(X, [], [], rng.integers(0, 6, 700), np.ones((700, 6)), np.ones(700), 0)
    assert -np.log(answers(net, fresh)).mean() < np.log(6) + 0.05


def test_a_slight_effect_is_kept_whole_only_if_its_feature_is_free():
    rng = np.random.default_rng(0)
    X = rng.integers(0, 2, (2000, 6)).astype(np.float32)
    chosen = 1 * (rng.random(2000) < 0.3 + 0.4 * X[:, 1] + 0.05 * X[:, 0])

    def effect(free):
        net = fit_neural(X, [], free, chosen, np.ones((2000, 2)), np.ones(2000), 0)
        yes = answers(net, X)[:, 1]
        return yes[X[:, 0] == 1].mean() - yes[X[:, 0] == 0].mean()

    observed = chosen[X[:, 0] == 1].mean() - chosen[X[:, 0] == 0].mean()
    assert effect([0]) == pytest.approx(observed, abs=0.01)
    assert effect([]) < effect([0])


def adjusted(net, odds):
    fitted_on, X = sample(0)[0], np.vstack([sample(seed)[0] for seed in (1, 2, 3)])
    before = answers(net, X)
    wanted = before * odds(X) / (before * odds(X)).sum(axis=1, keepdims=True)
    return before, wanted, answers(adjusted_neural(net, fitted_on, [1, 3], X, before, wanted, 0), X)


def test_an_adjustment_towards_its_own_answers_leaves_them(net):
    before, _, after = adjusted(net, lambda X: 1)
    assert np.abs(after - before).mean() < 0.003


def test_an_adjustment_reaches_targets_that_differ_by_a_feature(net):
    before, wanted, after = adjusted(net, lambda X: np.where(X[:, [1]] == 1, [1, 1, 1.6], [1.3, 1, 1]))
    assert np.abs(after - wanted).mean() < np.abs(before - wanted).mean() / 4
