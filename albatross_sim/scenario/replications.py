"""Comparing runs and scenarios, in paired replications."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from albatross_sim.comparison import Comparison, Emissions, compare_runs, write_comparison
from albatross_sim.comparison.cautions import require_comparable
from albatross_sim.errors import InputError
from albatross_sim.execution.settings import ExecutionSettings
from albatross_sim.progress import Progress, silent
from albatross_sim.report.pages import write_comparison_report
from albatross_sim.runner.cluster import Workers
from albatross_sim.runner.connections import ClusterChoice, workers_for
from albatross_sim.runner.job import job_of
from albatross_sim.runner.simulation import carry_out
from albatross_sim.runs.differences import write_differences
from albatross_sim.runs.run import ABOUT_FILE, REPORT_FILE, Run, read_run, release_that_planned
from albatross_sim.scenario.inputs import carry_out_and_execute, open_inputs
from albatross_sim.scenario.settings import MOST_REPLICATIONS, Scenario, read_scenario
from albatross_sim.storage.geoparquet import LINKS_FILE
from albatross_sim.storage.outputs import require_outside
from albatross_sim.storage.stores import Store, Target, locate, new_output

Side = Run | Scenario | Path | str


def _keep_congestion(run: Run, folder: Path) -> dict[str, Any]:
    """A replication is planned with the run's congested skims."""
    if "feedback" not in run.about:
        return {}
    shutil.copyfile(run.folder / LINKS_FILE, folder / LINKS_FILE)
    return {"feedback": run.about["feedback"]}


def _replicated(run: Run, count: int, folder: Path, workers: Workers, progress: Progress) -> list[Run]:
    """The run, and the same people under the seeds that follow its own."""
    if count == 1:
        return [run]
    job, extras = job_of(run), partial(_keep_congestion, run)
    # Days that another release planned are no replication of this one's.
    runs = [run] if release_that_planned(run.about) == release_that_planned(job.about()) else []
    for number in range(len(runs), count):
        progress("Replicating", number, count)
        again, target = replace(job, seed=job.seed + number), folder / str(number)
        if "execution" in run.about:
            settings = ExecutionSettings.model_validate(run.about["execution"]["settings"])
            runs.append(carry_out_and_execute(again, target, settings, workers, silent, extras, report=False))
        else:
            runs.append(carry_out(again, target, workers=workers, extras=extras, report=False))
    return runs


def compare_into(
    folder: Path,
    base: Run,
    others: Mapping[str, Run],
    replications: int,
    emissions: Emissions | None,
    workers: Workers,
    progress: Progress,
) -> Comparison:
    for name, run in others.items():
        require_comparable(name, base, run)
    if emissions:
        emissions.require_known(run.vocabulary for run in (base, *others.values()))
    # Left in the draft by an interruption, for the next attempt to resume.
    scratch = folder / "replications"
    first, *rest = (
        _replicated(run, replications, scratch / str(side), workers, progress)
        for side, run in enumerate((base, *others.values()))
    )
    comparison = compare_runs(first, dict(zip(others, rest, strict=True)), emissions=emissions, progress=progress)
    shown = {name: runs[0] for name, runs in zip(others, rest, strict=True)}
    write_differences(first[0].folder, {name: run.folder for name, run in shown.items()}, folder)
    write_comparison(comparison, folder)
    write_comparison_report(comparison, folder, first[0], shown, folder / REPORT_FILE)
    if replications > 1:
        shutil.rmtree(scratch)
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
    emissions = emissions or _stated_emissions([side for _, side in sides])
    place = locate(folder)
    if isinstance(place, Path):
        require_outside(place, (path for _, side in sides for path in folders_read(side)))
    with (
        workers_for(cluster, workers, progress, sends_files_back=isinstance(place, Store)) as team,
        new_output(place, "comparison") as draft,
    ):
        runs: dict[str, Run] = {}
        for position, (name, side) in enumerate(sides):
            name = f"{name} ({position})" if name in runs else name
            if isinstance(side, Scenario):
                with open_inputs(side, progress, to_score=False) as inputs:
                    side = inputs.simulate(side.policy, draft / "runs" / name, team, progress)
            runs[name] = side
        base_run = runs.pop(sides[0][0])
        return compare_into(draft, base_run, runs, replications or 1, emissions, team, progress)
