"""Published estimates on EPFL's Swissmetro and Optima tables."""

import json
from itertools import product

import numpy as np
import pandas as pd
import pytest
from conftest import DATA, ROOT

from albatross_sim import choice

FOLDER = DATA / "choice"
pytestmark = pytest.mark.skipif(
    not FOLDER.is_dir(), reason="Swissmetro and Optima are absent. Set ALBATROSS_DATA to the folder that holds choice/."
)
TEXTBOOK_NAMES = {"time": "B_TIME", "cost": "B_COST", "mu_existing": "MU"}


@pytest.fixture(scope="module")
def swissmetro():
    return pd.read_csv(FOLDER / "swissmetro.dat", sep="\t").query("CHOICE != 0")


@pytest.fixture(scope="module")
def optima():
    return pd.read_csv(FOLDER / "optima.dat", sep="\t").query("Choice != -1 and Gender != -1")


def example(name, **changes):
    return choice.read_specification(ROOT / "scenarios" / "choice" / f"{name}.toml").model_copy(update=changes)


def by_row(rows):
    is_test = rows.index.isin(np.loadtxt(FOLDER / "sifringer_test_rows.txt", dtype=int))
    return rows[~is_test], rows[is_test]


def by_respondent(rows):
    is_test = pd.factorize(rows["ID"])[0] % 5 == 0
    return rows[~is_test], rows[is_test]


def assert_reproduces(name, specification, train, test=None, names=None):
    reference, model = json.loads((FOLDER / "reference.json").read_text())[name], choice.fit(specification, train)
    for expected, found in [(reference, model.about)] + (
        [] if test is None else [(reference["test"], model.score(test))]
    ):
        assert found["observations"] == expected["n"]
        assert found["log_likelihood"] == pytest.approx(expected["ll"], abs=0.01)
        assert found["mean_probability"] == pytest.approx(expected["mean_prob"], abs=1e-4)
        assert found["hit_rate"] == pytest.approx(expected["hit_rate"], abs=1e-4)
    assert model.about["equal_shares_log_likelihood"] == pytest.approx(reference["ll_equal_shares"])
    table = model.summary().rename(index=lambda term: (names or {}).get(term, term.upper()))
    expected = pd.DataFrame(reference["params"]).T
    assert set(table.index) == set(expected.index)
    np.testing.assert_allclose(table.loc[expected.index, ["estimate", "classical_se", "robust_se"]], expected, 5e-4)


def test_textbook_logit(swissmetro):
    assert_reproduces("swissmetro_textbook_logit", example("swissmetro_logit"), swissmetro, names=TEXTBOOK_NAMES)


def test_textbook_nested_logit(swissmetro):
    assert_reproduces("swissmetro_textbook_nested", example("swissmetro_nested"), swissmetro, names=TEXTBOOK_NAMES)


def test_textbook_logit_without_availability(swissmetro):
    rows = swissmetro.assign(TRAIN_AV=1, SM_AV=1, CAR_AV=1)
    assert_reproduces("swissmetro_no_availability", example("swissmetro_logit"), rows, names=TEXTBOOK_NAMES)


def test_nine_terms(swissmetro):
    assert_reproduces("swissmetro_9_terms", example("swissmetro_hybrid", network=None), *by_row(swissmetro))


def split(name, expression, *binaries):
    terms = {}
    for values in product((0, 1), repeat=len(binaries)):
        cell = list(zip(binaries, values, strict=True))
        suffix = "".join(f"{'M' if binary == 'MALE' else binary}{value}" for binary, value in cell)
        terms[f"{name}_{suffix}"] = " * ".join([expression, *(f"({binary} == {value})" for binary, value in cell)])
    return terms


def test_twenty_two_terms(swissmetro):
    train = split("ASC_TR", "1", "GA") | split("TR_TT", "TRAIN_TT", "GA", "MALE") | split("TR_CO", "TRAIN_CO", "GA")
    metro = split("ASC_SM", "1", "GA", "MALE") | split("SM_CO", "SM_CO", "GA", "MALE")
    alternatives = {
        "train": {"code": 1, "available": "TRAIN_AV", "utility": train | {"TR_HE": "TRAIN_HE"}},
        "metro": {"code": 2, "available": "SM_AV", "utility": metro | {"SM_TT": "SM_TT", "SM_HE": "SM_HE"}},
        "car": {"code": 3, "available": "CAR_AV", "utility": split("CAR_TT", "CAR_TT", "MALE") | {"CAR_CO": "CAR_CO"}},
    }
    specification = choice.Specification(choice="CHOICE", alternatives=alternatives)
    assert_reproduces("swissmetro_22_terms", specification, *by_respondent(swissmetro))


def test_optima(optima):
    content = example("optima_search").model_dump()
    del content["alternatives"]["car"]["utility"]["cost_car"]
    assert_reproduces("optima_9_terms", choice.Specification(**content), *by_respondent(optima))


@pytest.mark.parametrize(("name", "talk"), [("swissmetro_hybrid", -5009), ("swissmetro_simple_hybrid", -4895)])
def test_hybrids_beat_the_talk_on_its_split(swissmetro, name, talk):
    train, test = by_row(swissmetro)
    model = choice.fit(example(name, respondent=None), train)
    assert model.log_likelihood > talk
    assert model.score(test)["log_likelihood"] > -1200
    assert (model.summary().loc[["time", "cost", "freq"], "t"] < -2).all()


def test_default_hybrid_beats_the_logit_on_new_respondents(swissmetro):
    hybrid = choice.cross_validate(example("swissmetro_hybrid"), swissmetro).sum()
    logit = choice.cross_validate(example("swissmetro_hybrid", network=None), swissmetro).sum()
    assert hybrid["observations"] == 9036
    assert hybrid["log_likelihood"] - logit["log_likelihood"] >= 400


def test_search_matches_the_talk_on_optima(optima):
    train, test = by_respondent(optima)
    assert choice.search(example("optima_search"), train).model.score(test)["log_likelihood"] > -216.54 * 1.01


def test_command_reads_the_published_file(cli):
    spec = ROOT / "scenarios" / "choice" / "swissmetro_logit.toml"
    code, output, _ = cli("choice", "fit", spec, FOLDER / "swissmetro.dat", "--json")
    found = json.loads(output)
    assert (code, found["observations"], found["rows_filtered_out"]) == (0, 6768, 3960)
    assert found["log_likelihood"] == pytest.approx(-5331.252, abs=0.01)
