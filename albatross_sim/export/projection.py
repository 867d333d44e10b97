"""The projected coordinate system of an export."""

from dataclasses import dataclass

import numpy as np
import pyproj

from albatross_sim.errors import InputError
from albatross_sim.region.distance import EARTH_RADIUS_KM
from albatross_sim.storage.geoparquet import CRS


def utm_zone(points: np.ndarray) -> str:
    """The UTM zone at the middle of rows of longitude and latitude."""
    # A mean of directions, which holds across the date line.
    lon = np.degrees(np.angle(np.exp(1j * np.radians(points[:, 0])).sum()))
    north_or_south = 32600 if points[:, 1].mean() >= 0 else 32700
    return f"EPSG:{north_or_south + int((lon + 180) // 6) % 60 + 1}"


@dataclass(frozen=True)
class Projection:
    # An EPSG code where there is one, or else WKT.
    name: str
    transformer: pyproj.Transformer
    cure: str

    @classmethod
    def of(cls, crs: str | int | None, points: np.ndarray) -> "Projection":
        """The system that the user names, or else the UTM zone of the points."""
        usual = utm_zone(points)
        cure = f"Name a projected system in metres, such as {usual}, the UTM zone of this region."
        try:
            system = pyproj.CRS.from_user_input(usual if crs is None else crs)
            if not system.is_projected:
                kind = "in longitude and latitude" if system.is_geographic else "not projected"
                raise InputError(f"The coordinate system '{crs}' is {kind}, and MATSim measures in metres. {cure}")
            if (axis := system.axis_info[0]).unit_conversion_factor != 1:
                raise InputError(f"The unit of '{crs}' is the {axis.unit_name}, and MATSim measures in metres. {cure}")
            code = system.to_epsg(min_confidence=100)
            name = f"EPSG:{code}" if code else system.to_wkt("WKT1_GDAL")
            return cls(name, pyproj.Transformer.from_crs(CRS, system, always_xy=True), cure)
        except pyproj.exceptions.ProjError as error:
            raise InputError(f"The coordinate system '{crs}' is unknown or cannot be used. {cure}") from error

    def metres(self, points: np.ndarray) -> np.ndarray:
        """Rows of longitude and latitude as rows of x and y."""
        projected = np.column_stack(self.transformer.transform(points[:, 0], points[:, 1]))
        if not np.isfinite(projected).all():
            raise InputError(f"The zones lie outside what {self.name} can project. {self.cure}")
        return projected

    def scale(self, points: np.ndarray) -> float:
        """The length on the map of a metre northwards on the ground, at the point where it is furthest from 1."""
        further_north = points + [0, np.degrees(0.001 / EARTH_RADIUS_KM)]
        scales = np.linalg.norm(self.metres(further_north) - self.metres(points), axis=1)
        return float(scales[np.abs(scales - 1).argmax()])
