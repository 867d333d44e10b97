"""Comparing runs and scenarios with a base, into a folder with a report."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from albatross_sim.comparison import Comparison, Emissions, write_comparison
from albatross_sim.comparison.breakdown import Breakdown
from albatross_sim.comparison.cautions import require_comparable
from albatross_sim.errors import InputError
from albatross_sim.progress import Progress, silent
from albatross_sim.report.pages import write_comparison_report
from albatross_sim.runner.connections import ClusterChoice, workers_for
from albatross_sim.runs.differences import write_differences
from albatross_sim.runs.run import ABOUT_FILE, REPORT_FILE, Run, read_run
from albatross_sim.scenario.forecasts import with_forecast
from albatross_sim.scenario.inputs import Inputs, open_inputs
from albatross_sim.scenario.ranges import with_ranges
from albatross_sim.scenario.refits import refitted_runs, require_refits, with_survey_error
from albatross_sim.scenario.replications import Terms, replicated
from albatross_sim.scenario.settings import MOST_REPLICATIONS, ForecastSettings, Scenario, Sweep, read_scenario
from albatross_sim.scenario.sweeps import with_sweep
from albatross_sim.storage.outputs import require_outside
from albatross_sim.storage.stores import Store, Target, locate, new_output

Side = Run | Scenario | Path | str


SCRATCH = "replications"


@dataclass(frozen=True)
class Extras:
    """What only a scenario can add to a comparison."""

    # For each refitted model: the run of the base, and then that of each other scenario.
    refitted: Sequence[Sequence[Run]] = ()
    sweep: tuple[Sweep, Inputs] | None = None
    forecast: ForecastSettings | None = None
    warnings: Sequence[str] = ()


def compare_into(
    folder: Path, base: Run, others: Mapping[str, Run], terms: Terms, extras: Extras | None = None
) -> Comparison:
    for name, run in others.items():
        require_comparable(name, base, run)
    terms.emissions.require_known(run.vocabulary for run in (base, *others.values()))
    # Left in the draft by an interruption, for the next attempt to resume.
    scratch, extras = folder / SCRATCH, extras or Extras()
    first, *rest = (replicated(run, scratch / str(side), terms) for side, run in enumerate((base, *others.values())))
    comparison = terms.compare(first, dict(zip(others, rest, strict=True)))
    if extras.forecast:
        comparison = with_forecast(comparison, rest, extras.forecast, terms)
    comparison = replace(comparison, warnings=[*extras.warnings, *comparison.warnings])
    shown = {name: runs[0] for name, runs in zip(others, rest, strict=True)}
    comparison = with_ranges(comparison, first[0], shown, scratch / "ranges", terms)
    if extras.refitted:
        comparison = with_survey_error(comparison, extras.refitted, terms)
    if extras.sweep:
        comparison = with_sweep(comparison, first, *extras.sweep, scratch / "sweep", terms)
    write_differences(
        first[0].folder, {name: run.folder for name, run in shown.items()}, folder, comparison.surplus_by_zone
    )
    write_comparison(comparison, folder)
    write_comparison_report(comparison, folder, first[0], shown, folder / REPORT_FILE)
    shutil.rmtree(scratch, ignore_errors=True)
    return comparison


def _stated_emissions(sides: Sequence[Run | Scenario]) -> Emissions:
    """The base's figures, and for a mode that only a later scenario names, that scenario's."""
    stated = sides[0].emissions.model_dump() if isinstance(sides[0], Scenario) else {}
    for side in sides[1:]:
        stated = ((side.emissions.model_extra or {}) if isinstance(side, Scenario) else {}) | stated
    return Emissions(**stated)


def _opened(side: Side, data: Path | str | None) -> tuple[str, Run | Scenario]:
    if isinstance(side, Scenario):
        return side.name, side
    path = side.folder if isinstance(side, Run) else Path(side)
    if path.suffix.lower() == ".toml":
        return path.stem, read_scenario(path, data)
    # The output of `run` stands for the run in it.
    folder = path / "run" if (path / "run" / ABOUT_FILE).is_file() else path
    named = folder.resolve().parent if folder.name == "run" else folder.resolve()
    return named.name, side if isinstance(side, Run) else read_run(folder)


def folders_read(side: Run | Scenario) -> list[Path]:
    """Those that an earlier output may hold."""
    if isinstance(side, Run):
        return [side.folder]
    return [side.data / each.folder for each in (side.survey, side.region) if each and each.folder]


def compare(
    base: Side,
    others: Sequence[Side],
    folder: Target,
    *,
    replications: int | None = None,
    emissions: Emissions | None = None,
    breakdown: Breakdown | None = None,
    refits: int | None = None,
    data: Path | str | None = None,
    workers: int | None = None,
    cluster: ClusterChoice = None,
    progress: Progress = silent,
) -> Comparison:
    """Compare runs or scenarios with a base, and write the tables, the maps and a report.

    Parameters
    ----------
    base
        A run, a scenario, or the path of either.
    others
        The runs or scenarios to compare with it, each given in the same way.
    folder
        A new folder, or that of an earlier comparison. It may be a URI, as for `simulate`.
    replications
        How many seeds each side is simulated with. More give narrower intervals. The default is the base scenario's
        setting, and runs are compared as they are.
    emissions
        The grams of CO2 that a kilometre by each mode is assumed to emit. The default is the base scenario's, if there
        is one, with the other scenarios' figures for their own modes.
    breakdown
        Further areas and groups to give figures for. The default is those that the scenarios name.
    refits
        How many times to train the model again on resampled households, so that the intervals include the survey's
        error. Every side must be a scenario that trains its model. The default is the base scenario's setting.
    data
        A folder that replaces the data folder of each scenario that is given as a path.
    workers
        How many cores to use. The default is all of them.
    cluster
        A Dask cluster to do the work, as the address of its scheduler, a client, or "local" to start one on this
        machine.
    progress
        A function that is called with the name of each task, how much of it is done and its total.

    Returns
    -------
    Comparison
        The differences, and the trips that changed mode.

    Examples
    --------
    >>> dearer = albatross.simulate(model, town, "dearer", policy=policy)
    >>> list(albatross.compare(run, [dearer], "comparison").about["scenarios"])
    ['dearer']
    """
    if not others or not 1 <= (1 if replications is None else replications) <= MOST_REPLICATIONS:
        raise InputError(f"Name something to compare the base with, and 1 to {MOST_REPLICATIONS} replications.")
    sides = [_opened(side, data) for side in (base, *others)]
    if isinstance(first := sides[0][1], Scenario):
        replications = replications or first.simulation.replications
        refits = first.simulation.refits if refits is None else refits
    scenarios = [side for _, side in sides if isinstance(side, Scenario)]
    if forecasts := [each.name for each in scenarios if each.forecast]:
        raise InputError(
            f"{forecasts[0]} is a forecast. Use `albatross run` on it, and compare the folders that this writes."
        )
    require_refits(refits or 0, scenarios if len(scenarios) == len(sides) else [])
    breakdown = breakdown or Breakdown(
        areas={name: area for each in scenarios for name, area in each.areas.items()},
        groups={name: group for each in scenarios for name, group in each.groups.items()},
    )
    emissions = emissions or _stated_emissions([side for _, side in sides])
    place = locate(folder)
    if isinstance(place, Path):
        require_outside(place, (path for _, side in sides for path in folders_read(side)))
    with (
        workers_for(cluster, workers, progress, sends_files_back=isinstance(place, Store)) as team,
        new_output(place, "comparison") as draft,
    ):
        warnings = list[str]()
        terms, runs, refitted = Terms(replications or 1, emissions, breakdown, team, progress), dict[str, Run](), []
        for position, (name, side) in enumerate(sides):
            name = f"{name} ({position})" if name in runs else name
            if isinstance(side, Scenario):
                with open_inputs(side, progress, to_score=False) as inputs:
                    warnings += inputs.warnings
                    policy, scratch = side.policy, draft / SCRATCH / f"refits {position}"
                    side = inputs.simulate(policy, draft / "runs" / name, team, progress)
                    refitted.append([each[0] for each in refitted_runs(inputs, [policy], refits or 0, scratch, terms)])
            runs[name] = side
        base_run = runs.pop(sides[0][0])
        return compare_into(
            draft,
            base_run,
            runs,
            terms,
            Extras(list(zip(*refitted, strict=True)), warnings=list(dict.fromkeys(warnings))),
        )
