import pyproj
import pytest
import shapely
from foreign import write_files

import albatross_sim as albatross

ZONES = '[zones]\nfile = "zones.csv"'
GRID = (ZONES, "[grid]\ncell_km = 1")
FILES = {
    "zones.csv": f"""zone_id,wkt
west,"{shapely.box(2.0, 48.0, 2.1, 48.1)}"
east,"{shapely.box(2.1, 48.0, 2.2, 48.1)}"
core,"{shapely.box(2.14, 48.04, 2.16, 48.06)}"
""",
    "people.csv": "id,age,lon,lat,job\na,40,2.05,48.05,mill\nb,70,2.19,48.01,far\nc,30,2.05,48.05,\n",
    "places.csv": "place,x,y\nmill,2.15,48.05\nfar,-73.9,40.7\n",
    "trips.csv": "id,go,end,lon,lat,why\na,8:00,8:20,2.15,48.05,work\na,17:00,17:20,2.05,48.05,home\n",
    "mapping.toml": f"""
{ZONES}
[households]
file = "people.csv"
[households.columns]
household_id = "id"
home_zone = {{ column = ["lon", "lat"], coordinates = "EPSG:4326" }}
cars.value = 1
[persons]
file = "people.csv"
lookups.places = {{ file = "places.csv", on = {{ job = "place" }} }}
[persons.columns]
person_id = "id"
household_id = "id"
age = "age"
sex.value = "f"
occupation.value = "full_time"
work_zone = {{ lookup = "places", column = ["x", "y"], coordinates = 4326 }}
[trips]
file = "trips.csv"
[trips.columns]
person_id = "id"
depart = "go"
arrive = "end"
destination = {{ column = ["lon", "lat"], coordinates = "EPSG:4326", missing = -9 }}
activity = "why"
mode.value = "car"
""",
}


def imported(folder, *changes):
    return albatross.import_table(write_files(folder, FILES, *changes))


def test_a_point_takes_the_smallest_polygon_that_holds_it(tmp_path):
    survey = imported(tmp_path)
    assert survey.households["home_zone"].tolist() == ["west", "east", "west"]
    assert survey.trips[["origin", "destination"]].to_numpy().tolist() == [["west", "core"], ["core", "west"]]
    assert survey.persons["work_zone"].tolist()[:2] == [survey.trips["destination"][0], "outside"]
    assert survey.notes["persons whose work_zone is a point in no zone, made outside"] == 1
    assert survey.notes["trips whose destination was found from coordinates"] == 2


def test_projected_points(tmp_path):
    x, y = pyproj.Transformer.from_crs(4326, 2154, always_xy=True).transform(2.15, 48.05)
    survey = imported(tmp_path, ("mill,2.15,48.05", f"mill,{x},{y}"), ("= 4326", "= 2154"))
    assert survey.persons["work_zone"][0] == "core"


def test_a_point_in_no_zone_can_be_emptied(tmp_path):
    survey = imported(tmp_path, ("= 4326", '= 4326, unknown_zone = "empty"'))
    assert survey.persons["work_zone"].isna().tolist() == [False, True, True]
    assert survey.notes["persons whose work_zone is a point in no zone, made empty"] == 1


def test_a_home_in_no_zone_can_be_left_out(tmp_path):
    survey = imported(tmp_path, ("2.19,48.01", "3,48"), ('4326" }\ncars', '4326", unknown_zone = "drop" }\ncars'))
    assert survey.persons["person_id"].tolist() == ["a", "c"]
    assert survey.notes["households left out, whose home zone is not in the zones file"] == 1


@pytest.mark.parametrize(("more", "crs"), [("", 32631), ('\ncrs = "EPSG:2154"', 2154)])
def test_a_grid_has_a_square_for_each_cell_with_a_point(tmp_path, more, crs):
    survey = imported(tmp_path, (ZONES, GRID[1] + more))
    x, y = pyproj.Transformer.from_crs(4326, crs, always_xy=True).transform(2.05, 48.05)
    home = survey.households["home_zone"][0]
    assert home == f"x{x // 1000:.0f}_y{y // 1000:.0f}" == survey.trips["destination"][1]
    assert len(survey.zones) == 3
    square = shapely.from_wkb(survey.zones.set_index("zone_id")["geometry"][home])
    assert square.contains(shapely.Point(2.05, 48.05))
    assert abs(pyproj.Geod(ellps="WGS84").geometry_area_perimeter(square)[0]) == pytest.approx(1e6, rel=0.01)
    assert survey.persons["work_zone"].tolist()[:2] == [survey.trips["destination"][0], "outside"]


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ([("2.19,48.01", "3,48")], 'people.csv, row 3, column lon . lat .*is a point in no zone.*"drop"'),
        ([('["lon", "lat"]', '["lat", "lon"]')], "is in no zone, like 3 of its 3 points. Name the longitude"),
        ([("2.19,48.01", "650000,6770000")], "people.csv, row 3, column lon: '650000' is no place in EPSG:4326"),
        ([("8:20,2.15,48.05", "8:20,0,0")], "trips.csv, row 2, column lon: '0' is no place.*`missing`"),
        ([("8:20,2.15", "8:20,east")], "trips.csv, row 2, column lon: 'east'"),
        ([("= 4326", "= 2154")], "look like degrees"),
        ([("= 4326", '= "mercury"')], "coordinate system is unknown"),
        ([('["x", "y"]', '"x"')], "needs two columns"),
        ([(FILES["zones.csv"], "zone_id,lon,lat\n1,2,48\n")], "zones.csv has no polygons"),
        ([(ZONES, "")], "either .zones. with a file"),
        ([GRID, (", coordinates = 4326", "")], "work_zone: a grid needs points"),
        ([(ZONES, GRID[1] + "\ncrs = 4326")], "a grid needs a projection"),
        ([(ZONES, GRID[1] + "\ncell = 2")], "cell_km"),
    ],
)  # fmt: skip
def test_refusals(tmp_path, changes, words):
    with pytest.raises(albatross.InputError, match=words):
        imported(tmp_path, *changes)
