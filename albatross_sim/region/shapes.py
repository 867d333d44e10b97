"""The zones' shapes and points on the map. Shapely is imported only for zones that have a `geometry`."""

import re
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from albatross_sim.errors import InputError
from albatross_sim.storage.geoparquet import CRS, GEOMETRY, point_wkb

ZONE_TYPES = ("Polygon", "MultiPolygon", "Point")


def _given_points(zones: pd.DataFrame) -> np.ndarray:
    return zones.reindex(columns=["lon", "lat"]).to_numpy(float, copy=True, na_value=np.nan)


def to_degrees(crs: Any) -> Callable[[np.ndarray], np.ndarray]:
    """A function from rows of x and y in `crs` to rows of longitude and latitude."""
    import pyproj

    try:
        source = pyproj.CRS.from_user_input(crs)
        transformer = pyproj.Transformer.from_crs(source, CRS, always_xy=True)
    except pyproj.exceptions.ProjError as error:
        raise InputError(
            f"The zones' CRS '{str(crs)[:60]}' is unknown, or is not tied to the globe. "
            'State its code: in a folder, write zones.crs = "EPSG:2154", for example, in input.toml.'
        ) from error

    def transform(points: np.ndarray) -> np.ndarray:
        # Degrees under a projected CRS would all land within metres of its origin.
        if source.is_projected and len(points) > 1 and (np.abs(points) <= (180, 90)).all():
            raise InputError(
                f"The zones' coordinates look like degrees, but their CRS is {source.name}. "
                'In a folder, write zones.crs = "EPSG:4326" in input.toml.'
            )
        return np.column_stack(transformer.transform(points[:, 0], points[:, 1]))

    return transform


def _parse(cell: Any) -> Any:
    """The cell's geometry, or None if it is empty. A ValueError holds the fault and its cure."""
    import shapely

    cure = "Give a polygon as WKT or WKB, or leave the cell empty to use the zone's point."
    cell = cell.strip() if isinstance(cell, str) else cell
    if pd.isna(cell) is True or (isinstance(cell, str | bytes) and not cell):
        return None
    if not isinstance(cell, str | bytes | shapely.Geometry):
        raise ValueError(f"is of type {type(cell).__name__}", cure)
    try:
        if isinstance(cell, str | bytes):
            is_wkb = isinstance(cell, bytes) or re.fullmatch(r"[0-9A-Fa-f]+", cell)
            with np.errstate(invalid="ignore"):
                cell = shapely.from_wkb(cell) if is_wkb else shapely.from_wkt(cell)
    except (shapely.errors.ShapelyError, NotImplementedError) as error:
        raise ValueError(f"cannot be read ({str(error).strip()})", cure) from error
    if cell.is_empty:
        return None
    if cell.geom_type not in ZONE_TYPES:
        raise ValueError(f"is a {cell.geom_type}", cure)
    return shapely.force_2d(cell)


def parse_shapes(cells: Iterable[Any], crs: Any = None) -> tuple[np.ndarray, dict[tuple[str, str], list[int]]]:
    """Shapely geometries in longitude and latitude, and the positions of the bad cells by fault and cure."""
    import shapely

    cells = list(cells)
    shapes = np.full(len(cells), None)
    faults: dict[tuple[str, str], list[int]] = {}
    for position, cell in enumerate(cells):
        try:
            shapes[position] = _parse(cell)
        except ValueError as error:
            faults.setdefault(error.args, []).append(position)
    if crs is not None:
        shapes = shapely.transform(shapes, to_degrees(crs))
    coordinates, owner = shapely.get_coordinates(shapes, return_index=True)
    if off_the_globe := np.unique(owner[~(np.abs(coordinates) <= (180, 90)).all(axis=1)]).tolist():
        cure = (
            "Reproject the zones to WGS 84 (EPSG:4326), with longitude first, or state their CRS: "
            'in a folder, write zones.crs = "EPSG:2154", for example, in input.toml.'
        )
        faults["is not in longitude and latitude", cure] = off_the_globe
        shapes[off_the_globe] = None
    return shapes, faults


def _given_shapes(zones: pd.DataFrame) -> np.ndarray:
    shapes, faults = parse_shapes(zones.get(GEOMETRY, [None] * len(zones)))
    if faults:
        (fault, cure), positions = next(iter(faults.items()))
        count = sum(map(len, faults.values()))
        raise InputError(
            f"In the zones table, the geometry of zone '{zones['zone_id'].iloc[positions[0]]}' {fault}. {cure}"
            + (f" In all, {count:,} zones have a bad geometry." if count > 1 else "")
        )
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
