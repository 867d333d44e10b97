"""Reading the TNTP files of the Transportation Networks for Research collection."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from albatross_sim.errors import InputError
from albatross_sim.network.coordinates import NO_PLACE, in_degrees, placed, straight_km
from albatross_sim.network.defaults import build_network
from albatross_sim.network.impossible import MOST_CURVE, MOST_LANES, require_possible
from albatross_sim.network.model import MOST_ZONES, Network, require_few
from albatross_sim.network.tntp_statements import REQUIRED, Statements, read_statements
from albatross_sim.network.tntp_units import (
    are_copied_times,
    are_degrees,
    fitting_units,
    hinted_units,
    likeliest_units,
)
from albatross_sim.network.units import KM_PER_UNIT, MINUTES_PER_UNIT, POSSIBLE_DETOUR, detours, is_within, proven_unit

# What tells a file's content in its name: Anaheim_net.tntp, Goldcoast_network_2016_01.tntp, Austin_trips_am.tntp.
NET, TRIPS = r"net(?:work)?((?:_.*)?)\.tntp$", r"trips(_.*)?\.tntp$"
OPTIONAL = ("speed", "toll", "lanes")
# A stated total is rounded, and so is each cell.
TOTAL_TOLERANCE = 0.005

Rows = list[tuple[int, str]]


def files_named(folder: Path, pattern: str) -> list[Path]:
    return sorted(path for path in folder.iterdir() if re.search(pattern, path.name.lower()))


def _split(path: Path) -> tuple[dict[str, str], list[str], Rows]:
    """The metadata, the comments above the data, and the numbered lines of data."""
    metadata, comments, rows = {}, [], Rows()
    # Only comments can hold anything but ASCII.
    for number, line in enumerate(path.read_text(encoding="utf-8-sig", errors="replace").splitlines(), 1):
        data, _, comment = line.strip().partition("~")
        if tag := re.match(r"<([^>]*)>(.*)", data):
            metadata[tag[1].upper()] = tag[2].strip()
        elif data.strip("; \t"):
            rows.append((number, data))
        if comment and not rows:
            comments.append(comment)
    return metadata, comments, rows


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
    name = re.search(f"^(.*){NET}", net.name.lower())
    start, end = map(re.escape, name.groups()) if name else (re.escape(net.name), "")
    beside = [
        path for kind in ("tntp", "geojson") for path in files_named(net.parent, rf"^{start}nodes?{end}\.{kind}$")
    ]
    names, rows = ("node", "x", "y"), []
    if beside and beside[0].suffix.lower() == ".geojson":
        rows = _geojson_places(beside[0])
    elif beside:
        lines = [(number, line) for number, line in _split(beside[0])[2] if not line[0].isalpha()]
        rows = [_numbers(beside[0], number, line.replace(";", " ").split(), names, True) for number, line in lines]
    places = pd.DataFrame(rows, columns=names, dtype=float).drop_duplicates("node")
    return places.set_index("node")


def _links(path: Path, lines: Rows, stated: Statements) -> pd.DataFrame:
    """The fields by line, as the file gives them. One that is optional and left out is 0."""
    names, rows = (*REQUIRED, *OPTIONAL), []
    wanted = [(stated.columns.get(name, np.inf), "0" if name in OPTIONAL else "") for name in names]
    for number, line in lines:
        cells = line.replace(";", " ").split()
        own = [cells[int(position)] if position < len(cells) else absent for position, absent in wanted]
        rows.append(_numbers(path, number, own, names))
    links = pd.DataFrame(rows, [number for number, _ in lines], names)
    # Nines in a capacity or a speed are the collection's way to say that there is no limit.
    require_possible(str(path), "line", links[["length", "free_flow_time", "power", "toll"]], {"power": MOST_CURVE})
    if stated.is_capacity_per_lane:
        if "lanes" not in stated.columns:
            raise InputError(f"{path} gives the capacity of a lane, but has no column lanes. Add it.")
        require_possible(str(path), "line", links[["lanes"]], {"lanes": MOST_LANES})
        links["capacity"] *= links["lanes"]
    return links


def _length_units(given: pd.DataFrame, stated: str | None, straight: np.ndarray) -> list[str]:
    """Those that the statements and the coordinates leave, or none if they tell nothing."""
    lengths = given["length"].to_numpy()
    if stated and is_within(detours(lengths * KM_PER_UNIT[stated], straight), POSSIBLE_DETOUR):
        return [stated]
    if are_copied_times(given):
        return list(filter(None, [proven_unit(lengths, straight)]))
    return fitting_units(given, straight)


def read_tntp(path: Path, length_unit: str | None, time_unit: str | None, crs: str | None) -> Network:
    metadata, comments, lines = _split(path)
    if not lines:
        raise InputError(f"{path} has no links. Name a TNTP network file.")
    stated = read_statements(path, comments, is_alone=len(files_named(path.parent, NET)) <= 1)
    given = _links(path, lines, stated)
    if (count := _stated(path, metadata, "NUMBER OF LINKS", len(given))) != len(given):
        raise InputError(f"{path} has {len(given):,} links, but <NUMBER OF LINKS> is {count:g}. Is it cut short?")
    zones = int(_stated(path, metadata, "NUMBER OF ZONES", 0))
    require_few(str(path), zones, "zones", MOST_ZONES)
    numbers = pd.Series(np.union1d(given[["init_node", "term_node"]], np.arange(1, zones + 1)))
    xy = placed(f"The coordinates of {path}", _places(path).reindex(numbers).set_axis(_ids(numbers)))
    degrees, _, warnings = in_degrees(str(path), xy, np.full(0, None), crs)
    nodes = pd.DataFrame({"node_id": _ids(numbers), "lon": degrees[:, 0], "lat": degrees[:, 1]})
    nodes["is_centroid"] = numbers < _stated(path, metadata, "FIRST THRU NODE", 0)
    links = given[["toll"]].assign(
        link_id=np.arange(1, len(given) + 1),
        from_node=_ids(given["init_node"]),
        to_node=_ids(given["term_node"]),
        capacity=given["capacity"].mask((given["capacity"] == 0) & (given["b"] == 0), np.inf),
        alpha=given["b"],
        beta=given["power"],
    )
    if crs is None and not are_degrees(given, straight_km(nodes, links)):
        nodes[["lon", "lat"]] = np.nan
        warnings.append(f"{path}: as degrees, the coordinates do not fit the links, and no crs is given. {NO_PLACE}")

    straight, time_unit = straight_km(nodes, links), time_unit or stated.time_unit
    start, end = (xy[np.searchsorted(numbers, given[name])] for name in ("init_node", "term_node"))
    known = [length_unit] if length_unit else _length_units(given, stated.length_unit, straight)
    length, time = likeliest_units(given, known or hinted_units(given, np.hypot(*(end - start).T)), time_unit)
    km, minutes = KM_PER_UNIT[length], MINUTES_PER_UNIT[time]
    # The tags are in the file's own units.
    per_money = _stated(path, metadata, "TOLL FACTOR", stated.minutes_per_money / minutes) * minutes
    per_km = _stated(path, metadata, "DISTANCE FACTOR", stated.minutes_per_km * km / minutes) * minutes / km
    links = links.assign(km=given["length"] * km, minutes=given["free_flow_time"] * minutes)
    if not known and not per_km and np.isfinite(straight).all():
        links["km"] = straight
        warnings.append(f"{path}: the lengths fit the coordinates in no unit, so straight lines are used.")
    elif length != (length_unit or stated.length_unit):
        warnings.append(f"{path}: the unit of length is inferred to be the {length}. --length-unit overrules that.")
    if not time_unit and time != "minute":
        warnings.append(f"{path}: the unit of time is inferred to be the {time}. --time-unit overrules that.")
    if min(per_money, per_km) < 0:
        raise InputError(f"{path} has a <TOLL FACTOR> or a <DISTANCE FACTOR> below 0. Give 0 or more.")
    network = build_network(str(path), nodes, links, {str(zone): str(zone) for zone in range(1, zones + 1)}, warnings)
    return replace(network, minutes_per_money=per_money, minutes_per_km=per_km)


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
