"""The zones' shapes and points on the map. Shapely is imported only for zones that have a `geometry`."""

import re
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from albatross_sim.errors import InputError
from albatross_sim.geoparquet import GEOMETRY, point_wkb

ZONE_TYPES = ("Polygon", "MultiPolygon", "Point")


def _given_points(zones: pd.DataFrame) -> np.ndarray:
    return zones.reindex(columns=["lon", "lat"]).to_numpy(float, copy=True, na_value=np.nan)


def _parse(cell: Any) -> Any:
    """The cell's geometry, or None if it is empty. A ValueError gives the fault and its cure."""
    import shapely

    cure = "Give a polygon as WKT or WKB, or leave the cell empty to use the zone's point."
    cell = cell.strip() if isinstance(cell, str) else cell
    if pd.isna(cell) is True or (isinstance(cell, str | bytes) and not cell):
        return None
    if not isinstance(cell, str | bytes | shapely.Geometry):
        raise ValueError(f"is of type {type(cell).__name__}. {cure}")
    try:
        if isinstance(cell, str | bytes):
            is_wkb = isinstance(cell, bytes) or re.fullmatch(r"[0-9A-Fa-f]+", cell)
            with np.errstate(invalid="ignore"):
                cell = shapely.from_wkb(cell) if is_wkb else shapely.from_wkt(cell)
    except (shapely.errors.ShapelyError, NotImplementedError) as error:
        raise ValueError(f"cannot be read ({str(error).strip()}). {cure}") from error
    if cell.is_empty:
        return None
    if cell.geom_type not in ZONE_TYPES:
        raise ValueError(f"is a {cell.geom_type}. {cure}")
    if not (np.abs(shapely.get_coordinates(cell)) <= (180, 90)).all():
        raise ValueError("is not in longitude and latitude. Reproject the zones to WGS 84 (EPSG:4326).")
    return shapely.force_2d(cell)


def _given_shapes(zones: pd.DataFrame) -> np.ndarray:
    shapes = np.full(len(zones), None)
    faults = []
    for row, cell in enumerate(zones.get(GEOMETRY, ())):
        try:
            shapes[row] = _parse(cell)
        except ValueError as fault:
            faults.append(f"In the zones table, the geometry of zone '{zones['zone_id'].iloc[row]}' {fault}")
    if faults:
        raise InputError(faults[0] + (f" In all, {len(faults):,} zones have a bad geometry." if faults[1:] else ""))
    return shapes


def zone_shapes(zones: pd.DataFrame) -> np.ndarray:
    """Each zone's Shapely geometry: its `geometry` cell, or else its point, or else None."""
    import shapely

    shapes, points = _given_shapes(zones), _given_points(zones)
    use_point = shapely.is_missing(shapes) & np.isfinite(points).all(axis=1)
    shapes[use_point] = shapely.points(points[use_point])
    return shapes


def zone_wkb(zones: pd.DataFrame) -> pa.Array:
    """`zone_shapes` as WKB."""
    if GEOMETRY not in zones:
        return point_wkb(_given_points(zones))
    import shapely

    return pa.array(shapely.to_wkb(zone_shapes(zones)), pa.large_binary())


def zone_points(zones: pd.DataFrame) -> np.ndarray:
    """A row of longitude and latitude a zone: as given, or else a point inside its shape, or else NaN."""
    points = _given_points(zones)
    unknown = np.isnan(points).any(axis=1)
    if GEOMETRY in zones and unknown.any():
        import shapely

        inside = shapely.point_on_surface(_given_shapes(zones[unknown]))
        points[unknown] = np.column_stack([shapely.get_x(inside), shapely.get_y(inside)])
    return points


def with_checked_shapes(zones: pd.DataFrame) -> pd.DataFrame:
    """The zones with any `geometry` checked and turned to WKB, which Parquet can store."""
    if GEOMETRY not in zones:
        return zones
    import shapely

    return pd.DataFrame(zones).assign(**{GEOMETRY: shapely.to_wkb(_given_shapes(zones))})
