"""Giving each point a zone: the polygon that it lies in, or its cell of a grid."""

import numpy as np
import pandas as pd

from albatross_sim.errors import InputError
from albatross_sim.storage.geoparquet import CRS, GEOMETRY
from albatross_sim.survey.checks.references import MOST_ZONES
from albatross_sim.survey.importers.mapping.points import points_in, projected
from albatross_sim.survey.importers.mapping.settings import Grid, Mapping
from albatross_sim.survey.importers.mapping.sources import Notes
from albatross_sim.survey.importers.mapping.tables import MappedTable
from albatross_sim.survey.schema import parse_table
from albatross_sim.tables.problems import Problems, Table
from albatross_sim.vocabulary import OUTSIDE, Vocabulary

HOMES = ("households", "home_zone")
# With more of a column's points outside than this, its coordinates are misread.
MOST_OUTSIDE = 0.9
FEWEST_JUDGED = 2


class Polygons:
    def __init__(self, zones: Table, vocabulary: Vocabulary) -> None:
        import shapely

        problems = Problems()
        frame = parse_table("zones", zones, problems, vocabulary).frame.sort_values("zone_id")
        problems.raise_if_any()
        shapes = shapely.from_wkb(frame[GEOMETRY].to_numpy(object, na_value=None)) if GEOMETRY in frame else []
        areas = np.nan_to_num(shapely.area(shapes))
        if not areas.any():
            raise InputError(
                f"{zones.source} has no polygons to put the coordinates in. Give a GIS file of the zones' outlines, "
                "or write a [grid] in place of [zones]."
            )
        # A point in several zones goes to the smallest, whatever the order of the file.
        order = np.argsort(areas, kind="stable")
        order = order[areas[order] > 0]
        self.ids, self.tree = np.append(frame["zone_id"].to_numpy()[order], OUTSIDE), shapely.STRtree(shapes[order])

    def zones_of(self, points: np.ndarray) -> np.ndarray:
        import shapely

        point, zone = self.tree.query(shapely.points(points), predicate="intersects")
        found = np.full(len(points), len(self.ids) - 1)
        np.minimum.at(found, point, zone)
        return self.ids[found]


class Cells:
    def __init__(self, grid: Grid, homes: np.ndarray) -> None:
        import pyproj
        from scipy.spatial import KDTree

        lon, lat = np.quantile(homes, 0.5, axis=0, method="lower")
        utm = (32601 if lat >= 0 else 32701) + int((lon + 180) // 6) % 60
        self.crs = pyproj.CRS(grid.crs or utm)
        units_in_a_km = 1000 / self.crs.axis_info[0].unit_conversion_factor
        self.side, self.reach = grid.cell_km * units_in_a_km, grid.reach_km * units_in_a_km
        homes = projected(homes, CRS, self.crs)
        self.homes = KDTree(homes[np.isfinite(homes).all(axis=1)])

    def zones_of(self, points: np.ndarray) -> np.ndarray:
        points = projected(points, CRS, self.crs)
        is_near = np.isfinite(points).all(axis=1)
        cells = np.floor(np.where(is_near[:, None], points, 0) / self.side)
        # Measured from the middle, so that a cell is inside or outside as a whole. A home's own cell is always inside.
        is_near &= self.homes.query((cells + 0.5) * self.side)[0] <= max(self.reach, self.side)
        return np.where(is_near, [f"x{x}_y{y}" for x, y in cells.astype(int).tolist()], OUTSIDE)

    def table(self, ids: pd.Series) -> Table:
        import shapely

        ids = ids[ids.str.fullmatch(r"x-?\d+_y-?\d+", na=False)].drop_duplicates().sort_values(ignore_index=True)
        if len(ids) > MOST_ZONES:
            raise InputError(
                f"The points lie in {len(ids):,} cells of the grid, and the limit is {MOST_ZONES:,} zones. "
                "Raise grid.cell_km."
            )
        x, y = ids.str.extract(r"x(.+)_y(.+)").to_numpy(float).T * self.side
        squares = shapely.to_wkb(shapely.box(x, y, x + self.side, y + self.side))
        return Table("the grid", pd.DataFrame({"zone_id": ids, GEOMETRY: squares}), crs=self.crs)


def _require_some_inside(table: Table, column: str, points: pd.DataFrame, is_outside: np.ndarray) -> None:
    if len(points) >= FEWEST_JUDGED and is_outside.mean() > MOST_OUTSIDE:
        lon, lat = points[is_outside].iloc[0]
        raise InputError(
            f"{table.source}, row {points.index[is_outside][0]}, column {column}: longitude {lon:.4f} and latitude "
            f"{lat:.4f} is in no zone, like {is_outside.sum():,} of its {len(points):,} points. "
            "Name the longitude or x first, and check the system in `coordinates`."
        )


def place_points(mapping: Mapping, tables: dict[str, MappedTable], vocabulary: Vocabulary, notes: Notes) -> None:
    """In place. With a grid, it also adds the table of zones, which has every cell that holds a point."""
    found = {
        (name, column): points_in(tables[name].table.frame[column])
        for name, settings in mapping.tables().items()
        for column, rule in settings.columns.items()
        if rule.has_points
    }
    if not found:
        return
    if mapping.grid and found[HOMES].empty:
        raise InputError(f"{tables['households'].table.source} has no coordinates of homes. A grid needs them.")
    zoning = (
        Cells(mapping.grid, found[HOMES].to_numpy()) if mapping.grid else Polygons(tables["zones"].table, vocabulary)
    )
    for (name, column), points in found.items():
        if points.empty:
            continue
        table, zones = tables[name].table, zoning.zones_of(points.to_numpy())
        is_outside, unknown_zone = zones == OUTSIDE, mapping.tables()[name].columns[column].unknown_zone
        _require_some_inside(table, column, points, is_outside)
        if (name, column) == HOMES and not unknown_zone:
            problems, cure = Problems(), 'Correct it, or leave such households out with unknown_zone = "drop".'
            homes = points[is_outside].round(5).astype("str")
            problems.add(table.source, column, homes["lon"] + ", " + homes["lat"], "is a point in no zone", cure)
            problems.raise_if_any()
        table.frame.loc[points.index, column] = pd.Series(zones, points.index).mask(
            is_outside & (unknown_zone == "empty")
        )
        notes.count(f"{name} whose {column} was found from coordinates", (~is_outside).sum())
        if (name, column) != HOMES:
            notes.count(
                f"{name} whose {column} is a point in no zone, made {unknown_zone or OUTSIDE}", is_outside.sum()
            )
    if isinstance(zoning, Cells):
        tables["zones"] = MappedTable(
            zoning.table(pd.concat(tables[name].table.frame[column] for name, column in found))
        )
