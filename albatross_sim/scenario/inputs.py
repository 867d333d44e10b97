"""Loading what a scenario names, and getting its model."""

from dataclasses import dataclass, replace
from pathlib import Path

from albatross_sim.errors import InputError
from albatross_sim.policy.files import Policy
from albatross_sim.policy.people import take_census
from albatross_sim.policy.places import travel_changes
from albatross_sim.policy.selection import area_of
from albatross_sim.progress import Progress
from albatross_sim.scenario.model_cache import trained_once
from albatross_sim.scenario.settings import Scenario
from albatross_sim.scenario.simulation import Job, plan_job
from albatross_sim.scenario.town import synthetic_town
from albatross_sim.schedule.model import Model
from albatross_sim.schedule.model_file import load_model
from albatross_sim.survey import Region, Survey, import_edgt, read_region, read_survey, split_survey
from albatross_sim.survey.mapping import import_table
from albatross_sim.survey.roster import roster_of


@dataclass(frozen=True)
class Inputs:
    scenario: Scenario
    survey: Survey | None
    # The people to simulate: the region's, the survey's, or for scoring the held-out ones.
    region: Region
    model: Model
    model_was_reused: bool

    def job(self, policy: Policy) -> Job:
        settings, region = self.scenario.simulation, self.region
        if settings.usual_places == "drawn":
            region = replace(region, persons=region.persons.drop(columns="work_zone", errors="ignore"))
        return plan_job(
            self.model, region, seed=settings.seed, policy=policy, households=settings.households,
            skeleton=settings.skeleton,
        )  # fmt: skip


def _data_folder(scenario: Scenario, name: Path) -> Path:
    folder = scenario.data / name
    if not folder.is_dir():
        raise InputError(
            f"The folder {folder} does not exist. Put the data there, or name the folder that holds "
            f"'{name}' with --data, ALBATROSS_DATA or the scenario's `data`."
        )
    return folder


def load_survey(scenario: Scenario) -> Survey | None:
    if (settings := scenario.survey) is None:
        return None
    if settings.mapping:
        return import_table(settings.mapping, scenario.stated_data)
    assert settings.folder is not None
    folder = _data_folder(scenario, settings.folder)
    return import_edgt(folder, folder / settings.zones) if settings.format == "edgt" else read_survey(folder)


def _load_region(scenario: Scenario) -> Region | None:
    if (settings := scenario.region) is None:
        return None
    return read_region(_data_folder(scenario, settings.folder)) if settings.folder else synthetic_town()


def _check_levers(scenario: Scenario, region: Region) -> None:
    """All that can be checked without a model, so that a misspelt zone does not wait for training."""
    policy = scenario.policy
    for number in range(len(policy.levers)):
        area_of(policy, number, region.zones)
    travel_changes(policy, region.zones, scenario.prices)
    # A draw to zone totals and new households both put people where the region has none.
    if scenario.simulation.households != "all" and all(lever.kind != "new_households" for lever in policy.levers):
        take_census(policy, roster_of(region), youngest_age=0)


def load_inputs(scenario: Scenario, progress: Progress, *, to_score: bool) -> Inputs:
    progress("Reading the data")
    survey, region = load_survey(scenario), _load_region(scenario)
    training = survey
    if survey and scenario.split.test_share:
        training, test = split_survey(survey, scenario.split.test_share, scenario.split.seed)
        region = test if to_score else region
    region = region or survey
    assert region is not None
    if scenario.model.file:
        model, reused = load_model(scenario.model.file), False
        stated = scenario.prices.model_dump(exclude_unset=True)
        model = replace(model, prices=model.prices.model_copy(update=stated))
    else:
        assert training is not None
        _check_levers(scenario, region)
        model, reused = trained_once(training, scenario.model, scenario.prices, progress)
    return Inputs(scenario, survey, region, model.with_opening_hours(scenario.opening_hours), reused)
