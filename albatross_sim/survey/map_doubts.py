"""Signs that zones are in the wrong place, above all with longitude and latitude swapped."""

import numpy as np
import pandas as pd

from albatross_sim.geoparquet import GEOMETRY
from albatross_sim.region.distance import paired_crow_km, zone_radius_km
from albatross_sim.survey.problems import Problems, Table

SWAP_CURE = "Exchange lon and lat."
# From Ushuaia to Hammerfest.
INHABITED_LATITUDES = (-56, 72)
FAR_KM, FAR_OVER_USUAL = 150, 10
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
    centre = points.median().to_frame().T
    km = paired_crow_km(points, centre)
    far = max(FAR_KM, FAR_OVER_USUAL * np.quantile(km, 0.75, method="lower"))
    swapped = (km > far) & (paired_crow_km(_swapped(points), centre) <= far)
    found.add(zones.source, "lon", _shown(points[swapped]), "lies among the other zones only if swapped", SWAP_CURE)
    fault = f"lies over {far:,.0f} km from the middle of the zones"
    found.add(zones.source, "lon", _shown(points[(km > far) & ~swapped]), fault, "Check its signs and digits.")


def _misfit(reported: np.ndarray, origins: pd.DataFrame, destinations: pd.DataFrame) -> float:
    """How much the detour factor varies."""
    detour = np.log(reported / np.maximum(paired_crow_km(origins, destinations), 0.01))
    return float(np.median(np.abs(detour - np.median(detour))))


def _doubt_against_distances(zones: Table, by_id: pd.DataFrame, trips: pd.DataFrame, found: Problems) -> None:
    """A swap stretches the map one way, unless it lies near a diagonal of the globe."""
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
    if not 0.5 < (detour := np.median(km / np.maximum(paired_crow_km(*ends), 0.01))) < 3:
        fault = f"has distances that the trips' distance_km is typically {detour:.3g} times"
        found.add_whole(zones.source, fault, "Check that it is in kilometres, and check lon and lat.", "lon")


def _sound_points(zones: Table) -> pd.DataFrame:
    points = zones.frame.reindex(columns=["lon", "lat"])
    return points[(points.abs() <= [180, 90]).all(axis=1)]


def _by_id(zones: Table) -> pd.DataFrame:
    points = _sound_points(zones)
    points = points.set_axis(zones.frame["zone_id"][points.index])
    return points[~points.index.duplicated()]


def doubt_places(zones: Table, trips: pd.DataFrame | None, found: Problems) -> None:
    points = _sound_points(zones)
    if points.empty:
        return
    if GEOMETRY in zones.frame and not zones.frame[GEOMETRY].isna().all():
        _doubt_against_shapes(zones, points, found)
    _doubt_far_zones(zones, points, found)
    if not INHABITED_LATITUDES[0] < (lat := points["lat"].median()) < INHABITED_LATITUDES[1]:
        fault = f"lies at latitude {lat:.0f}, where hardly anyone lives"
        found.add_whole(zones.source, fault, "Check whether lon and lat are swapped.", "lat")
    if trips is not None and "distance_km" in trips and "zone_id" in zones.frame:
        _doubt_against_distances(zones, _by_id(zones), trips, found)


def least_trip_km(zones: Table, trips: pd.DataFrame) -> pd.Series:
    """The distance between the edges of each trip's zones, which are taken to reach their neighbours' centres."""
    by_id = _by_id(zones)
    if by_id.empty:
        return pd.Series(np.nan, trips.index)
    by_id = by_id.assign(reach=2 * zone_radius_km(by_id))
    origins, destinations = (by_id.reindex(trips[end]).set_axis(trips.index) for end in ("origin", "destination"))
    return paired_crow_km(origins, destinations) - origins["reach"] - destinations["reach"]
