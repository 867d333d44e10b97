"""Reading coordinates. A rule writes each as text in its column of zones, until `zoning` gives it a zone."""

import numpy as np
import pandas as pd

from albatross_sim.errors import InputError
from albatross_sim.storage.geoparquet import CRS
from albatross_sim.tables.expression_columns import Columns

# Ids are read without their padding, so none starts like this.
MARK = " point "


def projected(points: np.ndarray, source: object, target: object) -> np.ndarray:
    """Rows of x and y, or of longitude and latitude, in another coordinate system."""
    import pyproj

    transformer = pyproj.Transformer.from_crs(source, target, always_xy=True)
    return np.column_stack(transformer.transform(points[:, 0].tolist(), points[:, 1].tolist()))


def read_points(source: Columns, names: list[str], crs: str | int) -> pd.Series:
    """Empty where either coordinate is."""
    import pyproj

    given = np.column_stack([source.numbers(name) for name in names])
    is_given = ~np.isnan(given).any(axis=1)
    source, given = source.keeping(is_given), given[is_given]
    cure = "List it in `missing` if it means no answer."
    source.refuse((given == 0).all(axis=1), names[0], f"is no place, with {names[1]} also 0", cure)
    if pyproj.CRS(crs).is_projected and len(given) > 1 and (np.abs(given) <= 180).all():
        raise InputError(
            f"{source.table.source}, columns {' and '.join(names)}: they look like degrees, but {crs} is a projection. "
            'Write coordinates = "EPSG:4326".'
        )
    points = projected(given, crs, CRS)
    cure = f"Name the longitude or x first, and check the system in `coordinates`. {cure}"
    for name, limit, degrees in zip(names, (180, 90), points.T, strict=True):
        source.refuse(~(np.abs(degrees) <= limit), name, f"is no place in {crs}", cure)
    return pd.Series([f"{MARK}{lon!r} {lat!r}" for lon, lat in points.tolist()], source.row_numbers, "str")


def points_in(cells: pd.Series) -> pd.DataFrame:
    """The longitude and latitude of those cells that `read_points` wrote."""
    written = cells[cells.str.startswith(MARK, na=False)]
    pairs = np.array([text.removeprefix(MARK).split() for text in written], float).reshape(-1, 2)
    return pd.DataFrame(pairs, written.index, ["lon", "lat"])
