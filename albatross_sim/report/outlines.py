"""Zones as shapes on a flat plane, in kilometres."""

from dataclasses import dataclass

import numpy as np
import shapely

KM_PER_DEGREE = 111.2
# A cell reaches this many times the distance to the nearest other centroid, or the usual such distance if more.
CELL_REACH = 1.6


@dataclass(frozen=True)
class Plane:
    """An equirectangular projection, true to scale at its centre."""

    lon: float
    lat: float

    @classmethod
    def around(cls, shapes: np.ndarray) -> "Plane":
        corners = shapely.bounds(shapes)
        return cls(float(corners[0, 0]), float(np.median(corners[:, 1])))

    def km(self, degrees: np.ndarray) -> np.ndarray:
        # Wrapped, for regions astride the 180th meridian.
        east = (degrees[:, 0] - self.lon + 180) % 360 - 180
        return KM_PER_DEGREE * np.column_stack([east * np.cos(np.radians(self.lat)), degrees[:, 1] - self.lat])

    def project(self, shapes: np.ndarray) -> np.ndarray:
        return shapely.transform(shapes, self.km)


def _apart(xy: np.ndarray) -> np.ndarray:
    """Zones that share a centroid move a metre apart, so that each gets a wedge of its cell."""
    xy = xy.round(2)
    _, place, sharing = np.unique(xy, axis=0, return_inverse=True, return_counts=True)
    order = np.argsort(place, kind="stable")
    angle = np.empty(len(xy))
    angle[order] = 2 * np.pi * np.arange(len(xy)) / sharing[place[order]]
    return xy + 0.001 * (sharing[place, None] > 1) * np.column_stack([np.cos(angle), np.sin(angle)])


def cells_around(points: np.ndarray) -> np.ndarray:
    """For each point, the land nearer to it than to any other, so that no mark hides another however they crowd."""
    points = shapely.points(_apart(shapely.get_coordinates(points)))
    if len(points) == 1:
        return shapely.buffer(points, 0.5)
    tree = shapely.STRtree(points)
    gap = tree.query_nearest(points, exclusive=True, all_matches=False, return_distance=True)[1]
    usual, wide = np.maximum(np.quantile(gap, [0.9, 0.98]), 0.1)
    discs = shapely.buffer(points, CELL_REACH * np.clip(gap, usual, wide), quad_segs=5)
    frame = shapely.box(*shapely.total_bounds(discs))
    cells = shapely.get_parts(shapely.voronoi_polygons(shapely.multipoints(points), extend_to=frame))
    # Where four points lie on a circle, rounding can twist a cell's corner. A true cell is convex.
    cells = shapely.convex_hull(cells)
    cell, point = tree.query(cells, predicate="contains")
    discs[point] = shapely.intersection(cells[cell], discs[point])
    return discs


def outlines(shapes: np.ndarray) -> np.ndarray:
    """A polygon for every zone: its own, or a cell where all are points, or a dot where only some are."""
    is_point = shapely.get_dimensions(shapes) < 2
    if is_point.all():
        return cells_around(shapely.centroid(shapes))
    west, south, east, north = shapely.total_bounds(shapes)
    shapes = shapes.copy()
    shapes[is_point] = shapely.buffer(shapes[is_point], max(east - west, north - south, 0.1) / 150, quad_segs=3)
    return shapes
