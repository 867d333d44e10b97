"""Scenario files, the shipped scenarios, and `compare`."""

import json
from pathlib import Path

import pandas as pd
import pytest

import albatross_sim as albatross
from albatross_sim.progress import silent
from albatross_sim.scenario import model_cache
from albatross_sim.scenario.inputs import open_inputs

SHIPPED = Path(__file__).parents[1] / "scenarios"
FUEL = '[[lever]]\nkind = "travel_cost"\nmode = "car"\nfactor = 1.5\n'
MAIN_INDICATORS = {
    "centre_charge": ("car_trips", -1),
    "faster_transit": ("transit_trips", 1),
    "dearer_fuel": ("car_km", -1),
    "telework": ("peak_departures", -1),
    "longer_shop_hours": ("evening_departures", 1),
}


def write(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    return path


def overall(comparison):
    return comparison.differences.query("by == 'all'").set_index(["scenario", "indicator"])


def test_every_shipped_policy_moves_its_main_indicator_in_the_town(tmp_path):
    policies = [SHIPPED / "town" / f"{name}.toml" for name in MAIN_INDICATORS]
    changes = overall(albatross.compare(SHIPPED / "town.toml", policies, tmp_path / "out", replications=1))
    for name, (indicator, sign) in MAIN_INDICATORS.items():
        assert (sign * changes.loc[(name, indicator), ["low", "high"]] > 0).all(), name


def test_ebikes_are_ridden_by_those_who_get_one_and_change_nobody_else(starter, town, town_run, tmp_path):
    albatross.write_folder(town, tmp_path / "town")
    settings = '[region]\nfolder = "town"\n[simulation]\nseed = 99\nreplications = 1'
    path = write(tmp_path / "ebikes.toml", f"extends = '{SHIPPED / 'town' / 'ebikes.toml'}'\ndata = '.'\n{settings}")
    scenario = albatross.read_scenario(path)
    with open_inputs(scenario, silent, to_score=False) as inputs:
        base, run = (
            inputs.simulate(policy, tmp_path / str(n), 1, silent) for n, policy in enumerate((None, scenario.policy))
        )
    assert base.trips.equals(town_run.trips)
    owners = run.region.households.query("ebikes > 0")["household_id"]
    before, after = (
        each.trips[~each.trips["household_id"].isin(owners)].reset_index(drop=True) for each in (base, run)
    )
    assert after.equals(before)
    totals = run.trips.assign(minutes=run.trips["arrive"] - run.trips["depart"]).groupby("mode")
    speed = 60 * totals["distance_km"].sum() / totals["minutes"].sum()
    assert speed["bike"] < speed["ebike"] < 20
    events = albatross.execute(run, tmp_path / "played", report=False).table("events")
    assert set(events.query("event == 'takes ebike'")["household_id"]) <= set(owners)
    assert (events["event"] == "returns ebike").any()


def test_a_scenarios_vocabulary_is_laid_over_its_folders_before_the_tables_are_read(town, tmp_path):
    folder = tmp_path / "town"
    write(folder / "vocabulary.toml", '[modes.tram]\nlike = "transit"\nfare = 2')
    for name, table in town.tables().items():
        (table.assign(Mopeds="1") if name == "households" else table).to_parquet(folder / f"{name}.parquet")
    write(tmp_path / "more.toml", '[modes.moped]\nlike = "car"\nvehicles = "mopeds"\n[modes.metro]\nlike = "tram"')
    write(tmp_path / "a.toml", 'vocabulary = "more.toml"\n[model]\nfile = "starter"\n[region]\nfolder = "town"')
    scenario = albatross.read_scenario(
        write(tmp_path / "b.toml", 'extends = "a.toml"\n[vocabulary.modes.tram]\nfare = 3')
    )
    with open_inputs(scenario, silent, to_score=False) as inputs:
        assert inputs.model.vocabulary.modes["metro"].fare == 3
        assert inputs.region.households["mopeds"].sum() == len(town.households)


def test_a_name_that_the_vocabulary_lacks_is_refused_before_training(town_survey, tmp_path, monkeypatch):
    albatross.write_folder(town_survey, tmp_path / "survey")
    monkeypatch.setattr(model_cache, "train", None)
    text = '[survey]\nfolder = "survey"\n[vocabulary.modes.tram]\nlike = "transit"\n' + FUEL.replace("car", "trams")
    with pytest.raises(albatross.InputError, match=r"lever 1.*Did you mean 'tram'"):
        albatross.run_scenario(albatross.read_scenario(write(tmp_path / "a.toml", text)), tmp_path / "out")


def test_a_scenario_extends_its_base_with_paths_relative_to_each_file(tmp_path):
    write(tmp_path / "a" / "base.toml", 'data = "in"\n[survey]\nfolder = "s"\n[prices]\ncar_per_km = 0.2\n' + FUEL)
    child = 'extends = "../a/base.toml"\n[prices]\ntransit_fare = 2\n[model]\nfile = "m.albatross"\n'
    scenario = albatross.read_scenario(write(tmp_path / "b" / "child.toml", child + FUEL.replace("1.5", "2")))
    assert scenario.data.resolve() == tmp_path / "a" / "in"
    assert Path(scenario.model.file) == tmp_path / "b" / "m.albatross"
    assert (scenario.prices.car_per_km, scenario.prices.transit_fare) == (0.2, 2)
    assert [lever.factor for lever in scenario.base_policy.levers] == [1.5]
    assert [lever.factor for lever in scenario.policy.levers] == [1.5, 2]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('extends = "bad.toml"', "extends itself"),
        ('extends = "none.toml"', "none.toml is not a file"),
        ('[survey]\nfolder = "s"\n[simulation]\nreplication = 2', "Did you mean 'replications'"),
        ('[survey]\nfolder = "s"\n[model]\nlearner = "best"\n' + FUEL, "lever 1 (travel_cost): the model cannot feel"),
        ('[survey]\nfolder = "s"\n' + FUEL.replace("factor", "factr"), "lever 1, factr: no such key"),
        ('[region]\nfolder = "r"', "no [survey]"),
        ("a" + ".a" * 40 + " = 1", "nested more than"),
    ],
)
def test_a_bad_scenario_is_refused_before_any_work(cli, tmp_path, text, words):
    code, _, error = cli("run", write(tmp_path / "bad.toml", text), "-o", tmp_path / "out")
    assert code == 2
    assert words in error
    assert not (tmp_path / "out").exists()


def test_a_model_is_trained_again_only_when_its_inputs_change(cli, town_survey, town_model, tmp_path, monkeypatch):
    trained = []
    monkeypatch.setattr(model_cache, "train", lambda survey, *_, **__: trained.append(survey) or town_model)
    monkeypatch.setenv("ALBATROSS_CACHE", str(tmp_path / "cache"))
    albatross.write_folder(town_survey, tmp_path / "survey")
    base = write(tmp_path / "base.toml", '[survey]\nfolder = "survey"\n[simulation]\nreplications = 2\n')

    misspelt = write(tmp_path / "x.toml", f'extends = "base.toml"\n{FUEL}zones = ["nowhere"]')
    assert "no zone 'nowhere'" in cli("run", misspelt, "--data", tmp_path, "-o", tmp_path / "x")[2]
    assert not trained
    assert "Reused" not in cli("run", base, "--data", tmp_path, "-o", tmp_path / "scored")[1]
    assert (tmp_path / "scored" / "report.html").exists()

    fuel = write(tmp_path / "fuel.toml", 'extends = "base.toml"\n' + FUEL)
    code, said, _ = cli("run", fuel, "--data", tmp_path, "-o", tmp_path / "fuel")
    assert (code, len(trained)) == (0, 1)
    assert "Reused" in said
    assert str(tmp_path / "fuel" / "report.html") in said
    assert albatross.read_comparison(tmp_path / "fuel").about["replications"] == 2

    households = tmp_path / "survey" / "households.parquet"
    pd.read_parquet(households).assign(bikes=1).to_parquet(households)
    cli(
        "run",
        write(tmp_path / "y.toml", 'extends = "base.toml"\nsplit.test_share = 0'),
        "--data",
        tmp_path,
        "-o",
        tmp_path / "y",
    )
    cli("run", base, "--data", tmp_path, "-o", tmp_path / "scored")
    assert [len(survey.households) for survey in trained] == [675, 900, 675]


def test_runs_are_compared_as_they_are_or_in_replications_that_narrow_the_interval(cli, town, town_run, tmp_path):
    albatross.write_folder(town, tmp_path / "town")
    policy, dear = write(tmp_path / "fuel.toml", FUEL), tmp_path / "dear"
    assert cli("simulate", "starter", tmp_path / "town", "--seed", 99, "--policy", policy, "-o", dear)[0] == 0
    code, said, _ = cli("compare", town_run.folder, dear, "-o", tmp_path / "once", "--json")
    assert (code, json.loads(said)["warnings"]) == (0, [])

    def car_km(run):
        return run.trips.query("mode == 'car'").eval("distance_km * weight").sum()

    once = overall(albatross.read_comparison(tmp_path / "once")).loc[("dear", "car_km")]
    assert once["change"] == pytest.approx(car_km(albatross.read_run(dear)) - car_km(town_run))
    often = overall(albatross.compare(town_run, [dear], tmp_path / "often", replications=5)).loc[("dear", "car_km")]
    assert often["high"] < 0
    assert often["high"] - often["low"] < 0.7 * (once["high"] - once["low"])
    assert {path.name for path in (tmp_path / "often").iterdir() if path.is_dir()} == set()
    assert cli("export", "gpkg", tmp_path / "often", "-o", tmp_path / "change.gpkg")[0] == 0
