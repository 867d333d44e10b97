import json
import subprocess
import sys

import pytest
from test_choice_logit import commuters

SPEC = """
choice = "mode"
filter = "person >= 20"
value_of_time = { time = "time", cost = "cost", factor = 60 }
[alternatives.car]
code = "car"
available = "has_car"
utility = { asc_car = 1, time = "car_time", cost = "car_cost" }
[alternatives.bus]
code = "bus"
utility = { time = "bus_time", cost = "bus_cost" }
[alternatives.rail]
code = "rail"
utility = { time = "rail_time", cost = "rail_cost" }
"""


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "spec.toml").write_text(SPEC)
    commuters(300).round(2).to_csv(tmp_path / "data.csv", index=False)
    return tmp_path / "spec.toml", tmp_path / "data.csv"


def test_fit(cli, files):
    options = "--elasticity", "bus_cost", "--folds", 3, "--holdout", files[1]
    code, output, _ = cli("choice", "fit", *files, *options, "--json")
    found = json.loads(output)
    assert (code, found["observations"], found["rows_filtered_out"]) == (0, 280, 20)
    assert found["held_out_log_likelihood"] < found["log_likelihood"] == found["holdout"]["log_likelihood"]
    assert found["value_of_time"]["estimate"] == pytest.approx(
        60 * found["coefficients"]["time"] / found["coefficients"]["cost"]
    )
    assert found["elasticities"]["bus_cost"]["bus"] < 0 < found["elasticities"]["bus_cost"]["car"]
    code, output, _ = cli("choice", "fit", *files, *options)
    assert code == 0
    for words in (
        "280 choices (20 rows filtered out)",
        f"{found['log_likelihood']:.3f}",
        "95% interval",
        "Elasticities",
    ):
        assert words in output


def test_other_forms_of_the_table_give_the_same_fit(cli, files, tmp_path):
    rows = commuters(300).round(2)
    rows.to_parquet(tmp_path / "data.parquet")
    rows.rename(columns=str.upper).to_csv(tmp_path / "excel.csv", sep=";", decimal=",", encoding="utf-8-sig")
    fits = [cli("choice", "fit", files[0], name, "--json")[1] for name in ("data.csv", "data.parquet", "excel.csv")]
    assert [json.loads(fit)["coefficients"] for fit in fits[1:]] == [
        pytest.approx(json.loads(fits[0])["coefficients"])
    ] * 2


def test_fit_reads_what_search_writes(cli, files):
    assert "Wrote outputs/spec_best.toml" in cli("choice", "search", *files)[1]
    found = json.loads(cli("choice", "search", *files, "--json")[1])
    assert (
        json.loads(cli("choice", "fit", found["output"], files[1], "--json")[1])["coefficients"]
        == found["coefficients"]
    )


def test_search_replaces_only_its_own_results(cli, files, tmp_path):
    best, notes = tmp_path / "best.toml", tmp_path / "notes.toml"
    notes.write_text("mine = true")
    assert cli("choice", "search", *files, "-o", best)[0] == 0
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for output in (*files, notes, tmp_path):
        assert cli("choice", "search", *files, "-o", output)[0] == 2
    assert "is an input" in cli("choice", "search", best, files[1], "-o", best)[2]
    assert "cannot fill 999 folds" in cli("choice", "search", *files, "-o", best, "--folds", 999)[2]
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_lack_of_fit(cli, files):
    found = json.loads(cli("choice", "test", *files, "--replicates", 19, "--json")[1])
    assert (found["method"], len(found["tests"]), len(found["leaves"])) == ("bootstrap", 12, 21)
    code, output, _ = cli("choice", "test", *files, "--method", "chi-square")
    assert code == 0 and "chi-square approximation" in output and "Leaves that fit worst" in output


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("available", "availble", "alternatives.car.availble: no such key. Did you mean 'available'?"),
        ('"bus_time"', '"bus_tim"', "data.csv has no column bus_tim. Did you mean 'bus_time'?"),
        ('"bus_time"', '"open(1)"', "spec.toml, alternatives.bus.utility.time: 'open' is not a function"),
        ('"bus_time"', '"log(bus_time * 0)"', "data.csv, row 22, column bus_time"),
        ('"bus_time"', '"mode == 1"', "spec.toml: mode is the choice"),
        ('code = "bus"', 'code = "car"', "spec.toml: two alternatives have the code car"),
        ("person >= 20", "person < 0", "keeps none of its rows"),
        ('cost = "cost"', 'cost = "fare"', "`value_of_time` names 'fare', which is not a term"),
        ("filter", 'nests = { all = ["car", "bus", "rail"] }\nfilter', "nest 'all' is not identified"),
        ("filter", 'nests = { public = ["bus", "rails"] }\nfilter', "Did you mean 'rail'?"),
    ],
)
def test_a_bad_specification_exits_2(cli, files, old, new, message):
    files[0].write_text(SPEC.replace(old, new))
    code, output, error = cli("choice", "fit", *files, "--json")
    assert (code, output) == (2, "")
    assert message in error


def test_the_commands_import_nothing_heavy():
    script = "import sys, albatross_sim.cli.choice; print({'numpy', 'pandas', 'pydantic'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "set()\n"
