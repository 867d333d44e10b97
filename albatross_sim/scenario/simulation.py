"""Simulating a region on all cores, into a RUN folder."""

import hashlib
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa

from albatross_sim import __version__
from albatross_sim.errors import InputError, suggestion
from albatross_sim.outputs import new_folder, write_json
from albatross_sim.parallel import available_cores, in_threads
from albatross_sim.progress import Progress, silent
from albatross_sim.region.shapes import with_checked_shapes
from albatross_sim.runs import run as layout
from albatross_sim.runs.od import OdTotals
from albatross_sim.runs.overview import write_overview
from albatross_sim.runs.run import Run
from albatross_sim.runs.tables import CHUNKED_TABLES, People, Tabulator, write_table
from albatross_sim.runs.totals import Totals
from albatross_sim.schedule.compiling import announce_compilation
from albatross_sim.schedule.model import Model
from albatross_sim.schedule.model_file import save_model
from albatross_sim.schedule.population import CHUNK_HOUSEHOLDS
from albatross_sim.schedule.simulator import Simulator, make_simulator
from albatross_sim.schedule.state import NONE
from albatross_sim.schedule.trace import Trace, trace_household
from albatross_sim.schedule.world import parking_costs
from albatross_sim.survey.data import Region, Survey
from albatross_sim.survey.folders import REGION_TABLES
from albatross_sim.survey.sampling import draw_households

Skeleton = Literal["generated", "observed"]
SKELETONS = ("generated", "observed")


def _text(ids: pd.Series) -> pa.Array:
    return pa.chunked_array(pa.array(ids, pa.string())).combine_chunks()


def _people_to_simulate(region: Region, seed: int, households: int | None, skeleton: str) -> Region:
    if skeleton not in SKELETONS:
        raise InputError(f"There is no skeleton '{skeleton}'. {suggestion(skeleton, SKELETONS)}")
    if skeleton == "observed" and not isinstance(region, Survey):
        raise InputError("An observed skeleton comes from diaries. Give a survey, with its trips table.")
    if skeleton == "observed" and households is not None:
        raise InputError("Drawn households have no diaries. Use an observed skeleton or draw them, not both.")
    return region if households is None else draw_households(region, households, seed)


@dataclass(frozen=True)
class _ChunkWriter:
    simulator: Simulator
    region: Region
    tabulator: Tabulator
    od: OdTotals
    folder: Path

    def _people(self, households: range) -> People:
        population = self.simulator.population
        members = population.members(households)
        rows, modelled = population.rows[members], population.persons["plans_a_day"][members] == 1
        sizes = np.diff(population.first_member[households.start : households.stop + 1])
        return People(
            person_ids=_text(self.region.persons["person_id"].iloc[members]).take(rows - members.start),
            household_ids=_text(self.region.households["household_id"].iloc[households.start : households.stop]),
            household=np.repeat(np.arange(len(households)), sizes),
            day=population.days[members],
            weight=self.region.persons["weight"].to_numpy()[rows] * modelled,
            modelled=modelled,
        )

    def __call__(self, households: range) -> tuple[Counter[str], np.ndarray, Totals]:
        days, people = self.simulator.days(households), self._people(households)
        counts = Counter(households=len(households), stayed_home=int(people.modelled[days.lengths == 1].sum()))
        tables = self.tabulator.tables(days, people)
        for name, table in tables.items():
            write_table(table, self.folder / f"{name}.parquet" / f"part-{households.start:09d}.parquet")
            counts[name] = len(table)
        km, cost = (tables["trips"][name].to_numpy() for name in ("distance_km", "cost"))
        totals = Totals.of(days, len(self.region.zones), people.weight, km, cost)
        return counts, self.od.cells(days, people.weight), totals


def _store_inputs(model: Model, region: Region, folder: Path) -> dict[str, str]:
    """Keep what `evaluate` needs to simulate the same people again. Returns the files' hashes."""
    save_model(model, folder / layout.MODEL_FILE)
    for name in REGION_TABLES:
        region.tables()[name].to_parquet(folder / layout.INPUTS / f"{name}.parquet", index=False)
    return {
        path.stem: hashlib.sha256(path.read_bytes()).hexdigest() for path in sorted((folder / layout.INPUTS).iterdir())
    }


def _person_counts(simulator: Simulator) -> dict[str, int]:
    persons = simulator.population.persons
    modelled = persons["plans_a_day"] == 1
    counts = {"persons": len(persons), "modelled": modelled.sum(), "not_modelled": (~modelled).sum()}
    if simulator.driver.skeleton_diaries is not None:
        has_diary = persons["diary_end"] > persons["diary_first"]
        counts["skeletons_observed"] = (modelled & has_diary).sum()
        counts["skeletons_incomplete"] = (persons["lost"] != NONE).sum()
    return {name: int(count) for name, count in counts.items()}


def simulate(
    model: Model,
    region: Region,
    folder: Path | str,
    *,
    seed: int = 0,
    households: int | None = None,
    skeleton: Skeleton = "generated",
    workers: int | None = None,
    chunk_size: int | None = None,
    progress: Progress = silent,
) -> Run:
    """Give every person in the region one day, and write the run to `folder`.

    `households` first draws that many households by weight. `skeleton="observed"` takes the fixed
    activities from a survey's diaries. The tables depend on the seed, and not on `workers` or
    `chunk_size`, the households in a chunk.
    """
    if any(count is not None and count < 1 for count in (workers, chunk_size)):
        raise InputError("The numbers of workers and of households in a chunk must be 1 or more.")
    region = replace(region, zones=with_checked_shapes(region.zones))
    people = _people_to_simulate(region, seed, households, skeleton)
    with new_folder(folder, "run") as draft:
        hashes = _store_inputs(model, people, draft)
        attraction = model.attraction_in(region)
        world = model.world(region.zones, attraction)
        simulator = make_simulator(model, world, people, seed, skeleton == "observed")
        zone_ids = _text(region.zones["zone_id"])
        parking = parking_costs(region.zones)
        od = OdTotals(zone_ids, people.persons["weight"].max())
        writer = _ChunkWriter(simulator, people, Tabulator(zone_ids, world.km, parking, model.prices), od, draft)
        for name in CHUNKED_TABLES:
            (draft / f"{name}.parquet").mkdir()

        announce_compilation(progress)
        simulator.days(range(1))
        counts: Counter[str] = Counter()
        totals = Totals.zeros(len(region.zones))
        progress("Simulating households", 0, len(people.households))
        chunks = simulator.population.chunks(chunk_size or CHUNK_HOUSEHOLDS)
        for done, cells, sums in in_threads(writer, chunks, workers or available_cores()):
            counts.update(done)
            od.add(cells)
            totals += sums
            progress("Simulating households", counts["households"], len(people.households))
        write_table(od.table(), draft / "od.parquet")
        write_overview(region.zones, totals, draft)

        about: dict[str, Any] = {
            "format_version": layout.FORMAT_VERSION,
            "version": __version__,
            "seed": seed,
            "settings": {"skeleton": skeleton, "households": households},
            "input_hashes": hashes,
            "counts": _person_counts(simulator) | dict(counts),
            "youngest_age_modelled": model.typical.youngest_age,
            "assumed": simulator.population.assumed,
            "attraction": attraction.sources,
            "population": attraction.population,
            "opening_hours": model.habits.opening_hours,
            "shortest_minutes": model.habits.shortest_by_activity(),
            "model_credit": model.about.get("credit", ""),
        }
        write_json(draft / layout.ABOUT_FILE, about)
    return Run(Path(folder), about, model)


def trace(
    model: Model,
    region: Region,
    household_id: str,
    *,
    seed: int = 0,
    households: int | None = None,
    skeleton: Skeleton = "generated",
    progress: Progress = silent,
) -> Trace:
    """Every decision that `simulate` makes for one household, given the same arguments."""
    people = _people_to_simulate(region, seed, households, skeleton)
    one = people.subset([household_id])
    if one.households.empty:
        example = people.households["household_id"].iloc[0]
        raise InputError(f"There is no household '{household_id}' to trace. Give an id such as '{example}'.")
    announce_compilation(progress)
    world = model.world(region.zones, model.attraction_in(region))
    return trace_household(make_simulator(model, world, one, seed, skeleton == "observed"), one)
