import networkx as nx
import numpy as np
import pytest
import shapely
from roads import write_gmns

import albatross_sim as albatross
from albatross_sim.storage.omx import write_omx

NET = """<NUMBER OF ZONES> 2
<FIRST THRU NODE> 3
<NUMBER OF LINKS> 2
<END OF METADATA>
~ Tail Head Capacity Length (ft) Time B Power ;
\t1\t3\t900\t5280\t2\t0.15\t4\t0\t0\t1\t;
3 2 0 5280 0 0 0;
"""
TRIPS = "<TOTAL OD FLOW> 30\n<END OF METADATA>\nOrigin 1\n 1 : 5; 2 : 25.0;\n"


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_gmns_gives_both_directions_and_the_capacity_of_all_lanes(tmp_path):
    network = albatross.read_network(write_gmns(tmp_path, 0.625, "mile,mph,EPSG:4326"))
    first = network.links.head(2)
    assert first[["link_id", "from_node", "capacity"]].to_numpy().tolist() == [["L0", "n0", 1000], ["L0", "n1", 1000]]
    np.testing.assert_allclose(first[["km", "minutes"]], [[1.00584, 0.625]] * 2)
    assert (network.zone_ids, network.zone_nodes) == (("001", "002"), ("n0", "n12"))
    assert albatross.check_network(network).warnings == []


def test_gmns_uses_shapes_tolls_and_centroids(tmp_path):
    files = {
        "node": "node_id,x_coord,y_coord,node_type\n1,5.5,52,centroid\n2,5.5,52.01,\n3,5.51,52.01,",
        "link": "link_id,from_node_id,to_node_id,directed,allowed_uses,toll,geometry_id,dir_flag,lanes\n"
        'a,1,2,1,,,,,0\nb,2,3,1,"WALK, BIKE",,,,\nc,2,3,1,motor,250,g,-1,\nd,3,2,1,,,,,0',
        "geometry": 'geometry_id,geometry\ng,"LINESTRING (5.51 52.01, 5.505 52.02, 5.5 52.01)"',
        "use_group": 'use_group,uses\nmotor,"bus,light"\nlight,sov',
        "config": "currency\nUS cents",
    }
    for name, text in files.items():
        (tmp_path / f"{name}.csv").write_text(text)
    network = albatross.read_network(tmp_path)
    links = network.links.set_index("link_id")
    assert links[["car", "walk"]].to_numpy().tolist() == [[True, True], [False, True], [True, False], [False, True]]
    assert (links["toll"]["c"], links["geometry"]["c"].coords[0]) == (2.5, (5.5, 52.01))
    assert links["km"]["c"] == pytest.approx(2.327, abs=0.01)
    assert (network.zone_ids, links["capacity"]["a"]) == (("1",), np.inf)


@pytest.mark.parametrize(
    ("length", "config", "said"),
    [(3281, "mile,mph,4326", "in feet"), (1, "mile,mph,4326", "in kilometres"), (1000, None, "it is the m")],
)
def test_coordinates_prove_the_unit_of_length(tmp_path, length, config, said):
    network = albatross.read_network(write_gmns(tmp_path, length, config))
    np.testing.assert_allclose(network.links["km"], 1, rtol=1e-3)
    assert said in network.warnings[0]


@pytest.mark.parametrize(("length", "config", "links"), [(50, "km,kph,", 12), (1000, "km,kph,", 3), (50, None, 12)])
def test_a_unit_that_is_not_proved_is_refused_until_it_is_stated(tmp_path, length, config, links):
    write_gmns(tmp_path, length, config, links)
    with pytest.raises(albatross.InputError, match="--length-unit"):
        albatross.read_network(tmp_path)
    network = albatross.read_network(tmp_path, length_unit="kilometres")
    assert network.links["km"][0] == length
    assert "length_unit" in [one.kind for one in albatross.check_network(network).findings]


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("link", "n3,n4", "n3,n99", r"link.csv, row 5, column to_node_id: 'n99' is not in"),
        ("link", "L1,", "L0,", r"row 3, column link_id: 'L0' is there twice"),
        ("link", "n1,false,1.0", "n1,false,-1", r"row 2, column length: '-1' is not a number of 0 or more"),
        ("link", "from_node_id", "start", "has no column from_node_id"),
        ("config", "km,", "furlong,", "column long_length: 'furlong' is not a known unit"),
        ("config", "4326", "nowhere", "the crs 'nowhere' is not known"),
        ("demand", "001,002", "1,002", r"demand.csv, row 2, column origin: '1' is not a zone"),
        ("demand", "001,002,1000\n002,001,20.5\n002,002,7\n", "", "has no car trips"),
        ("demand", "1000", "many", r"row 2, column trips: 'many' is not a number"),
    ],
)
def test_a_fault_in_gmns_is_named(tmp_path, file, old, new, message):
    edit(write_gmns(tmp_path) / f"{file}.csv", old, new)
    with pytest.raises(albatross.InputError, match=message):
        albatross.read_demand(tmp_path, albatross.read_network(tmp_path))


@pytest.fixture
def tntp(tmp_path):
    (tmp_path / "a_net.tntp").write_text(NET)
    (tmp_path / "a_trips.tntp").write_text(TRIPS)
    return tmp_path


def test_tntp_is_read_with_its_centroids_and_its_unit(tntp):
    network = albatross.read_network(tntp)
    assert network.nodes["is_centroid"].tolist() == [True, True, False]
    np.testing.assert_allclose(network.links[["km", "capacity"]], [[1.609344, 900], [1.609344, np.inf]])
    assert albatross.read_demand(tntp, network).trips.to_numpy().tolist() == [["1", "1", 5], ["1", "2", 25]]


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("net", "3 2 0 5280 0 0 0;", "", "cut short"),
        ("net", "900", "9,00", "line 6, capacity: '9,00'"),
        ("net", "900", "0", "capacity is 0 on link 1"),
        ("trips", "2 : 25.0;", "", "cut short"),
        ("trips", "2 :", "7 :", "row 4, column destination: '7' is not a zone"),
    ],
)
def test_a_fault_in_tntp_is_named(tntp, file, old, new, message):
    edit(tntp / f"a_{file}.tntp", old, new)
    with pytest.raises(albatross.InputError, match=message):
        albatross.read_demand(tntp, albatross.read_network(tntp))


def test_omx_demand_follows_its_lookup(tmp_path):
    network = albatross.read_network(write_gmns(tmp_path))
    write_omx(tmp_path / "od.omx", ["002", "001"], [("am", np.array([[0, 3], [0, 0]])), ("pm", np.eye(2))])
    trips = albatross.read_demand(tmp_path / "od.omx", network, matrix="am").trips
    assert trips.to_numpy().tolist() == [["002", "001", 3]]
    with pytest.raises(albatross.InputError, match="--matrix: am, pm"):
        albatross.read_demand(tmp_path / "od.omx", network)


def osmnx_graph():
    graph = nx.MultiDiGraph(crs="EPSG:32631")
    graph.add_nodes_from([(1, {"x": 500_000, "y": 5_760_000}), (2, {"x": 501_000, "y": 5_760_000})])
    bend = shapely.LineString([(500_000, 5_760_000), (500_500, 5_760_100), (501_000, 5_760_000)])
    merged = {"osmid": [8, 7], "name": ["O'Neil, St", "High St"], "maxspeed": ["20 mph", "30 mph"], "lanes": ["4", "6"]}
    graph.add_edge(1, 2, length=1020, highway="primary", oneway=False, geometry=bend, toll="yes", **merged)
    graph.add_edge(2, 1, length=1000, highway="motorway", oneway=True, maxspeed="none", osmid=9)
    graph.add_edge(2, 1, length=1000, highway=["steps", "footway"], bicycle="yes", travel_time=90, osmid=10)
    return graph


@pytest.mark.parametrize("saved", [False, True])
def test_an_osmnx_graph_is_read_from_memory_and_as_osmnx_saves_it(tmp_path, saved):
    graph = osmnx_graph()
    if saved:
        for *_, attributes in [*graph.nodes(data=True), *graph.edges(data=True)]:
            attributes.update({name: str(value) for name, value in attributes.items()})
        nx.write_graphml(graph, tmp_path / "town.graphml")
    network = albatross.read_network(tmp_path) if saved else albatross.network_from_graph(graph)
    links = network.links
    assert (links["link_id"].tolist(), links["name"][0]) == (["7+8", "9", "10"], "High St / O'Neil, St")
    np.testing.assert_allclose(links["minutes"], [60 * 1.02 / (25 * 1.609344), 60 / 110, 1.5])
    assert links["capacity"][:2].tolist() == [2400, 4000]
    assert links[["car", "bike", "walk"]].sum(axis=1).tolist() == [3, 1, 2]
    np.testing.assert_allclose(links["geometry"][0].coords[0], network.nodes[["lon", "lat"]].iloc[0])
    assert network.nodes["lon"][0] == pytest.approx(3)
    assert "1 of 3 links have no speed" in network.warnings[0]


def test_graphml_with_a_doctype_is_refused(tmp_path):
    (tmp_path / "a.graphml").write_text('<!DOCTYPE g [<!ENTITY a "b">]><graphml>&a;</graphml>')
    with pytest.raises(albatross.InputError, match="DOCTYPE"):
        albatross.read_network(tmp_path)
