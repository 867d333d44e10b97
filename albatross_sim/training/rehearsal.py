"""Simulating the survey's own households, to set their days beside their diaries."""

from dataclasses import replace
from itertools import count

from albatross_sim.model.model import Model
from albatross_sim.model.simulator import make_simulator
from albatross_sim.schedule.members import build_population, follow_diaries
from albatross_sim.survey.data import Survey
from albatross_sim.survey.diaries import Diaries
from albatross_sim.training.decisions import Decisions, simulate_decisions


class Rehearsal:
    """What is by person is in the order of `surveyed`."""

    def __init__(self, model: Model, survey: Survey, seed: int) -> None:
        vocabulary, has_diary = model.vocabulary, survey.persons["has_diary"].to_numpy()
        self._survey, self._landscape, self._attraction = survey, model.landscape(survey), model.attraction_in(survey)
        self.world = self._landscape.world(self._attraction)
        self.surveyed = build_population(survey, vocabulary, model.learned, model.typical, has_diary, seed)
        self.diaries = follow_diaries(self.surveyed, survey, self.world, vocabulary)
        self.weight = (survey.persons["weight"].to_numpy() * has_diary)[self.surveyed.rows]
        # Seeds that no run is likely to have, so that no run gains from the noise that is left.
        self._seeds = count((seed + 1) * 10**12)

    def follow(self, model: Model) -> None:
        """Take on a model's leanings and times."""
        landscape = replace(self._landscape, leanings=model.leanings, activity_times=model.activity_times)
        self.world = landscape.world(self._attraction)

    def draw(self, model: Model, *, with_conditions: bool = False) -> tuple[dict[int, Decisions], Diaries]:
        """Each time with other luck."""
        simulator = make_simulator(model, self.world, self._survey, next(self._seeds), observed_skeleton=False)
        return simulate_decisions(simulator, self.weight, self.surveyed.profiles, with_conditions=with_conditions)
