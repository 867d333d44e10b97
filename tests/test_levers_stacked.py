"""Whom levers on people pick, alone and on top of each other."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import albatross_sim as albatross
from albatross_sim.policy.newcomers import with_newcomers
from albatross_sim.policy.people import marked
from albatross_sim.population.roster import joined, roster_of

UNRELATED = [{"kind": "zone_charge", "amount": 2}, {"kind": "land_use", "activity": "work", "factor": 2}]


def after(town, *levers):
    return marked(albatross.make_policy(levers), town, seed=3)


def teleworkers(town, *levers):
    return set(after(town, *levers).persons.query("policy_teleworks")["person_id"])


def telework(share, **limits):
    return {"kind": "telework", "share": share} | limits


def newcomers(town, *levers):
    people = joined(list(with_newcomers(albatross.make_policy(levers), roster_of(town), 3).load_all()))
    assert people.households["household_id"].is_unique
    assert people.persons["person_id"].is_unique
    return people, set(people.persons["person_id"]) - set(town.persons["person_id"])


def test_a_tenth_on_top_of_a_fifth_is_three_tenths(town):
    stacked = teleworkers(town, telework(0.2), telework(0.1))
    assert len(stacked) / len(teleworkers(town, telework(1))) == pytest.approx(0.3, abs=0.04)
    assert stacked == teleworkers(town, telework(0.3))


@given(st.lists(st.tuples(st.floats(0, 0.6), st.sampled_from([{}, {"districts": "centre"}])), min_size=1, max_size=3))
def test_picks_grow_with_a_share_and_ignore_order_and_other_levers(town, shares):
    levers = [telework(share, **limits) for share, limits in shares]
    picked = teleworkers(town, *levers)
    assert picked == teleworkers(town, *UNRELATED, {"kind": "working_week", "days": 4, "share": 0.3}, *levers[::-1])
    assert picked <= teleworkers(town, levers[0] | {"share": levers[0]["share"] + 0.1}, *levers[1:])


def test_a_lever_for_other_people_moves_nobody_s_pick(town):
    men, women = (telework(0.3, group={"sex": sex}) for sex in ("male", "female"))
    assert teleworkers(town, men, women) == teleworkers(town, men) | teleworkers(town, women)


def test_stacked_levers_on_cars_reach_different_households(town):
    more = {"kind": "car_ownership", "amount": 1, "share": 0.25}
    added = after(town, more, more).households["cars"] - town.households["cars"]
    assert added.value_counts(normalize=True).to_dict() == pytest.approx({0: 0.5, 1: 0.5}, abs=0.05)
    added = after(town, *[more | {"share": 0.75}] * 2).households["cars"] - town.households["cars"]
    assert added.value_counts(normalize=True).to_dict() == pytest.approx({1: 0.5, 2: 0.5}, abs=0.05)
    assert (after(town, *[more | {"amount": 50, "share": 1}] * 3).households["cars"] == 50).all()


def test_stacked_working_weeks_each_keep_their_share_and_their_effect(town):
    def percents(*levers):
        persons = after(town, *({"kind": "working_week"} | lever for lever in levers)).persons
        return persons["policy_work_percent"][persons["occupation"].isin(["full_time", "part_time"])]

    shares = percents({"hours_factor": 0.5, "share": 0.3}, {"days": 0, "share": 0.2}).value_counts(normalize=True)
    assert shares.to_dict() == pytest.approx({50: 0.3, 0: 0.2, 100: 0.5}, abs=0.04)
    assert percents({"days": 4}, {"hours_factor": 1.2}).equals(percents({"days": 4, "hours_factor": 1.2}))
    assert set(percents({"hours_factor": 2}, {"hours_factor": 0.75})) == {150}
    assert set(percents(*[{"hours_factor": 0.1}] * 4)) == {1}


def test_new_households_keep_their_ids_when_more_are_added(town):
    estate = {"kind": "new_households", "count": 4000, "zones": ["Z029", "Z030"]}
    people, first = newcomers(town, estate)
    assert first == newcomers(town, *UNRELATED, estate)[1]
    assert first < newcomers(town, estate | {"count": 6000})[1]
    assert first < newcomers(town, estate | {"zones": "Z001"}, estate)[1]
    twice, both = newcomers(town, estate, estate)
    assert first < both
    assert twice.households["weight"].sum() == pytest.approx(town.households["weight"].sum() + 8000)
    assert newcomers(people, estate)[1].isdisjoint(first)


def test_new_households_are_like_those_they_are_copied_from(town):
    people, new = newcomers(town, {"kind": "new_households", "count": 200_000, "zones": "Z030"})
    usual = np.average(town.persons["age"], weights=town.persons["weight"])
    assert people.persons["age"][people.persons["person_id"].isin(new)].mean() == pytest.approx(usual, rel=0.02)


def test_new_households_are_refused_where_weights_are_shares_of_one(town):
    shares = replace(town, households=town.households.assign(weight=1 / len(town.households)))
    with pytest.raises(albatross.InputError, match="weights that add up to the region's households"):
        newcomers(shares, {"kind": "new_households", "count": 1_000_000})
