"""Everything that a scenario names, checked and with its model."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from albatross_sim.calibration.commuting import fit_commuting, read_flows
from albatross_sim.comparison.breakdown import Breakdown
from albatross_sim.datasets.town_roads import synthetic_roads
from albatross_sim.execution.settings import ExecutionSettings
from albatross_sim.model.file import load_model
from albatross_sim.model.model import Model
from albatross_sim.model.responses import require_known_modes
from albatross_sim.model.weekdays import require_learned_day
from albatross_sim.network import Network, attach_zones, read_network
from albatross_sim.network.added_trips import AddedTrips, read_added_trips
from albatross_sim.policy.files import Policy
from albatross_sim.policy.lines import changed_timetable
from albatross_sim.policy.links import networks_by_period
from albatross_sim.policy.people import take_census
from albatross_sim.policy.places import parking_spaces, travel_changes
from albatross_sim.policy.reach import require_known_names
from albatross_sim.policy.selection import area_of, group_of
from albatross_sim.population.roster import roster_of
from albatross_sim.population.stored import StoredRegion
from albatross_sim.progress import Progress, silent
from albatross_sim.region.hours import by_activity, checked_opening_hours
from albatross_sim.region.outside import Outside
from albatross_sim.region.park_and_ride import places_of
from albatross_sim.region.skims import Skims
from albatross_sim.region.tariff import Tariff, parking_costs
from albatross_sim.runner.chunks import own_tables
from albatross_sim.runner.cluster import Workers
from albatross_sim.runner.executed_runs import execute
from albatross_sim.runner.job import Job, plan_job
from albatross_sim.runner.simulation import Extras, carry_out
from albatross_sim.runs.run import Run
from albatross_sim.scenario.feedback import settle
from albatross_sim.scenario.model_cache import trained_once
from albatross_sim.scenario.people import load_survey, open_people, synthesized
from albatross_sim.scenario.settings import Scenario
from albatross_sim.schedule.typical import learn_typical
from albatross_sim.survey.data import Region, Survey
from albatross_sim.survey.place_names import with_place_names
from albatross_sim.survey.splits import resampled, split_survey
from albatross_sim.synthesis.synthesize import Synthesis
from albatross_sim.vocabulary import Vocabulary
from albatross_sim.vocabulary.variants import joined


@dataclass(frozen=True)
class Inputs:
    scenario: Scenario
    survey: Survey | None
    # The people to simulate: the region's, the survey's, or for scoring the held-out ones.
    region: Region | StoredRegion
    model: Model
    model_was_reused: bool
    # With the region's zones attached.
    network: Network | None = None
    added_trips: AddedTrips | None = None
    # What the model learned from.
    training: Survey | None = None
    synthesis: Synthesis | None = None

    @property
    def warnings(self) -> list[str]:
        """On the controls that a synthesized population misses."""
        return self.synthesis.warnings if self.synthesis else []

    def refitted(self, number: int) -> "Inputs":
        """With a model of resampled households, and with other seeds."""
        assert self.training
        scenario, simulation = self.scenario, self.scenario.simulation
        settings = scenario.model.model_copy(update={"seed": scenario.model.seed + number})
        model, _ = trained_once(resampled(self.training, settings.seed), settings, scenario.prices, silent)
        if scenario.commuting:
            model = fit_commuting(model, self.region, scenario.data / scenario.commuting)
        scenario = scenario.model_copy(
            update={"simulation": simulation.model_copy(update={"seed": simulation.seed + number})}
        )
        return replace(self, scenario=scenario, model=_adapted(model, scenario, self.region))

    def job(self, policy: Policy) -> Job:
        settings = self.scenario.simulation
        return plan_job(
            self.model, self.region, seed=settings.seed, policy=policy, households=settings.households,
            skeleton=settings.skeleton, day=settings.day, usual_places=settings.usual_places, free=settings.free,
        )  # fmt: skip

    def simulate(
        self, policy: Policy, folder: Path, workers: Workers, progress: Progress = silent, report: bool = True
    ) -> Run:
        """One run, with the scenario's congestion and execution if it has them."""
        job, extras = self.job(policy), None
        if self.network and self.scenario.network:
            settled = settle(job, self.network, self.scenario.network, self.added_trips, progress)
            job, extras = settled.job, settled.write
        if self.scenario.execution:
            return carry_out_and_execute(job, folder, self.scenario.execution, workers, progress, extras, report)
        return carry_out(job, folder, workers=workers, extras=extras, report=report, progress=progress)


def carry_out_and_execute(
    job: Job,
    folder: Path,
    settings: ExecutionSettings,
    workers: Workers,
    progress: Progress,
    extras: Extras | None = None,
    report: bool = True,
) -> Run:
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder.parent) as scratch:
        planned = carry_out(
            job, Path(scratch, "planned"), workers=workers, report=False, extras=extras, progress=progress
        )
        return execute(planned, folder, settings=settings, report=report, progress=progress)


def _load_network(scenario: Scenario, region: Region | StoredRegion) -> Network | None:
    if (settings := scenario.network) is None:
        return None
    if settings.path is None:
        return attach_zones(synthetic_roads(region.zones), region.zones)
    units = settings.model_dump(include={"length_unit", "speed_unit", "time_unit", "crs"})
    return attach_zones(read_network(scenario.data / settings.path, **units), region.zones)


def _load_added_trips(scenario: Scenario, network: Network | None, vocabulary: Vocabulary) -> AddedTrips | None:
    if not (network and scenario.network and scenario.network.added_trips):
        return None
    return read_added_trips(scenario.data / scenario.network.added_trips, network, vocabulary.periods)


def _check_levers(scenario: Scenario, region: Region | StoredRegion, vocabulary: Vocabulary) -> None:
    """All that can be checked without a model, so that a misspelt zone does not wait for training."""
    policy = scenario.policy
    for number in range(len(policy.levers)):
        area_of(policy, number, region.zones)
    for mode in (mode for mode in vocabulary.modes if mode.car_parks):
        places_of(mode, region.zones)
    require_known_names(policy, vocabulary)
    require_known_modes(scenario.assumptions, vocabulary)
    by_activity(checked_opening_hours(scenario.opening_hours, vocabulary.day_start), vocabulary.activities)
    prices_alone = Tariff(
        vocabulary, Skims({}, {}), parking_costs(region.zones), scenario.prices, Outside.closed(len(region.zones))
    )
    travel_changes(policy, region.zones, prices_alone)
    # A draw to zone totals and new households both put people where the region has none.
    if scenario.simulation.households != "all" and all(lever.kind != "new_households" for lever in policy.levers):
        take_census(policy, roster_of(region), youngest_age=0)


@contextmanager
def open_inputs(
    scenario: Scenario, progress: Progress, *, to_score: bool, earlier: Inputs | None = None
) -> Iterator[Inputs]:
    """They last as long as the `with` block, because a large region stays on disk.

    A forecast takes its model from the `earlier` year.
    """
    progress("Reading the data")
    survey = load_survey(scenario)
    with open_people(scenario) as region, synthesized(scenario, region, survey, progress) as (region, synthesis):
        yield replace(_inputs(scenario, survey, region, progress, to_score, earlier), synthesis=synthesis)


def _adapted(model: Model, scenario: Scenario, region: Region | StoredRegion) -> Model:
    model = model.in_vocabulary(region.vocabulary).with_opening_hours(scenario.opening_hours)
    return model.with_assumptions(scenario.assumptions)


def _require_breakdown(breakdown: Breakdown, region: Region | StoredRegion) -> None:
    """A group goes by the columns that a run keeps."""
    (areas, groups), people = breakdown.as_levers(), roster_of(region, chunk_size=1).parts[0]()
    people = replace(people, **own_tables(people, region.vocabulary, with_diaries=False))
    for number in range(len(areas.levers)):
        area_of(areas, number, region.zones)
    for number in range(len(groups.levers)):
        group_of(groups, number, people)


def _with_timetable(
    scenario: Scenario, survey: Survey | None, region: Region | StoredRegion | None
) -> tuple[Survey | None, Region | StoredRegion | None]:
    """It is the timetable of those who are simulated, and of a survey that has the same zones."""
    people = region or survey
    assert people and scenario.transit
    timetable = scenario.transit.read(scenario.data, people.zones)
    if survey and survey.zones["zone_id"].equals(people.zones["zone_id"]):
        survey = replace(survey, timetable=timetable, notes=survey.notes | timetable.notes)
    return survey, region and replace(region, timetable=timetable)


def _inputs(
    scenario: Scenario,
    survey: Survey | None,
    region: Region | StoredRegion | None,
    progress: Progress,
    to_score: bool,
    earlier: Inputs | None,
) -> Inputs:
    if scenario.transit:
        survey, region = _with_timetable(scenario, survey, region)
    training = survey
    if survey and scenario.split.test_share:
        training, test = split_survey(survey, scenario.split.test_share, scenario.split.seed)
        region = test if to_score else region
    region = region or survey
    assert region is not None
    if scenario.places:
        region = replace(region, zones=with_place_names(region.zones, scenario.data / scenario.places))
    if scenario.areas or scenario.groups:
        _require_breakdown(scenario.breakdown, region)
    if network := _load_network(scenario, region):
        networks_by_period(scenario.policy, network, region.zones, region.vocabulary)
    added_trips = _load_added_trips(scenario, network, region.vocabulary)
    parking_spaces(scenario.policy, region.zones)
    changed_timetable(scenario.policy, region.timetable, region.zones, region.vocabulary)
    if scenario.commuting:
        read_flows(scenario.data / scenario.commuting, region.zones)
    if earlier or scenario.model.file:
        model, reused = earlier.model if earlier else load_model(str(scenario.model.file)), False
        model = replace(model, prices=scenario.prices.laid_over(model.prices))
    else:
        assert training is not None
        if scenario.simulation.day:
            require_learned_day(scenario.simulation.day, learn_typical(training))
        _check_levers(scenario, region, joined(training.vocabulary, region.vocabulary))
        model, reused = trained_once(training, scenario.model, scenario.prices, progress)
    if scenario.commuting and not earlier:
        model = fit_commuting(model, region, scenario.data / scenario.commuting)
    return Inputs(scenario, survey, region, _adapted(model, scenario, region), reused, network, added_trips, training)
