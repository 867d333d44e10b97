"""The workplace that the user gave is the one that is used."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import albatross_sim as albatross
from albatross_sim.runner.job import plan_job
from albatross_sim.schedule.engine import build_days
from albatross_sim.vocabulary import BUILT_IN

ZONE = "Z017"


def with_workers(town, **columns):
    is_worker = town.persons["occupation"] == "full_time"
    blank = town.persons.reindex(columns=list(columns)).astype("str")
    changed = {name: blank[name].mask(is_worker, value) for name, value in columns.items()}
    return replace(town, persons=town.persons.assign(**changed)), town.persons["person_id"][is_worker]


def work_trips(run, workers):
    return run.trips[(run.trips["activity"] == "work") & run.trips["person_id"].isin(workers)]


@pytest.mark.parametrize("column", ["jobs", "size_work"])
def test_people_go_to_their_workplace_though_the_zone_has_no_jobs(starter, town, tmp_path, column):
    region, workers = with_workers(town, work_zone=ZONE)
    zones = town.zones.assign(**{column: town.zones["jobs"].mask(town.zones["zone_id"] == ZONE, 0)})
    run = albatross.simulate(starter, replace(region, zones=zones), tmp_path / "run")
    # Later visits for work may well go elsewhere, as they do in the survey.
    assert (work_trips(run, workers).groupby("person_id")["destination"].first() == ZONE).mean() > 0.8
    assert not albatross.audit(run).any()


def test_a_lever_can_still_shut_it(starter, town, tmp_path):
    region, workers = with_workers(town, work_zone=ZONE)
    policy = albatross.make_policy([{"kind": "land_use", "activity": "work", "zones": ZONE, "factor": 0}])
    trips = work_trips(albatross.simulate(starter, region, tmp_path / "run", policy=policy), workers)
    assert len(trips) > 100
    assert ZONE not in set(trips["destination"])


@pytest.mark.parametrize("levers", [[], [{"kind": "telework", "share": 0.1}]])
def test_home_workers_go_out_to_work_as_seldom_as_in_the_survey(starter, town, tmp_path, levers):
    """In Nantes 18.5% of the full-time ones do. The other model had no home workers to learn from."""
    region, workers = with_workers(town, workplace="home", work_zone=None)
    unaware = replace(starter, typical=starter.typical.model_copy(update={"knows_home_workers": False}))
    for model, share in ((starter, pytest.approx(0.185, abs=0.06)), (unaware, 0)):
        run = albatross.simulate(model, region, tmp_path / "run", policy=albatross.make_policy(levers))
        assert work_trips(run, workers)["person_id"].nunique() / len(workers) == share


@pytest.fixture(scope="module")
def workplaces(starter):
    """Gives each worker's usual zone in a town that is large enough to count in."""
    town = albatross.synthetic_town(12_000, 30)

    def drawn(*levers, region=town):
        job = plan_job(starter, region, policy=albatross.make_policy(list(levers)), chunk_size=12_000)
        simulator = job.scene.simulator(job.roster.parts[0](), 0, False)
        chunk = simulator.population.chunk(simulator.world, range(12_000))
        build_days(simulator.world, chunk, simulator.driver, simulator.driver.packed)
        workers = chunk.persons[chunk.persons["usual_activity"] == BUILT_IN.activities.code("work")]
        return town.zones.iloc[workers["usual_zone"]].reset_index(drop=True)

    return town, drawn


@pytest.mark.parametrize("given", [0, 0.1])
def test_the_workers_of_each_district_match_its_jobs_whoever_is_known_to_work_there(workplaces, given):
    town, drawn = workplaces
    is_given = np.random.default_rng(0).random(len(town.persons)) < given
    work_zone = pd.Series(town.zones["zone_id"][town.zones["jobs"].idxmax()], town.persons.index).where(is_given)
    workers = drawn(region=replace(town, persons=town.persons.assign(work_zone=work_zone)))["district"].value_counts()
    jobs = town.zones.groupby("district")["jobs"].sum() * workers.sum() / town.zones["jobs"].sum()
    assert (abs(workers - jobs) < 0.02 * jobs + 3 * np.sqrt(jobs)).all()
    assert workers["centre"] == pytest.approx(jobs["centre"], rel=0.03)


def test_the_people_of_one_corner_are_not_spread_over_all_the_jobs(starter, town):
    corner = replace(town, households=town.households.assign(home_zone=town.zones["zone_id"].iloc[-1]))
    assert plan_job(starter, town).roster.shadow_prices is not None
    assert plan_job(starter, corner).roster.shadow_prices is None


@pytest.mark.parametrize("factor", [2, 0.5])
def test_a_zone_with_more_or_fewer_jobs_moves_nobody_between_other_zones(workplaces, factor):
    _, drawn = workplaces
    before, after = (
        drawn()["zone_id"],
        drawn({"kind": "land_use", "activity": "work", "zones": "Z006", "factor": factor})["zone_id"],
    )
    assert ((after if factor > 1 else before)[before != after] == "Z006").mean() >= 0.95
    odds = [(each == "Z006").sum() / (each != "Z006").sum() for each in (before, after)]
    assert odds[1] / odds[0] == pytest.approx(factor, rel=0.15)


def test_a_zone_that_had_no_jobs_can_be_given_some(workplaces):
    town, drawn = workplaces
    region = replace(town, zones=town.zones.assign(jobs=town.zones["jobs"].mask(town.zones["zone_id"] == ZONE, 0)))
    lever = {"kind": "land_use", "activity": "work", "zones": ZONE, "amount": 10_000}
    before, after = drawn(region=region)["zone_id"], drawn(lever, region=region)["zone_id"]
    assert ZONE not in set(before) and (after == ZONE).mean() > 0.03
    # Its own residents now have another nearest place, and so may change their minds.
    assert (after[before != after] == ZONE).mean() > 0.8
