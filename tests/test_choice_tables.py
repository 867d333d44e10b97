"""Missing-value codes, and tables with a row for each alternative."""

import numpy as np
import pandas as pd
import pytest
from test_choice_logit import MODES, commuters, specification

from albatross_sim import InputError, choice

ROWS = 400


def with_cells(column, value, rows=(7,)):
    table = commuters(ROWS)
    table.loc[list(rows), column] = value
    return table


def with_trait(values, expression="x", **settings):
    return choice.fit(specification({"bus": {"x": expression}}, **settings), commuters(ROWS).assign(x=values))


def drawn(*levels):
    return np.random.default_rng(1).choice(levels, ROWS)


@pytest.mark.parametrize("value", [99999, 9999, 999, 99, 998, 999.9, 888, -1, -9, -99, -999, -35.5, 5000, 1e9])
@pytest.mark.parametrize("rows", [(7,), range(7, 19)])
def test_a_code_or_an_impossible_time_is_refused(value, rows):
    with pytest.raises(InputError, match=r"row 8, column bus_time.*missing value"):
        choice.fit(specification(), with_cells("bus_time", value, rows))


def test_every_use_of_a_table_refuses_a_code():
    bad, model = with_cells("rail_cost", 9999), choice.fit(specification(), commuters(ROWS))
    for use in choice.search, choice.lack_of_fit, choice.cross_validate:
        with pytest.raises(InputError, match="row 8, column rail_cost"):
            use(specification(), bad)
    for use in model.predict, model.score, lambda table: model.elasticities(table, "bus_time"):
        with pytest.raises(InputError, match="row 1, column rail_cost"):
            use(bad.iloc[[7]])
    assert len(model.predict(bad.iloc[[8]].assign(rail_cost=12.0))) == 1
    coded = commuters(ROWS).assign(x=drawn(1, 2, 3, 4, 999))
    for settings in {"weight": "x"}, {"network": {"inputs": ["x"]}}:
        with pytest.raises(InputError, match="column x: '999'"):
            choice.fit(specification(**settings), coded)


@pytest.mark.parametrize(
    ("values", "expression"),
    [
        (drawn(0, 1, 2, 9), "x"),
        (drawn(-1, 0, 1, 2, 3), "x"),
        (drawn(-9, -8, 1, 2), "x"),
        (drawn(-1, *range(18, 80)), "x < 30"),
        (drawn(*range(5000, 15000, 37), *[9999] * 20), "log(x)"),
    ],
)
def test_a_coded_trait_is_refused(values, expression):
    with pytest.raises(InputError, match=r"column x.*missing value"):
        with_trait(values, expression)


@pytest.mark.parametrize(
    ("values", "expression"),
    [
        (drawn(-1, 0, 1), "x"),
        (drawn(-2, -1, 0, 1, 2), "x"),
        (drawn(-5, 0, 5, 10, 15), "x"),
        (drawn(*range(1, 10)), "x"),
        (drawn(*range(18, 100)), "x"),
        (drawn(29, 49, 99), "x"),
        (drawn(0, 1, 100), "x"),
        (drawn(1, 2, 99), "x == 2"),
        (drawn(-1, 2, 3, 5), "where(x == -1, 0, x)"),
        (drawn(2, 3, 5, 999), "x * (x < 999)"),
    ],
)
def test_real_values_and_codes_that_are_dealt_with_pass(values, expression):
    assert abs(with_trait(values, expression).summary().loc["x", "t"]) < 3


@pytest.mark.parametrize("seed", range(10))
def test_long_tails_and_signed_columns_pass(seed):
    random = np.random.default_rng(seed)
    for values in random.lognormal(3, 1.5, ROWS).round(), random.normal(2, 1, ROWS), random.poisson(3, ROWS):
        with_trait(values)


def test_a_column_as_written_is_not_judged():
    assert "x" in with_trait(drawn(9, 19, 29, 99), as_written="X").coefficients


@pytest.mark.parametrize("value", [99999, -1, "none"])
def test_an_unavailable_alternative_may_hold_anything(value):
    table = commuters(ROWS)
    coded = table.assign(car_time=table["car_time"].astype(type(value) if value == "none" else float))
    coded["car_time"] = coded["car_time"].where(table["has_car"], value)
    fits = [choice.fit(specification(), each).coefficients.tolist() for each in (table, coded)]
    assert fits[1] == pytest.approx(fits[0])


def long_table():
    wide = commuters(ROWS).assign(senior=drawn(0, 1))
    parts = [
        wide[["person", "mode", "senior"]].assign(alt=m, time=wide[f"{m}_time"], cost=wide[f"{m}_cost"]) for m in MODES
    ]
    table = pd.concat([parts[0][wide["has_car"]], *parts[1:]]).sort_values("person", ignore_index=True)
    return table.assign(mode=(table["mode"] == table["alt"]) * 1)


def long_specification(**settings):
    alternatives = {m: {"code": n, "utility": {"time": "time", "cost": "cost"}} for n, m in enumerate(MODES)}
    alternatives["car"]["utility"]["asc_car"] = "1"
    return choice.Specification(choice="mode", alternatives=alternatives, **settings)


@pytest.mark.parametrize(
    "written",
    [
        lambda table: table,
        lambda table: table.sample(frac=1, random_state=0),
        lambda table: table.assign(alt=table["alt"].map(MODES.index)),
        lambda table: table.assign(mode=table["mode"].map({0: "no", 1: "yes"})),
        lambda table: table.assign(mode=table["person"].map(commuters(ROWS)["mode"])),
    ],
)
def test_a_long_table_gives_the_fit_of_its_wide_form(written):
    wide, table = choice.fit(specification(), commuters(ROWS)), written(long_table())
    model = choice.fit(long_specification(), table)
    pd.testing.assert_frame_equal(model.summary(), wide.summary())
    assert model.about["rows_filtered_out"] == 0
    predicted = model.predict(table.drop(columns="mode")).sort_index()
    assert predicted.to_numpy() == pytest.approx(wide.predict(commuters(ROWS)).to_numpy())
    assert model.elasticities(table, "time").loc["time of bus"].tolist() == pytest.approx(
        wide.elasticities(commuters(ROWS), "bus_time").iloc[0].tolist(), rel=1e-4
    )


def test_a_long_table_can_be_searched_and_tested(tmp_path):
    table, offered = long_table(), long_specification(search={"interact_with": {"senior": "senior"}})
    choice.write_specification(choice.search(offered, table, steps=10).specification, tmp_path / "best.toml")
    best = choice.read_specification(tmp_path / "best.toml")
    assert (best.case, best.alternative) == (["person"], "alt")
    tests = [
        choice.lack_of_fit(*each, "chi-square").tests for each in ((offered, table), (specification(), commuters(ROWS)))
    ]
    pd.testing.assert_frame_equal(*(each.xs("HL", level="test") for each in tests))


def test_a_choice_may_be_named_by_two_columns_and_loses_all_rows_with_its_chosen_one():
    table = long_table().assign(task=lambda rows: rows["person"] % 4, person=lambda rows: rows["person"] // 4)
    model = choice.fit(long_specification(respondent="person", filter="alt != 'rail'"), table)
    by_rail = (commuters(ROWS)["mode"] == "rail").sum()
    assert (model.specification.case, model.about["observations"]) == (["person", "task"], ROWS - by_rail)


@pytest.mark.parametrize(
    ("change", "settings", "words"),
    [
        (lambda table: table.assign(mode=table["mode"].mask(table["person"] == 5, 1)), {}, "several chosen rows"),
        (lambda table: table.assign(mode=table["mode"].mask(table["person"] == 5, 0)), {}, "no chosen row"),
        (lambda table: pd.concat([table, table.iloc[[3]]]), {}, "offered twice"),
        (lambda table: table.assign(alt=table["alt"].mask(table.index == 4, "tram")), {}, "row 5, column alt"),
        (lambda table: table.assign(time=table["time"].mask(table.index == 4, 9999)), {}, "row 5, column time"),
        (lambda table: table, {"weight": "cost"}, "column cost.*differs from another row"),
        (lambda table: table.drop(columns="person"), {}, "name its columns with `case` and `alternative`"),
        (lambda table: table.assign(order=table["alt"].map(MODES[::-1].index)), {}, "either alt or order"),
    ],
)
def test_a_long_table_that_is_faulty_or_in_doubt_is_refused(change, settings, words):
    with pytest.raises(InputError, match=words):
        choice.fit(long_specification(**settings), change(long_table()))


def test_a_panel_whose_waves_look_like_alternatives_stays_a_row_for_each_choice():
    mode = np.repeat(drawn(1, 2)[:200], 2)
    mode[:20:2] = 3 - mode[:20:2]
    table = pd.DataFrame({"person": np.arange(ROWS) // 2, "wave": np.arange(ROWS) % 2 + 1, "mode": mode})
    alternatives = {"car": {"code": 1, "utility": {"asc": "1"}}, "bus": {"code": 2}}
    model = choice.fit(choice.Specification(choice="mode", alternatives=alternatives), table)
    assert model.about["observations"] == ROWS
