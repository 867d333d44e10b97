"""Simulating a region on all cores, into a RUN folder."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from albatross_sim.errors import InputError
from albatross_sim.outputs import new_folder, write_json
from albatross_sim.parallel import available_cores, in_threads
from albatross_sim.policy.files import Policy
from albatross_sim.policy.sensitivity import require_stages
from albatross_sim.progress import Progress, silent
from albatross_sim.report.pages import write_run_report
from albatross_sim.runs import run as layout
from albatross_sim.runs.run import Run
from albatross_sim.runs.writing import PartWriter, Tally, begin_run
from albatross_sim.scenario.job import Job, Skeleton, plan_job
from albatross_sim.schedule.compiling import announce_compilation
from albatross_sim.schedule.model import Model
from albatross_sim.schedule.trace import Trace, trace_household
from albatross_sim.survey.data import Region
from albatross_sim.survey.drawing import HouseholdCount

# Writes more files into a run, and returns what to add to its run.json.
Extras = Callable[[Path], dict[str, Any]]


def carry_out(
    job: Job,
    folder: Path | str,
    *,
    workers: int | None = None,
    report: bool = True,
    extras: Extras | None = None,
    progress: Progress = silent,
) -> Run:
    if workers is not None and workers < 1:
        raise InputError("The number of workers must be 1 or more.")
    roster, model = job.roster, job.stage.model
    with new_folder(folder, "run") as draft:
        hashes = begin_run(draft, model, roster)
        writer = PartWriter.of(draft, roster, job.stage.tariff)
        announce_compilation(progress)

        def tallies() -> Iterator[Tally]:
            done, numbers = 0, range(len(roster.parts))
            progress("Simulating households", done, roster.households)
            for tally in in_threads(
                lambda number: job.write_part(writer, number), numbers, workers or available_cores()
            ):
                done += tally.counts["households"]
                progress("Simulating households", done, roster.households)
                yield tally

        about = job.about() | writer.sum_up(roster.zones, tallies())
        about["input_hashes"] |= hashes
        about |= extras(draft) if extras else {}
        write_json(draft / layout.ABOUT_FILE, about)
        if report:
            write_run_report(Run(draft, about, model), draft / layout.REPORT_FILE)
    return Run(Path(folder), about, model)


def simulate(
    model: Model,
    region: Region,
    folder: Path | str,
    *,
    seed: int = 0,
    policy: Policy | None = None,
    households: HouseholdCount | None = None,
    skeleton: Skeleton = "generated",
    workers: int | None = None,
    chunk_size: int | None = None,
    progress: Progress = silent,
) -> Run:
    """Give every person in the region one day, and write the run to `folder`.

    `households` first draws that many households by weight, or "all" of the region's.
    `skeleton="observed"` takes the fixed activities from a survey's diaries. The tables depend on the
    seed, and not on `workers` or `chunk_size`, the households in a chunk.
    """
    require_stages(policy or Policy(), has_network=False, is_executed=False)
    job = plan_job(
        model, region, seed=seed, policy=policy, households=households, skeleton=skeleton, chunk_size=chunk_size
    )
    return carry_out(job, folder, workers=workers, progress=progress)


def trace(model: Model, region: Region, household_id: str, *, progress: Progress = silent, **settings: Any) -> Trace:
    """Every decision that `simulate` makes for one household, given the same seed, policy, households and skeleton."""
    job = plan_job(model, region, **settings)
    for people in job.roster.load_all():
        if not (one := people.subset([household_id])).households.empty:
            announce_compilation(progress)
            return trace_household(job.stage.simulator(one, job.seed, job.is_observed), one)
    example = job.roster.parts[0]().households["household_id"].iloc[0]
    raise InputError(f"There is no household '{household_id}' to trace. Give an id such as '{example}'.")
