"""What every map of a page shares: its windows on the region, and the zones' outlines in each."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import shapely

from albatross_sim.report.outlines import Plane, outlines
from albatross_sim.report.style import round_up

# Coordinates are whole numbers on a grid this wide: two or three to a pixel.
WIDTH = 1500
MOST_VERTICES = 150_000
# A close-up is added when this many zones are too small to make out.
CROWD = 20
CROWD_OF_LINES = 1000
SMALL_ZONE = 1 / 45


@dataclass(frozen=True)
class View:
    """A window on the plane, in kilometres."""

    name: str
    west: float
    south: float
    east: float
    north: float

    @property
    def units_per_km(self) -> float:
        return WIDTH / (self.east - self.west)

    @property
    def size(self) -> tuple[int, int]:
        return WIDTH, round((self.north - self.south) * self.units_per_km)

    @property
    def scale_bar(self) -> tuple[str, float]:
        """Its words, and its length in per cent of the width."""
        km = round_up((self.east - self.west) / 10)
        return f"{km:g} km" if km >= 1 else f"{1000 * km:g} m", 100 * km / (self.east - self.west)

    def grid(self, km: np.ndarray) -> np.ndarray:
        return np.rint((km - (self.west, self.north)) * (self.units_per_km, -self.units_per_km)).astype(int)

    def frame_of(self, other: "View") -> str:
        (left, top), (right, bottom) = self.grid(np.array([[other.west, other.north], [other.east, other.south]]))
        return f"M{left} {top}H{right}V{bottom}H{left}Z"

    def shows(self, shapes: np.ndarray) -> np.ndarray:
        west, south, east, north = shapely.bounds(shapes).T
        return np.flatnonzero((east >= self.west) & (west <= self.east) & (north >= self.south) & (south <= self.north))

    def _simplified(self, shapes: np.ndarray) -> np.ndarray:
        tolerance, simple = 1 / self.units_per_km, shapes
        while True:
            simple = shapely.simplify(simple, tolerance, preserve_topology=False)
            vanished = shapely.is_empty(simple)
            simple[vanished] = shapely.envelope(shapes[vanished])
            if shapely.get_num_coordinates(simple).sum() <= max(MOST_VERTICES, 6 * len(shapes)):
                return simple
            tolerance *= 2

    def paths(self, shapes: np.ndarray) -> dict[int, str]:
        """SVG paths of the polygons or lines in sight, by their position in `shapes`."""
        shown = self.shows(shapes)
        parts, owner = shapely.get_parts(self._simplified(shapes[shown]), return_index=True)
        rings, ringed = shapely.get_rings(parts, return_index=True)
        is_line = shapely.get_dimensions(parts) == 1
        km, line = shapely.get_coordinates(np.concatenate([rings, parts[is_line]]), return_index=True)
        points, starts = self.grid(km), np.flatnonzero(np.diff(line, prepend=-1))
        steps = np.diff(points, axis=0, prepend=0)
        steps[starts] = points[starts]
        text = [f"{x} {y}" for x, y in steps.tolist()]
        paths: dict[int, str] = {}
        owners = shown[np.concatenate([owner[ringed], owner[is_line]])][line[starts]].tolist()
        for shape, (start, stop) in zip(owners, pairwise([*starts.tolist(), len(text)]), strict=True):
            paths[shape] = f"{paths.get(shape, '')}M{text[start]}l{' '.join(text[start + 1 : stop])}".replace(" -", "-")
        return paths


def _whole(shapes: np.ndarray) -> View:
    west, south, east, north = shapely.total_bounds(shapes).tolist()
    width = max(east - west, north - south, 0.01)
    across, up = 0.53 * width, 0.53 * max(north - south, width / 2)
    x, y = (west + east) / 2, (south + north) / 2
    return View("Whole region", x - across, y - up, x + across, y + up)


def _close_up(shapes: np.ndarray, whole: View) -> list[View]:
    """The window, a sixth as wide, that holds most small zones."""
    corners, width = shapely.bounds(shapes), whole.east - whole.west
    is_small = (corners[:, 2:] - corners[:, :2]).mean(axis=1) < SMALL_ZONE * width
    centres = (corners[is_small, :2] + corners[is_small, 2:]) / 2
    if len(centres) < CROWD:
        return []
    reach = np.array([width, whole.north - whole.south]) / 12
    crowds = (centres[(abs(centres - at) < reach).all(axis=1)] for at in centres[:: 1 + len(centres) // 100])
    centre = np.median(max(crowds, key=len), axis=0)
    return [View("Close-up", *(centre - reach).tolist(), *(centre + reach).tolist())]


@dataclass(frozen=True)
class Ground:
    plane: Plane
    views: list[View]
    # For each view, the path of each zone in sight.
    zones: list[dict[int, str]]
    note: str


def ground_of(geometry: np.ndarray) -> Ground | None:
    """From the zones' WKB in longitude and latitude. None if no zone has any."""
    shapes = shapely.from_wkb(geometry)
    placed = np.isfinite(shapely.bounds(shapes)).all(axis=1)
    if not placed.any():
        return None
    notes = [] if placed.all() else [f"Zones with no coordinates are left out ({(~placed).sum():,})."]
    if shapely.get_dimensions(shapes[placed]).max() < 2:
        notes.append("No boundaries were given, so each zone is drawn as the land nearest to its centroid.")
    plane = Plane.around(shapes[placed])
    shapes[placed] = outlines(plane.project(shapes[placed]))
    whole = _whole(shapes[placed])
    views = [whole, *_close_up(shapes[placed], whole)]
    # The largest go first, so that they cover none.
    order = np.argsort(-shapely.area(shapes), kind="stable").tolist()
    paths = [view.paths(shapes) for view in views]
    return Ground(plane, views, [{i: own[i] for i in order if i in own} for own in paths], " ".join(notes))


def ground_of_lines(geometry: np.ndarray) -> Ground:
    """With no zones, around lines given as WKB in longitude and latitude."""
    lines = shapely.from_wkb(geometry)
    plane = Plane.around(lines)
    lines = plane.project(lines)
    whole = _whole(lines)
    return Ground(plane, [whole, *(_close_up(lines, whole) if len(lines) > CROWD_OF_LINES else [])], [], "")
