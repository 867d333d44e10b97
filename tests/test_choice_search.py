import numpy as np
import pandas as pd
import pytest

from albatross_sim import InputError, choice
from albatross_sim.choice.annealing import acceptance, neighbours


def shoppers(rows=2000):
    """Price matters three times as much to the young. `lure` attracts, and `noise` does nothing."""
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(rows, 3)), columns=["price", "lure", "noise"])
    table = table.assign(young=random.random(rows) < 0.5, nobody=0, person=np.arange(rows) // 4)
    utility = 0.5 - table["price"] * (1 + 2 * table["young"]) + table["lure"]
    return table.assign(buys=utility + random.logistic(size=rows) > 0)


def offered(**settings):
    utility = {"asc": "1", "price": "price + 0", "lure": "lure", "noise": "noise", "twin": "2 * lure"}
    return choice.Specification(
        choice="buys",
        respondent="person",
        alternatives={"buy it": {"code": 1, "utility": utility}, "leave": {"code": 0}},
        search={"interact_with": {"young": "young > 0 or nobody", "nobody": "nobody"}, "keep": ["asc"]},
        **settings,
    )


@pytest.fixture(scope="module")
def result():
    return choice.search(offered(), shoppers())


def test_finds_the_interaction_and_avoids_unidentified_models(result):
    found = result.model.coefficients
    assert found[["price:young=0", "price:young=1"]].tolist() == pytest.approx([-1, -3], abs=0.3)
    assert len({term.split(":")[0] for term in found.index} & {"lure", "twin"}) == 1
    assert not found.index.str.contains("nobody").any()
    assert set(result.history["move"]) == {"start", "add", "remove", "interact", "un-interact"}


def test_its_score_is_the_cross_validated_log_likelihood(result):
    by_fold = choice.cross_validate(result.specification, shoppers())
    assert result.held_out_log_likelihood == pytest.approx(by_fold["log_likelihood"].sum(), abs=0.01)
    assert result.held_out_log_likelihood == result.history["held_out_log_likelihood"].max()


def test_it_is_seeded_and_caches_its_fits(result):
    pd.testing.assert_frame_equal(choice.search(offered(), shoppers()).history, result.history)
    assert result.specifications_fitted < 150  # Of 250 moves tried.


def test_the_result_survives_its_file(result, tmp_path):
    choice.write_specification(result.specification, tmp_path / "best.toml")
    assert choice.read_specification(tmp_path / "best.toml") == result.specification


def test_a_term_of_forbidden_sign_stays_out():
    signs = dict.fromkeys(("price", "lure", "twin"), "negative")
    found = choice.search(offered(signs=signs), shoppers()).specification
    assert not [term for term in found.terms if term.startswith(("lure", "twin"))]
    assert found.signs == {"price:young=0": "negative", "price:young=1": "negative"}


def test_a_binary_variable_must_be_binary():
    with pytest.raises(InputError, match=r"row 1, column nobody: '2' makes binary variable nobody"):
        choice.search(offered(), shoppers().assign(nobody=2))


def test_neighbours_are_one_change_away():
    found = {(move, state) for move, _, state in neighbours(((0, 1), None, ()), 3, [True, False, False])}
    assert found == {
        ("un-interact", ((0,), None, ())),
        ("un-interact", ((1,), None, ())),
        ("add", ((0, 1), (), ())),
        ("remove", ((0, 1), None, None)),
        *(("interact", ((0, 1), None, (binary,))) for binary in range(3)),
    }


def test_temperature_divides_the_difference():
    assert [acceptance(new, -10, 4) for new in (-9, -12, -np.inf)] == pytest.approx([1, np.exp(-0.5), 0])
