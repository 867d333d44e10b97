"""How the synthetic town's congestion settles, and how much of a charge's effect it takes back."""

import pandas as pd
from common import print_markdown

import albatross_sim as albatross
from albatross_sim.datasets.town_roads import synthetic_roads
from albatross_sim.runner.job import Job, plan_job
from albatross_sim.scenario.feedback import settle, with_skims
from albatross_sim.scenario.settings import NetworkSettings
from albatross_sim.vocabulary import BUILT_IN

SEEDS = range(10)
CHARGES = {
    "4 in the centre": {"kind": "zone_charge", "amount": 4, "districts": "centre", "hours": ["07:00", "19:00"]},
    "4 everywhere": {"kind": "zone_charge", "amount": 4},
}
model, town, settings = albatross.load_model("starter"), albatross.synthetic_town(), NetworkSettings(format="synthetic")
roads = albatross.attach_zones(synthetic_roads(town.zones), town.zones)


def traffic(job: Job) -> pd.Series:
    people, rows = job.roster.parts[0](), []
    for seed in SEEDS:
        days = job.scene.simulator(people, seed, observed_skeleton=False).all_days()
        here, there = days.episodes[days.arrivals - 1], days.episodes[days.arrivals]
        km = job.scene.tariff.skims.trip_km(BUILT_IN.modes, there["mode"], here["zone"], there["zone"])
        by_car = there["mode"] == BUILT_IN.modes.code("car")
        rows.append({"car trips": by_car.sum(), "car km": km[by_car].sum()})
    return pd.DataFrame(rows).mean()


base, changes = settle(plan_job(model, town), roads, settings), {}
print_markdown("The base", pd.DataFrame(base.about["rounds"]).set_index("round"), decimals=4)
usual = traffic(base.job)
for name, lever in CHARGES.items():
    charged = settle(plan_job(model, town, policy=albatross.make_policy([lever])), roads, settings)
    changes[f"{name}, at the base's speeds"] = traffic(with_skims(charged.job, base.job.roster.skims)) / usual - 1
    changes[f"{name}, with feedback"] = traffic(charged.job) / usual - 1
print_markdown("Per cent", 100 * pd.DataFrame(changes).T, decimals=2)
