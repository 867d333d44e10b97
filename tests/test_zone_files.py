import sys

import geopandas as gpd
import numpy as np
import pytest
import shapely
from examples import write_tables

import albatross_sim as albatross
from albatross_sim.survey.zone_files import read_zones
from albatross_sim.vocabulary import BUILT_IN

POINTS = np.array([[1.6, 48.16], [1.63, 48.17], [1.55, 48.12]])
SHAPES = shapely.buffer(shapely.points(POINTS), 0.005)


@pytest.fixture(scope="module")
def projected():
    columns = {"zone_id": ["001", "002", "003"], "parking_cost": [1.5, 0, 2]}
    return gpd.GeoDataFrame(columns, geometry=SHAPES, crs=4326).to_crs(2154)


@pytest.fixture
def folder(tmp_path):
    (write_tables(tmp_path) / "zones.csv").unlink()
    return tmp_path


def assert_in_place(zones):
    assert zones["zone_id"].tolist() == ["001", "002", "003"]
    np.testing.assert_allclose(zones[["lon", "lat"]], POINTS, atol=0.001)
    assert shapely.equals_exact(
        shapely.normalize(shapely.from_wkb(zones["geometry"])), shapely.normalize(SHAPES), 1e-7
    ).all()


@pytest.mark.filterwarnings("ignore:Column names longer", "ignore:Normalized/laundered")
@pytest.mark.parametrize("suffix", ["geojson", "gpkg", "shp", "parquet"])
def test_projected_zones_come_out_in_degrees(projected, folder, suffix):
    path = folder / f"zones.{suffix}"
    projected.rename_geometry("shape").to_parquet(path) if suffix == "parquet" else projected.to_file(path)
    albatross.write_folder(albatross.read_region(folder), folder / "stored")
    zones = albatross.read_region(folder / "stored").zones
    assert_in_place(zones)
    assert zones["parking_cost"].tolist() == [1.5, 0, 2]


def test_a_geodataframe_brings_its_crs(projected, tmp_path):
    region = albatross.read_region(write_tables(tmp_path))
    assert_in_place(albatross.make_region(projected, region.households, region.persons).zones)


def test_a_missing_or_wrong_crs_is_refused_until_it_is_stated(projected, folder):
    projected[["zone_id", "geometry"]].to_file(folder / "zones.shp")
    (folder / "zones.prj").unlink()
    with pytest.raises(albatross.InputError, match=r"zones.shp, row 1, column geometry.*zones.crs") as refusal:
        albatross.read_region(folder)
    assert "\n" not in str(refusal.value)
    (folder / "input.toml").write_text('zones.crs = "Lambert something"')
    with pytest.raises(albatross.InputError, match=r"'Lambert something' is unknown[^\n]*$"):
        albatross.read_region(folder)
    (folder / "input.toml").write_text("zones.crs = 2154")
    assert_in_place(albatross.read_region(folder).zones)


def test_degrees_under_a_projected_crs_are_refused(projected, folder):
    projected.to_crs(4326).to_file(folder / "zones.geojson")
    with pytest.raises(albatross.InputError, match="look like degrees"):
        read_zones(folder / "zones.geojson", crs="EPSG:2154")


def test_the_layer_and_the_id_column_are_asked_for(projected, folder):
    for layer in ("old", "new"):
        projected.rename(columns={"zone_id": "TAZ"}).to_file(folder / "zones.gpkg", layer=layer)
    with pytest.raises(albatross.InputError, match=r"layers old, new.*zones.layer"):
        albatross.read_region(folder)
    with pytest.raises(albatross.InputError, match=r"no column zone_id.*zones.id.*TAZ"):
        read_zones(folder / "zones.gpkg", layer="new")
    (folder / "input.toml").write_text('[zones]\nlayer = "new"\nid = "taz"')
    assert_in_place(albatross.read_region(folder).zones)


def test_a_table_is_joined_to_its_shapes(projected, folder):
    (folder / "zones.csv").write_text("Zone ID,jobs\n003,30\n001,10\n002,20\n")
    projected.iloc[[0, 1, 2, 2]].assign(zone_id=["001", "002", "003", "999"]).to_file(folder / "zones.geojson")
    region = albatross.read_region(folder)
    assert_in_place(region.zones)
    assert region.zones[["jobs", "parking_cost"]].to_numpy().tolist() == [[10, 1.5], [20, 0], [30, 2]]
    assert albatross.summarise(region)["notes"] == {"shapes of no zone, left out": 1}
    projected.assign(zone_id=[1, 2, 3]).to_file(folder / "zones.geojson")
    with pytest.raises(albatross.InputError, match=r"'003' is not in .*zones.geojson. It has '3'"):
        albatross.read_region(folder)


def test_x_and_y_need_their_crs(projected, folder):
    projected[["zone_id"]].assign(X=projected.centroid.x, Y=projected.centroid.y).to_csv(
        folder / "zones.csv", index=False
    )
    with pytest.raises(albatross.InputError, match=r"Add lon and lat, a geometry, or skims.*zones.crs"):
        albatross.read_region(folder)
    (folder / "input.toml").write_text('zones.crs = "EPSG:2154"')
    np.testing.assert_allclose(albatross.read_region(folder).zones[["lon", "lat"]], POINTS, atol=1e-6)


def test_without_pyogrio_the_extra_is_named(folder, monkeypatch):
    (folder / "zones.gpkg").touch()
    monkeypatch.setitem(sys.modules, "pyogrio", None)
    with pytest.raises(albatross.InputError, match="the `gis` extra"):
        albatross.read_region(folder)


def test_skims_follow_the_sorted_zones_and_stand_in_for_coordinates(tmp_path):
    region = albatross.read_region(write_tables(tmp_path))
    zones, minutes = region.zones[["zone_id"]].iloc[[2, 0, 1]], np.arange(1, 10, dtype="f4").reshape(3, 3)
    skims = albatross.Skims({"car": (minutes,) * len(BUILT_IN.periods.names)}, {"car": minutes})
    made = albatross.make_region(zones, region.households, region.persons, skims=skims)
    albatross.write_folder(made, tmp_path / "stored")
    assert albatross.read_region(tmp_path / "stored").skims.off_peak("car").tolist() == [
        [5, 6, 4],
        [8, 9, 7],
        [2, 3, 1],
    ]
    with pytest.raises(albatross.InputError, match="skims have 2 zones, and the table 3"):
        albatross.make_region(zones, region.households, region.persons, skims=skims.take(np.arange(2)))
