"""Checking the columns that a model's modes and activities need, in a region whose own vocabulary lacks them."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import pandas as pd

from albatross_sim.population.stored import Shelf, StoredRegion
from albatross_sim.survey.assembly import REGION_TABLES
from albatross_sim.survey.checks.whole_tables import Review
from albatross_sim.survey.data import Region
from albatross_sim.survey.schema import own_vehicle_columns, schema_for
from albatross_sim.tables.columns import Column, parse_columns
from albatross_sim.tables.grid import header_key
from albatross_sim.tables.ids import positions
from albatross_sim.tables.problems import Problems, Table
from albatross_sim.vocabulary import Vocabulary

ID_COLUMNS = {"zones": "zone_id", "households": "household_id", "persons": "person_id"}


def _unread(name: str, known: Vocabulary, wanted: Vocabulary) -> dict[str, Column]:
    columns = schema_for(wanted)[name].items()
    return {header: column for header, column in columns if header not in schema_for(known)[name]}


def _parsed(frame: pd.DataFrame, known: Vocabulary, review: Review, problems: Problems) -> pd.DataFrame:
    """The rows are sorted by now, so a fault names the row's id."""
    table = Table(review.source, frame.set_axis(frame[ID_COLUMNS[review.name]]), decimal_mark=None)
    columns, headers = _unread(review.name, known, review.vocabulary), set(map(header_key, frame))
    for header in own_vehicle_columns(review.vocabulary):
        if header in columns and header_key(header) in headers:
            columns[header] = replace(columns[header], required=True)
    parsed = parse_columns(table, columns, problems)
    reviewed = table.frame.filter(known.licence_columns).join(parsed.dropna(axis=1, how="all"))
    review.add(replace(table, frame=reviewed), problems)
    return frame.assign(**{str(header): cells.array for header, cells in parsed.items()})


def with_model_columns(region: Region | StoredRegion, vocabulary: Vocabulary) -> Region | StoredRegion:
    """The region with the vehicles, licences and sizes of a model's `vocabulary` parsed and checked.

    Reading the region took them for the user's own columns, and left them as they were written.
    """
    known, problems = region.vocabulary, Problems()
    names = [name for name in REGION_TABLES if _unread(name, known, vocabulary)]
    reviews = {name: Review(name, f"The region's table {name}", vocabulary) for name in names}

    def parsed(tables: dict[str, pd.DataFrame]) -> dict[str, Any]:
        return {name: _parsed(tables[name], known, reviews[name], problems) for name in names if name in tables}

    def shelved_again(stored: StoredRegion) -> Iterator[Shelf]:
        stops = [*(shelf.start for shelf in stored.shelves[1:]), stored.headcount.households]
        scratch = Path(mkdtemp(dir=stored.shelves[0].folder.parent))
        for shelf, stop in zip(stored.shelves, stops, strict=True):
            people = stored.part(shelf.start, stop)()
            people = replace(people, **parsed({"households": people.households, "persons": people.persons}))
            shelf = Shelf(scratch / shelf.folder.name, shelf.start)
            shelf.write(people, positions(people.persons["household_id"], people.households["household_id"]))
            yield shelf

    if isinstance(region, StoredRegion):
        shelves = list(shelved_again(region)) if set(names) - {"zones"} else region.shelves
        region = replace(region, shelves=shelves, **parsed({"zones": region.zones}))
    else:
        region = replace(region, **parsed(region.tables()))
    for review in reviews.values():
        review.judge(problems)
    problems.raise_if_any()
    return region
