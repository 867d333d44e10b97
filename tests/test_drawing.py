"""A full population: drawn by weight, or to zone totals."""

from dataclasses import replace

import numpy as np
import pytest

import albatross_sim as albatross
from albatross_sim.survey.diaries import residents_by_zone


def test_without_totals_all_is_as_many_as_the_weights_add_up_to(town):
    region = replace(town, zones=town.zones.drop(columns="population"))
    drawn = albatross.draw_households(region, "all")
    assert len(drawn.households) == round(town.households["weight"].sum())
    assert residents_by_zone(drawn) == pytest.approx(residents_by_zone(town), rel=0.01)


def test_zone_populations_are_met_even_where_the_survey_has_nobody(town):
    totals = (town.zones["population"] / 20).round()
    region = town.subset(town.households["household_id"][town.households["home_zone"] != "Z007"])
    region = replace(
        region, zones=town.zones.assign(population=totals), persons=region.persons.assign(work_zone="Z001")
    )
    drawn = albatross.draw_households(region, "all")
    assert np.abs(residents_by_zone(drawn) - totals).max() <= 8
    assert drawn.persons["person_id"].is_unique
    district = town.zones.set_index("zone_id")["district"]
    came_from = (
        drawn.persons["household_id"].str.split("#").str[0].map(town.households.set_index("household_id")["home_zone"])
    )
    lives_in = drawn.persons["household_id"].map(drawn.households.set_index("household_id")["home_zone"])
    assert (drawn.persons["work_zone"].notna() == (came_from.map(district) == lives_in.map(district))).all()


def test_households_and_population_are_met_together(town):
    people = np.where(town.zones.index % 2, 320, 560)
    drawn = albatross.draw_households(
        replace(town, zones=town.zones.assign(households=200.0, population=people)), "all"
    )
    assert (drawn.households["home_zone"].value_counts() == 200).all()
    assert np.abs(residents_by_zone(drawn) - people).max() <= 6


def test_a_drawn_run_does_not_depend_on_its_chunks(starter, town, tmp_path):
    region = town.subset(town.households["household_id"][:20])
    one, many = (
        albatross.simulate(starter, region, tmp_path / str(n), households=500, chunk_size=n) for n in (500, 90)
    )
    assert one.trips.equals(many.trips)
    assert set(one.activities["person_id"]) == set(albatross.draw_households(region, 500).persons["person_id"])


@pytest.mark.parametrize("columns", [["population"], ["households"], ["households", "population"]])
@pytest.mark.parametrize("count", [40, 3000])
def test_a_sample_stands_for_the_zones_totals(town, columns, count):
    rng = np.random.default_rng(count)
    households = rng.integers(0, 9000, len(town.zones)) * (town.zones.index > 0)
    totals = {"households": households, "population": (households * rng.uniform(1.5, 3, len(households))).round()}
    zones = town.zones.drop(columns="population").assign(**{column: totals[column] for column in columns})
    drawn = albatross.draw_households(replace(town, zones=zones), count, seed=count)
    (weight,) = drawn.households["weight"].unique()
    assert len(drawn.households) == count
    if "households" in columns:
        homes = drawn.households["home_zone"].value_counts().reindex(zones["zone_id"], fill_value=0)
        assert np.abs(homes - households / weight).max() < 1
        assert count * weight == pytest.approx(households.sum())
    if "population" in columns:
        assert np.abs(residents_by_zone(drawn) - totals["population"]).max() <= 7 * weight
        assert residents_by_zone(drawn).sum() == pytest.approx(totals["population"].sum(), abs=4 * weight)


def test_a_zone_of_single_people_is_met(town):
    drawn = albatross.draw_households(replace(town, zones=town.zones.assign(households=80.0, population=80.0)), "all")
    assert (residents_by_zone(drawn) == 80).all()


@pytest.mark.parametrize("count", ["all", 100])
@pytest.mark.parametrize(("households", "people"), [(0, 60), (30, 700), (50, 20), (50, 0)])
def test_totals_that_cannot_be_met_are_refused(town, count, households, people):
    zones = town.zones.assign(households=100.0, population=220.0)
    zones.loc[3, ["households", "population"]] = households, people
    with pytest.raises(albatross.InputError, match=f"zone 'Z004' has households {households} and population {people}"):
        albatross.draw_households(replace(town, zones=zones), count)
