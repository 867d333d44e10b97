"""Reading a folder in the General Modeling Network Specification: node, link, and optionally config and geometry."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import shapely

from albatross_sim.errors import InputError
from albatross_sim.network.coordinates import in_degrees, placed, straight_km
from albatross_sim.network.defaults import build_network
from albatross_sim.network.gmns_dialects import (
    VDF_FIELDS,
    is_capacity_of_all_lanes,
    is_hourly,
    later_periods,
    require_modelled,
    with_standard_names,
)
from albatross_sim.network.gmns_zones import find_zones, with_areas
from albatross_sim.network.impossible import MOST_CURVE, MOST_KM_PER_HOUR, MOST_LANES, limited, require_possible
from albatross_sim.network.model import NETWORK_MODES, Network, first_ids
from albatross_sim.network.road_types import assumed_for
from albatross_sim.network.units import KM_PER_UNIT, KPH_PER_UNIT, proven_unit, settle_length_unit, unit_named
from albatross_sim.tables.cells import Flag, Id, Number, without_missing_marks
from albatross_sim.tables.columns import Column, parse_columns
from albatross_sim.tables.files import find_table, read_table
from albatross_sim.tables.problems import Problems, Table

KEY, TEXT, AMOUNT, SIGNED = Column(Id(), required=True), Column(Id()), Column(Number()), Column(Number(-np.inf))
TABLES = {
    "node": {"node_id": KEY, "x_coord": SIGNED, "y_coord": SIGNED, "node_type": TEXT, "zone_id": TEXT},
    "link": {
        **dict.fromkeys(("link_id", "from_node_id", "to_node_id"), KEY),
        **dict.fromkeys(("name", "facility_type", "allowed_uses", "geometry", "geometry_id"), TEXT),
        **dict.fromkeys(("length", "capacity", "free_speed", "lanes", "toll"), AMOUNT),
        **{f"vdf_{field}": AMOUNT for field in (*VDF_FIELDS, "length_mi", "free_speed_mph")},
        "vdf_allowed_uses": TEXT,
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


def _read(folder: Path, name: str, encoding: str) -> Table:
    """An absent file has no rows."""
    path = find_table(folder, name)
    if path is None and name in ("node", "link"):
        raise InputError(f"{folder} has no {name}.csv. A GMNS network needs node.csv and link.csv.")
    return read_table(path, TABLES[name], encoding=encoding) if path else Table("", pd.DataFrame())


def _parsed(name: str, table: Table, problems: Problems) -> Table:
    """With every column of the table, empty where the file lacks it."""
    columns, table = TABLES[name], with_standard_names(table)
    frame = parse_columns(table, columns, problems) if table.source else table.frame
    frame = frame.reindex(columns=list(columns))
    for optional in (header for header, column in columns.items() if column is TEXT):
        frame[optional] = without_missing_marks(frame[optional].astype("str"))
    return Table(table.source, frame)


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

    allows, allowed = {}, link["vdf_allowed_uses"].fillna(link["allowed_uses"])
    for mode in NETWORK_MODES:
        uses = set(USES[mode])
        # Groups may hold groups.
        for _ in range(len(groups)):
            uses |= {group.lower() for group, members in groups.to_numpy() if names(members) & uses}
        distinct = {text: bool(names(text) & uses) for text in allowed.dropna().unique()}
        allows[mode] = allowed.map(distinct).astype("boolean")
    return allows


def _connectors(link: pd.DataFrame, centroids: pd.Series) -> pd.Series:
    """True for the facility types that only connectors have, and missing for the rest."""
    touches = link["from_node_id"].isin(centroids) | link["to_node_id"].isin(centroids)
    share = touches.groupby(link["facility_type"]).transform("mean")
    return (share >= CONNECTOR_SHARE).astype("boolean").replace(False, pd.NA)


def _require_possible(link: Table, is_road: pd.Series, kph_per_unit: float) -> None:
    """Connectors are given any speed, lanes and capacity that will keep them free."""
    most = {
        "free_speed": MOST_KM_PER_HOUR / kph_per_unit,
        "vdf_free_speed_mph": MOST_KM_PER_HOUR / KPH_PER_UNIT["mph"],
        "lanes": MOST_LANES,
        **dict.fromkeys(("vdf_alpha", "vdf_beta"), MOST_CURVE),
    }
    capacities = link.frame[["capacity", "vdf_cap"]].apply(limited)
    of_roads = link.frame[list(most)].join(capacities).where(is_road, axis=0)
    of_all = link.frame[["length", "vdf_length_mi", "vdf_fftt", "toll", "vdf_toll", "vdf_plf"]]
    require_possible(link.source, "row", of_all.join(of_roads), most)


def _capacities(link: pd.DataFrame, is_of_all_lanes: bool) -> dict[str, pd.Series]:
    stated, lanes, of_curve, load_factor = (
        link[name].replace(0, np.nan) for name in ("capacity", "lanes", "vdf_cap", "vdf_plf")
    )
    # DTALite divides the mean hour's flow by the peak load factor, which is to multiply the capacity by it.
    stated = stated * load_factor.fillna(1)
    if is_of_all_lanes:
        return {"capacity": of_curve.fillna(stated), "lanes": lanes}
    return {"capacity": of_curve, "lane_capacity": stated, "lanes": lanes.mask(link["lanes"].isna() & (stated > 0), 1)}


def read_gmns(folder: Path, length_unit: str | None, speed_unit: str | None, crs: str | None, encoding: str) -> Network:
    problems = Problems()
    as_read = {name: _read(folder, name, encoding) for name in TABLES}
    tables = {name: _parsed(name, table, problems) for name, table in as_read.items()}
    headers = as_read["link"].frame.columns
    problems.raise_if_any()
    require_modelled(tables["link"], problems)
    _require_sound_ids(tables["node"], tables["link"], problems)
    node, link, source = tables["node"].frame, tables["link"].frame, tables["link"].source
    config = tables["config"].frame.head(1).stack().dropna().droplevel(0).to_dict()

    def declared(key: str, units: dict[str, float]) -> str | None:
        return unit_named(config[key], units, f"{tables['config'].source}, column {key}") if key in config else None

    xy = placed(tables["node"].source, node.set_index("node_id")[["x_coord", "y_coord"]])
    lines = _lines(link, tables["geometry"].frame)
    crs = crs or config.get("crs", "").removesuffix(".0")
    degrees, lines, warnings = in_degrees(tables["node"].source, xy, lines, crs or None)
    zones, is_centroid, areas = find_zones(node, link)
    nodes = node[["node_id"]].assign(lon=degrees[:, 0], lat=degrees[:, 1], is_centroid=is_centroid)
    links = link[["link_id", "name"]].assign(from_node=link["from_node_id"], to_node=link["to_node_id"])

    # DTALite's own columns state their units, and it prefers them.
    km = link["vdf_length_mi"].replace(0, np.nan) * KM_PER_UNIT["mile"]
    km_per_hour = link["vdf_free_speed_mph"].replace(0, np.nan) * KPH_PER_UNIT["mph"]
    if length_unit is None and (km.isna() & (link["length"] > 0)).any():
        lengths, straight = link["length"].to_numpy(), straight_km(nodes, links)
        stated = declared("long_length", KM_PER_UNIT) or proven_unit(lengths, km.to_numpy())
        length_unit, about_unit = settle_length_unit(source, lengths, straight, stated)
        warnings += about_unit
    speed_unit = speed_unit or declared("speed", KPH_PER_UNIT)
    if speed_unit is None:
        speed_unit = "mph" if length_unit in ("mile", "foot") else "kph"
        if (link["free_speed"].notna() & km_per_hour.isna() & link["vdf_fftt"].isna()).any():
            warnings.append(f"{source} gives no unit for free_speed, so {speed_unit} is assumed. See --speed-unit.")
    if blank := link["directed"].isna().sum():
        warnings.append(f"{source}: {blank:,} links do not say whether they are directed, and are read as one-way.")
    if later := later_periods(headers):
        warnings.append(f"{source} has several periods. The first is read, and not {first_ids(later)}.")
    if is_of_all_lanes := is_capacity_of_all_lanes(link, headers):
        warnings.append(f"{source}: capacity is inferred to be that of all lanes, as osm2gmns 1 writes it.")

    links = links.assign(
        two_way=~link["directed"].astype("boolean").fillna(True).astype(bool),
        road_type=link["facility_type"],
        km=km.fillna(link["length"] * KM_PER_UNIT[length_unit or "km"]),
        km_per_hour=km_per_hour.fillna(link["free_speed"].replace(0, np.nan) * KPH_PER_UNIT[speed_unit]),
        minutes=link["vdf_fftt"] if link["vdf_fftt"].any() else np.nan,
        **_capacities(link, is_of_all_lanes),
        alpha=link["vdf_alpha"],
        beta=link["vdf_beta"],
        toll=link["vdf_toll"].replace(0, np.nan).fillna(link["toll"])
        / (100 if "cent" in config.get("currency", "").lower() else 1),
        is_connector=_connectors(link, nodes["node_id"][is_centroid]),
        geometry=lines,
        **_modes(link, tables["use_group"].frame),
    )
    touches_zone = links[["from_node", "to_node"]].isin(node["node_id"][zones.index].tolist()).any(axis=1)
    leaves_centroid = links[["from_node", "to_node"]].isin(node["node_id"][is_centroid].tolist()).any(axis=1)
    is_connector = leaves_centroid | links["is_connector"].notna() | assumed_for(link["facility_type"])["is_connector"]
    _require_possible(tables["link"], ~is_connector, KPH_PER_UNIT[speed_unit])
    no_lanes = (link["lanes"] == 0) & links["car"].isna() & ~touches_zone
    links["car"] = links["car"].mask(no_lanes, False)
    if no_lanes.any():
        ids = first_ids(links["link_id"][no_lanes])
        warnings.append(f"{source}: {no_lanes.sum():,} links have 0 lanes, and are closed to cars ({ids}).")
    network = build_network(source, nodes, links, dict(zip(zones, node["node_id"][zones.index], strict=True)), warnings)
    network = replace(network, is_hourly=is_hourly(link))
    return with_areas(network, areas.set_axis(node["node_id"][areas.index])) if len(areas) else network
