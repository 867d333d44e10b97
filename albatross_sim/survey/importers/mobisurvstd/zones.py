"""Choosing the zones of a survey: the user's, the survey's own, or a grid over its coordinates."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from albatross_sim.errors import InputError
from albatross_sim.storage.geoparquet import GEOMETRY
from albatross_sim.survey.checks.references import MOST_ZONES, check_located
from albatross_sim.survey.importers.mobisurvstd.places import LEVELS, POINT, by_id, by_point, of_kind
from albatross_sim.survey.zone_files import GIS_SUFFIXES, read_zones
from albatross_sim.tables.files import find_file, find_table, frame_table, likely_rows
from albatross_sim.tables.problems import Problems, Table
from albatross_sim.vocabulary import Vocabulary

# Zones will do if they hold this share of the homes.
ENOUGH_HOMES = 0.9
KM_IN_A_DEGREE = 111.2
# The travel matrices grow with the square of this.
MOST_CELLS = 3000


def _are_enough(found: pd.Series) -> bool:
    return bool(found.notna().mean() >= ENOUGH_HOMES)


def _what_to_give(homes: pd.DataFrame) -> str:
    """Empty if nothing would help."""
    kinds = [
        f"its {name} (such as {homes[level].dropna().iloc[0]})"
        for level, name in LEVELS.items()
        if _are_enough(homes[level])
    ]
    files = [f"a table of zone_id, lon and lat, or a GIS file, that lists {' or '.join(kinds)}"] if kinds else []
    return ", or ".join(files + ["a GIS file of polygons that cover the homes"] * _are_enough(homes["lng"]))


def _given(path: Path, homes: pd.DataFrame, vocabulary: Vocabulary) -> tuple[Table, str | None]:
    zones, problems = read_zones(path, vocabulary=vocabulary), Problems()
    check_located(zones, problems)
    problems.raise_if_any()
    # Points come first, because zones numbered from 1 would match the draw zones by accident.
    if _are_enough(by_point(homes, zones.frame)):
        return zones, None
    found = {level: by_id(homes, zones.frame, level) for level in LEVELS}
    level = max(found, key=lambda level: found[level].count())
    if not _are_enough(found[level]):
        raise InputError(
            f"{path}, column zone_id: these zones hold only {found[level].count():,} of the survey's {len(homes):,} "
            f"homes. Give {_what_to_give(homes)}."
        )
    return zones, level


def _own(path: Path, level: str, vocabulary: Vocabulary) -> Table:
    zones = read_zones(path, id_column=f"{level}_id", vocabulary=vocabulary)
    # The other columns count the survey's own trips and people.
    kept = zones.frame.rename(columns={"draw_zone_id": "district"})
    return replace(zones, frame=kept.filter(["zone_id", "lon", "lat", "district", GEOMETRY]))


def _grid(places: pd.DataFrame, source: str) -> Table:
    """The squares that hold a place, within the outline of the places that are known to be in the survey's area."""
    import shapely

    places = places.dropna(subset=POINT)
    stretch = np.array([np.cos(np.radians(places["lat"].median())), 1.0]) * KM_IN_A_DEGREE
    km = places[POINT].to_numpy() * stretch
    outline = shapely.multipoints(km[places["is_inside"].to_numpy()]).convex_hull.buffer(1)
    km, side = km[shapely.contains_xy(outline, *km.T)], 1
    while len(cells := np.unique(km // side, axis=0).astype(int)) > MOST_CELLS:
        side += 1
    squares = shapely.box(*(cells * side / stretch).T, *((cells + 1) * side / stretch).T)
    frame = pd.DataFrame((cells + 0.5) * side / stretch, columns=["lon", "lat"])
    frame = frame.assign(zone_id=[f"x{x}y{y}" for x, y in cells], **{GEOMETRY: shapely.to_wkb(squares)})
    return replace(frame_table(frame, source), notes={f"zones made as squares of {side} km": len(frame)})


def choose_zones(
    folder: Path, zones_file: Path | None, places: pd.DataFrame, vocabulary: Vocabulary
) -> tuple[Table, str | None]:
    """The zones, and the level whose ids they have. With no level, places are found by their coordinates alone."""
    homes = of_kind(places, "home")
    if not _what_to_give(homes):
        raise InputError(
            f"{folder / 'households.parquet'} gives no zone, municipality or coordinates for over a tenth of the "
            "homes, so they cannot be put in zones. Use a local survey: the national one (EMP) has no such places."
        )
    if path := zones_file or find_table(folder, "zones") or find_file(folder, "zones", GIS_SUFFIXES):
        return _given(path, homes, vocabulary)
    for level in ("detailed_zone", "draw_zone"):
        path = folder / f"{level}s.geo.parquet"
        if path.exists() and likely_rows(path) <= MOST_ZONES:
            zones = _own(path, level, vocabulary)
            if _are_enough(by_id(homes, zones.frame, level).fillna(by_point(homes, zones.frame))):
                return zones, level
    if _are_enough(homes["lng"]):
        return _grid(places, f"The grid made for {folder}"), None
    raise InputError(
        f"{folder} does not say where the survey's zones are. Give --zones, or put zones.csv in the folder: "
        f"{_what_to_give(homes)}. Leading zeros do not matter."
    )
