"""What counts are held against: a run, or the folder of an assignment."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

import pandas as pd
import pyarrow as pa

from albatross_sim.errors import InputError
from albatross_sim.network.demand import period_hours
from albatross_sim.network.link_file import ASSIGNMENT_FILE
from albatross_sim.runs.overview import SUMMARY_FILE, WHOLE_REGION
from albatross_sim.runs.run import ABOUT_FILE, Run, read_run
from albatross_sim.storage.geoparquet import LINKS_FILE
from albatross_sim.storage.outputs import read_json
from albatross_sim.validation.boardings import Boardings
from albatross_sim.validation.cordons import Crossings
from albatross_sim.validation.gauge import Gauge
from albatross_sim.validation.links import LinkFlows
from albatross_sim.vocabulary import BUILT_IN

NO_ADDED_TRIPS = "The links carry only residents' cars, so expect them below counts that include freight and visitors."
UNSETTLED = "The traffic had not reached equilibrium, so the flows on links are provisional."


class LackError(Exception):
    """The source has nothing to hold a kind of count against. Its two arguments are why, and the cure."""


class RunSource:
    def __init__(self, run: Run) -> None:
        self._run, self.label, self.credit = run, run.store.label, run.about.get("model_credit", "")
        self.hours: Mapping[str, float] = period_hours(run.vocabulary.periods)
        self.period_labels = run.vocabulary.periods.labels

    @cached_property
    def _boardings(self) -> Boardings:
        run = self._run
        if not (run.folder / "boardings.parquet").is_file():
            cure = "Name a GTFS feed in a transit.toml in the region's folder, and simulate again."
            raise LackError(f"{self.label} was simulated without a timetable", cure)
        return Boardings(run.table("boardings"), run.table("stop_boardings"), run.vocabulary.main_mode("public").name)

    def _links(self) -> LinkFlows:
        run = self._run
        if not (run.folder / LINKS_FILE).is_file():
            cure = "Give its scenario a [network], or validate the folder of `albatross assign NETWORK RUN -o DIR`."
            raise LackError(f"{self.label} was simulated without roads", cure)
        feedback = run.about["feedback"]
        settings = feedback.get("settings", {})
        only_residents = not settings.get("added_trips") and settings.get("traffic_factor", 1) == 1
        warnings = [NO_ADDED_TRIPS] * only_residents + [UNSETTLED] * (not feedback["converged"])
        car = run.vocabulary.main_mode("drive").name
        return LinkFlows(run.table("links"), self.hours, feedback.get("busy_hours"), car, warnings)

    def gauge(self, kind: str) -> Gauge:
        if kind == "cordon":
            return Crossings(self._run.od, self._run.zones, self._run.vocabulary)
        return self._links() if kind == "link" else self._boardings

    def warnings(self) -> list[str]:
        run, warnings = self._run, []
        people = read_json(run.folder / SUMMARY_FILE)["people"]
        inhabitants = run.zones.reindex(columns=["population"])["population"].sum()
        if inhabitants and not WHOLE_REGION[0] <= people / inhabitants <= WHOLE_REGION[1]:
            warnings.append(
                f"The run stands for {people:,.0f} people, which is {people / inhabitants:.0%} of the zones' "
                "population, but counts see everybody. Check the weights."
            )
        if day := run.about["settings"].get("day"):
            warnings.append(f"The run's day is {day}, so the test is fair only if the counts are of that day too.")
        if levers := run.about["levers"]:
            warnings.append(f"The test is fair only if the run's levers held during the counts: {'; '.join(levers)}.")
        return warnings


class AssignmentSource:
    """Without periods it is of one hour, and `hours` is empty."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._about = folder, read_json(folder / ASSIGNMENT_FILE)
        self.label, self.credit = str(folder), ""
        # The first release had only the built-in periods, and did not note their lengths.
        usual = period_hours(BUILT_IN.periods) if "periods" in self._about else {}
        self.hours: Mapping[str, float] = self._about.get("period_hours", usual)
        self.period_labels = {name: BUILT_IN.periods.labels.get(name, name) for name in self.hours}

    def gauge(self, kind: str) -> Gauge:
        if kind != "link":
            cure = "Put these counts in a table of their own, and validate the run with it."
            raise LackError(f"{self.label} is an assignment, which has only links", cure)
        try:
            links = pd.read_parquet(self._folder / LINKS_FILE)
        except (OSError, pa.ArrowException) as error:
            raise InputError(f"{self._folder / LINKS_FILE} is missing or damaged ({error}). Assign again.") from error
        return LinkFlows(links, self.hours, self.hours, BUILT_IN.main_mode("drive").name, [])

    def warnings(self) -> list[str]:
        return [] if self._about["converged"] else [UNSETTLED]


Source = RunSource | AssignmentSource


def open_source(run: Run | Path | str) -> Source:
    if isinstance(run, Run):
        return RunSource(run)
    folder = Path(run)
    if (folder / ASSIGNMENT_FILE).is_file():
        return AssignmentSource(folder)
    if (folder / ABOUT_FILE).is_file():
        return RunSource(read_run(folder))
    within = ", ".join(sorted(str(path.parent) for path in folder.glob(f"*/{ABOUT_FILE}")))
    cure = f"Name a run within it: {within}" if within else "Name a folder that `simulate` or `assign` wrote."
    raise InputError(f"{folder} is neither a run nor an assignment. {cure}")
