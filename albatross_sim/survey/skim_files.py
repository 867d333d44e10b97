"""Reading and writing a region's skims."""

from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd

from albatross_sim.errors import InputError
from albatross_sim.omx import open_omx, write_omx
from albatross_sim.region.skims import MIDDAY, UNREACHABLE, Skims
from albatross_sim.settings import read_settings
from albatross_sim.survey.cells import Label
from albatross_sim.survey.files import find_table, plain_name, read_table
from albatross_sim.survey.problems import Problems
from albatross_sim.survey.skim_settings import KM_IN, MINUTES_IN, SkimSettings, self_described
from albatross_sim.survey.skim_sources import OmxSource, SkimSource, TableSource
from albatross_sim.vocabulary import MODES, PERIODS

SETTINGS_FILE, STORED_FILE = "skims.toml", "skims.omx"
STORED_MARK = ("ALBATROSS_SKIMS", "1")
# Matrix tools mark a pair with no path by a large number.
LONGEST_MINUTES, LONGEST_KM = 1440, 5000
NEIGHBOURS = 3
LONE_ZONE_MINUTES, LONE_ZONE_KM = 5, 1
MOST_PAIRS_WITHOUT_ROAD = 0.25
PLAUSIBLE_KM_PER_HOUR = {"car": (3, 160), "passenger": (3, 160), "transit": (1, 250), "bike": (4, 45), "walk": (1, 9)}


def find_skims(folder: Path) -> Path | None:
    files = {path.name.lower(): path for path in folder.iterdir()}
    return files.get(SETTINGS_FILE) or files.get(STORED_FILE) or find_table(folder, "skims")


def _fill_diagonal(matrix: np.ndarray, lone_zone: float) -> int:
    """Where a zone's own value is NaN, make it half the mean to its nearest neighbours. Returns how many were."""
    lacking = np.flatnonzero(np.isnan(np.diag(matrix)))
    nearest = pd.DataFrame(np.sort(matrix[lacking], axis=1)[:, :NEIGHBOURS])
    matrix[lacking, lacking] = (nearest.mean(axis=1) / 2).fillna(lone_zone)
    return len(lacking)


def _kept(matrix: np.ndarray, longest: float) -> np.ndarray:
    matrix[~((matrix > 0) & (matrix < longest))] = np.nan
    return matrix


def _km(source: SkimSource, settings: SkimSettings, mode: str) -> np.ndarray | None:
    own = settings.modes[mode]
    if own.distance is None:
        return None
    km = source.matrix(own.distance, mode, settings.period_labels(mode)[MIDDAY])
    km = _kept(km * KM_IN[own.distance_unit or settings.distance_unit or "km"], LONGEST_KM)
    _fill_diagonal(km, LONE_ZONE_KM)
    return km


def _minutes(source: SkimSource, settings: SkimSettings, mode: str, km: np.ndarray | None, period: str) -> np.ndarray:
    own = settings.modes[mode]
    if own.km_per_hour and km is not None:
        minutes = km * (60 / own.km_per_hour)
    else:
        minutes = source.matrix(own.time[0], mode, period)
        minutes[(minutes <= 0) | (minutes == own.no_service)] = np.nan
        for name in own.time[1:]:
            minutes += np.nan_to_num(source.matrix(name, mode, period))
        minutes *= MINUTES_IN[own.time_unit or settings.time_unit or "minutes"]
    minutes = _kept(minutes, LONGEST_MINUTES)
    if mode != "transit":
        source.notes[f"times within a zone inferred, by {mode}"] = _fill_diagonal(minutes, LONE_ZONE_MINUTES)
    _require_plausible(source.path, mode, minutes, km)
    unserved, note = int(np.isnan(minutes).sum()), f"pairs of zones with no {mode} service in some period"
    source.notes[note] = max(source.notes.get(note, 0), unserved)
    return np.nan_to_num(np.maximum(minutes + own.extra_minutes, 1), nan=UNREACHABLE)


def _require_plausible(path: Path, mode: str, minutes: np.ndarray, km: np.ndarray | None) -> None:
    if mode in ("car", "passenger") and np.isnan(minutes).mean() > MOST_PAIRS_WITHOUT_ROAD:
        raise InputError(
            f"{path}: {np.isnan(minutes).mean():.0%} of the pairs of zones have no {mode} time, or one of 0 or over "
            "a day. Give every pair in both directions, and check time_unit."
        )
    step = len(minutes) // 100 + 1
    speeds = pd.Series((60 * km[::step] / minutes[::step]).ravel()).dropna() if km is not None else pd.Series()
    slowest, fastest = PLAUSIBLE_KM_PER_HOUR[mode]
    if len(speeds) > 1 and not slowest <= speeds.median() <= fastest:
        raise InputError(f"{path}: {mode} goes at {speeds.median():.3g} km/h. Check time_unit and distance_unit.")


def skims_from(source: SkimSource, settings: SkimSettings) -> tuple[Skims, dict[str, int]]:
    minutes, distances = {}, {}
    for mode, own in settings.modes.items():
        km = _km(source, settings, mode)
        labels = settings.period_labels(mode)
        labels = labels if any(map(source.varies, own.time)) else [labels[MIDDAY]] * len(PERIODS)
        minutes[MODES.index(mode)] = tuple(map(cache(partial(_minutes, source, settings, mode, km)), labels))
        if km is not None:
            # A pair with no path has no distance either. It counts as far as any.
            distances[MODES.index(mode)] = np.nan_to_num(km, nan=np.nanmax(km))
    tolls = []
    if settings.car and settings.car.toll:
        tolls = [source.matrix(settings.car.toll, "car", period) for period in settings.period_labels("car")]
    skims = Skims(minutes, distances, tuple(np.nan_to_num(toll, posinf=0).clip(0) for toll in tolls))
    return skims, {note: count for note, count in source.notes.items() if count}


def _as_stored(source: SkimSource, settings: SkimSettings) -> Skims:
    """Our own were checked on the way in, or are a network's, and must come back exactly."""

    @cache
    def matrix(name: str, least: float = 0) -> np.ndarray:
        return np.nan_to_num(source.matrix(name, "", ""), copy=False, nan=UNREACHABLE).clip(least, UNREACHABLE)

    def by_period(name: str, least: float = 0) -> tuple[np.ndarray, ...]:
        return tuple(matrix(name.format(period=period), least) for period in PERIODS)

    modes = {MODES.index(mode): own for mode, own in settings.modes.items()}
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


def read_skims(path: Path, zone_ids: pd.Series, settings: SkimSettings | None = None) -> tuple[Skims, dict[str, int]]:
    """The skims in the order of `zone_ids`, and counts of what was inferred or left out."""
    if path.suffix.lower() == ".toml":
        settings = read_settings(path, SkimSettings)
        path = path.parent / settings.file
    if not path.exists():
        raise InputError(f"{path} does not exist. Check the path.")
    if path.suffix.lower() in (".omx", ".h5", ".hdf5"):
        with open_omx(path) as omx:
            is_stored = settings is None and omx.attribute(STORED_MARK[0]) == STORED_MARK[1]
            settings = _described(path, settings or self_described(path, omx.names))
            source = OmxSource(omx, settings, zone_ids)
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
    return skims_from(TableSource(table, path, settings, zone_ids), settings)


def named_matrices(skims: Skims) -> Iterator[tuple[str, np.ndarray]]:
    for mode, day in skims.minutes.items():
        if all(matrix is day[0] for matrix in day):
            yield f"{MODES[mode]}_minutes", day[0]
        else:
            yield from zip((f"{MODES[mode]}_minutes__{period}" for period in PERIODS), day, strict=True)
    yield from ((f"{MODES[mode]}_km", km) for mode, km in skims.km.items())
    yield from zip((f"car_toll__{period}" for period in PERIODS), skims.tolls, strict=False)


def write_skims(skims: Skims, zone_ids: pd.Series, folder: Path) -> None:
    write_omx(folder / STORED_FILE, zone_ids.tolist(), named_matrices(skims), dict([STORED_MARK]), compress=False)
