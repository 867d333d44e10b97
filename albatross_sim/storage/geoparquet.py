"""Writing GeoParquet 1.1 in longitude and latitude, and the WKB of points and lines, with no GIS library."""

import json
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

GEOMETRY = "geometry"
CRS = "EPSG:4326"
# The roads and their traffic, in the folder of an assignment or of a run on a network.
LINKS_FILE = "links.parquet"

# GeoParquet and WKB put longitude first, whatever order the CRS gives its axes.
PROJJSON = {
    "$schema": "https://proj.org/schemas/v0.7/projjson.schema.json",
    "type": "GeographicCRS",
    "name": "WGS 84",
    "datum": {
        "type": "GeodeticReferenceFrame",
        "name": "World Geodetic System 1984",
        "ellipsoid": {"name": "WGS 84", "semi_major_axis": 6378137, "inverse_flattening": 298.257223563},
    },
    "coordinate_system": {
        "subtype": "ellipsoidal",
        "axis": [
            {"name": "Geodetic latitude", "abbreviation": "Lat", "direction": "north", "unit": "degree"},
            {"name": "Geodetic longitude", "abbreviation": "Lon", "direction": "east", "unit": "degree"},
        ],
    },
    "id": {"authority": "EPSG", "code": 4326},
}

WKB_TYPES = {
    1: "Point", 2: "LineString", 3: "Polygon",
    4: "MultiPoint", 5: "MultiLineString", 6: "MultiPolygon", 7: "GeometryCollection",
}  # fmt: skip
LITTLE_ENDIAN = 1
_HEADER = [("order", "u1"), ("type", "<u4")]
_POINT = np.dtype([*_HEADER, ("lon_lat", "<f8", 2)])
_LINE = np.dtype([*_HEADER, ("points", "<u4"), ("start", "<f8", 2), ("end", "<f8", 2)])


def _as_binary(records: np.ndarray, is_known: np.ndarray) -> pa.Array:
    offsets = np.arange(len(records) + 1) * records.itemsize
    parts = np.packbits(is_known, bitorder="little"), offsets, records.view(np.uint8)
    return pa.Array.from_buffers(pa.large_binary(), len(records), [pa.py_buffer(part) for part in parts])


def point_wkb(lon_lat: np.ndarray) -> pa.Array:
    """A point for each row of longitude and latitude, and null where either is NaN."""
    points = np.empty(len(lon_lat), _POINT)
    points["order"], points["type"], points["lon_lat"] = LITTLE_ENDIAN, 1, lon_lat
    return _as_binary(points, np.isfinite(lon_lat.sum(axis=1)))


def line_wkb(start: np.ndarray, end: np.ndarray) -> pa.Array:
    """A straight line for each pair of rows of longitude and latitude, and null where any is NaN."""
    lines = np.empty(len(start), _LINE)
    lines["order"], lines["type"], lines["points"], lines["start"], lines["end"] = LITTLE_ENDIAN, 2, 2, start, end
    return _as_binary(lines, np.isfinite((start + end).sum(axis=1)))


def geometry_types(wkb: pa.Array | pa.ChunkedArray) -> list[str]:
    """The kinds of geometry in a column of two-dimensional WKB."""
    headers = pc.unique(pc.binary_slice(wkb, 0, 5)).drop_null().to_pylist()
    codes = {int.from_bytes(header[1:], "little" if header[0] == LITTLE_ENDIAN else "big") for header in headers}
    return [WKB_TYPES[code] for code in sorted(codes)]


def _with_shapes(frame: pd.DataFrame | pa.Table, wkb: pa.Array | np.ndarray | pd.Series) -> pa.Table:
    table = frame if isinstance(frame, pa.Table) else pa.Table.from_pandas(frame, preserve_index=False)
    is_arrow = isinstance(wkb, pa.Array | pa.ChunkedArray)
    shapes = pc.cast(wkb if is_arrow else pa.array(wkb, pa.large_binary(), from_pandas=True), pa.large_binary())
    return table.replace_schema_metadata().append_column(GEOMETRY, shapes)


def write_geoparquet_batches(batches: Iterable[tuple[pd.DataFrame | pa.Table, pa.Array]], path: Path) -> None:
    """`write_geoparquet` for one or more batches of rows and their WKB, which all have the same columns."""
    tables = (_with_shapes(*batch) for batch in batches)
    first, types = next(tables), set[str]()
    text = [field.name for field in first.schema if pa.types.is_dictionary(field.type)]
    with pq.ParquetWriter(path, first.schema, store_schema=False, use_dictionary=text, write_statistics=False) as file:
        for table in chain([first], tables):
            types.update(geometry_types(table[GEOMETRY]))
            file.write_table(table)
        found = [name for name in WKB_TYPES.values() if name in types]
        column = {"encoding": "WKB", "geometry_types": found, "crs": PROJJSON}
        about = {"version": "1.1.0", "primary_column": GEOMETRY, "columns": {GEOMETRY: column}}
        file.add_key_value_metadata({"geo": json.dumps(about)})


def write_geoparquet(frame: pd.DataFrame | pa.Table, wkb: pa.Array | np.ndarray | pd.Series, path: Path) -> None:
    """Write `frame` with a `geometry` column of two-dimensional WKB, which may have nulls.

    Readers get categorical columns as plain text.
    """
    write_geoparquet_batches([(frame, wkb)], path)
