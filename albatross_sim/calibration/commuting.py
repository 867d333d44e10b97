"""Fitting the workplaces that a model draws to a table of commuting flows."""

from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from albatross_sim.model.commuters import sample_without_places
from albatross_sim.model.model import Model
from albatross_sim.population.stored import StoredRegion
from albatross_sim.region.affinities import MOST_DISTRICTS, PURPOSES, Affinities
from albatross_sim.runner.job import plan_job
from albatross_sim.survey.checks.references import loosely
from albatross_sim.survey.data import Region, codes
from albatross_sim.tables.cells import Id, Number
from albatross_sim.tables.columns import Column, parse_columns
from albatross_sim.tables.files import frame_table, read_table
from albatross_sim.tables.grid import header_key
from albatross_sim.tables.problems import Problems, Table
from albatross_sim.training.affinities import fitted_affinities
from albatross_sim.vocabulary import OUTSIDE

ENDS = ["origin", "destination"]
COLUMNS = dict.fromkeys(ENDS, Column(Id(), required=True)) | {"workers": Column(Number(), required=True)}
GivenFlows: TypeAlias = Path | str | pd.DataFrame


def _doubting_points(table: Table) -> Table:
    """Beside a whole number of workers, 12.500 may be thousands, even in a format that has decimal points."""
    cells = table.frame.loc[:, [header_key(name) == "workers" for name in table.frame]]
    has_whole = any(own.astype("str").str.fullmatch(r"[1-9]\d*").any() for _, own in cells.items())
    return replace(table, decimal_mark=None) if has_whole else table


def _kind_of_place(ids: pd.Series, zones: pd.DataFrame) -> str:
    """The column of the zones that the ids come from.

    Zones and districts may both be numbered from 1. A stray code such as 99 must not then turn districts into zones.
    """
    named, known = set(ids), {column: set(zones[column]) for column in ("district", "zone_id")}
    likeness = {column: len(named & own) / len(named | own) for column, own in known.items()}
    if max(likeness.values()) > 0.5:
        return max(likeness, key=likeness.__getitem__)
    return max(known, key=lambda column: len(named & known[column]))


def _check_known(source: str, ids: pd.Series, places: pd.Index, kind: str, problems: Problems) -> None:
    unknown, fault = ids[~ids.isin(places)], f"is no {kind} of the region"
    twins = loosely(unknown).map(dict(zip(loosely(places.to_series()), places, strict=True))).dropna()
    if len(twins):
        cure = f"Write '{twins.iloc[0]}'. Ids are text, so their letter case and leading zeros count."
        problems.add(source, str(ids.name), unknown[twins.index], fault, cure, variant="twin")
    cure = f"Use the ids of the zones or of the districts throughout, such as '{places[0]}', or else {OUTSIDE}."
    problems.add(source, str(ids.name), unknown.drop(twins.index), fault, cure)


def read_flows(given: GivenFlows, zones: pd.DataFrame) -> tuple[pd.DataFrame, np.ndarray]:
    """The zones, with the table's places as their `district`; and the workers as [home, place of work]."""
    table = frame_table(given, "The flows") if isinstance(given, pd.DataFrame) else read_table(Path(given), COLUMNS)
    problems = Problems()
    rows = parse_columns(_doubting_points(table), COLUMNS, problems)
    problems.raise_if_any()
    # How many work outside the area is for the model's own facets to say.
    own_names = {*zones["zone_id"], *zones["district"]}
    for end in ENDS:
        rows = rows[(rows[end].str.lower() != OUTSIDE) | rows[end].isin(own_names)]
    column = _kind_of_place(pd.concat([rows[end] for end in ENDS]), zones)
    places, kind = zones[column].factorize(sort=True)[1], column.removesuffix("_id")
    for end in ENDS:
        _check_known(table.source, rows[end], places, kind, problems)
    if len(places) > MOST_DISTRICTS:
        problems.add_whole(table.source, f"is among over {MOST_DISTRICTS:,} {kind}s", "Sum it to larger districts.")
    if not rows["workers"].any():
        problems.add_whole(table.source, "has no workers within the area", "Add a row for each pair of places.")
    problems.raise_if_any()
    flows = np.zeros((len(places), len(places)))
    np.add.at(flows, tuple(codes(rows[end], places) for end in ENDS), rows["workers"])
    return zones.assign(district=zones[column]), flows


def fit_commuting(model: Model, region: Region | StoredRegion, flows: GivenFlows) -> Model:
    """Give a copy of the model whose workers are drawn to their workplaces as in a table, such as a census has.

    Parameters
    ----------
    model
        The model to start from.
    region
        The region that the table describes.
    flows
        A table, or the path of one, with the columns origin, destination and workers. The first two are all districts
        or all zones. A pair that it lacks has nobody, unless it lacks the origin altogether.

    Returns
    -------
    Model
        The same model with other affinities between districts.

    Examples
    --------
    >>> flows = pd.DataFrame({"origin": ["Z012"], "destination": ["Z011"], "workers": [500]})
    >>> albatross.fit_commuting(model, town, flows).affinities.factors.shape
    (4, 12, 12)
    """
    zones, workers = read_flows(flows, region.zones)
    job, start = plan_job(model, region, usual_places="free"), Affinities.even(zones)
    if earlier := model.affinities:
        known = earlier.by_zone(zones)
        first = np.unique(zones["district"].factorize(sort=True)[0], return_index=True)[1]
        start = replace(start, factors=known.factors[:, known.group_of[first]][:, :, first])
    scene, (sample, _) = job.scene, sample_without_places(job.scene.model, job.roster.load_all(), len(zones))
    # The table may hold shares, or a sample.
    observed = workers / min(workers[workers > 0].min(), 1) * (PURPOSES == 0)[:, None, None]
    landscape = scene.model.landscape(job.roster)
    return replace(
        model, affinities=fitted_affinities(scene.model, landscape, scene.attraction, sample, start, observed)
    )
