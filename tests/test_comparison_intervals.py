"""How often the intervals hold the true change, on made-up households whose truth is known."""

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from albatross_sim.comparison import INDICATORS
from albatross_sim.comparison.differences import Moments, estimate_change
from albatross_sim.comparison.indicators import measures_of

MEASURES = measures_of(INDICATORS)
CHANGE, WIDTH = len(MEASURES), 2 * len(MEASURES)
HOUSEHOLDS, EXPERIMENTS = 200, 400
TRIPS, CAR_TRIPS = MEASURES.index("trips"), MEASURES.index("car_trips")


@threadpool_limits.wrap(1, "blas")
def coverage(replications, switching, present=1.0):
    """For car trips and car share. A policy ends a share of car trips, and half of those go by another mode."""
    rng = np.random.default_rng(0)
    weight, rate, by_car = rng.uniform(1, 3, HOUSEHOLDS), rng.uniform(2, 10, HOUSEHOLDS), rng.random(HOUSEHOLDS)
    all_trips, car_trips = present * weight @ rate, present * weight @ (rate * by_car)
    lost = car_trips * switching
    truth = {
        "car_trips": -lost,
        "car_share": 100 * ((car_trips - lost) / (all_trips - lost / 2) - car_trips / all_trips),
    }
    hits = []
    for _ in range(EXPERIMENTS):
        replication, household = np.nonzero(rng.random((replications, HOUSEHOLDS)) < present)
        trips = rng.poisson(rate[household])
        driven = rng.binomial(trips, by_car[household])
        ended = rng.binomial(driven, switching)
        values = np.zeros((len(household), WIDTH))
        columns = [TRIPS, CAR_TRIPS, CHANGE + TRIPS, CHANGE + CAR_TRIPS]
        values[:, columns] = (np.array([trips, driven, -rng.binomial(ended, 0.5), -ended]) * weight[household]).T
        moments = Moments(1, replications, INDICATORS)
        moments.add(values, np.unique(household, return_inverse=True)[1], replication, np.zeros_like(household))
        found = {name: estimate_change(INDICATORS[name], moments) for name in truth}
        hits.append([found[name]["low"][0] <= true <= found[name]["high"][0] for name, true in truth.items()])
    return np.mean(hits, axis=0)


@pytest.mark.parametrize("replications, present", [(2, 1), (3, 0.6)])
def test_replications_cover_the_truth_95_times_in_100(replications, present):
    assert coverage(replications, 0.2, present) == pytest.approx([0.95, 0.95], abs=0.03)


def test_one_pair_errs_on_the_wide_side():
    assert (coverage(1, 0.2) >= 0.95).all()


def test_a_switch_that_about_five_households_make_is_still_covered():
    assert (coverage(1, 0.008) >= 0.95).all()
