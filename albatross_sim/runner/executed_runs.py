"""Playing a run's planned days out, into another RUN folder."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from albatross_sim import __version__
from albatross_sim.errors import InputError
from albatross_sim.execution.parts import competing, played_parts
from albatross_sim.execution.plans import PlannedPart
from albatross_sim.execution.realised import DetourTariff, realised_days, results_of
from albatross_sim.execution.settings import ExecutionSettings
from albatross_sim.execution.summary import Summary
from albatross_sim.execution.tables import ExecutionTables
from albatross_sim.policy.files import Policy
from albatross_sim.policy.levers import ParkingSpaces
from albatross_sim.policy.places import parking_spaces
from albatross_sim.policy.scene import Scene
from albatross_sim.progress import Progress, silent
from albatross_sim.report.pages import write_run_report
from albatross_sim.runs import run as layout
from albatross_sim.runs.boardings import write_boardings
from albatross_sim.runs.run import Run
from albatross_sim.runs.writing import PartWriter, Tally, begin_run, with_all_files
from albatross_sim.storage.geoparquet import LINKS_FILE
from albatross_sim.storage.outputs import new_folder, write_json

# Those who share the car parks are in memory at once.
MOST_COMPETITORS = 1_000_000


def _require_executable(run: Run, folder: Path, settings: ExecutionSettings, policy: Policy) -> None:
    if "execution" in run.about:
        raise InputError(f"{run.folder} has already been executed. Name the planned run that it came from.")
    if run.folder.resolve().is_relative_to(folder.resolve()):
        raise InputError(f"Writing to {folder} would replace the planned run. Name another folder.")
    for number, lever in enumerate(policy.levers):
        if not isinstance(lever, ParkingSpaces):
            raise policy.refusal(number, "it changes plans, and these are made. Give it to simulate instead.")
        if not settings.parking:
            raise policy.refusal(number, "parking is set to be unlimited. Leave out that setting or this lever.")


def _require_room(run: Run, spaces: np.ndarray) -> None:
    counts, limited, competitors = run.about["counts"], run.zones["zone_id"][np.isfinite(spaces)], 0
    for part in run.parts() if counts["persons"] > MOST_COMPETITORS and len(limited) else ():
        competitors += competing(part, part.table("persons", ["household_id"])["household_id"], limited).sum()
    if competitors > MOST_COMPETITORS:
        sample = int(0.95 * counts["households"] * MOST_COMPETITORS / competitors)
        raise InputError(
            f"In {run.folder}, the households that visit a zone with limited parking have {competitors:,} persons, and "
            f"at most {MOST_COMPETITORS:,} can share the car parks. Simulate a sample, such as --households "
            f"{sample}: its weights scale the parking to match."
        )


def _write_days(
    draft: Path, run: Run, scene: Scene, spaces: np.ndarray, settings: ExecutionSettings, seed: int, progress: Progress
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Returns what the tables add to the run's description, and the summary of the execution."""
    roster, summary, limited = run.roster, Summary(settings.late_after), run.zones["zone_id"][np.isfinite(spaces)]

    def read() -> Iterator[tuple[PlannedPart, np.ndarray]]:
        for part, region in zip(run.parts(), roster.load_all(), strict=True):
            planned = PlannedPart.read(part, region, scene, run.about["seed"])
            yield planned, competing(part, region.households["household_id"], limited)[planned.people.household]

    def tallies(tables: ExecutionTables) -> Iterator[Tally]:
        for number, part in enumerate(played_parts(read, scene, spaces, settings, seed, progress)):
            planned, results = part.planned, results_of(part.stops)
            tables.add(part, results)
            summary.add(part, results)
            writer = PartWriter.of(draft, roster, DetourTariff.of(scene.tariff, part.stops))
            yield writer.write(number, planned.region, planned.people, realised_days(planned.days, results))
            progress("Writing the days", number + 1, len(roster.parts))

    hashes = begin_run(draft, scene.model, roster)
    with ExecutionTables(draft, roster.zones["zone_id"], spaces, run.vocabulary.day_start) as tables:
        about = PartWriter.of(draft, roster, scene.tariff).sum_up(roster.zones, scene, tallies(tables))
        tables.finish()
    about["input_hashes"] |= hashes
    return about, summary.to_dict()


def execute(
    run: Run,
    folder: Path | str,
    *,
    seed: int | None = None,
    settings: ExecutionSettings | None = None,
    policy: Policy | None = None,
    report: bool = True,
    progress: Progress = silent,
) -> Run:
    """Play a run's days out with delays, shared vehicles and full car parks, and write what happened as a run.

    Parameters
    ----------
    run
        The planned days.
    folder
        A new folder, or that of another earlier run.
    seed
        The seed of the delays. The default is the run's.
    settings
        How large the delays are, and how people cope with them.
    policy
        Levers that change parking spaces, after the run's own. No other kind is allowed.
    report
        Whether to write `report.html`, and the boardings of a run with a timetable.
    progress
        A function that is called with the name of each task, how much of it is done and its total.

    Returns
    -------
    Run
        The days as they turned out. Beside the usual tables, it has "events", "lateness" and "parking".

    Examples
    --------
    >>> played = albatross.execute(run, "played", settings=albatross.ExecutionSettings(delay=0.3))
    >>> print(played.table("lateness")["minutes_late"].max() > 0)
    True
    """
    settings, policy = settings or ExecutionSettings(), policy or Policy()
    seed = run.about["seed"] if seed is None else seed
    _require_executable(run, Path(folder), settings, policy)
    both_policies = run.policy + policy
    spaces = parking_spaces(both_policies, run.zones) if settings.parking else np.full(len(run.zones), np.nan)
    _require_room(run, spaces)
    with new_folder(folder, "run") as draft:
        progress("Reading the plans")
        roster, scene = run.roster, run.scene()
        written, summary = _write_days(draft, run, scene, spaces, settings, seed, progress)
        if (run.folder / LINKS_FILE).is_file():
            shutil.copyfile(run.folder / LINKS_FILE, draft / LINKS_FILE)

        limits = {"zones_with_limited_parking": int(np.isfinite(spaces).sum())}
        about = run.about | {
            "format_version": layout.FORMAT_VERSION,
            "version": __version__,
            "planned_by": layout.release_that_planned(run.about),
            "policy": both_policies.to_list(),
            "levers": [lever.described(run.model.prices.currency) for lever in both_policies.levers],
            "input_hashes": written["input_hashes"],
            "counts": run.about["counts"] | written["counts"],
            "execution": {"settings": settings.model_dump(), "seed": seed} | summary | limits,
            "files": written["files"],
        }
        about.pop("transit", None)
        about = with_all_files(about | (write_boardings(scene, roster, draft) if report else {}), draft)
        write_json(draft / layout.ABOUT_FILE, about)
        if report:
            write_run_report(Run(draft, about, run.model), draft / layout.REPORT_FILE)
    return Run(Path(folder), about, run.model)
