"""`execute` as a user meets it: the town, the tables, the command and its refusals."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import albatross_sim as albatross
from albatross_sim.execution.settings import ExecutionSettings
from albatross_sim.runner import executed_runs

HALVED = {"kind": "parking_spaces", "districts": "centre", "factor": 0.5}


@pytest.fixture(scope="module")
def usual(town_run, tmp_path_factory):
    return albatross.execute(town_run, tmp_path_factory.mktemp("usual") / "run", report=False)


@pytest.fixture(scope="module")
def halved(town_run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("halved") / "run"
    return albatross.execute(town_run, folder, policy=albatross.make_policy([HALVED]), report=False)


def test_the_centre_is_nearly_full_and_halving_it_hurts(town, usual, halved):
    assert town.zones["parking_spaces"].notna().equals(town.zones["district"] == "centre")
    centre = usual.table("parking").dropna().groupby("hour")[["cars", "capacity"]].sum()
    assert 0.8 < (centre["cars"] / centre["capacity"]).max() <= 1
    before, after = (run.about["execution"]["headline"] for run in (usual, halved))
    assert after["Hours looking for parking"] > 5 * before["Hours looking for parking"]
    for words in ("Late arrivals at fixed activities", "Activities dropped", "Drivers who gave up for lack of parking"):
        assert after[words] > before[words]
    assert halved.about["levers"] == ["Parking spaces times 0.5, in districts centre"]
    assert albatross.read_run(halved.folder).scene().policy.to_list() == halved.about["policy"]


def test_the_tables_agree_with_one_another(halved):
    lateness, events, parking = (halved.table(name) for name in ("lateness", "events", "parking"))
    headline, reached = halved.about["execution"]["headline"], lateness[lateness["outcome"] == "reached"]
    assert (reached[["depart", "start", "mode"]].to_numpy() == halved.trips[["depart", "arrive", "mode"]]).all(
        axis=None
    )
    assert (events["event"] == "arrives").sum() == len(halved.trips) == halved.about["counts"]["trips"]
    late = lateness[lateness["fixed"] & (lateness["minutes_late"] > 5)]
    assert headline["Late arrivals at fixed activities"] == round(late["weight"].sum())
    assert headline["Hours looking for parking"] == round(lateness["search_minutes"] @ lateness["weight"] / 60, 1)

    signed = events["weight"] * events["event"].map({"parks": 1, "unparks": -1})
    in_zone = signed[events["zone"] == "Z003"].groupby(events["time"]).sum().reindex(range(240, 1680), fill_value=0)
    by_hour, own = in_zone.cumsum().groupby(in_zone.index // 60), parking[parking["zone"] == "Z003"]
    assert own["cars"].tolist() == pytest.approx(by_hour.max().tolist(), abs=1e-5)
    assert own["mean_cars"].tolist() == pytest.approx(by_hour.mean().tolist(), abs=1e-5)
    assert not (parking["cars"] > parking["capacity"]).any()


def test_audit_evaluate_and_compare_take_an_executed_run(town_run, town_survey, halved, cli, tmp_path):
    faults = albatross.audit(halved)
    assert faults.pop("visit outside opening hours") <= halved.about["execution"]["visits_outside_opening_hours"]
    assert not faults.any()
    assert albatross.evaluate(halved, town_survey).scores.notna().any(axis=None)
    code, out, _ = cli("compare", town_run.folder, halved.folder, "-o", tmp_path / "comparison")
    assert code == 0 and "Parking spaces times 0.5" in out and "different" not in out


def test_the_seed_is_the_runs_unless_given(town_run, usual, cli, tmp_path):
    code, out, _ = cli("execute", town_run.folder, "-o", tmp_path / "other", "--seed", 5, "--json")
    assert code == 0 and (tmp_path / "other" / "report.html").is_file()
    assert (json.loads(out)["seed"], usual.about["execution"]["seed"]) == (5, town_run.about["seed"])
    assert json.loads(out)["headline"] != usual.about["execution"]["headline"]


def test_the_command_can_reproduce_the_plan_and_keeps_the_roads(town_run, cli, tmp_path):
    plan = shutil.copytree(town_run.folder, tmp_path / "plan")
    code, out, _ = cli("execute", plan, "-o", tmp_path / "calm", "--delay", 0, "--unlimited-parking")
    assert code == 0 and "0  Late arrivals at fixed activities" in out
    pd.testing.assert_frame_equal(albatross.read_run(tmp_path / "calm").trips, town_run.trips, check_exact=True)

    (plan / "links.parquet").write_bytes(b"flows")
    with_roads = replace(town_run, folder=plan, about=town_run.about | {"feedback": {"rounds": 3}})
    run = albatross.execute(with_roads, tmp_path / "roads", report=False)
    assert (run.folder / "links.parquet").read_bytes() == b"flows" and run.about["feedback"] == {"rounds": 3}


def test_a_region_in_which_nobody_goes_out(starter, town, tmp_path):
    few = town.subset(town.households["household_id"][:3])
    plan = albatross.simulate(starter, replace(few, persons=few.persons.assign(age=1)), tmp_path / "plan")
    run = albatross.execute(plan, tmp_path / "run", report=False)
    assert run.table("events").empty and run.activities.equals(plan.activities)


def test_refusals_leave_everything_as_it_was(town_run, usual, cli, tmp_path, monkeypatch):
    def refuses(words, run=town_run, folder=tmp_path / "out", levers=(), **options):
        with pytest.raises(albatross.InputError, match=words):
            albatross.execute(run, folder, policy=albatross.make_policy(levers), **options)

    refuses("already been executed", usual)
    refuses("would replace the planned run", folder=town_run.folder)
    refuses("would replace the planned run", folder=town_run.folder.parent)
    refuses("Give it to simulate", levers=[{"kind": "telework", "share": 0.1}])
    refuses("set to be unlimited", levers=[HALVED], settings=ExecutionSettings(parking=False))
    refuses("no limit there", levers=[HALVED | {"districts": "ring 3 sector 1"}])
    monkeypatch.setattr(executed_runs, "MOST_COMPETITORS", 100)
    refuses("at most 100 can share the car parks. Simulate a sample, such as --households")
    code, _, error = cli("execute", town_run.folder, "-o", tmp_path / "out", "--delay", -1)
    assert code == 2 and "delay" in error
    assert not list(tmp_path.iterdir()) and "execution" not in albatross.read_run(town_run.folder).about


def test_households_that_compete_for_no_space_can_be_played_apart(town_run, tmp_path, monkeypatch):
    monkeypatch.setattr(executed_runs, "competing", lambda part, ids, limited: np.ones(len(ids), bool))
    policy = albatross.make_policy([HALVED])
    together = albatross.execute(town_run, tmp_path / "together", policy=policy, report=False)
    monkeypatch.undo()
    apart = albatross.execute(town_run, tmp_path / "apart", policy=policy, report=False)
    assert apart.about["execution"] == together.about["execution"]
    assert apart.about["execution"]["drivers_who_parked_elsewhere"] > 0
    for name in ("trips", "activities", "lateness", "parking"):
        pd.testing.assert_frame_equal(apart.table(name), together.table(name))
    events = [
        run.table("events").sort_values("person_id", kind="stable", ignore_index=True) for run in (apart, together)
    ]
    pd.testing.assert_frame_equal(*events)
    assert apart.table("events")["time"].is_monotonic_increasing
