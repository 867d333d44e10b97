"""Reading the TNTP files of the Transportation Networks for Research collection."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from albatross_sim.errors import InputError
from albatross_sim.network.building import build_network
from albatross_sim.network.coordinates import NO_PLACE, in_degrees, straight_km
from albatross_sim.network.model import MOST_ZONES, Network, require_few
from albatross_sim.network.units import CURE, KM_PER_UNIT, POSSIBLE_DETOUR, detours, is_within, proven_unit

LINK_FIELDS = ("init_node", "term_node", "capacity", "length", "free_flow_time", "b", "power", "speed", "toll")
FEWEST_LINK_FIELDS = LINK_FIELDS.index("power") + 1
HEADER_UNITS = {"ft": "foot", "feet": "foot", "mi": "mile", "miles": "mile", "km": "km", "m": "m"}
# Coordinates that imply a typical speed outside these, in km/h, are a sketch and not degrees.
POSSIBLE_SPEEDS = (3, 200)
# A stated total is rounded, and so is each cell.
TOTAL_TOLERANCE = 0.005

Rows = list[tuple[int, str]]


def files_ending(folder: Path, *endings: str) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.name.lower().endswith(endings))


def _split(path: Path) -> tuple[dict[str, str], str, Rows]:
    """The metadata, the comments, and the numbered lines of data."""
    metadata, comments, rows = {}, [], []
    # Only comments can hold anything but ASCII.
    for number, line in enumerate(path.read_text(encoding="utf-8-sig", errors="replace").splitlines(), 1):
        data, _, comment = line.strip().partition("~")
        comments.append(comment)
        if tag := re.match(r"<([^>]*)>(.*)", data):
            metadata[tag[1].upper()] = tag[2].strip()
        elif data.strip("; \t"):
            rows.append((number, data))
    return metadata, " ".join(filter(None, comments)), rows


def _numbers(path: Path, number: int, cells: Sequence[str], names: Sequence[str], signed: bool = False) -> list[float]:
    values = []
    for index, name in enumerate(names):
        cell = cells[index] if index < len(cells) else ""
        try:
            value = float(cell)
        except ValueError:
            value = np.nan
        is_id = name.endswith(("node", "origin", "destination"))
        if not (abs(value) < np.inf and (signed or value >= 0)) or (is_id and value % 1):
            wanted = "a whole number" if is_id else "a number" if signed else "a number of 0 or more"
            raise InputError(f"{path}, line {number}, {name}: {cell[:40]!r} is not {wanted}. Correct it.")
        values.append(value)
    return values


def _stated(path: Path, metadata: dict[str, str], tag: str, default: float) -> float:
    try:
        value = float(metadata.get(tag) or default)
    except ValueError:
        value = np.nan
    if not np.isfinite(value):
        raise InputError(f"{path}: <{tag}> is {metadata[tag][:40]!r}. Give a number.")
    return value


def _ids(numbers: pd.Series) -> pd.Series:
    return numbers.map("{:.0f}".format).astype("str")


def _geojson_places(path: Path) -> list[list[float]]:
    try:
        features = json.loads(path.read_text(encoding="utf-8-sig"))["features"]
        return [[float(one["properties"]["id"]), *map(float, one["geometry"]["coordinates"][:2])] for one in features]
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise InputError(f"{path} is not GeoJSON points that each have an id. Correct it, or move it away.") from error


def _places(net: Path) -> pd.DataFrame:
    """x and y by node, from the file beside the network that shares its name."""
    stem = net.name.lower().removesuffix("net.tntp")
    endings = ("node.tntp", "nodes.tntp", "node.geojson", "nodes.geojson")
    beside = [path for end in endings for path in files_ending(net.parent, end) if path.name.lower() == stem + end]
    names, rows = ("node", "x", "y"), []
    if beside and beside[0].suffix.lower() == ".geojson":
        rows = _geojson_places(beside[0])
    elif beside:
        lines = [(number, line) for number, line in _split(beside[0])[2] if not line[0].isalpha()]
        rows = [_numbers(beside[0], number, line.replace(";", " ").split(), names, True) for number, line in lines]
    places = pd.DataFrame(rows, columns=names, dtype=float).drop_duplicates("node")
    return places.set_index("node")


def _lengths(path: Path, links: pd.DataFrame, straight: np.ndarray, comments: str) -> tuple[np.ndarray, list[str]]:
    """Kilometres. TNTP has no units, but times are given, so no doubt about lengths can change a flow."""
    lengths = links["length"].to_numpy()
    named = re.search(r"length\s*\((\w+)\)", comments, re.IGNORECASE)
    unit = HEADER_UNITS.get(named[1].lower()) if named else None
    if unit and is_within(detours(lengths * KM_PER_UNIT[unit], straight), POSSIBLE_DETOUR):
        return lengths * KM_PER_UNIT[unit], []
    if unit := proven_unit(lengths, straight):
        return lengths * KM_PER_UNIT[unit], [f"{path}: the coordinates show that the unit of length is the {unit}."]
    is_placed = np.isfinite(straight).all()
    taken = "straight lines between the nodes are used" if is_placed else "miles are assumed"
    warning = f"{path}: the unit of length is unknown, so {taken}. Times and flows do not depend on it. {CURE}"
    return straight if is_placed else lengths * KM_PER_UNIT["mile"], [warning]


def read_tntp(path: Path, length_unit: str | None, crs: str | None) -> Network:
    metadata, comments, lines = _split(path)
    rows = []
    for number, line in lines:
        cells = line.replace(";", " ").split()
        if len(cells) >= FEWEST_LINK_FIELDS:
            cells += ["0", "0"]  # Speed and toll may be left out.
        rows.append(_numbers(path, number, cells, LINK_FIELDS))
    if not rows:
        raise InputError(f"{path} has no links. Name a TNTP network file.")
    if (stated := _stated(path, metadata, "NUMBER OF LINKS", len(rows))) != len(rows):
        raise InputError(f"{path} has {len(rows):,} links, but <NUMBER OF LINKS> is {stated:g}. Is it cut short?")
    given = pd.DataFrame(rows, columns=LINK_FIELDS)
    zones = int(_stated(path, metadata, "NUMBER OF ZONES", 0))
    require_few(str(path), zones, "zones", MOST_ZONES)
    numbers = pd.Series(np.union1d(given[["init_node", "term_node"]], np.arange(1, zones + 1)))
    xy = _places(path).reindex(numbers).to_numpy()
    degrees, _, warnings = in_degrees(str(path), xy, np.full(0, None), crs)
    is_centroid = numbers < _stated(path, metadata, "FIRST THRU NODE", 0)
    nodes = pd.DataFrame({"node_id": _ids(numbers), "lon": degrees[:, 0], "lat": degrees[:, 1]})
    links = given.rename(columns={"free_flow_time": "minutes", "b": "alpha", "power": "beta"}).assign(
        link_id=np.arange(1, len(given) + 1),
        from_node=_ids(given["init_node"]),
        to_node=_ids(given["term_node"]),
        capacity=given["capacity"].mask((given["capacity"] == 0) & (given["b"] == 0), np.inf),
    )
    speeds = 1 / detours(links["minutes"].to_numpy() / 60, straight_km(nodes, links))
    if crs is None and not is_within(speeds, POSSIBLE_SPEEDS):
        nodes[["lon", "lat"]] = np.nan
        warnings.append(f"{path}: as degrees, the coordinates do not fit the times, and no crs is given. {NO_PLACE}")
    if length_unit:
        links["km"] = links["length"] * KM_PER_UNIT[length_unit]
    else:
        links["km"], about_unit = _lengths(path, links, straight_km(nodes, links), comments)
        warnings += about_unit
    zone_nodes = {str(zone): str(zone) for zone in range(1, zones + 1)}
    return build_network(str(path), nodes.assign(is_centroid=is_centroid), links, zone_nodes, warnings)


def read_tntp_trips(path: Path) -> pd.DataFrame:
    """origin, destination and trips, indexed by line."""
    metadata, _, lines = _split(path)
    origin, rows = None, []
    for number, line in lines:
        if heading := re.match(r"origin\s*(\S*)(.*)", line, re.IGNORECASE):
            (origin,), line = _numbers(path, number, [heading[1]], ["origin"]), heading[2]
        elif origin is None:
            raise InputError(f"{path}, line {number} comes before any 'Origin' line. Name a TNTP trips file.")
        for pair in filter(str.strip, line.split(";")):
            rows.append([number, origin, *_numbers(path, number, pair.split(":", 1), ("destination", "trips"))])
    trips = pd.DataFrame(rows, columns=["line", "origin", "destination", "trips"]).set_index("line")
    total = trips["trips"].sum()
    if abs((stated := _stated(path, metadata, "TOTAL OD FLOW", total)) - total) > TOTAL_TOLERANCE * stated:
        raise InputError(f"{path} has {total:,.1f} trips, but <TOTAL OD FLOW> is {stated:,.1f}. Is it cut short?")
    return trips.assign(origin=_ids(trips["origin"]), destination=_ids(trips["destination"]))
