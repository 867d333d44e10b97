"""Where people are expected to work and study, worked out from the classifiers' chances without a draw."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce

import numpy as np

from albatross_sim.model.drivers import Simulation
from albatross_sim.model.model import Model
from albatross_sim.model.packing import NOTHING_PACKED
from albatross_sim.region.affinities import KINDS, commuter_kind
from albatross_sim.schedule import kernels
from albatross_sim.schedule.engine import Question
from albatross_sim.schedule.facets.leaving import INSIDE
from albatross_sim.schedule.facets.location import OTHER
from albatross_sim.schedule.facets.table import NUMBER
from albatross_sim.schedule.members import Population, build_population
from albatross_sim.schedule.state import NONE, World
from albatross_sim.schedule.world.terms import usual_activities
from albatross_sim.survey.data import Region

# About so many of each kind are kept, and in each zone at least so many.
SAMPLE, FEWEST_IN_A_ZONE = 5000, 2
AT_ONCE = 30_000


@dataclass(frozen=True)
class Commuters:
    """Workers and students, each as a household of one. The fields but `weight` are as in `Population`."""

    persons: np.ndarray
    profiles: np.ndarray
    lift_luck: np.ndarray
    # As in `affinities`.
    kind: np.ndarray
    weight: np.ndarray

    @classmethod
    def of(cls, model: Model, people: Region) -> "Commuters":
        """Those who are modelled, and are not known to work outside the area."""
        is_modelled = people.persons["age"].to_numpy() >= model.typical.youngest_age
        own = build_population(people, model.vocabulary, model.learned, model.typical, is_modelled, seed=0)
        persons, weight = own.persons, (people.persons["weight"].to_numpy() * is_modelled)[own.rows]
        kind = commuter_kind(persons["usual_activity"] == usual_activities(model.vocabulary)[0], persons["age"])
        everybody = cls(persons, own.profiles, own.lift_luck, kind, weight)
        return everybody.take((persons["usual_activity"] != NONE) & (persons["works_outside"] <= 0) & (weight > 0))

    @classmethod
    def joined(cls, parts: Iterable["Commuters"]) -> "Commuters":
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))

    def take(self, rows: np.ndarray) -> "Commuters":
        # Indexing would copy records a field at a time.
        rows = np.flatnonzero(rows) if rows.dtype == bool else rows
        return Commuters(*(array.take(rows, axis=0) for array in vars(self).values()))

    def thinned(self, zones: int) -> "Commuters":
        """The first few of each kind in each zone, by a hash of their ids, with their own weights."""
        cell = self.kind * zones + self.persons["home"]
        # Twice as fast as `lexsort`, as narrow integers are sorted by counting.
        order = np.argsort(self.persons["key"])
        order = order[np.argsort(cell[order].astype(np.min_scalar_type(KINDS * zones)), kind="stable")]
        rank = np.arange(len(order)) - np.searchsorted(cell[order], cell[order])
        return self.take(order[rank < max(SAMPLE // zones, FEWEST_IN_A_ZONE)])

    def totals(self, column: str, zones: int) -> np.ndarray:
        """[kind, zone], by their `home` or their `usual_zone`."""
        return np.bincount(self.kind * zones + self.persons[column], self.weight, KINDS * zones).reshape(KINDS, zones)

    def expected(self, model: Model, world: World, group_of: np.ndarray) -> np.ndarray:
        """Their weight by [kind, group of the home zone, zone], were their places drawn. Those outside are left out."""
        parts = np.array_split(np.arange(len(self.weight)), 1 + len(self.weight) // AT_ONCE)
        return reduce(np.add, (self.take(rows)._expected(model, world, group_of) for rows in parts))

    def _expected(self, model: Model, world: World, group_of: np.ndarray) -> np.ndarray:
        count, groups, driver = len(self.weight), group_of.max() + 1, Simulation(model.classifiers)
        persons, everybody = self.persons.copy(), np.arange(count)
        persons["usual_zone"], persons["fellow"] = NONE, 0
        population = Population(everybody, np.arange(count + 1), persons, self.profiles, self.lift_luck, {})
        chunk, weight, totals = (
            population.chunk(world, range(count)),
            self.weight.copy(),
            np.zeros((KINDS * groups, len(world.zone_at))),
        )

        def shares(question: Question) -> np.ndarray:
            odds = driver.weights(question) if len(question.households) else question.offers
            return odds / np.maximum(odds.sum(axis=1, keepdims=True), 1e-300)

        def answer(households: np.ndarray, choice: int) -> None:
            kernels.advance(
                world, chunk, NOTHING_PACKED, households, *np.array([[choice], [NONE]]).repeat(len(households), 1)
            )

        answer(everybody, NONE)
        leaving = Question.waiting_at(world, chunk, NUMBER["usual_place_outside"])
        weight[leaving.households] *= shares(leaving)[:, INSIDE]
        answer(leaving.households, INSIDE)
        rule = Question.waiting_at(world, chunk, NUMBER["usual_place_rule"])
        asked, by_rule = rule.households, shares(rule) * weight[rule.households, None]
        by_band = shares(Question(world, chunk, NUMBER["usual_place_band"], asked, chunk.plans["band_pull"][asked]))
        rows = (self.kind * groups + group_of[persons["home"]])[asked]
        kernels.add_places(
            world, chunk, asked, np.hstack([by_rule[:, :OTHER], by_rule[:, OTHER:] * by_band]), rows, totals
        )
        return totals.take(world.column_of[: world.zones], axis=1).reshape(KINDS, groups, -1)


def sample_without_places(model: Model, parts: Iterable[Region], zones: int) -> tuple[Commuters, np.ndarray]:
    """Some who stand for all whose usual place is to be drawn; and the others, as [kind, zone of that place]."""
    kept, drawn, given = list[Commuters](), np.zeros((KINDS, zones)), np.zeros((KINDS, zones))
    for people in parts:
        own = Commuters.of(model, people)
        has_place = own.persons["usual_zone"] != NONE
        given, own = given + own.take(has_place).totals("usual_zone", zones), own.take(~has_place)
        drawn, kept = drawn + own.totals("home", zones), [*kept, own]
        if sum(len(each.weight) for each in kept) > 2 * len(kept[0].weight):
            kept = [Commuters.joined(kept).thinned(zones)]
    sample = Commuters.joined(kept).thinned(zones)
    cell = sample.kind, sample.persons["home"]
    # Sums differ in their last bits with the size of the chunks.
    sample.weight[:] *= drawn.astype(np.float32)[cell] / sample.totals("home", zones)[cell]
    return sample, given.astype(np.float32)
