import numpy as np
import pandas as pd
import pytest
from scipy.optimize import approx_fprime

from albatross_sim import InputError, choice
from albatross_sim.choice.cases import make_cases, respondent_folds
from albatross_sim.choice.logit import LogitLikelihood
from albatross_sim.choice.nested import NestedLikelihood, nested_log_probabilities

MODES = ("car", "bus", "rail")


def commuters(rows=1500, seed=0):
    """Time is worth -0.1 a minute and cost -0.5, so an hour is worth 12."""
    random = np.random.default_rng(seed)
    time, cost = random.uniform(10, 40, (rows, 3)), random.uniform(1, 6, (rows, 3))
    has_car = random.random(rows) < 0.8
    utility = -0.1 * time - 0.5 * cost + [0.5, 0, 0] + random.gumbel(size=(rows, 3))
    utility[~has_car, 0] = -np.inf
    table = pd.DataFrame(np.hstack([time, cost]), columns=[f"{m}_{what}" for what in ("time", "cost") for m in MODES])
    return table.assign(mode=np.array(MODES)[utility.argmax(axis=1)], has_car=has_car, person=np.arange(rows))


def specification(extra=None, **settings):
    alternatives = {m: {"code": m, "utility": {"time": f"{m}_time", "cost": f"{m}_cost"}} for m in MODES}
    alternatives["car"] |= {"available": "has_car"}
    alternatives["car"]["utility"]["asc_car"] = "1"
    for mode, terms in (extra or {}).items():
        alternatives[mode]["utility"] |= terms
    return choice.Specification(choice="mode", alternatives=alternatives, **settings)


def test_recovers_the_coefficients_and_the_value_of_time():
    model = choice.fit(specification(), commuters())
    assert ((model.coefficients - [-0.1, -0.5, 0.5]).abs() < 3 * model.standard_errors["classical"]).all()
    value = model.value_of_time("time", "cost", 60)
    assert 9 < value["low"] < 12 < value["high"] < 15
    # At either end, the hypothesis time = ratio x cost is on the edge of rejection.
    for ratio in value[["low", "high"]] / 60:
        contrast = np.array([1, -ratio, 0])
        z = contrast @ model.coefficients / np.sqrt(contrast @ model.covariances["robust"] @ contrast)
        assert abs(z) == pytest.approx(1.959964)


def test_value_of_time_has_no_interval_when_cost_could_be_zero():
    rows = commuters().assign(noise=np.random.default_rng(5).random(1500))
    model = choice.fit(specification({"bus": {"noise": "noise"}}), rows)
    assert model.value_of_time("time", "noise").isna().tolist() == [False, True, True]


def test_weights_count_as_repeats_whatever_their_scale():
    rows = commuters(400).assign(repeats=np.tile([1, 3], 200))
    weighted = choice.fit(specification(weight="repeats * 1000"), rows)
    repeated = choice.fit(specification(), rows.loc[rows.index.repeat(rows["repeats"])])
    pd.testing.assert_series_equal(weighted.coefficients, repeated.coefficients)
    assert weighted.log_likelihood == pytest.approx(repeated.log_likelihood / 2)


def test_clustered_errors_are_not_fooled_by_repeated_answers():
    rows = commuters(400)
    once = choice.fit(specification(), rows).standard_errors
    four_times = choice.fit(specification(respondent="person"), pd.concat([rows] * 4)).standard_errors
    np.testing.assert_allclose(four_times["robust"], once["robust"] / 2, 1e-6)
    np.testing.assert_allclose(four_times["clustered"], once["robust"] * np.sqrt(400 / 399), 1e-6)


def test_elasticities_match_the_formula():
    rows = commuters()
    model = choice.fit(specification({"bus": {"dear": "bus_cost >= 3"}}), rows.round())
    p, response = model.predict(rows.round()), model.coefficients["cost"] * rows["bus_cost"].round()
    found = model.elasticities(rows.round(), "bus_cost").loc["bus_cost"]
    assert found["bus"] == pytest.approx(np.average(response * (1 - p["bus"]), weights=p["bus"]))
    assert found["car"] == pytest.approx(np.average(-response * p["bus"], weights=p["car"]))
    with pytest.raises(InputError, match="does not use person"):
        model.elasticities(rows, "person")


def test_predictions_keep_the_index_and_need_no_choice():
    rows = commuters().set_axis(range(5000, 6500))
    predicted = choice.fit(specification(filter="person >= 100"), rows).predict(rows.drop(columns="mode"))
    assert predicted.index.equals(rows.index[100:])
    np.testing.assert_allclose(predicted.sum(axis=1), 1)
    assert ((predicted["car"] > 0) == rows["has_car"].iloc[100:]).all()


def test_cells_of_an_unavailable_alternative_may_be_empty():
    rows = commuters()
    holed = rows.assign(car_time=rows["car_time"].where(rows["has_car"]))
    assert choice.fit(specification(), holed).log_likelihood == choice.fit(specification(), rows).log_likelihood


def test_a_wrong_sign_rests_on_zero():
    model = choice.fit(specification(signs={"asc_car": "negative", "time": "negative"}), commuters())
    assert model.coefficients["asc_car"] == 0 > model.coefficients["time"]
    assert model.to_dict()["standard_errors"]["robust"]["asc_car"] is None
    assert "asc_car rests on its bound" in model.about["notes"][0]


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ({"bus": {"asc_bus": "1"}, "rail": {"asc_rail": "1"}}, "does not identify asc_car, asc_bus, asc_rail:"),
        ({mode: {"who": "person"} for mode in MODES}, "does not identify who: it never differs"),
        ({mode: {"hours": f"{mode}_time / 60"} for mode in MODES}, "does not identify time, hours:"),
        ({"bus": {"tell": "tell"}}, r"perfect separation: tell can rule out .* in 3 rows \(1, 2, 3\)"),
        ({"rail": {"never": "tell * 0.001"}}, r"perfect separation: never can rule out .* in 3 rows"),
    ],
)
def test_a_model_without_an_estimate_names_its_terms(extra, message):
    rows = commuters().assign(tell=0)
    rows.loc[:2, ["tell", "mode"]] = 1, "bus"
    with pytest.raises(InputError, match=message):
        choice.fit(specification(extra), rows)


def test_complete_separation_is_found():
    rows = commuters(200).assign(has_car=True)
    rows["mode"] = rows[[f"{mode}_time" for mode in MODES]].idxmin(axis=1).str.removesuffix("_time")
    with pytest.raises(InputError, match="perfect separation: time"):
        choice.fit(specification(), rows)


def test_an_extreme_value_is_not_taken_for_separation():
    rows = commuters()
    rows.loc[rows.index[rows["mode"] != "bus"][0], "bus_time"] = 1e6
    model = choice.fit(specification(as_written="bus_time"), rows)
    assert model.coefficients["time"] == pytest.approx(-0.1, abs=0.02)


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        ("has_car", 0, "row 8, column mode: 'car' chooses car, which `has_car` makes unavailable"),
        ("has_car", 2, "row 8, column has_car: '2' makes the availability of car, `has_car`, neither 0 nor 1"),
        ("mode", "boat", "row 8, column mode: 'boat' is not the code of an alternative. Use one of car, bus, rail"),
        ("bus_time", None, "row 8, column bus_time: an empty cell leaves term time of bus without a value"),
        ("bus_time", "9 min", "row 8, column bus_time: '9 min' is not a number"),
        ("bus_time", 1e200, "row 8, column bus_time: .* undefined or larger than"),
        ("w", -1, "row 8, column w: '-1' gives a weight that is not above zero"),
        ("person", None, "row 8, column person: an empty cell is not a label"),
    ],
)
def test_bad_cells_are_named_unless_filtered_out(column, value, message):
    rows = commuters(200).assign(w=1, number=range(200)).astype({"has_car": int}).astype(object)
    rows.loc[7, ["mode", "has_car"]] = "car", 1
    rows.loc[7, column] = value
    with pytest.raises(InputError, match=message):
        choice.fit(specification(weight="w", respondent="person"), rows)
    model = choice.fit(specification(weight="w", respondent="person", filter="number != 7"), rows)
    assert model.about["rows_filtered_out"] == 1


def random_cases(rows=60):
    random = np.random.default_rng(1)
    available = (random.random((rows, 5)) < 0.6) | (np.arange(5) == 4)
    chosen = (available * random.random((rows, 5))).argmax(axis=1)
    terms, offsets = random.normal(size=(rows, 5, 2)), random.normal(size=(rows, 5))
    return make_cases(terms, None, chosen, available, random.random(rows), offsets=offsets)


@pytest.mark.parametrize("nests", [[], [[0, 2], [1, 3]]])
def test_derivatives_match_differences(nests):
    likelihood = NestedLikelihood(random_cases(), nests) if nests else LogitLikelihood(random_cases())
    point = np.array([0.4, -0.7, 1.5, 2.5])[: 2 + len(nests)]
    gradient, information = likelihood.slopes(point)
    np.testing.assert_allclose(gradient, approx_fprime(point, likelihood.value), atol=1e-4)
    np.testing.assert_allclose(likelihood.scores(point).sum(axis=0), gradient)
    np.testing.assert_allclose(-information, approx_fprime(point, lambda at: likelihood.slopes(at)[0]), atol=1e-4)


def test_nests_of_scale_one_are_the_logit():
    cases, point = random_cases(), np.array([0.4, -0.7, 1, 1])
    assert NestedLikelihood(cases, [[0, 2], [1, 3]]).value(point) == pytest.approx(
        LogitLikelihood(cases).value(point[:2])
    )
    np.testing.assert_allclose(np.exp(nested_log_probabilities(cases, [[0, 2], [1, 3]], point * 2)).sum(axis=1), 1)


def test_a_nest_is_not_identified_by_constants_alone():
    alternatives = {mode: {"code": mode, "utility": {} if mode == "car" else {mode: "1"}} for mode in MODES}
    constants = choice.Specification(choice="mode", alternatives=alternatives, nests={"public": ["bus", "rail"]})
    with pytest.raises(InputError, match=r"does not identify .*mu_public"):
        choice.fit(constants, commuters())


def test_a_needless_nest_does_no_worse_than_the_logit():
    logit = choice.fit(specification(), commuters())
    for members in (["bus", "rail"], ["car", "bus"], ["car", "rail"]):
        nested = choice.fit(specification(nests={"pair": members}), commuters())
        assert 1 <= nested.coefficients["mu_pair"] < 1.3
        assert -1e-6 < nested.log_likelihood - logit.log_likelihood < 3


def test_folds_keep_respondents_whole():
    respondents = np.random.default_rng(0).integers(50, size=400)
    folds = pd.Series(respondent_folds(respondents, 5, seed=0)).groupby(respondents)
    assert (folds.nunique() == 1).all()
    assert folds.first().value_counts().tolist() == [10] * 5
