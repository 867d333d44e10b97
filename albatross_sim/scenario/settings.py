"""Scenario files."""

import math
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from albatross_sim.errors import InputError
from albatross_sim.region.hours import checked_opening_hours
from albatross_sim.region.travel import Prices
from albatross_sim.schedule.recipes import DEFAULT_LEARNER, learner_by_facet
from albatross_sim.settings import Section, read_settings
from albatross_sim.survey.cells import clock_minutes
from albatross_sim.vocabulary import DAY_START


def _minutes(value: Any) -> int:
    minutes = clock_minutes(str(value))
    if math.isnan(minutes):
        raise ValueError('write a clock time such as "08:30"')
    return int(minutes) + (1440 if minutes < DAY_START else 0)


ClockTime = Annotated[int, BeforeValidator(_minutes)]


class SurveySettings(Section):
    format: Literal["tables", "edgt"] = "tables"
    # Relative to the scenario's `data`.
    folder: Path
    # For `edgt`, relative to `folder`.
    zones: Path = Path("zones.csv")


class SplitSettings(Section):
    test_share: float = Field(default=0.25, gt=0, lt=1)
    seed: int = 0


class ModelSettings(Section):
    learner: str = DEFAULT_LEARNER
    facets: dict[str, str] = Field(default_factory=dict)
    seed: int = 0


class SimulationSettings(Section):
    skeleton: Literal["generated", "observed"] = "generated"
    seed: int = 0


class Experiment(Section):
    """How a survey is split, learned from and scored."""

    split: SplitSettings = SplitSettings()
    model: ModelSettings = ModelSettings()
    simulation: SimulationSettings = SimulationSettings()
    prices: Prices = Prices()
    opening_hours: dict[str, tuple[ClockTime, ClockTime]] = Field(default_factory=dict)


class Scenario(Experiment):
    # Relative to the scenario file.
    data: Path = Path()
    survey: SurveySettings


def read_scenario(path: Path | str, data: Path | str | None = None) -> Scenario:
    """Read and check a scenario file. `data` replaces its data folder."""
    path = Path(path)
    scenario = read_settings(path, Scenario)
    try:
        checked_opening_hours(scenario.opening_hours)
        learner_by_facet(scenario.model.learner, scenario.model.facets)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    folder = path.parent / scenario.data.expanduser() if data is None else Path(data)
    return scenario.model_copy(update={"data": folder})
