"""Travel is physically possible, whatever the survey reported."""

import numpy as np
import pandas as pd
import pytest
from examples import survey_of
from hypothesis import given
from hypothesis import strategies as st

import albatross_sim as albatross
from albatross_sim.region.distance import crow_km
from albatross_sim.region.skims import UNREACHABLE
from albatross_sim.region.travel import build_skims, learn_travel
from albatross_sim.training.train import untrained_model
from albatross_sim.vocabulary import BUILT_IN

ZONES = albatross.synthetic_town(10, 30).zones
CROW = crow_km(ZONES, ZONES)


def trips_between(origin, destination, minutes, **columns):
    ids = ZONES["zone_id"].to_numpy()
    ends = {"origin": ids[origin], "destination": ids[destination], "depart": 600, "arrive": 600 + minutes}
    return pd.DataFrame({"mode": "walk"} | ends | columns)


def skims_from(trips, given=None):
    return build_skims(learn_travel(trips, np.ones(len(trips)), ZONES, BUILT_IN), ZONES, BUILT_IN, given)


@given(seed=st.integers(0, 10**6), mode=st.sampled_from(BUILT_IN.modes.names))
def test_time_and_distance_grow_with_distance_even_where_reports_do_not(seed, mode):
    rng = np.random.default_rng(seed)
    origin, destination = rng.integers(0, len(ZONES), (2, 2000))
    reported = {"mode": mode, "distance_km": rng.uniform(0.1, 3, 2000)}
    skims = skims_from(trips_between(origin, destination, rng.integers(1, 60, 2000), **reported))
    minutes, km = skims.off_peak(mode), skims.km[mode]
    assert (60 * km / minutes <= BUILT_IN.modes[mode].top_km_per_hour).all()
    assert (km >= CROW * 0.9999).all()
    pairs = (CROW > 0) & (minutes < UNREACHABLE)
    order = np.argsort(CROW[pairs])
    assert (np.diff(minutes[pairs][order]) >= 0).all()
    assert (np.diff(km[pairs][order]) >= 0).all()


def test_loops_from_home_to_home_do_not_shape_the_curves():
    errand, loop = "10:00 10:09 walk grocery 001; 10:30 10:39 walk home 001", "18:00 18:50 walk home 001"
    survey = survey_of([errand] * 30 + [f"{errand}; {loop}"] * 30)
    assert untrained_model(survey, albatross.Prices()).skims_in(survey).off_peak("walk")[0, 0] == pytest.approx(9)


def test_a_walk_to_a_wrongly_coded_zone_does_not_stretch_the_reach():
    near, far = (np.unravel_index(np.abs(CROW - km).argmin(), CROW.shape) for km in (1, 25))
    ends = np.array([near] * 90 + [far] * 10).T
    assert (skims_from(trips_between(*ends, 15)).off_peak("walk")[CROW > 5] == UNREACHABLE).all()


def test_what_the_skims_lack_gives_way_to_what_they_give(starter):
    road, quick = (3 * CROW + 1).astype(np.float32), (12 * CROW + 1).astype(np.float32)
    by_car = build_skims(starter.travel, ZONES, BUILT_IN, albatross.Skims({"car": (road,) * 5}, {"car": road}))
    assert (by_car.km["walk"] == road).all()
    assert (by_car.off_peak("walk") >= 9.99 * road).all()
    timed = build_skims(
        starter.travel, ZONES, BUILT_IN, albatross.Skims({"car": (road,) * 5, "walk": (quick,) * 5}, {"car": road})
    )
    assert (timed.off_peak("walk") == quick).all()
    assert (60 * timed.km["walk"] / quick <= 8.001).all()


def test_no_lever_takes_a_mode_past_its_top_speed(starter, town, tmp_path):
    policy = albatross.make_policy([{"kind": "travel_time", "mode": list(BUILT_IN.modes.names), "factor": 0.01}])
    run = albatross.simulate(starter, town, tmp_path / "run", policy=policy)
    walks = run.trips.query("mode == 'walk' and distance_km > 2")
    assert (60 * walks["distance_km"] / (walks["arrive"] - walks["depart"])).median() == pytest.approx(8, abs=0.2)
    assert not albatross.audit(run).any()
