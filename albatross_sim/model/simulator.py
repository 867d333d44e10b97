"""A model set up to simulate one region, chunk by chunk."""

from dataclasses import dataclass

import numpy as np

from albatross_sim.model.drivers import Simulation
from albatross_sim.model.facet_trees import NO_TREES
from albatross_sim.model.model import Model
from albatross_sim.schedule.days import finished_days
from albatross_sim.schedule.engine import Driver, build_days
from albatross_sim.schedule.members import Population, build_population, follow_diaries, works_from_home
from albatross_sim.schedule.state import World
from albatross_sim.survey.data import Region, Survey
from albatross_sim.survey.diaries import Diaries


@dataclass(frozen=True)
class Simulator:
    world: World
    population: Population
    driver: Simulation

    def days(self, households: range, driver: Driver | None = None) -> Diaries:
        """The days of these households' members, in the population's order. A `driver` gets every question."""
        chunk = self.population.chunk(self.world, households)
        build_days(self.world, chunk, driver or self.driver, NO_TREES if driver else self.driver.trees)
        self.population.persons["lost"][self.population.members(households)] = chunk.persons["lost"]
        return finished_days(chunk)

    def all_days(self) -> Diaries:
        """Everybody's days, in the order of the region's persons."""
        parts = [self.days(households) for households in self.population.chunks()]
        first = np.concatenate([[0], np.cumsum(np.concatenate([part.lengths for part in parts]))])
        days = Diaries(first, np.concatenate([part.episodes for part in parts]))
        return days.take(np.argsort(self.population.rows))


def make_simulator(model: Model, world: World, region: Region, seed: int, observed_skeleton: bool) -> Simulator:
    """With `observed_skeleton`, the region is a survey, and its diarists keep their fixed activities."""
    old_enough = region.persons["age"].to_numpy() >= model.typical.youngest_age
    population = build_population(region, model.vocabulary, model.learned, model.typical, old_enough, seed)
    diaries = None
    if observed_skeleton:
        assert isinstance(region, Survey)
        diaries = follow_diaries(population, region, model.vocabulary).episodes
    elif not model.typical.knows_home_workers:
        population.persons["teleworks"] = works_from_home(region.persons)[population.rows]
    return Simulator(world, population, Simulation(model.classifiers, diaries))
