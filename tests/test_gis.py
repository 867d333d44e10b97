import json
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import geopandas as gpd
import geoparquet_validator as validator
import jsonschema
import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pyogrio
import pyproj
import pytest
import shapely

import albatross_sim as albatross
from albatross_sim.region.shapes import zone_points, zone_shapes
from albatross_sim.runs.differences import write_differences

SQUARE = "POLYGON ((0 0, 2 0, 2 2, 0 2, 0 0))"
MAPS = ("zones.parquet", "flows.parquet")


def discs(zones):
    return shapely.buffer(shapely.points(zones[["lon", "lat"]].to_numpy()), 0.002)


@pytest.fixture(scope="module")
def village(town):
    return town.subset(town.households["household_id"][::20])


@pytest.fixture(scope="module")
def shaped_run(starter, village, tmp_path_factory):
    """Few of the town's households, with polygons, a multipolygon and one zone more."""
    zones = pd.concat([village.zones, village.zones[:1].assign(zone_id="new", lon=village.zones["lon"].min())])
    shapes = discs(zones)
    shapes[0] = shapely.MultiPolygon([shapes[0]])
    region = albatross.make_region(zones.assign(geometry=shapes), village.households, village.persons)
    return albatross.simulate(starter, region, tmp_path_factory.mktemp("shaped") / "run")


@pytest.fixture(scope="module")
def compared(town_run, shaped_run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("compared")
    write_differences(town_run.folder, {"same": town_run.folder, "few": shaped_run.folder}, folder)
    (folder / "comparison.json").write_text("{}")
    return folder


@pytest.fixture
def maps(town_run, shaped_run, compared):
    return [folder / name for folder in (town_run.folder, shaped_run.folder, compared) for name in MAPS]


def test_geopandas_opens_every_map_with_its_crs_and_types(maps):
    projjson = json.loads((Path(pyproj.datadir.get_data_dir()) / "projjson.schema.json").read_text())
    for path in maps:
        frame, column = gpd.read_parquet(path), json.loads(pq.read_schema(path).metadata[b"geo"])["columns"]["geometry"]
        assert frame.crs == "EPSG:4326"
        assert set(column["geometry_types"]) == set(frame.geom_type)
        jsonschema.Draft7Validator(projjson).validate(column["crs"])


def test_every_map_meets_the_geoparquet_schema_and_specification(maps):
    for path in maps:
        report = validator.check_bytes(path.name, path.read_bytes())
        passed = {outcome["id"] for outcome in report["outcomes"] if outcome["status"] == "pass"}
        assert (report["version"], validator.failed(report, "core")) == ("1.1.0", [])
        assert {"/conf/core/geo-metadata", "/conf/core/column-metadata", "/conf/core/wkb"} <= passed


def test_points_and_lines_lie_on_the_zones(town, town_run):
    zones, flows = (gpd.read_parquet(town_run.folder / name) for name in MAPS)
    where = town.zones.set_index("zone_id")[["lon", "lat"]]
    assert (zones.get_coordinates().to_numpy() == where.to_numpy()).all()
    ends = np.hstack([where.loc[flows["origin"]], where.loc[flows["destination"]]])
    assert (flows.get_coordinates().to_numpy().reshape(-1, 4) == ends).all()


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_polygons_in_a_zones_file_reach_the_map(starter, village, tmp_path, suffix):
    shapes = discs(village.zones)
    # The first is longer than the fields that the csv module reads by default.
    shapes[0], shapes[1] = shapely.segmentize(shapes[0], 2e-6), None
    albatross.write_folder(village, tmp_path / "region")
    path = tmp_path / "region" / "zones.parquet"
    if suffix == "csv":
        path.unlink()
        village.zones.assign(geometry=shapely.to_wkt(shapes, -1)).to_csv(path.with_suffix(".csv"), index=False)
    else:
        village.zones.assign(geometry=shapely.to_wkb(shapes)).to_parquet(path)
    run = albatross.simulate(starter, albatross.read_region(tmp_path / "region"), tmp_path / "run")
    shapes[1] = shapely.Point(village.zones.loc[1, ["lon", "lat"]])
    assert shapely.equals_exact(gpd.read_parquet(run.folder / "zones.parquet").geometry, shapes, 1e-9).all()
    assert shapely.equals_exact(zone_shapes(run.region.zones), shapes, 1e-9).all()


def test_every_spelling_of_a_shape_is_read():
    square = shapely.from_wkt(SQUARE)
    cells = [SQUARE, square, square.wkb, square.wkb_hex, shapely.force_3d(square), " ", None, np.nan, "POLYGON EMPTY"]
    zones = pd.DataFrame({"zone_id": list("abcdefghi"), "lon": 5.0, "lat": 6.0, "geometry": cells})
    assert shapely.to_wkt(zone_shapes(zones)).tolist() == [SQUARE] * 5 + ["POINT (5 6)"] * 4
    np.testing.assert_equal(zone_points(zones.drop(columns=["lon", "lat"])), [[1, 1]] * 5 + [[np.nan] * 2] * 4)


@pytest.mark.parametrize(
    ("cell", "words"),
    [
        ("POLYGON ((0 0, 1 1", "cannot be read"),
        (b"\x01\x03", "cannot be read"),
        ("LINESTRING (0 0, 1 1)", "is a LineString"),
        ("POLYGON ((355000 6689000, 356000 6689000, 356000 6690000, 355000 6689000))", "Reproject"),
        (3.5, "leave the cell empty"),
    ],
)
def test_a_bad_shape_is_refused_by_zone(cell, words):
    with pytest.raises(albatross.InputError, match=rf"zone 'b' .*{words}.*2 zones"):
        zone_shapes(pd.DataFrame({"zone_id": list("abc"), "geometry": [SQUARE, cell, cell]}))


def test_zones_without_coordinates_get_null_geometries(starter, town, tmp_path):
    region = replace(town, zones=town.zones.drop(columns=["lon", "lat"]), skims=starter.skims_in(town))
    run = albatross.simulate(starter, region, folder := tmp_path / "run")
    for name in MAPS:
        assert gpd.read_parquet(folder / name).geometry.isna().tolist() == [True] * len(run.table(name[:5]))
    albatross.export_gpkg(folder, tmp_path / "maps.gpkg")
    assert gpd.read_file(tmp_path / "maps.gpkg", layer="zones").geometry.isna().sum() == len(town.zones)


def test_differences_match_zones_and_pairs_by_id(town_run, shaped_run, compared):
    for name, keys, count in (("zones", ["zone_id"], "trips_to"), ("flows", ["origin", "destination"], "car")):
        rows = pd.read_parquet(compared / f"{name}.parquet").set_index(["scenario", *keys]).sort_index()
        base, few = (run.table(name).set_index(keys)[count] for run in (town_run, shaped_run))
        assert rows.loc["few", f"{count}_change"].to_dict() == few.sub(base, fill_value=0).to_dict()
        assert rows.loc["same", f"{count}_base"].to_dict() == base.to_dict()
        assert (rows.loc["same"].filter(like="_change").fillna(0) == 0).all(axis=None)
    new = gpd.read_parquet(compared / "zones.parquet").query("zone_id == 'new'").squeeze()
    assert (new["scenario"], new["residents_base"], new.geometry.geom_type) == ("few", 0, "Polygon")
    assert new[["car_share_base", "car_share_change", "km_per_resident_change"]].isna().all()


def test_export_writes_a_run_or_a_comparison(cli, shaped_run, compared, tmp_path):
    path = tmp_path / "maps.gpkg"
    assert cli("export", "gpkg", shaped_run.folder, "-o", path)[0] == 0
    layers = {"zones": "MultiPolygon", "flows": "LineString", "presence": None}
    assert dict(pyogrio.list_layers(path).tolist()) == layers
    for name in layers:
        found, stored = gpd.read_file(path, layer=name), shaped_run.table(name)
        columns = stored.columns.drop("geometry", errors="ignore")
        pd.testing.assert_frame_equal(found[columns], stored[columns], check_dtype=False)
    assert gpd.read_file(path, layer="zones").crs == "EPSG:4326"

    assert set(albatross.export_gpkg(compared, path)) == set(pyogrio.list_layers(path)[:, 0]) == {"zones", "flows"}
    assert set(gpd.read_file(path, layer="flows")["scenario"]) == {"same", "few"}
    assert list(tmp_path.iterdir()) == [path]


def test_export_never_replaces_a_users_work(shaped_run, tmp_path):
    notes, edited, opened = (tmp_path / f"{name}.gpkg" for name in ("notes", "edited", "opened"))
    notes.write_text("mine")
    albatross.export_gpkg(shaped_run, edited)
    shutil.copy(edited, opened)
    Path(f"{opened}-wal").touch()
    gpd.read_file(edited, layer="zones").to_file(edited, layer="sketch")
    for path, words in ((notes, "not an earlier export"), (edited, "'sketch'"), (opened, "open in another")):
        before = path.read_bytes()
        with pytest.raises(albatross.InputError, match=words):
            albatross.export_gpkg(shaped_run, path)
        assert path.read_bytes() == before


def test_export_says_what_is_missing_and_leaves_nothing(shaped_run, tmp_path, monkeypatch):
    folder, path = shutil.copytree(shaped_run.folder, tmp_path / "run"), tmp_path / "maps.gpkg"
    (folder / "flows.parquet").write_text("cut short")
    with pytest.raises(albatross.InputError, match=r"flows.parquet is damaged"):
        albatross.export_gpkg(folder, path)
    (folder / "flows.parquet").unlink()
    with pytest.raises(albatross.InputError, match=r"has no flows.parquet. Simulate again"):
        albatross.export_gpkg(folder, path)
    with pytest.raises(albatross.InputError, match=r"has no run.json"):
        albatross.export_gpkg(tmp_path, path)
    monkeypatch.setitem(sys.modules, "pyogrio", None)
    with pytest.raises(albatross.InputError, match="the `gis` extra"):
        albatross.export_gpkg(shaped_run, path)
    assert list(tmp_path.iterdir()) == [folder]
