"""Networks as other tools write them. The headers are theirs, and the values are synthetic."""

import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from roads import network_of, write_gmns

import albatross_sim as albatross
from albatross_sim.network import car_skims

MILE = 1.609344
STANDARD = "init_node\tterm_node\tcapacity\tlength\tfree_flow_time\tb\tpower\tspeed\ttoll\tlink_type"
OSM2GMNS_1 = {"osm_way_id": 7, "facility_type": "primary", "link_type": 3}
OSM2GMNS_0 = {"osm_way_id": 7, "link_type_name": "primary", "link_type": 3, "from_biway": 0, "VDF_cap1": ""}


def gmns(folder, **columns):
    """Four two-way links in a line, each 1 km at 60 km/h, with these columns."""
    write_gmns(folder, links=4)
    pd.read_csv(folder / "link.csv").assign(**columns).to_csv(folder / "link.csv", index=False)
    return folder


def one_way(folder):
    return albatross.read_network(folder).links.drop_duplicates("link_id")


@pytest.mark.parametrize(
    ("columns", "lanes", "given", "capacity"),
    [
        (OSM2GMNS_1, [1, 2, 3, 1], [700, 1400, 2100, 700], [700, 1400, 2100, 700]),
        (OSM2GMNS_1, 2, 1600, [1600] * 4),
        (OSM2GMNS_1, [1, 2, 3, 1], 700, [700, 1400, 2100, 700]),
        (OSM2GMNS_0, 2, 1600, [3200] * 4),
        (OSM2GMNS_0, 2, "", [2400] * 4),
        ({}, [1, 2, 2, 1], [900, 1800, 1800, 900], [900, 3600, 3600, 900]),
        ({}, [1, 2, 3, 1], [1800, 3600, 5400, 1800], [1800, 3600, 5400, 1800]),
        ({}, [1, 2, 2, 1], 3600, [3600, 7200, 7200, 3600]),
    ],
)
def test_capacity_is_multiplied_by_lanes_only_where_it_is_one_lanes(tmp_path, columns, lanes, given, capacity):
    assert one_way(gmns(tmp_path, lanes=lanes, capacity=given, **columns))["capacity"].tolist() == capacity


@pytest.mark.parametrize("period", ["1", ""])
def test_dtalites_curve_is_used(tmp_path, period):
    curve = {"alpha": 0.5, "beta": 2, "cap": [800, 800, 800, ""], "fftt": [3, 3, 3, ""], "toll": [0, 0, 2, 0]}
    gmns(tmp_path, **{f"VDF_{name}{period}": value for name, value in curve.items()}, VDF_alpha2=9)
    network = albatross.read_network(tmp_path)
    links = albatross.assign(network, np.array([[0, 1600], [0, 0]]), minutes_per_money=0).links[::2]
    np.testing.assert_allclose(links["congested_minutes"], [9, 9, 9, 1 + 0.5 * 1.6**2])
    assert links["toll"].tolist() == [0, 0, 2, 0]
    assert "not VDF_alpha2" in network.warnings[0]


def test_dtalites_units_load_factor_uses_and_period(tmp_path):
    own = {"vdf_length_mi": 0.625, "vdf_free_speed_mph": 25, "vdf_plf": 0.8, "allowed_use": ["", "", "", "walk"]}
    (gmns(tmp_path, **own) / "config.csv").unlink()
    links = one_way(tmp_path)
    np.testing.assert_allclose(links[["km", "minutes", "capacity"]], [[0.625 * MILE, 1.5, 800]] * 4)
    assert links["car"].tolist() == [True, True, True, False]
    (tmp_path / "settings.csv").write_text("demand_period_starting_hours,demand_period_ending_hours\n7,9\n")
    assert albatross.read_demand(tmp_path, albatross.read_network(tmp_path)).trips["trips"][0] == 500


def test_a_capacity_of_several_hours_is_not_used_for_a_region(tmp_path):
    network = albatross.read_network(gmns(tmp_path, VDF_cap1=3000))
    assert network.links["capacity"][0] == 3000
    with pytest.raises(albatross.InputError, match="several hours"):
        albatross.attach_zones(network, pd.DataFrame({"zone_id": ["001", "002"]}))


def test_zones_that_are_areas_are_left_from_any_of_their_nodes(tmp_path):
    node = pd.DataFrame({"node_id": range(1, 7), "x_coord": 5.5, "zone_id": [1, 1, None, 2, 2, 3]})
    node.assign(y_coord=52 + node.index / 111.195).to_csv(tmp_path / "node.csv", index=False)
    ends = {"link_id": range(5), "from_node_id": range(1, 6), "to_node_id": range(2, 7)}
    pd.DataFrame(ends | {"directed": False, "free_speed": 60}).to_csv(tmp_path / "link.csv", index=False)
    (tmp_path / "demand.csv").write_text("o_zone_id,d_zone_id,volume\n1.0,2.0,10\n1.0,3.0,5\n")
    network = albatross.read_network(tmp_path)
    assert network.zone_ids == ("1", "2", "3")
    result = albatross.assign(network, albatross.read_demand(tmp_path, network))
    # Zone 2 is no short cut on the way to zone 3.
    assert result.links["flow"][:10:2].tolist() == [0, 15, 15, 5, 5]
    zones = pd.DataFrame({"zone_id": [1.0, 3.0], "lon": 5.5, "lat": [52, 52 + 5 / 111.195]})
    assert car_skims(albatross.attach_zones(network, zones))[1][0, 1] == pytest.approx(5, abs=0.01)


@pytest.mark.parametrize(
    ("column", "value"),
    [
        ("free_speed", 999), ("free_speed", 400), ("lanes", 99), ("capacity", 9999), ("length", 9999), ("toll", 9999),
        ("vdf_beta", 99), ("vdf_fftt", 999.9), ("capacity", -1), ("vdf_type", 1), ("vdf_preload", 300),
    ],
)  # fmt: skip
def test_codes_and_impossible_values_in_gmns_are_refused(cli, tmp_path, column, value):
    usual = 0 if column in ("toll", "vdf_type", "vdf_preload") else 60 if column == "free_speed" else 1
    gmns(tmp_path / "net", **{column: [usual, value, usual, usual]})
    code, _, err = cli("assign", tmp_path / "net", tmp_path / "net" / "demand.csv", "-o", tmp_path / "out")
    assert code == 2
    assert f"row 3, column {column}" in " ".join(err.split())


def test_connectors_may_be_given_any_speed_and_links_no_limit(tmp_path):
    kinds = ["connector", "", "", ""]
    gmns(tmp_path, facility_type=kinds, free_speed=[999, 60, 60, 60], capacity=[9999, 99999, 500, 500], lanes=1)
    assert one_way(tmp_path)["capacity"].tolist() == [9999, 99999, 500, 500]


def test_codes_in_demand_coordinates_and_graphs_are_refused(tmp_path):
    network = albatross.read_network(write_gmns(tmp_path))
    with pytest.raises(albatross.InputError, match="column trips: 9999 is above all"):
        albatross.assign(network, pd.DataFrame({"origin": "001", "destination": "002", "trips": [4000, 9999]}))
    nodes = (tmp_path / "node.csv").read_text()
    (tmp_path / "node.csv").write_text(nodes.replace("n0,5.5,52.000000", "n0,0,0"))
    assert albatross.read_network(tmp_path).nodes["lon"].isna().tolist() == [True] + [False] * 12
    (tmp_path / "node.csv").write_text(nodes.replace("n3,5.5", "n3,-9999"))
    with pytest.raises(albatross.InputError, match="node n3, column x_coord: -9999"):
        albatross.read_network(tmp_path)
    for name, value in (("minutes", 9999), ("speed_kph", 999), ("speed_kph", -1), ("capacity", 9999), ("lanes", 99)):
        with pytest.raises(albatross.InputError, match=f"edge from b to c.*{name}"):
            network_of([("a", "b", {}), ("b", "c", {name: value})], "ac")


@pytest.mark.parametrize(
    ("tags", "modes", "road_type"),
    [
        ({"highway": ["residential", "steps"]}, [False, False, True], "steps"),
        ({"highway": "['steps', 'primary']", "motor_vehicle": "yes"}, [False, False, True], "steps"),
        ({"highway": ["motorway_link", "tertiary"]}, [True, False, False], "tertiary"),
        ({"highway": "service", "access": ["destination", "private"]}, [False, False, False], "service"),
        ({"highway": "track", "motor_vehicle": "yes"}, [True, True, True], "track"),
    ],
)
def test_a_merged_edge_is_open_only_if_all_its_ways_are(tags, modes, road_type):
    link = albatross.network_from_graph(nx.DiGraph([(1, 2, {"length": 100} | tags)])).links.iloc[0]
    assert (link[["car", "bike", "walk"]].tolist(), link["road_type"]) == (modes, road_type)


def tntp(folder, rows, header=STANDARD, tags="", places=(), name="a_net.tntp", **options):
    lines = ["\t" + "\t".join(map(str, row)) + "\t;" for row in rows]
    (folder / name).write_text("\n".join(["<NUMBER OF ZONES> 2", tags, "<END OF METADATA>", f"~\t{header}\t;", *lines]))
    if len(places):
        nodes = [f"{number}\t{x}\t{y}\t;" for number, (x, y) in enumerate(places, 1)]
        (folder / name.replace("network", "nodes").replace("net", "node")).write_text("\n".join(["Node X Y ;", *nodes]))
    return albatross.read_network(folder, **options)


def line_of(lengths, times, speed=0):
    return [(i, i + 1, 900, *pair, 0.15, 4, speed, 0, 1) for i, pair in enumerate(zip(lengths, times, strict=True), 1)]


@pytest.mark.parametrize("between", ["\t", " "])
@pytest.mark.parametrize(("capacity", "expected"), [("total capacity", 900), ("capacity (per lane)", 1800)])
def test_a_critical_speed_is_no_toll(tmp_path, between, capacity, expected):
    names = ["from", "to", capacity, "length (km)", "fftt (min)", "alpha", "beta", "ff speed (km/h)"]
    original = between.join([*names, "critical speed (km/h)", "lanes"])
    tidied = STANDARD.replace("toll\tlink_type", "critical_speed\tlanes")
    for header, tags in ((original, ""), (tidied, f"<ORIGINAL HEADER>~ {original}")):
        rows = [(1, 2, 900, 2, 3, 0.25, 4, 40, 32, 2)]
        link = tntp(tmp_path, rows, header, tags, name="a_network_2016.tntp").links.iloc[0]
        assert link[["toll", "capacity", "km", "minutes", "alpha"]].tolist() == [0, expected, 2, 3, 0.25]


def test_tntp_columns_may_come_in_any_order(tmp_path):
    names, row = np.array([*STANDARD.split(), "link_id"]), np.array([1, 2, 900, 2, 3, 0.25, 5, 40, 7, 1, 88])
    for order in (np.random.default_rng(seed).permutation(len(names)) for seed in range(8)):
        link = tntp(tmp_path, [row[order]], "\t".join(names[order])).links.iloc[0]
        assert link[["to_node", "capacity", "minutes", "alpha", "beta", "toll"]].tolist() == ["2", 900, 3, 0.25, 5, 7]


@pytest.mark.parametrize("corner", [0, 20])
def test_a_small_plane_is_not_taken_for_degrees(tmp_path, corner):
    metres, seconds = np.array([150, 240, 90, 310]), np.array([12, 20, 8, 24])
    places = [(corner + x / 1300, corner + 0.01) for x in np.cumsum([0, *metres])]
    network = tntp(tmp_path, line_of(metres, seconds), places=places)
    np.testing.assert_allclose(network.links[["km", "minutes"]].T, [metres / 1000, seconds / 60])
    assert network.nodes["lon"].isna().all()


def test_a_small_plane_gives_gmns_no_lengths(tmp_path):
    (tmp_path / "node.csv").write_text("node_id,x_coord,y_coord\n1,0.1,0.2\n2,1.5,0.4\n")
    (tmp_path / "link.csv").write_text("link_id,from_node_id,to_node_id\n1,1,2\n")
    with pytest.raises(albatross.InputError, match="Give their lengths"):
        albatross.read_network(tmp_path)


@pytest.mark.parametrize(
    ("lengths", "times", "speed", "places", "km", "minutes"),
    [
        ([15, 4], [0.25, 0.1], 0, (), MILE, 60),
        ([2, 0.5], [0.02, 0.01], 100, (), 1, 60),
        ([2, 0.5], [3, 1], 0, [(400_000, 280_000), (401_900, 280_000), (401_900, 280_450)], 1, 1),
        ([2, 0.5], [3, 1], 45, (), MILE, 1),
        ([5280, 2640], [1, 0.8], 0, (), 0.0003048, 1),
        ([100] * 5, [1e-8, 50, 50, 10, 1e-8], 0, (), 0.001, 1),
    ],
)
def test_tntp_units_are_inferred(tmp_path, lengths, times, speed, places, km, minutes):
    links = tntp(tmp_path, line_of(lengths, times, speed), places=places).links
    np.testing.assert_allclose(links[["km", "minutes"]].T, [np.multiply(lengths, km), np.multiply(times, minutes)])


def test_tntp_units_may_be_stated(tmp_path):
    (tmp_path / "README.md").write_text("## Units\nTime: hours  \nDistance: km  \n\n## Weights\nToll: 0\nDistance: 0\n")
    rows = line_of([2], [0.5])
    assert tntp(tmp_path, rows).links[["km", "minutes"]].iloc[0].tolist() == [2, 30]
    assert tntp(tmp_path, rows, time_unit="min").links["minutes"][0] == 0.5
    with pytest.raises(albatross.InputError, match="line 6, column free_flow_time: 9999"):
        tntp(tmp_path, line_of([2, 2], [0.5, 9999]))


@pytest.mark.parametrize("stated_in", ["readme", "tags", "options"])
def test_distance_and_tolls_cost_what_the_network_says(cli, tmp_path, stated_in):
    # In minutes, the three roads cost 10 + 4, 11 + 2 and 9 + 2 + 3.
    rows = [(1, 2, 900, miles, time, 0, 4, 0, toll, 1) for miles, time, toll in ((16, 10, 0), (8, 11, 0), (8, 9, 30))]
    tntp(tmp_path, rows, tags="<DISTANCE FACTOR> 0.25\n<TOLL FACTOR> 0.1" * (stated_in == "tags"))
    (tmp_path / "a_trips_am.tntp").write_text("Origin 1\n2 : 100;")
    command = ["assign", tmp_path, tmp_path, "-o", tmp_path / "out", "--json"]
    if stated_in == "readme":
        (tmp_path / "README.md").write_text("Distance: miles\n\nToll: 0.1 minutes/cent\nDistance: 0.25 minutes/mile\n")
    elif stated_in == "options":
        code, _, err = cli(*command)
        assert (code, "--minutes-per-money" in err) == (2, True)
        command += ["--minutes-per-money", "0.1", "--minutes-per-km", str(0.25 / MILE)]
    about = json.loads(cli(*command)[1])
    assert (about["objective"], about["vehicle_hours"]) == pytest.approx((1300, 1100 / 60))


def test_the_command_refuses_a_network_that_most_trips_cannot_cross(cli, tmp_path):
    folder = gmns(tmp_path / "net", allowed_uses=["auto", "walk", "auto", "auto"])
    code, _, err = cli("assign", folder, folder, "-o", tmp_path / "out")
    assert (code, "have no path" in " ".join(err.split()), (tmp_path / "out").exists()) == (2, True, False)
