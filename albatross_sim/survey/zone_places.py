"""Giving a zones table its shapes and points in longitude and latitude."""

import numpy as np
import pandas as pd

from albatross_sim.region.shapes import parse_shapes, to_degrees, zone_points
from albatross_sim.storage.geoparquet import GEOMETRY
from albatross_sim.tables.cells import Number, without_missing_marks
from albatross_sim.tables.problems import Problems, Table

DEGREES = ["lon", "lat"]


def _checked_wkb(zones: Table, problems: Problems) -> np.ndarray:
    import shapely

    # A GeoDataFrame brings its own CRS.
    crs = zones.crs or getattr(zones.frame[GEOMETRY].array, "crs", None)
    shapes, faults = parse_shapes(zones.frame[GEOMETRY], crs)
    names = zones.frame.get("zone_id", zones.frame.index.to_series())
    for (fault, cure), positions in faults.items():
        problems.add(zones.source, GEOMETRY, names.iloc[positions], f"is a zone whose geometry {fault}", cure)
    return shapely.to_wkb(shapes)


def _projected_points(zones: Table, problems: Problems) -> np.ndarray:
    def coordinate(name: str) -> pd.Series:
        cells = without_missing_marks(zones.frame[name])

        def complain(bad: pd.Series, fault: str, cure: str) -> None:
            problems.add(zones.source, name, cells[bad], fault, cure)

        return Number(-np.inf).parse(cells, zones.decimal_mark, complain)

    given = np.column_stack([coordinate("x"), coordinate("y")])
    points = to_degrees(zones.crs)(given)
    off_the_globe = np.isfinite(given).all(axis=1) & ~(np.abs(points) <= (180, 90)).all(axis=1)
    fault, cure = f"is no place in {zones.crs}", "State the CRS that x and y are in."
    problems.add(zones.source, "x", zones.frame["x"][off_the_globe], fault, cure)
    return points


def with_places(zones: Table, problems: Problems) -> pd.DataFrame:
    """The parsed zones with `geometry` as WKB, and with `lon` and `lat` filled in from x and y or the shape."""
    frame = pd.DataFrame(zones.frame)
    points = frame.reindex(columns=DEGREES).astype(float)
    with problems.gathering(zones.source, GEOMETRY, frame.index):
        if GEOMETRY in frame:
            frame[GEOMETRY] = _checked_wkb(zones, problems)
            points[DEGREES] = zone_points(points.assign(**{GEOMETRY: frame[GEOMETRY]}))
        # Beside a shape, x and y may be left over from another CRS.
        elif zones.crs is not None and {"x", "y"} <= set(frame) and points.isna().any(axis=None):
            points = points.fillna(pd.DataFrame(_projected_points(zones, problems), frame.index, DEGREES))
    return frame.assign(**points.dropna(axis=1, how="all"))


def check_degrees(zones: Table, problems: Problems) -> None:
    """Name the usual causes of coordinates out of range."""
    if not set(DEGREES) <= set(zones.frame):
        return
    lon, lat = zones.frame["lon"].abs(), zones.frame["lat"].abs()
    if lat.median() > 90 and lat.max() <= 180 and lon.max() <= 90:
        problems.add_whole(zones.source, "seems to have lon and lat swapped", "Exchange the two headers.", "lat")
    elif lon.median() > 360:
        cure = 'Name the columns x and y, and write their CRS in input.toml: zones.crs = "EPSG:2154", for example.'
        problems.add_whole(zones.source, "seems to have projected coordinates in lon and lat", cure, "lon")
