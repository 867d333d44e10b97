"""Days are feasible by construction, whatever the region and whatever the classifiers answer."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

import albatross_sim as albatross
from albatross_sim.region.travel import Skims, build_skims
from albatross_sim.schedule.classifier import by_offers_alone
from albatross_sim.schedule.facets.catalogue import FACETS
from albatross_sim.schedule.world import build_world
from albatross_sim.survey.data import codes
from albatross_sim.vocabulary import ACTIVITIES, MODES, OCCUPATIONS


def random_region(rng):
    zone_ids, households = [f"z{n}" for n in range(rng.integers(1, 12))], 40
    spread = rng.choice([0.005, 0.05, 0.6])
    zones = pd.DataFrame(
        {"zone_id": zone_ids, "lon": rng.normal(5, spread, len(zone_ids)), "lat": rng.normal(50, spread, len(zone_ids))}
        | {f"size_{a}": rng.integers(0, 3, len(zone_ids)) for a in ACTIVITIES[1:] if rng.random() < 0.5}
    )
    homes = pd.DataFrame(
        {
            "household_id": range(households),
            "home_zone": rng.choice(zone_ids, households),
            "cars": rng.integers(0, 3, households),
            "bikes": rng.integers(0, 3, households),
        }
    )
    count = 4 * households
    persons = pd.DataFrame(
        {
            "person_id": range(count),
            "household_id": rng.integers(0, households, count),
            "age": rng.integers(0, 90, count),
            "sex": "other",
            "occupation": rng.choice(OCCUPATIONS, count),
            "licence": rng.random(count) < 0.8,
            "work_zone": rng.choice([*zone_ids, "", "outside"], count),
        }
    )
    return albatross.make_region(zones, homes, persons)


@dataclass(frozen=True)
class RaggedModel(albatross.Model):
    """Its travel times are one-way, and a detour can be quicker than the direct trip."""

    def world(self, zones, attraction):
        skims = build_skims(self.travel, zones)
        factors = np.random.default_rng(len(zones)).uniform(0.5, 2, skims.minutes.shape).astype(np.float32)
        return build_world(
            zones, Skims(np.maximum(skims.minutes * factors, 1), skims.km), self.prices, attraction, self.habits
        )


def reckless(model, rng):
    """Classifiers with no sense at all, which push against every constraint."""
    classifiers = tuple(
        replace(blank, uses_exposure=False, constants=rng.lognormal(0, 1.5, blank.constants.shape))
        for blank in map(by_offers_alone, FACETS)
    )
    return replace(model, classifiers=classifiers)


@settings(max_examples=40)
@given(seed=st.integers(0, 10**6))
def test_no_constraint_breaks_in_a_random_region(starter, tmp_path_factory, seed):
    rng = np.random.default_rng(seed)
    region = random_region(rng)
    hours = {a: tuple(sorted(rng.choice(np.arange(240, 1681), 2, replace=False))) for a in ACTIVITIES[1:]}
    model = RaggedModel(**vars(reckless(starter, rng) if rng.random() < 0.75 else starter))
    model = model.with_opening_hours({a: span for a, span in hours.items() if rng.random() < 0.4})
    run = albatross.simulate(model, region, tmp_path_factory.mktemp("run"), seed=seed)

    faults = albatross.audit(run)
    assert not faults.any(), faults[faults > 0]
    trips, minutes = run.trips, model.world(region.zones, model.attraction_in(region)).minutes
    ends = (codes(trips[end], region.zones["zone_id"]) for end in ("origin", "destination"))
    assert (abs(trips["arrive"] - trips["depart"] - minutes[codes(trips["mode"], MODES), *ends]) <= 0.501).all()


def test_no_constraint_breaks_in_the_town(town_run):
    assert len(town_run.trips) > 5000
    assert not albatross.audit(town_run).any()
