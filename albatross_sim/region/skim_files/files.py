"""Reading and writing a region's skims."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from albatross_sim.errors import InputError
from albatross_sim.region.skim_files.checks import SkimZones
from albatross_sim.region.skim_files.settings import SkimSettings, self_described
from albatross_sim.region.skim_files.sources import OmxSource, SkimSource, TableSource
from albatross_sim.region.skim_files.values import skims_from
from albatross_sim.region.skims import UNREACHABLE, Skims
from albatross_sim.storage.omx import open_omx, write_omx
from albatross_sim.tables.cells import Label
from albatross_sim.tables.files import find_table, plain_name, read_table
from albatross_sim.tables.problems import Problems
from albatross_sim.tables.toml import read_settings
from albatross_sim.vocabulary import BUILT_IN, MODES, PERIODS, Vocabulary

SETTINGS_FILE, STORED_FILE = "skims.toml", "skims.omx"
STORED_MARK = ("ALBATROSS_SKIMS", "1")


def find_skims(folder: Path) -> Path | None:
    files = {path.name.lower(): path for path in folder.iterdir()}
    return files.get(SETTINGS_FILE) or files.get(STORED_FILE) or find_table(folder, "skims")


def _as_stored(source: SkimSource, settings: SkimSettings) -> Skims:
    """Our own were checked on the way in, or are a network's, and must come back exactly."""

    @cache
    def matrix(name: str, least: float = 0) -> np.ndarray:
        return np.nan_to_num(source.matrix(name, "", ""), copy=False, nan=UNREACHABLE).clip(least, UNREACHABLE)

    def by_period(name: str, least: float = 0) -> tuple[np.ndarray, ...]:
        return tuple(matrix(name.format(period=period), least) for period in PERIODS)

    modes = settings.modes
    return Skims(
        {mode: by_period(own.time[0], least=1) for mode, own in modes.items()},
        {mode: matrix(own.distance) for mode, own in modes.items() if own.distance},
        by_period(settings.car.toll) if settings.car and settings.car.toll else (),
    )


def _described(path: Path, settings: SkimSettings | None) -> SkimSettings:
    if settings is None:
        raise InputError(
            f"{path} does not say its units. Add a {SETTINGS_FILE} that names each mode's matrices and their units, "
            "or name them car_minutes, car_km and so on."
        )
    return settings


def read_skims(
    path: Path,
    zone_ids: pd.Series,
    settings: SkimSettings | None = None,
    *,
    places: pd.DataFrame | None = None,
    vocabulary: Vocabulary = BUILT_IN,
) -> tuple[Skims, dict[str, int]]:
    """The skims in the order of `zone_ids`, and counts of what was inferred or left out.

    `places` is the zones table, in any order. The skims are checked against its lon and lat, if it has them.
    """
    zones = SkimZones(zone_ids, None if places is None else places.set_index("zone_id").loc[zone_ids])
    if path.suffix.lower() == ".toml":
        settings = read_settings(path, SkimSettings)
        path = path.parent / settings.file
    if not path.exists():
        raise InputError(f"{path} does not exist. Check the path.")
    if path.suffix.lower() in (".omx", ".h5", ".hdf5"):
        with open_omx(path) as omx:
            is_stored = settings is None and omx.attribute(STORED_MARK[0]) == STORED_MARK[1]
            settings = _described(path, settings or self_described(path, omx.names))
            source = OmxSource([omx], settings, zones)
            return (_as_stored(source, settings), {}) if is_stored else skims_from(source, settings)
    ends = [settings.origin, settings.destination] if settings else ["origin", "destination"]
    table = read_table(path, [plain_name(end) for end in ends], encoding=settings.encoding if settings else "utf-8")
    if settings is None:
        frame = table.frame.rename(columns=plain_name)
        cells, problems = frame.get("mode", pd.Series(dtype="str")).fillna(""), Problems()
        modes = set(
            Label(MODES).parse(cells, None, lambda bad, *why: problems.add(str(path), "mode", cells[bad], *why))
        )
        problems.raise_if_any()
        settings = _described(path, self_described(path, list(frame), modes))
    return skims_from(TableSource(table, path, settings, zones), settings)


def named_matrices(skims: Skims) -> Iterator[tuple[str, np.ndarray]]:
    for mode, day in skims.minutes.items():
        if all(matrix is day[0] for matrix in day):
            yield f"{mode}_minutes", day[0]
        else:
            yield from zip((f"{mode}_minutes__{period}" for period in PERIODS), day, strict=True)
    yield from ((f"{mode}_km", km) for mode, km in skims.km.items())
    yield from zip((f"car_toll__{period}" for period in PERIODS), skims.tolls, strict=False)


def write_skims(skims: Skims, zone_ids: pd.Series, folder: Path) -> None:
    write_omx(folder / STORED_FILE, zone_ids.tolist(), named_matrices(skims), dict([STORED_MARK]), compress=False)
