"""Comparisons agree with plain pandas on the runs' tables, and flag what is not like for like."""

import json
import shutil
import tempfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

import albatross_sim as albatross
from albatross_sim.cli import console
from albatross_sim.cli.comparison_display import show_comparison
from albatross_sim.comparison import INDICATORS, Emissions, compare, compare_runs, read_comparison, write_comparison
from albatross_sim.vocabulary import BUILT_IN

ACTIVITIES, MODES = BUILT_IN.activities.names, BUILT_IN.modes.names


@pytest.fixture(scope="module")
def simulated(starter, town, tmp_path_factory):
    def simulate(region=town, seed=99, car_cost=1, **options):
        prices = starter.prices.model_copy(update={"car_per_km": starter.prices.car_per_km * car_cost})
        folder = tmp_path_factory.mktemp("compared") / "run"
        return albatross.simulate(replace(starter, prices=prices), region, folder, seed=seed, **options)

    return simulate


@pytest.fixture(scope="module")
def dearer(simulated):
    return simulated(car_cost=3, chunk_size=500)


@pytest.fixture(scope="module")
def reseeded(simulated):
    return simulated(seed=1)


@pytest.fixture(scope="module")
def comparison(town_run, dearer):
    return compare_runs([town_run], {"fuel": [dearer]}, emissions=Emissions(car=200, transit=50))


def figures(comparison, by="all", group="all"):
    table = comparison.differences
    return table[(table["by"] == by) & (table["group"] == group)].set_index("indicator")


def by_pandas(run, person_ids):
    trips, stays = (table[table["person_id"].isin(person_ids)] for table in (run.trips, run.activities))
    is_everybody = len(stays) == len(run.activities)
    weight, km, depart = trips["weight"], trips["weight"] * trips["distance_km"], trips["depart"]
    people, home = stays.groupby("person_id")["weight"].first().sum(), stays[stays["activity"] == "home"]
    peak, uses = depart.between(420, 539) | depart.between(960, 1139), {mode: trips["mode"] == mode for mode in MODES}
    return {
        "people": people,
        "trips": weight.sum(),
        "trips_per_person": weight.sum() / people,
        **{f"{mode}_trips": weight[uses[mode]].sum() for mode in MODES},
        **{f"{mode}_share": 100 * weight[uses[mode]].sum() / weight.sum() for mode in MODES},
        **({"car_occupancy": 1 + weight[uses["passenger"]].sum() / weight[uses["car"]].sum()} if is_everybody else {}),
        "trips_with_a_member": weight[trips["joint_id"].notna()].sum(),
        "lifts_by_a_member": weight[trips["driver_id"].notna()].sum(),
        "km": km.sum(),
        **{f"{mode}_km": km[uses[mode]].sum() for mode in MODES},
        "inside_km": km.sum(),
        "car_inside_km": km[uses["car"]].sum(),
        "travel_minutes": weight @ (trips["arrive"] - depart) / people,
        "minutes_out": 1440 - home["weight"] @ (home["end"] - home["start"]) / people,
        "peak_departures": weight[peak].sum(),
        "car_peak_departures": weight[peak & uses["car"]].sum(),
        "evening_departures": weight[depart >= 1140].sum(),
        **{f"{activity}_trips": weight[trips["activity"] == activity].sum() for activity in ACTIVITIES},
        "cost": weight @ trips["cost"],
        "co2_tonnes": (200 * km[uses["car"]].sum() + 50 * km[uses["transit"]].sum()) / 1e6,
        "charge_revenue": 0,
        "fare_revenue": weight[uses["transit"]] @ trips["cost"][uses["transit"]],
    }


@pytest.mark.parametrize(
    "by, group, query",
    [
        ("all", "all", "age >= 0"),
        ("district", "centre", "district == 'centre'"),
        ("occupation", "retired", "occupation == 'retired'"),
        ("cars", "2+", "cars >= 2"),
        ("age", "25-44", "25 <= age < 45"),
        ("sex", "male", "sex == 'male'"),
    ],
)
def test_every_indicator_agrees_with_pandas(comparison, town, town_run, dearer, by, group, query):
    people = town.persons.merge(town.households, on="household_id")
    chosen = people.merge(town.zones, left_on="home_zone", right_on="zone_id").query(query)["person_id"]
    found = figures(comparison, by, group)
    assert list(found.index) == [name for name in INDICATORS if by == "all" or name != "car_occupancy"]
    found = found.drop(["consumer_surplus", "surplus_per_person"])
    assert found["base"].to_dict() == pytest.approx(by_pandas(town_run, chosen))
    assert found["value"].to_dict() == pytest.approx(by_pandas(dearer, chosen))
    assert found.loc["km", "percent"] == pytest.approx(100 * (found.loc["km", "value"] / found.loc["km", "base"] - 1))
    assert np.isnan(found.loc["car_share", "percent"])


def trips_by_household(run, town, modes=MODES):
    trips = run.trips[run.trips["mode"].isin(modes)]
    return trips.groupby("household_id")["weight"].sum().reindex(town.households["household_id"], fill_value=0)


def test_one_pair_takes_its_interval_from_the_spread_between_households(comparison, town, town_run, dearer):
    car, every = ([trips_by_household(run, town, m) for run in (town_run, dearer)] for m in (["car"], MODES))
    influence = [100 * (c - t * c.sum() / t.sum()) / t.sum() for c, t in zip(car, every, strict=True)]
    for name, change in {"car_trips": car[1] - car[0], "car_share": influence[1] - influence[0]}.items():
        found = figures(comparison).loc[name]
        freedom = (change**2).sum() ** 2 / (change**4).sum()
        margin = special.stdtrit(freedom, 0.975) * np.sqrt(len(change) * change.var())
        assert found["high"] - found["change"] == pytest.approx(margin, rel=0.03)
        assert found["high"] < 0


def test_replications_take_theirs_from_the_spread_within_households(simulated, town, town_run, dearer, reseeded):
    base, fuel = [town_run, reseeded], [dearer, simulated(seed=1, car_cost=3)]
    before, after = (np.array([trips_by_household(run, town, ["car"]) for run in runs]) for runs in (base, fuel))
    variances = (after - before).var(axis=0, ddof=1) / 2
    margin = stats.t.ppf(0.975, variances.sum() ** 2 / (variances**2).sum()) * np.sqrt(variances.sum())
    found = figures(compare_runs(base, {"fuel": fuel})).loc["car_trips"]
    change = (after - before).sum() / 2
    assert found[["low", "change", "high"]].tolist() == pytest.approx([change - margin, change, change + margin])


def test_switches_agree_with_pandas(comparison, town, town_run, dearer):
    def named(trips):
        goes_home = trips["activity"] == "home"
        purpose = trips["activity"].mask(goes_home, "from " + trips["origin_activity"])
        trips = trips.assign(purpose=purpose, leaves=trips["origin_activity"] == "home").sort_values("depart")
        return trips.assign(ordinal=trips.groupby(["person_id", "purpose", "leaves"]).cumcount())

    keys = ["person_id", "purpose", "leaves", "ordinal", "weight"]
    both = named(town_run.trips).merge(named(dearer.trips), "outer", keys).fillna({"mode_x": "none", "mode_y": "none"})
    both = both[both["mode_x"] != both["mode_y"]].merge(town.persons[["person_id", "occupation"]])
    found = comparison.switches.query("by == 'occupation'").set_index(["group", "from_mode", "to_mode"])["trips"]
    assert found.to_dict() == pytest.approx(both.groupby(["occupation", "mode_x", "mode_y"])["weight"].sum().to_dict())


def test_the_same_days_in_other_chunks_change_exactly_nothing(simulated, town_run):
    same = compare_runs([town_run], {"same": [simulated(chunk_size=400)]})
    assert (same.differences[["change", "low", "high"]] == 0).all(axis=None)
    assert same.switches.empty
    assert same.warnings == []
    assert same.about["base"]["persons_of_weight_0"] == town_run.about["counts"]["not_modelled"]


def test_buckets_on_disk_give_the_same_result(comparison, town_run, dearer, monkeypatch, tmp_path):
    monkeypatch.setattr(compare, "PERSONS_IN_A_BUCKET", 500)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    files = []
    bucketed = compare_runs(
        [town_run],
        {"fuel": [dearer]},
        emissions=Emissions(car=200, transit=50),
        progress=lambda *_: files.extend(tmp_path.iterdir()),
    )
    assert files
    assert not any(tmp_path.iterdir())
    pd.testing.assert_frame_equal(bucketed.differences, comparison.differences, atol=1e-6)
    assert bucketed.switches["trips"].tolist() == pytest.approx(comparison.switches["trips"].tolist())
    assert bucketed.about == comparison.about


def test_people_keep_their_base_group_and_incomes_make_quartiles(simulated, town):
    households = town.households.assign(income=np.resize([1000, 2050, 3000, 4000, 5000, np.nan], len(town.households)))
    base, carless = (simulated(replace(town, households=table)) for table in (households, households.assign(cars=0)))
    result = compare_runs([base], {"no cars": [carless]})
    people = result.differences.query("indicator == 'people'")
    assert (people["change"] == 0).all()
    assert figures(result, "cars", "2+").loc["car_trips", "percent"] == pytest.approx(-100)
    bands = people.query("by == 'income'").set_index("group")["base"]
    assert list(bands.index) == ["under 2,000", "2,000 to 3,000", "3,000 to 4,000", "4,000+", "unknown"]
    assert (bands / bands.sum() * 6).tolist() == pytest.approx([1, 1, 1, 2, 1], abs=0.2)


def test_other_populations_are_matched_where_they_can_be(simulated, town, town_run):
    ids = town.households["household_id"]
    fewer = town.subset(ids[10:])
    persons = fewer.persons.assign(age=fewer.persons["age"] + fewer.persons["household_id"].isin(ids[10:13]))
    other = simulated(
        replace(fewer, persons=persons.assign(weight=persons["weight"] * np.resize([0.8, 1.4], len(persons))))
    )
    result = compare_runs([town_run], {"other": [other]})
    counts = {"matched": len(ids) - 13, "only_in_base": 13, "only_in_scenario": 3, "same_id_other_people": 3}
    assert result.about["scenarios"]["other"]["households"] == counts
    assert "13 only in the base" in result.warnings[0]
    assert "other people" in result.warnings[1]
    assert figures(result).loc["trips", "value"] == pytest.approx(other.trips["weight"].sum())
    switches = result.switches.query("by == 'all'")
    net = switches.groupby("to_mode")["trips"].sum() - switches.groupby("from_mode")["trips"].sum()
    assert net["car"] == pytest.approx(figures(result).loc["car_trips", "change"])


def test_other_seeds_models_and_zones_are_flagged(simulated, comparison, town, town_run, reseeded):
    zones = pd.concat([town.zones, town.zones[-1:].assign(zone_id="~new", lon=town.zones["lon"].max() + 0.01)])
    wider = simulated(replace(town, zones=zones.reset_index(drop=True)))
    result = compare_runs([town_run], {"seed": [reseeded], "zones": [wider]})
    assert [facts["paired"] for facts in result.about["scenarios"].values()] == [False, True]
    for warning, words in zip(result.warnings + comparison.warnings, ["seeds", "zones", "models"], strict=True):
        assert f"different {words}" in warning


def test_charges_are_summed_and_a_missing_part_is_refused(town_run, dearer, tmp_path):
    copy = albatross.read_run(shutil.copytree(dearer.folder, tmp_path / "run"))
    for path in (copy.folder / "trips.parquet").iterdir():
        pd.read_parquet(path).assign(charge=2.0).to_parquet(path)
    revenue = figures(compare_runs([town_run], {"charge": [copy]})).loc["charge_revenue", "change"]
    assert revenue == pytest.approx(2 * dearer.trips["weight"].sum())
    next((copy.folder / "activities.parquet").iterdir()).unlink()
    with pytest.raises(albatross.InputError, match="Simulate again"):
        compare_runs([town_run], {"charge": [copy]})


def test_unsound_replications_are_refused(town_run, dearer, reseeded):
    for base, others, words in [
        ([town_run], {}, "at least one other"),
        ([town_run, reseeded], {"fuel": [dearer]}, "1 and 2 replications"),
        ([town_run, town_run], {"fuel": [dearer, dearer]}, "same seed"),
        ([town_run, reseeded], {"fuel": [dearer, reseeded]}, "different models"),
    ]:
        with pytest.raises(albatross.InputError, match=words):
            compare_runs(base, others)


def test_a_comparison_is_written_read_and_shown(comparison, tmp_path, capsys, monkeypatch):
    with pytest.raises(albatross.InputError, match=r"has no comparison\.json"):
        read_comparison(tmp_path)
    write_comparison(comparison, tmp_path)
    again = read_comparison(tmp_path)
    assert json.loads(json.dumps(again.to_dict(), allow_nan=False)) == comparison.to_dict()
    monkeypatch.setattr(console.out, "width", console.PIPE_WIDTH)
    show_comparison(again)
    shown = capsys.readouterr().out
    change = figures(comparison).loc["car_trips", "change"]
    assert all(words in shown for words in (f"{change:+,.0f}*", "car to walk", "simulation noise only", "Warning"))
    (tmp_path / "switches.parquet").unlink()
    with pytest.raises(albatross.InputError, match="Compare the runs again"):
        read_comparison(tmp_path)
