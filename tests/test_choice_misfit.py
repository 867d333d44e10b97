import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from scipy.stats import chi2, power_divergence

from albatross_sim import InputError, choice
from albatross_sim.choice.misfit import Groups, measure_misfit

NULL_MODEL = choice.Specification(
    choice="y", alternatives={"yes": {"code": 1, "utility": {"constant": "1", "x": "x", "z": "z"}}, "no": {"code": 0}}
)


def sample(seed, rows=100, product=0.0, square=0.0):
    random = np.random.default_rng(seed)
    x, z = random.uniform(-6, 6, (2, rows))
    y = random.random(rows) < expit(0.8 * x + 0.3 * z + product * x * z + square * x**2)
    return pd.DataFrame({"x": x, "z": z, "y": y})


def study(seeds, column, options, **departure):
    results = (choice.lack_of_fit(NULL_MODEL, sample(seed, **departure), seed=seed, **options) for seed in seeds)
    return pd.DataFrame([result.tests.loc["yes", column] for result in results])


def test_the_tree_tests_see_a_square_that_hosmer_lemeshow_misses():
    critical = study(range(150), "statistic", {"method": "chi-square"}).quantile(0.95)
    power = (study(range(150, 230), "statistic", {"method": "chi-square"}, square=0.2) > critical).mean()
    assert power["HL"] < 0.25
    assert (power[["T", "T_W", "T_CR"]] > 0.7).all()


def test_bootstrap_p_values_are_uniform_under_a_true_model():
    p_values = study(range(100), "p_value", {"replicates": 19})
    # Three standard errors of 100 draws.
    assert ((p_values <= 0.05).mean() <= 0.115).all()
    assert p_values.mean().tolist() == pytest.approx([0.525] * 4, abs=0.087)


def test_statistics_by_hand():
    x, outcome = np.repeat([0.0, 1.0], [10, 30]), np.repeat([1, 0, 1, 0], [8, 2, 6, 24])
    found = measure_misfit(x[:, None], outcome, np.where(x, 0.4, 0.5), choice.Grouping(power=1))
    first, second = (8 - 5) ** 2 / 2.5, (6 - 12) ** 2 / 7.2
    pearson = first + second
    assert found.statistics == pytest.approx([pearson, pearson, 0.5 * first + 1.5 * second, pearson])


@pytest.mark.parametrize("power", [-2, -1, -0.5, 0, 2 / 3, 1])
def test_cressie_read_matches_scipy(power):
    groups = Groups(np.array([10, 30]), np.array([8.0, 6.0]), np.array([5.0, 12.0]))
    assert groups.cressie_read(power) == pytest.approx(
        power_divergence([8, 6, 2, 24], [5, 12, 5, 18], lambda_=power)[0]
    )


def test_cressie_read_of_a_pure_leaf():
    pure = Groups(np.array([10]), np.array([0.0]), np.array([5.0]))
    assert pure.cressie_read(0) == pytest.approx(20 * np.log(2)) == pytest.approx(pure.cressie_read(1e-7))
    assert pure.cressie_read(-1) == np.inf


def test_chi_square_has_the_talks_degrees_of_freedom():
    tests = choice.lack_of_fit(NULL_MODEL, sample(0, rows=400), "chi-square").tests
    assert tests["degrees_of_freedom"].tolist() == [8, 12, 12, 12]
    np.testing.assert_allclose(tests["p_value"], chi2.sf(tests["statistic"], [8, 12, 12, 12]))


def test_leaves_show_where_the_model_misfits():
    rows = sample(0, rows=800).assign(strike=np.arange(800) < 120)
    rows.loc[rows["strike"], "y"] = False
    result = choice.lack_of_fit(NULL_MODEL, rows, replicates=39, by=["strike"])
    assert result.tests.loc[("yes", "T_W"), "p_value"] == 1 / 40
    assert "strike > 0.5" in result.leaves.loc[0, "rule"] and result.leaves.loc[0, "residual"] < -5
    for leaf in result.leaves.itertuples():
        inside = rows.astype(float).query(leaf.rule)
        assert (len(inside), inside["y"].sum()) == (leaf.cases, leaf.observed)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"by": ["y"]}, "y is the choice"), ({"by": ["x.real"]}, "not allowed"), ({"replicates": 5}, "19 or more")],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        choice.lack_of_fit(NULL_MODEL, sample(0), **options)
