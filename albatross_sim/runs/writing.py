"""Writing a RUN folder: what it was made from, a part for each chunk, and then what sums them up."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from albatross_sim.model.file import save_model
from albatross_sim.model.model import Model
from albatross_sim.policy.scene import Scene
from albatross_sim.population.roster import Roster
from albatross_sim.region.skim_files.files import write_skims
from albatross_sim.region.tariff import Tariff
from albatross_sim.runs import run as layout
from albatross_sim.runs.accessibility import job_access
from albatross_sim.runs.columns import needed_columns
from albatross_sim.runs.completeness import PART_FOLDERS, PEOPLE_TABLES
from albatross_sim.runs.od import OdTotals, od_cells
from albatross_sim.runs.overview import write_overview
from albatross_sim.runs.tables import People, Tabulator, text_array, write_table
from albatross_sim.runs.totals import TRIP_AMOUNTS, Totals
from albatross_sim.runs.written_parts import reread
from albatross_sim.storage.checksums import checksum
from albatross_sim.storage.outputs import checksums_in
from albatross_sim.survey.data import Region
from albatross_sim.survey.diaries import Diaries
from albatross_sim.survey.vocabulary_file import write_vocabulary
from albatross_sim.transit.files import write_timetable
from albatross_sim.vocabulary import Vocabulary

# Contents, by name within the run.
Files = dict[str, bytes]


@dataclass(frozen=True)
class Tally:
    """What a part adds to the run."""

    counts: Counter[str]
    assumed: Counter[str]
    hashes: dict[str, str]
    checksums: dict[str, str]
    totals: Totals
    od_cells: np.ndarray


def _hash(content: Any) -> str:
    return hashlib.sha256(content).hexdigest()


def checksums_of(files: Files) -> dict[str, str]:
    return {name: checksum([content]) for name, content in files.items()}


def _file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def begin_run(folder: Path, model: Model, roster: Roster) -> dict[str, str]:
    """Keep what it takes to simulate the same people again. Returns the files' hashes."""
    inputs = folder / layout.INPUTS
    save_model(model, folder / layout.MODEL_FILE)
    needed_columns("zones", roster.zones, model.vocabulary).to_parquet(inputs / "zones.parquet", index=False)
    if roster.skims:
        write_skims(roster.skims, roster.zones["zone_id"], inputs)
    if roster.usual_skims:
        (folder / layout.USUAL_SKIMS).mkdir()
        write_skims(roster.usual_skims, roster.zones["zone_id"], folder / layout.USUAL_SKIMS)
    hashes = {path.stem: _file_hash(path) for path in sorted(inputs.iterdir()) if path.is_file()}
    if roster.timetable:
        write_timetable(roster.timetable, inputs)
    if roster.usual_timetable and roster.usual_timetable is not roster.timetable:
        (folder / layout.USUAL_SKIMS).mkdir(exist_ok=True)
        write_timetable(roster.usual_timetable, folder / layout.USUAL_SKIMS)
    write_vocabulary(model.vocabulary, inputs)
    prices = {} if roster.shadow_prices is None else dict(zip(layout.SHADOW_PRICES, roster.shadow_prices, strict=True))
    pd.DataFrame({"residents": roster.residents} | prices).to_parquet(folder / layout.RESIDENTS_FILE)
    for name in PART_FOLDERS.values():
        (folder / name).mkdir()
    return hashes


def with_all_files(about: dict[str, Any], folder: Path) -> dict[str, Any]:
    """`about` has the checksums of the parts, which may be on a store. This adds the rest, and puts them last."""
    files = about["files"] | checksums_in(folder, but=about["files"])
    return {key: value for key, value in about.items() if key != "files"} | {"files": dict(sorted(files.items()))}


def part_files(number: int) -> dict[str, str]:
    """By table."""
    return {table: f"{folder}/{layout.part_name(number)}" for table, folder in PART_FOLDERS.items()}


def frame_bytes(frame: pd.DataFrame) -> bytes:
    sink, table = pa.BufferOutputStream(), pa.Table.from_pandas(frame, preserve_index=False, nthreads=1)
    # Ids hardly repeat.
    coded = [name for name in table.column_names if not name.endswith("_id")]
    pq.write_table(table, sink, use_dictionary=coded, write_statistics=False)
    return sink.getvalue().to_pybytes()


def _table_bytes(table: pa.Table) -> bytes:
    write_table(table, sink := pa.BufferOutputStream())
    return sink.getvalue().to_pybytes()


def people_files(number: int, region: Region, vocabulary: Vocabulary) -> tuple[Files, dict[str, str]]:
    """A part's households and persons, and their hashes by table."""
    tables, names = region.tables(), part_files(number)
    contents = {name: frame_bytes(needed_columns(name, tables[name], vocabulary)) for name in PEOPLE_TABLES}
    hashes = {table: _hash(content) for table, content in contents.items()}
    return {names[table]: content for table, content in contents.items()}, hashes


@dataclass(frozen=True)
class PartEncoder:
    zone_ids: pa.Array
    tariff: Tariff
    largest_weight: float

    def encode(self, number: int, households: int, people: People, days: Diaries) -> tuple[Files, Tally]:
        """The trips, activities and tours of a part, and their tally, which has no hashes or checksums yet."""
        tables, names = Tabulator(self.zone_ids, self.tariff).tables(days, people), part_files(number)
        modelled = int(people.modelled.sum())
        counts = Counter(
            persons=len(days), modelled=modelled, not_modelled=len(days) - modelled, households=households,
            stayed_home=int(people.modelled[days.lengths == 1].sum()),
        )  # fmt: skip
        counts.update({name: len(table) for name, table in tables.items()})
        files = {names[name]: _table_bytes(table) for name, table in tables.items()}
        return files, Tally(counts, Counter(), {}, {}, *self._sums(days, people.weight, people.home, tables["trips"]))

    def sums_again(self, number: int, files: Files, region: Region) -> tuple[Totals, np.ndarray]:
        """The sums of the tally that came with these files."""
        names = part_files(number)
        activities, trips = files[names["activities"]], files[names["trips"]]
        return self._sums(*reread(activities, trips, region, self.tariff.vocabulary))

    def _sums(self, days: Diaries, weight: np.ndarray, home: np.ndarray, trips: pa.Table) -> tuple[Totals, np.ndarray]:
        zones, vocabulary = len(self.zone_ids), self.tariff.vocabulary
        totals = Totals.of(
            days, zones, vocabulary, weight, home, np.array([trips[name].to_numpy() for name in TRIP_AMOUNTS])
        )
        return totals, od_cells(days, weight, self.tariff.outside, vocabulary, self.largest_weight)


@dataclass(frozen=True)
class PartWriter:
    """Any thread may call `write`."""

    folder: Path
    zone_ids: pa.Array
    tariff: Tariff
    largest_weight: float

    @classmethod
    def of(cls, folder: Path, roster: Roster, tariff: Tariff) -> "PartWriter":
        return cls(folder, text_array(roster.zones["zone_id"]), tariff, roster.largest_weight)

    def write(self, number: int, region: Region, people: People, days: Diaries) -> Tally:
        files, hashes = people_files(number, region, self.tariff.vocabulary)
        encoder = PartEncoder(self.zone_ids, self.tariff, self.largest_weight)
        day_files, tally = encoder.encode(number, len(region.households), people, days)
        files |= day_files
        for name, content in files.items():
            (self.folder / name).write_bytes(content)
        return replace(tally, hashes=hashes, checksums=checksums_of(files))

    def sum_up(self, zones: pd.DataFrame, scene: Scene, tallies: Iterable[Tally]) -> dict[str, dict[str, Any]]:
        """Write the tables that cover all the parts. Returns their counts, assumptions, hashes and checksums."""
        vocabulary = self.tariff.vocabulary
        od = OdTotals(self.zone_ids, vocabulary, self.largest_weight, self.folder)
        totals = Totals.zeros(len(zones), vocabulary)
        counts, assumed, hashes = Counter[str](), Counter[str](), dict.fromkeys(PEOPLE_TABLES, "")
        files: dict[str, str] = {}
        for tally in tallies:
            files |= tally.checksums
            od.add(tally.od_cells)
            totals += tally.totals
            counts.update(tally.counts)
            assumed.update(tally.assumed)
            hashes = {name: _hash((so_far + tally.hashes[name]).encode()) for name, so_far in hashes.items()}
        od.write()
        write_overview(zones, totals, vocabulary, job_access(scene, zones), self.folder)
        return {
            "input_hashes": hashes,
            "counts": dict(counts),
            "assumed": dict(sorted(assumed.items())),
            "files": files,
        }
