import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.utils.estimator_checks import check_estimator

from albatross_sim import InputError, choice
from albatross_sim.choice.fractional import fractional_terms


def sample(utility, rows=3000):
    random = np.random.default_rng(0)
    X = random.uniform(0.1, 5, (rows, 3))
    return X, random.random(rows) < expit(utility(*X.T))


def test_zero_is_the_logarithm_and_a_repeat_multiplies_by_it():
    x = np.array([0.5, 4.0])
    np.testing.assert_allclose(fractional_terms(x, (0, 0.5)), [np.log(x), np.sqrt(x)])
    np.testing.assert_allclose(fractional_terms(x, (1, 1)), [x, x * np.log(x)])
    np.testing.assert_allclose(fractional_terms(x, (0, 0)), [np.log(x), np.log(x) ** 2])


def test_it_finds_a_logarithm_a_line_and_nothing():
    model = choice.FractionalPolynomialLogit().fit(*sample(lambda a, b, c: 2 * np.log(a) - b + 1))
    assert model.powers_ == [(0,), (1,), ()]
    assert model.coef_[0] == pytest.approx(2, abs=0.2)


def test_a_hump_takes_two_powers_even_below_zero():
    X, y = sample(lambda a, b, c: 1 - (a - 2.5) ** 2)
    model = choice.FractionalPolynomialLogit().fit(X - 3, y)
    assert len(model.powers_[0]) == 2
    assert np.abs(model.predict_proba(X - 3)[:, 1] - expit(1 - (X[:, 0] - 2.5) ** 2)).mean() < 0.02
    assert np.isfinite(model.decision_function(X - 100)).all()


def test_lines_alone_are_logistic_regression():
    X, y = sample(lambda a, b, c: a - b + 0.5 * c - 1)
    ours, theirs = choice.FractionalPolynomialLogit(max_degree=0), LogisticRegression(C=np.inf, tol=1e-9)
    np.testing.assert_allclose(ours.fit(X, y).predict_proba(X), theirs.fit(X, y).predict_proba(X), atol=1e-5)


def test_only_the_true_product_is_added():
    X, y = sample(lambda a, b, c: 0.5 * a * c - b)
    assert choice.FractionalPolynomialLogit(max_degree=0, max_interactions=3).fit(X, y).interactions_ == [(0, 2)]


def test_it_is_a_scikit_learn_classifier():
    results = check_estimator(choice.FractionalPolynomialLogit(max_degree=1), on_fail=None, on_skip=None)
    assert [result["check_name"] for result in results if result["status"] == "failed"] == []


def test_comparison_shows_who_can_bend():
    X, y = sample(lambda a, b, c: 3 - 3 * (a - 2.5) ** 2, rows=600)
    scores = choice.compare_classifiers(pd.DataFrame(X, columns=list("abc")), y)
    assert len(scores) == 8
    assert (scores.loc[["fractional polynomial", "SVM, radial basis", "CART"], "accuracy"] > 0.82).all()
    assert (scores.loc[["linear", "SVM, linear"], "accuracy"] < 0.7).all()


def test_balancing_finds_a_rare_outcome():
    X, y = sample(lambda a, b, c: 0.7 * a - 4.5, rows=800)
    plain, balanced = (choice.compare_classifiers(pd.DataFrame(X), y, balanced=flag) for flag in (False, True))
    assert (balanced["sensitivity"] > plain["sensitivity"] + 0.3).all()


def test_comparison_names_an_empty_cell():
    with pytest.raises(InputError, match="row 2, column a: an empty cell is not a number"):
        choice.compare_classifiers(pd.DataFrame({"a": [1, None]}), [True, False])
