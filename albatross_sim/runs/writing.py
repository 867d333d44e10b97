"""Writing a RUN folder: what it was made from, a part for each chunk, and then what sums them up."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from albatross_sim.region.tariff import Tariff
from albatross_sim.runs import run as layout
from albatross_sim.runs.od import OdTotals, od_cells
from albatross_sim.runs.overview import write_overview
from albatross_sim.runs.tables import CHUNKED_TABLES, People, Tabulator, text_array, write_table
from albatross_sim.runs.totals import Totals
from albatross_sim.schedule.model import Model
from albatross_sim.schedule.model_file import save_model
from albatross_sim.survey.data import Region
from albatross_sim.survey.diaries import Diaries
from albatross_sim.survey.roster import Roster
from albatross_sim.survey.skim_files import write_skims

PEOPLE_TABLES = ("households", "persons")


@dataclass(frozen=True)
class Tally:
    """What a part adds to the run."""

    counts: Counter[str]
    assumed: Counter[str]
    hashes: dict[str, str]
    totals: Totals
    od_cells: np.ndarray


def _hash(content: Any) -> str:
    return hashlib.sha256(content).hexdigest()


def _file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def begin_run(folder: Path, model: Model, roster: Roster) -> dict[str, str]:
    """Keep what it takes to simulate the same people again. Returns the files' hashes."""
    inputs = folder / layout.INPUTS
    save_model(model, folder / layout.MODEL_FILE)
    roster.zones.to_parquet(inputs / "zones.parquet", index=False)
    if roster.skims:
        write_skims(roster.skims, roster.zones["zone_id"], inputs)
    if roster.usual_skims:
        (folder / layout.USUAL_SKIMS).mkdir()
        write_skims(roster.usual_skims, roster.zones["zone_id"], folder / layout.USUAL_SKIMS)
    hashes = {path.stem: _file_hash(path) for path in sorted(inputs.iterdir()) if path.is_file()}
    pd.DataFrame({"residents": roster.residents}).to_parquet(folder / layout.RESIDENTS_FILE)
    for parent, names in ((folder, CHUNKED_TABLES), (inputs, PEOPLE_TABLES)):
        for name in names:
            (parent / f"{name}.parquet").mkdir()
    return hashes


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
        file, hashes = f"part-{number:09d}.parquet", {}
        for name in PEOPLE_TABLES:
            content = region.tables()[name].to_parquet(index=False)
            (self.folder / layout.INPUTS / f"{name}.parquet" / file).write_bytes(content)
            hashes[name] = _hash(content)
        tables = Tabulator(self.zone_ids, self.tariff).tables(days, people)
        for name, table in tables.items():
            write_table(table, self.folder / f"{name}.parquet" / file)
        modelled = int(people.modelled.sum())
        counts = Counter(
            persons=len(days), modelled=modelled, not_modelled=len(days) - modelled, households=len(region.households),
            stayed_home=int(people.modelled[days.lengths == 1].sum()),
        )  # fmt: skip
        counts.update({name: len(table) for name, table in tables.items()})
        by_trip = (tables["trips"][name].to_numpy() for name in ("distance_km", "cost", "charge"))
        totals = Totals.of(days, len(self.zone_ids), people.weight, *by_trip)
        cells = od_cells(days, people.weight, len(self.zone_ids), self.largest_weight)
        return Tally(counts, Counter(), hashes, totals, cells)

    def sum_up(self, zones: pd.DataFrame, tallies: Iterable[Tally]) -> dict[str, dict[str, Any]]:
        """Write the tables that cover all the parts. Returns their counts, assumptions and hashes."""
        od, totals = OdTotals(self.zone_ids, self.largest_weight, self.folder), Totals.zeros(len(zones))
        counts, assumed, hashes = Counter[str](), Counter[str](), dict.fromkeys(PEOPLE_TABLES, "")
        for tally in tallies:
            od.add(tally.od_cells)
            totals += tally.totals
            counts.update(tally.counts)
            assumed.update(tally.assumed)
            hashes = {name: _hash((so_far + tally.hashes[name]).encode()) for name, so_far in hashes.items()}
        od.write()
        write_overview(zones, totals, self.folder)
        return {"input_hashes": hashes, "counts": dict(counts), "assumed": dict(sorted(assumed.items()))}
