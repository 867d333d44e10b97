"""The maps of a run or a comparison as one GeoPackage."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType

import pyarrow as pa
import pyarrow.parquet as pq

from albatross_sim.errors import InputError
from albatross_sim.export.boundary import Written, counted_notes, trips_beyond
from albatross_sim.export.earlier_exports import MARK, edited, in_use, new_export
from albatross_sim.runs.overview import FLOWS_FILE, PRESENCE_FILE, ZONES_FILE
from albatross_sim.runs.run import ABOUT_FILE, Run, about_whole_run
from albatross_sim.storage.checksums import checksum
from albatross_sim.storage.geoparquet import CRS, GEOMETRY, LINKS_FILE

COMPARISON_FILE = "comparison.json"
ASSIGNMENT_FILE = "assignment.json"
# A layer's description is this, and the checksum of its rows.
SEAL = f"{MARK}, checksum "


def _pyogrio() -> ModuleType:
    try:
        import pyogrio
    except ImportError as error:
        raise InputError("Writing a GeoPackage needs the `gis` extra. Run: pip install pyogrio") from error
    return pyogrio


def _sources(folder: Path) -> list[Path]:
    if (folder / COMPARISON_FILE).is_file():
        names, cure = [ZONES_FILE, FLOWS_FILE], "Compare again."
    elif (folder / ABOUT_FILE).is_file():
        about_whole_run(folder)
        names, cure = [ZONES_FILE, FLOWS_FILE, PRESENCE_FILE], "Simulate again."
    elif (folder / ASSIGNMENT_FILE).is_file():
        names, cure = [LINKS_FILE], "Assign again."
    else:
        raise InputError(
            f"{folder} has no {ABOUT_FILE} or {COMPARISON_FILE}. "
            "Name a folder that `albatross simulate` or `albatross compare` wrote."
        )
    for name in names:
        if not (folder / name).is_file():
            raise InputError(f"{folder} has no {name}. {cure}")
    return [folder / name for name in dict.fromkeys([*names, LINKS_FILE]) if (folder / name).is_file()]


def _layer_descriptions(path: Path) -> dict[str, str]:
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True)) as database:
            return dict(database.execute("SELECT table_name, description FROM gpkg_contents"))
    except sqlite3.Error:
        return {}


def _layer_checksum(path: Path, layer: str) -> str:
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True)) as database:
        rows = database.execute('SELECT * FROM "{}"'.format(layer.replace('"', '""')))
        return checksum(repr(row).encode() for row in rows)


def _seal(path: Path) -> None:
    seals = [(SEAL + _layer_checksum(path, layer), layer) for layer in _layer_descriptions(path)]
    with closing(sqlite3.connect(path)) as database, database:
        database.executemany("UPDATE gpkg_contents SET description = ? WHERE table_name = ?", seals)


def _is_earlier_export(path: Path) -> bool:
    layers = _layer_descriptions(path)
    ours = {name: description for name, description in layers.items() if str(description).startswith(MARK)}
    if not ours:
        return False
    if foreign := sorted(layers.keys() - ours):
        raise InputError(f"Replacing {path} would delete its layer '{foreign[0]}', which is yours. Name a new file.")
    # SQLite would apply the old file's log to the new one.
    if Path(f"{path}-wal").exists():
        raise in_use(path)
    # The first release wrote the mark alone.
    if any(text != MARK and text != SEAL + _layer_checksum(path, layer) for layer, text in ours.items()):
        raise edited(path)
    return True


def _as_multipolygons(table: pa.Table) -> pa.Table:
    import shapely

    shapes = shapely.from_wkb(table[GEOMETRY].to_numpy())
    single = shapely.get_type_id(shapes) == shapely.GeometryType.POLYGON
    shapes[single] = shapely.multipolygons(shapes[single, None])
    return table.drop_columns(GEOMETRY).append_column(GEOMETRY, pa.array(shapely.to_wkb(shapes), pa.binary()))


def _read_layer(source: Path) -> tuple[pa.Table, dict[str, str]]:
    """The table, and what pyogrio must know of its geometry."""
    try:
        table, stored = pq.read_table(source).replace_schema_metadata(), pq.read_metadata(source).metadata or {}
        if source.name == PRESENCE_FILE:
            return table, {}
        kinds = json.loads(stored[b"geo"])["columns"][GEOMETRY]["geometry_types"]
    except (OSError, KeyError, ValueError, pa.ArrowException) as error:
        raise InputError(f"{source} is damaged ({error}). Write this folder again.") from error
    # Many programs draw a layer only if it has one kind of geometry.
    if set(kinds) == {"Polygon", "MultiPolygon"}:
        table, kinds = _as_multipolygons(table), ["MultiPolygon"]
    return table, {"geometry_name": GEOMETRY, "geometry_type": kinds[0] if len(kinds) == 1 else "Unknown", "crs": CRS}


def export_gpkg(run_or_folder: Run | Path | str, path: Path | str) -> Written[int]:
    """Write a GeoPackage for a GIS. This needs the extra `gis`.

    A run or a comparison gives the layers `zones` and `flows`, and a run also gives `presence` as a plain table. A run
    with roads adds `links`, and an assignment has that layer alone.

    Parameters
    ----------
    run_or_folder
        A run, or the folder of a run, a comparison or an assignment.
    path
        The file to write. An existing one is replaced only if it is an earlier export.

    Returns
    -------
    dict
        The number of rows in each layer. Its attribute `notes` counts a run's trips beyond the area.

    Examples
    --------
    >>> albatross.export_gpkg(run, "maps.gpkg")["zones"]
    12
    """
    if isinstance(run_or_folder, Run):
        run_or_folder.require_whole()
    folder = run_or_folder.folder if isinstance(run_or_folder, Run) else Path(run_or_folder)
    sources, path, pyogrio, rows = _sources(folder), Path(path), _pyogrio(), Written[int]()
    if (folder / ABOUT_FILE).is_file():
        across, outside = trips_beyond(folder)
        rows.notes = counted_notes(
            (
                across,
                "{} weighted trips cross the boundary. They count in their zone inside, and have no line in flows.",
            ),
            (outside, "Left out: {} weighted trips that begin and end outside the area."),
        )
    # GDAL wants the suffix .gpkg, and keeps a journal beside the file.
    with (
        new_export(path, "maps.gpkg", _is_earlier_export) as draft,
        TemporaryDirectory(prefix=draft.name, dir=draft.parent) as scratch,
    ):
        package = Path(scratch) / "maps.gpkg"
        for source in sources:
            table, geometry = _read_layer(source)
            try:
                pyogrio.write_arrow(table, package, layer=source.stem, driver="GPKG", **geometry)
            except (pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError) as error:
                raise InputError(f"{path} cannot be written ({error}). Check the disk's free space.") from error
            rows[source.stem] = len(table)
        _seal(package)
        package.rename(draft)
    return rows
