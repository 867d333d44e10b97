"""Refusing zones that are in the wrong place, above all with longitude and latitude swapped."""

import numpy as np
import pandas as pd

from albatross_sim.region.distance import paired_crow_km, points_in_space
from albatross_sim.storage.geoparquet import GEOMETRY
from albatross_sim.survey.checks.speeds import km_between_edges, points_by_id
from albatross_sim.tables.problems import Problems, Table

SWAP_CURE = "Exchange lon and lat."
# From Ushuaia to Hammerfest.
INHABITED_LATITUDES = (-56, 72)
FAR_KM, FAR_OVER_USUAL = 150, 10
# For when so many zones are astray that their distance is the usual one.
VERY_FAR_KM, VERY_FAR_OVER_MEDIAN = 1000, 50
FAR_CURE = "If the place is right, give the zones a column far_away, with true for it."
# No way is shorter than the straight line, and one in miles comes to about 0.8 of it.
LEAST_DETOUR, MOST_DETOUR = 0.9, 3
ENOUGH_PAIRS = 30
MUCH_BETTER = 0.75


def _swapped(points: pd.DataFrame) -> pd.DataFrame:
    return points.rename(columns={"lon": "lat", "lat": "lon"})


def _shown(points: pd.DataFrame) -> pd.Series:
    return points["lon"].astype("str") + ", " + points["lat"].astype("str")


def _doubt_against_shapes(zones: Table, points: pd.DataFrame, found: Problems) -> None:
    import shapely

    west, south, east, north = shapely.bounds(shapely.from_wkb(zones.frame[GEOMETRY][points.index])).T

    def is_near(places: pd.DataFrame) -> pd.Series:
        margin = np.maximum(east - west, north - south) + 0.01
        return places["lon"].between(west - margin, east + margin) & places["lat"].between(
            south - margin, north + margin
        )

    astray = ~is_near(points) & np.isfinite(west)
    swapped = astray & is_near(_swapped(points))
    found.add(zones.source, "lon", _shown(points[swapped]), "lies at the zone's geometry only if swapped", SWAP_CURE)
    cure = "Correct it, or remove lon and lat to use the geometry."
    found.add(zones.source, "lon", _shown(points[astray & ~swapped]), "lies far from the zone's geometry", cure)


def _doubt_far_zones(zones: Table, points: pd.DataFrame, found: Problems) -> None:
    is_null = (points == 0).all(axis=1)
    if is_null.all():
        if len(points) > 1:
            found.add_whole(zones.source, "has every zone at 0, 0", "Fill in lon and lat, or remove them.", "lon")
        return
    placed = points[~is_null]
    in_space = points_in_space(placed)
    centre = placed.iloc[[np.linalg.norm(in_space - np.median(in_space, axis=0), axis=1).argmin()]]
    km = paired_crow_km(points, centre)
    median, usual = np.quantile(km[~is_null], [0.5, 0.75], method="lower")
    far = max(FAR_KM, min(FAR_OVER_USUAL * usual, max(VERY_FAR_KM, VERY_FAR_OVER_MEDIAN * median)))
    swapped = (km > far) & (paired_crow_km(_swapped(points), centre) <= far)
    found.add(zones.source, "lon", _shown(points[swapped]), "lies among the other zones only if swapped", SWAP_CURE)
    fault, cure = f"lies over {far:,.0f} km from the middle of the zones", f"Check its signs and digits. {FAR_CURE}"
    found.add(zones.source, "lon", _shown(points[(km > far) & ~swapped]), fault, cure)


def _misfit(reported: np.ndarray, origins: pd.DataFrame, destinations: pd.DataFrame) -> float:
    """How much the detour factor varies."""
    detour = np.log(reported / np.maximum(paired_crow_km(origins, destinations), 0.01))
    return float(np.median(np.abs(detour - np.median(detour))))


def _doubt_against_distances(zones: Table, trips: pd.DataFrame, found: Problems) -> None:
    """A swap stretches the map one way, unless it lies near a diagonal of the globe."""
    by_id = points_by_id(zones.frame)
    between = (trips["origin"] != trips["destination"]) & (trips["distance_km"] > 0)
    between &= trips["origin"].isin(by_id.index) & trips["destination"].isin(by_id.index)
    km = trips[between].groupby(["origin", "destination"])["distance_km"].median()
    # On short trips, the size of the zones drowns the stretch.
    km = km[km >= km.median()]
    if len(km) < ENOUGH_PAIRS:
        return
    ends = [by_id.loc[km.index.get_level_values(end)] for end in ("origin", "destination")]
    if _misfit(km.to_numpy(), *map(_swapped, ends)) < MUCH_BETTER * _misfit(km.to_numpy(), *ends):
        found.add_whole(
            zones.source, "fits the trips' distance_km much better with lon and lat swapped", SWAP_CURE, "lon"
        )
        return
    detours = km.to_numpy() / np.maximum(paired_crow_km(*ends), 0.01)
    # Trips between neighbours can be far shorter or longer than the line between the centres.
    detours = detours[km_between_edges(zones.frame, km.index.to_frame()).to_numpy() > 0]
    if len(detours) >= ENOUGH_PAIRS and not LEAST_DETOUR < (detour := np.median(detours)) < MOST_DETOUR:
        fault = f"does not fit the trips' distance_km, which is typically {detour:.3g} times the straight line"
        cure = "Check that distance_km is in kilometres and not in miles or metres, and check lon and lat."
        found.add_whole(zones.source, fault, cure, "lon")


def doubt_places(zones: Table, trips: pd.DataFrame | None, found: Problems) -> None:
    points = zones.frame.reindex(columns=["lon", "lat"])
    points, known = points[(points.abs() <= [180, 90]).all(axis=1)], len(found.messages)
    if GEOMETRY in zones.frame and len(points) and not len(found.rows_at_fault(zones.source, GEOMETRY)):
        _doubt_against_shapes(zones, points, found)
    points = points.drop(found.rows_at_fault(zones.source, "lon"), errors="ignore")
    if "far_away" in zones.frame:
        points = points[~zones.frame["far_away"][points.index].fillna(False).astype(bool)]
    if points.empty:
        return
    _doubt_far_zones(zones, points, found)
    if not INHABITED_LATITUDES[0] < (lat := points["lat"].median()) < INHABITED_LATITUDES[1]:
        fault = f"lies at latitude {lat:.0f}, where hardly anyone lives"
        found.add_whole(zones.source, fault, f"Check whether lon and lat are swapped. {FAR_CURE}", "lat")
    has_distances = trips is not None and {"origin", "destination", "distance_km"} <= set(trips)
    if trips is not None and has_distances and "zone_id" in zones.frame and len(found.messages) == known:
        _doubt_against_distances(zones, trips, found)
