"""Crow-fly distances between zones and within them."""

import numpy as np
import pandas as pd
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

EARTH_RADIUS_KM = 6371.0
NEIGHBOURS = 3
SMALLEST_RADIUS_KM = 0.05
LONE_ZONE_RADIUS_KM = 1.0


def _points(zones: pd.DataFrame) -> np.ndarray:
    """Centroids in space. The chord between two is within 0.03% of the arc up to 500 km."""
    lon, lat = np.radians(zones["lon"].to_numpy(float)), np.radians(zones["lat"].to_numpy(float))
    return EARTH_RADIUS_KM * np.column_stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])


def crow_km(origins: pd.DataFrame, destinations: pd.DataFrame) -> np.ndarray:
    """The matrix of distances between two sets of centroids."""
    return cdist(_points(origins), _points(destinations))


def paired_crow_km(origins: pd.DataFrame, destinations: pd.DataFrame) -> np.ndarray:
    """The distance from each origin to the destination in the same row."""
    return np.linalg.norm(_points(origins) - _points(destinations), axis=1)


def zone_radius_km(zones: pd.DataFrame) -> np.ndarray:
    """The size of each zone: half the mean distance to its nearest neighbours."""
    if len(zones) == 1:
        return np.array([LONE_ZONE_RADIUS_KM])
    points = _points(zones)
    distances, _ = KDTree(points).query(points, k=min(NEIGHBOURS + 1, len(zones)))
    return np.maximum(distances[:, 1:].mean(axis=1) / 2, SMALLEST_RADIUS_KM)
