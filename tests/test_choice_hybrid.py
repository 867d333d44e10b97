import numpy as np
import pandas as pd
import pytest
from scipy.optimize import approx_fprime
from sklearn.base import clone

from albatross_sim import InputError, choice
from albatross_sim.choice.cases import make_cases
from albatross_sim.choice.logit import log_probabilities
from albatross_sim.choice.network import Weights, backpropagate


def travellers(rows=3000, seed=0):
    """Time is worth -1, and the taste for the car is a curve in age that no line follows."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.normal(size=(rows, 3)), columns=["car_time", "bus_time", "age"])
    advantage = table["bus_time"] - table["car_time"] + 3 * table["age"].abs() - 2.4
    return table.assign(by_car=advantage + random.logistic(size=rows) > 0)


def specification(respondent=None, **network):
    alternatives = {
        "bus": {"code": 0, "utility": {"time": "bus_time"}},
        "car": {"code": 1, "utility": {"time": "car_time", "asc": "1"}},
    }
    return choice.Specification(
        choice="by_car", alternatives=alternatives, respondent=respondent, network=network or None
    )


def arrays(table):
    return table[["bus_time", "car_time"]].to_numpy()[:, :, None], table[["age"]].to_numpy() * 20 + 45, table["by_car"]


def test_the_network_frees_the_coefficient_from_bias():
    logit, hybrid = (choice.fit(one, travellers()) for one in (specification(), specification(inputs=["age"])))
    assert logit.coefficients["time"] > -0.8
    assert abs(hybrid.coefficients["time"] + 1) < 2 * hybrid.standard_errors.loc["time", "robust"] < 0.1
    new = travellers(seed=1)
    assert hybrid.score(new)["log_likelihood"] > logit.score(new)["log_likelihood"] + 400


def test_without_units_it_is_the_logit():
    logit, hybrid = (
        choice.fit(one, travellers()) for one in (specification(), specification(inputs=["age"], hidden_units=0))
    )
    pd.testing.assert_frame_equal(hybrid.summary(), logit.summary())
    assert hybrid.log_likelihood == pytest.approx(logit.log_likelihood)


def test_a_column_on_both_sides_is_refused():
    with pytest.raises(ValueError, match="both use CAR_TIME, which erodes"):
        specification(inputs=["age", "log(CAR_TIME)"])


def test_a_column_on_both_sides_erodes_its_coefficient():
    apart = choice.fit(specification(inputs=["age"]), travellers())
    both = choice.fit(specification(inputs=["age", "car_time", "bus_time"], allow_overlap=True), travellers())
    error = apart.standard_errors.loc["time", "robust"]
    assert apart.coefficients["time"] + 3 * error < both.coefficients["time"]
    assert both.log_likelihood == pytest.approx(apart.log_likelihood, rel=0.02)


def test_stopping_by_respondent_keeps_it_from_memorising_people():
    random = np.random.default_rng(0)
    people = pd.DataFrame(random.normal(size=(150, 8))).add_prefix("trait").assign(taste=random.normal(0, 3, 150))
    rows = travellers(1500).join(people.loc[people.index.repeat(10)].reset_index(names="person"))
    rows["by_car"] = rows["taste"] - rows["car_time"] + rows["bus_time"] + random.logistic(size=1500) > 0
    known, new, traits = rows[:1000], rows[1000:], list(people.columns[:8])
    by_person, by_row = (choice.fit(specification(who, inputs=traits), known) for who in ("person", None))
    assert by_person.about["epochs"] < by_row.about["epochs"]
    # The traits say nothing about new people, so the logit is the best that can be done.
    logit = choice.fit(specification(), known).score(new)["log_likelihood"]
    assert by_person.score(new)["log_likelihood"] == pytest.approx(logit, rel=0.02)
    assert by_row.score(new)["log_likelihood"] < 1.1 * logit
    assert "set `respondent`" in by_row.about["notes"][-1]


def test_labels_are_inputs_and_a_new_label_is_allowed():
    rows = travellers().assign(band=lambda table: np.where(table["age"].abs() > 0.8, "ends", "middle"))
    model = choice.fit(specification(categorical=["band"], hidden_units=8), rows)
    same_trip = pd.DataFrame({"car_time": 0, "bus_time": 0, "band": ["middle", "new", "ends"]})
    middle, new, ends = model.predict(same_trip)["car"]
    assert middle < 0.35 and ends > 0.7 and 0 < new < 1


def test_the_fitted_arrays_are_the_whole_model():
    terms, inputs, chosen = arrays(travellers(600))
    offsets, available = np.random.default_rng(0).normal(size=(600, 2)), np.ones((600, 2), bool)
    available[chosen.to_numpy() & (np.arange(600) < 100), 0] = False
    model = choice.HybridLogit(8).fit(terms, inputs, chosen, available, offsets=offsets)
    hidden = np.maximum(inputs @ model.hidden_weights_ + model.hidden_biases_, 0)
    odds = available * np.exp(terms @ model.coef_ + hidden @ model.output_weights_ + model.output_biases_ + offsets)
    assert model.epochs_ > 0
    np.testing.assert_allclose(model.predict_proba(terms, inputs, available, offsets), odds / odds.sum(axis=1)[:, None])


def test_the_seed_settles_the_fit():
    data, model = arrays(travellers(600)), choice.HybridLogit(8, max_epochs=5)
    first, again, other = (clone(model).set_params(random_state=seed).fit(*data).hidden_weights_ for seed in (0, 0, 1))
    np.testing.assert_array_equal(first, again)
    assert not np.allclose(first, other)


@pytest.mark.parametrize("units", [0, 8])
def test_bounds_hold(units):
    terms, inputs, chosen = arrays(travellers(600))
    model = choice.HybridLogit(units, max_epochs=10, upper_bounds=[-0.01, np.inf])
    wrong_way, free = model.fit(np.dstack([-terms, terms**3]), inputs, chosen).coef_
    assert wrong_way == -0.01 and free < -0.05


def test_rows_of_no_weight_teach_nothing():
    terms, inputs, chosen = arrays(travellers())
    is_real = np.arange(3000) < 1500
    model = choice.HybridLogit(16).fit(terms, inputs, chosen == is_real, sample_weight=is_real)
    assert (model.predict(terms, inputs) == chosen).mean() > 0.75


def test_a_handful_of_respondents_get_the_logit():
    model = choice.HybridLogit().fit(*arrays(travellers(50)), groups=np.arange(50) % 3)
    assert model.epochs_ == 0 and not model.output_weights_.any() and model.coef_[0] < 0


def test_backpropagation_matches_differences():
    random = np.random.default_rng(0)
    batch = make_cases(random.normal(size=(9, 3, 2)), random.normal(size=(9, 4)), np.arange(9) % 3, weights=range(9))
    weights = Weights(*(random.normal(size=shape) for shape in [2, (4, 5), 5, (5, 3), 3]))
    gradient = Weights(*map(np.zeros_like, weights))
    backpropagate(weights, batch, np.ones((9, 5)), gradient)
    for name, array in weights._asdict().items():

        def loss(flat, name=name, shape=array.shape):
            logs = log_probabilities(weights._replace(**{name: flat.reshape(shape)}).utilities(batch), batch.available)
            return -np.mean(batch.weights * logs[np.arange(9), batch.chosen])

        np.testing.assert_allclose(getattr(gradient, name).ravel(), approx_fprime(array.ravel(), loss), atol=1e-5)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"available": np.tile([True, False], (50, 1))}, "chose an alternative that is not available"),
        ({"inputs": np.full((50, 1), np.nan)}, "`inputs` is missing or infinite in row 0"),
        ({"chosen": np.full(50, 2)}, "positions from 0 to 1"),
        ({"offsets": np.zeros(50)}, r"Give it shape \(50, 2\)"),
    ],
)
def test_bad_arrays_are_refused(change, message):
    given = dict(zip(("terms", "inputs", "chosen"), arrays(travellers(50)), strict=True))
    with pytest.raises(InputError, match=message):
        choice.HybridLogit().fit(**given | change)
