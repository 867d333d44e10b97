"""Bringing nodes and link shapes to longitude and latitude, and measuring between them."""

import numpy as np
import pandas as pd
import shapely

from albatross_sim.errors import InputError
from albatross_sim.network.impossible import are_apart, are_nines
from albatross_sim.region.distance import paired_crow_km

NO_PLACE = "So there is no map, lengths are not checked, and zones can be attached only by their ids."
# A plane starts at its own corner or middle. Degrees lie farther from 0, 0 than this share of their range.
NEAR_ORIGIN = 0.25
# Among fewer nodes, one at 0, 0 may well be there.
FEWEST_TO_TELL = 4


def _could_be_degrees(xy: np.ndarray) -> bool:
    return bool((np.abs(xy[np.isfinite(xy).all(axis=1)]) <= (180, 90)).all())


def _is_plane(known: np.ndarray) -> bool:
    """Whole numbers are a sketch on squared paper, even if they are small."""
    from_origin = np.abs(np.clip(0, known.min(axis=0), known.max(axis=0)))
    is_at_origin = (from_origin <= NEAR_ORIGIN * np.ptp(known, axis=0).max()).all()
    return bool(is_at_origin or not _could_be_degrees(known) or not (known % 1).any())


def placed(source: str, xy: pd.DataFrame) -> np.ndarray:
    """The coordinates, by node id, with none for a node that was left at 0, 0 far from the rest. Codes are refused."""
    at_zero, is_unplaced = (xy == 0).all(axis=1), xy.isna().any(axis=1)
    for axis, values in xy.items():
        if len(codes := values[are_apart(values.mask(at_zero), are_nines(values))]):
            raise InputError(
                f"{source}, node {codes.index[0]}, column {axis}: {codes.iloc[0]:.10g} is far from all the other "
                "nodes, and looks like a code for a missing value. Give the true value, or none."
            )
    if len(xy) > FEWEST_TO_TELL:
        is_unplaced |= xy.apply(are_apart, suspect=at_zero).any(axis=1)
    return np.where(is_unplaced.to_numpy()[:, None], np.nan, xy.to_numpy(float))


def in_degrees(source: str, xy: np.ndarray, lines: np.ndarray, crs: object) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """Nodes' longitudes and latitudes, links' lines in the same, and warnings. With no `crs`, degrees are assumed."""
    is_placed = np.isfinite(xy).all(axis=1)
    xy, known = np.where(is_placed[:, None], xy, np.nan), xy[is_placed]
    if not len(known):
        return xy, np.full(len(lines), None), []
    if crs is None:
        if not _is_plane(known):
            return xy, lines, []
        warning = f"{source}: the coordinates are not degrees, and no crs is given. {NO_PLACE}"
        return np.full_like(xy, np.nan), np.full(len(lines), None), [warning]

    from pyproj import Transformer
    from pyproj.exceptions import ProjError

    try:
        transformer = Transformer.from_crs(crs, "EPSG:4326", always_xy=True)
    except ProjError as error:
        raise InputError(f"{source}: the crs {str(crs)[:60]!r} is not known. Give a code such as EPSG:4326.") from error

    def convert(points: np.ndarray) -> np.ndarray:
        return np.column_stack(transformer.transform(*points.T.tolist()))

    degrees = np.where(np.isfinite(xy), convert(xy), np.nan)
    if np.isinf(degrees).any() or not _could_be_degrees(degrees):
        raise InputError(f"{source}: some coordinates lie off the Earth in the crs {str(crs)[:60]!r}. Correct the crs.")
    return degrees, shapely.transform(lines, convert), []


def straight_km(nodes: pd.DataFrame, links: pd.DataFrame) -> np.ndarray:
    """Between the ends of each link. NaN where one has no coordinates."""
    places = nodes.set_index("node_id")[["lon", "lat"]]
    return paired_crow_km(places.reindex(links["from_node"]), places.reindex(links["to_node"]))


def drawn_km(nodes: pd.DataFrame, links: pd.DataFrame) -> np.ndarray:
    """Along each link's line, or straight where it has none."""
    points, link = shapely.get_coordinates(links["geometry"].to_numpy(), return_index=True)
    places, is_step = pd.DataFrame(points, columns=["lon", "lat"]), link[:-1] == link[1:]
    along = np.bincount(link[1:][is_step], paired_crow_km(places[:-1], places[1:])[is_step], len(links))
    return np.where(along > 0, along, straight_km(nodes, links))
