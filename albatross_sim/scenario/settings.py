"""Scenario files."""

import math
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from albatross_sim.errors import InputError, suggestion
from albatross_sim.region.hours import checked_opening_hours
from albatross_sim.region.travel import Prices
from albatross_sim.schedule.training import DEFAULT_LEARNER, learner_by_facet
from albatross_sim.survey.cells import clock_minutes
from albatross_sim.vocabulary import DAY_START

MOST_BYTES = 1_000_000
S = TypeVar("S", bound=BaseModel)


def _minutes(value: Any) -> int:
    minutes = clock_minutes(str(value))
    if math.isnan(minutes):
        raise ValueError('write a clock time such as "08:30"')
    return int(minutes) + (1440 if minutes < DAY_START else 0)


ClockTime = Annotated[int, BeforeValidator(_minutes)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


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
    facets: dict[str, str] = {}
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
    opening_hours: dict[str, tuple[ClockTime, ClockTime]] = {}


class Scenario(Experiment):
    # Relative to the scenario file.
    data: Path = Path()
    survey: SurveySettings


def _valid_keys(schema: Any, location: tuple[int | str, ...]) -> list[str]:
    for part in location:
        schema = get_args(schema)[-1] if isinstance(part, int) else schema.model_fields[part].annotation
    return list(schema.model_fields)


def read_settings(path: Path, schema: type[S]) -> S:
    """Read a TOML file against a schema, naming every key that is wrong."""
    if not path.is_file():
        raise InputError(f"{path} is not a file. Check the path.")
    if path.stat().st_size > MOST_BYTES:
        raise InputError(f"{path} is larger than {MOST_BYTES:,} bytes, which is the limit for a settings file.")
    try:
        return schema.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except RecursionError as error:
        raise InputError(f"{path} is nested too deeply. No setting needs more than three levels.") from error
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}. Mend that line.") from error
    except ValidationError as error:
        messages = []
        for fault in error.errors():
            key, cure = ".".join(map(str, fault["loc"])), f"{fault['msg'].removeprefix('Value error, ')}."
            if fault["type"] == "extra_forbidden":
                cure = f"no such key. {suggestion(str(fault['loc'][-1]), _valid_keys(schema, fault['loc'][:-1]))}"
            messages.append(f"{path}, {key}: {cure}")
        raise InputError("\n".join(messages)) from error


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
