"""Reading a folder in the General Modeling Network Specification: node, link, and optionally config and geometry."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import shapely

from albatross_sim.errors import InputError
from albatross_sim.network.building import build_network
from albatross_sim.network.coordinates import in_degrees, straight_km
from albatross_sim.network.model import NETWORK_MODES, Network, first_ids
from albatross_sim.network.tables import parse_columns
from albatross_sim.network.units import KM_PER_UNIT, KPH_PER_UNIT, settle_length_unit, unit_named
from albatross_sim.survey.cells import Flag, Id, Number, without_missing_marks
from albatross_sim.survey.files import find_table, read_table
from albatross_sim.survey.problems import Problems, Table
from albatross_sim.survey.schema import Column

KEY, TEXT, AMOUNT, SIGNED = Column(Id(), required=True), Column(Id()), Column(Number()), Column(Number(-np.inf))
TABLES = {
    "node": {"node_id": KEY, "x_coord": SIGNED, "y_coord": SIGNED, "node_type": TEXT, "zone_id": TEXT},
    "link": {
        **dict.fromkeys(("link_id", "from_node_id", "to_node_id"), KEY),
        **dict.fromkeys(("name", "facility_type", "allowed_uses", "geometry", "geometry_id"), TEXT),
        **dict.fromkeys(("length", "capacity", "free_speed", "lanes", "toll", "vdf_alpha", "vdf_beta"), AMOUNT),
        "directed": Column(Flag()),
        "dir_flag": SIGNED,
    },
    "config": dict.fromkeys(("long_length", "speed", "crs", "currency"), TEXT),
    "geometry": {"geometry_id": KEY, "geometry": TEXT},
    "use_group": {"use_group": KEY, "uses": KEY},
}
USES = {
    "car": {"all", "auto", "car", "sov", "drive"},
    "bike": {"all", "bike", "bicycle"},
    "walk": {"all", "walk", "ped", "pedestrian"},
}
# A facility type is that of connectors if this share of its links touch a centroid.
CONNECTOR_SHARE = 0.9


def _read(folder: Path, name: str, encoding: str, problems: Problems) -> Table:
    """With every column of the table, empty where the file lacks it. An absent file has no rows."""
    columns, path = TABLES[name], find_table(folder, name)
    if path is None and name in ("node", "link"):
        raise InputError(f"{folder} has no {name}.csv. A GMNS network needs node.csv and link.csv.")
    frame = parse_columns(read_table(path, columns, encoding=encoding), columns, problems) if path else pd.DataFrame()
    frame = frame.reindex(columns=list(columns))
    for optional in (header for header, column in columns.items() if column is TEXT):
        frame[optional] = without_missing_marks(frame[optional].astype("str"))
    return Table(str(path), frame)


def _require_sound_ids(node: Table, link: Table, problems: Problems) -> None:
    for table, key in ((node, "node_id"), (link, "link_id")):
        ids = table.frame[key]
        problems.add(table.source, key, ids[ids.duplicated()], "is there twice", "Give each row its own id.")
    for end in ("from_node_id", "to_node_id"):
        unknown = link.frame[end][~link.frame[end].isin(node.frame["node_id"])]
        problems.add(link.source, end, unknown, f"is not in {node.source}", "Add the node, or correct the id.")
    problems.raise_if_any()


def _lines(link: pd.DataFrame, geometry: pd.DataFrame) -> np.ndarray:
    shared = geometry.drop_duplicates("geometry_id").set_index("geometry_id")["geometry"]
    text = link["geometry"].fillna(link["geometry_id"].map(shared.to_dict()).astype("str"))
    lines = shapely.force_2d(shapely.from_wkt(text.to_numpy(object, na_value=None), on_invalid="ignore"))
    lines = shapely.line_merge(lines, directed=True)
    lines[(shapely.get_type_id(lines) != shapely.GeometryType.LINESTRING) | shapely.is_empty(lines)] = None
    return np.where(link["dir_flag"] == -1, shapely.reverse(lines), lines)


def _modes(link: pd.DataFrame, groups: pd.DataFrame) -> dict[str, pd.Series]:
    """Whether each link allows each mode, or missing where it does not say."""

    def names(text: str) -> set[str]:
        return set(re.findall(r"\w+", text.lower()))

    allows = {}
    for mode in NETWORK_MODES:
        uses = set(USES[mode])
        # Groups may hold groups.
        for _ in range(len(groups)):
            uses |= {group.lower() for group, members in groups.to_numpy() if names(members) & uses}
        distinct = {text: bool(names(text) & uses) for text in link["allowed_uses"].dropna().unique()}
        allows[mode] = link["allowed_uses"].map(distinct).astype("boolean")
    return allows


def _zones(node: pd.DataFrame, link: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """The zone of each node that stands for one, and which nodes are centroids. GMNS itself marks neither."""
    is_centroid = node["node_type"].str.lower().str.contains("centroid", na=False)
    zone = node["zone_id"].mask(node["zone_id"].isin(["0", "-1"]) & (node["zone_id"] != node["node_id"]))
    if is_centroid.any():
        own = zone[is_centroid].fillna(node["node_id"])
        return own if own.is_unique else node["node_id"][is_centroid], is_centroid
    if zone.dropna().is_unique:
        return zone.dropna(), is_centroid
    # zone_id is then the area that a node lies in, and a centroid is the node that bears its number.
    own = zone[zone == node["node_id"]]
    are_joined = (link["from_node_id"].isin(own) & link["to_node_id"].isin(own)).any()
    return own, node["node_id"].isin(own) & (not are_joined)


def _connectors(link: pd.DataFrame, centroids: pd.Series) -> pd.Series:
    """True for the facility types that only connectors have, and missing for the rest."""
    touches = link["from_node_id"].isin(centroids) | link["to_node_id"].isin(centroids)
    share = touches.groupby(link["facility_type"]).transform("mean")
    return (share >= CONNECTOR_SHARE).astype("boolean").replace(False, pd.NA)


def read_gmns(folder: Path, length_unit: str | None, speed_unit: str | None, crs: str | None, encoding: str) -> Network:
    problems = Problems()
    tables = {name: _read(folder, name, encoding, problems) for name in TABLES}
    problems.raise_if_any()
    _require_sound_ids(tables["node"], tables["link"], problems)
    node, link, source = tables["node"].frame, tables["link"].frame, tables["link"].source
    config = tables["config"].frame.head(1).stack().dropna().droplevel(0).to_dict()

    def declared(key: str, units: dict[str, float]) -> str | None:
        return unit_named(config[key], units, f"{tables['config'].source}, column {key}") if key in config else None

    xy, lines = node[["x_coord", "y_coord"]].to_numpy(float), _lines(link, tables["geometry"].frame)
    crs = crs or config.get("crs", "").removesuffix(".0")
    degrees, lines, warnings = in_degrees(tables["node"].source, xy, lines, crs or None)
    zones, is_centroid = _zones(node, link)
    nodes = node[["node_id"]].assign(lon=degrees[:, 0], lat=degrees[:, 1], is_centroid=is_centroid)
    links = link[["link_id", "name"]].assign(from_node=link["from_node_id"], to_node=link["to_node_id"])

    if length_unit is None and link["length"].notna().any():
        lengths, straight = link["length"].to_numpy(), straight_km(nodes, links)
        length_unit, about_unit = settle_length_unit(source, lengths, straight, declared("long_length", KM_PER_UNIT))
        warnings += about_unit
    speed_unit = speed_unit or declared("speed", KPH_PER_UNIT)
    if speed_unit is None:
        speed_unit = "mph" if length_unit in ("mile", "foot") else "kph"
        if link["free_speed"].notna().any():
            warnings.append(f"{source} gives no unit for free_speed, so {speed_unit} is assumed. See --speed-unit.")
    if blank := link["directed"].isna().sum():
        warnings.append(f"{source}: {blank:,} links do not say whether they are directed, and are read as one-way.")

    links = links.assign(
        two_way=~link["directed"].astype("boolean").fillna(True).astype(bool),
        road_type=link["facility_type"],
        km=link["length"] * KM_PER_UNIT[length_unit or "km"],
        km_per_hour=link["free_speed"].replace(0, np.nan) * KPH_PER_UNIT[speed_unit],
        lane_capacity=link["capacity"].replace(0, np.nan),
        lanes=link["lanes"].replace(0, np.nan).mask(link["lanes"].isna() & (link["capacity"] > 0), 1),
        alpha=link["vdf_alpha"],
        beta=link["vdf_beta"],
        toll=link["toll"] / (100 if "cent" in config.get("currency", "").lower() else 1),
        is_connector=_connectors(link, nodes["node_id"][is_centroid]),
        geometry=lines,
        **_modes(link, tables["use_group"].frame),
    )
    touches_zone = links[["from_node", "to_node"]].isin(node["node_id"][zones.index].tolist()).any(axis=1)
    no_lanes = (link["lanes"] == 0) & links["car"].isna() & ~touches_zone
    links["car"] = links["car"].mask(no_lanes, False)
    if no_lanes.any():
        ids = first_ids(links["link_id"][no_lanes])
        warnings.append(f"{source}: {no_lanes.sum():,} links have 0 lanes, and are closed to cars ({ids}).")
    return build_network(source, nodes, links, dict(zip(zones, node["node_id"][zones.index], strict=True)), warnings)
