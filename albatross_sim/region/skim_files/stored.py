"""Skims that albatross wrote. They were checked on the way in, or are a network's, and must come back exactly."""

import json
import re
from collections.abc import Iterator
from dataclasses import asdict
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from pydantic import TypeAdapter, ValidationError

from albatross_sim.errors import InputError
from albatross_sim.region.skim_files.checks import SkimZones
from albatross_sim.region.skim_files.settings import FileSettings
from albatross_sim.region.skim_files.sources import OmxSource
from albatross_sim.region.skims import UNREACHABLE, Skims
from albatross_sim.storage.omx import OmxFile, write_omx
from albatross_sim.vocabulary import BUILT_IN, Period, Terms

STORED_FILE = "skims.omx"
STORED_MARK = ("ALBATROSS_SKIMS", "1")
# Only where they are not the built-in ones.
PERIODS_ATTRIBUTE = "ALBATROSS_PERIODS"
TOLLS = "car_toll"


def is_stored(omx: OmxFile) -> bool:
    return omx.attribute(STORED_MARK[0]) == STORED_MARK[1]


def _by_period(stem: str, day: tuple[np.ndarray, ...], periods: Terms[Period]) -> Iterator[tuple[str, np.ndarray]]:
    """Of a user's many periods, one that shares the matrix of the period before it is left out."""
    for code, matrix in enumerate(day):
        if code == 0 or matrix is not day[code - 1] or periods == BUILT_IN.periods:
            yield f"{stem}__{periods[code].name}", matrix


def named_matrices(skims: Skims) -> Iterator[tuple[str, np.ndarray]]:
    for mode, day in skims.minutes.items():
        if all(matrix is day[0] for matrix in day):
            yield f"{mode}_minutes", day[0]
        else:
            yield from _by_period(f"{mode}_minutes", day, skims.periods)
    yield from ((f"{mode}_km", km) for mode, km in skims.km.items())
    yield from _by_period(TOLLS, skims.tolls, skims.periods)


def write_skims(skims: Skims, zone_ids: pd.Series, folder: Path) -> None:
    attributes = dict([STORED_MARK])
    if skims.periods != BUILT_IN.periods:
        attributes[PERIODS_ATTRIBUTE] = json.dumps([asdict(period) for period in skims.periods])
    write_omx(folder / STORED_FILE, zone_ids.tolist(), named_matrices(skims), attributes, compress=False)


def _periods(omx: OmxFile) -> Terms[Period]:
    try:
        text = omx.attribute(PERIODS_ATTRIBUTE)
        return Terms(TypeAdapter(list[Period]).validate_json(text) if text else ()) or BUILT_IN.periods
    except ValidationError as error:
        raise InputError(f"{omx.path} is damaged (its periods cannot be read). Write this folder again.") from error


def read_stored(omx: OmxFile, zones: SkimZones) -> Skims:
    source, names, periods = OmxSource([omx], FileSettings(file=omx.path), zones), omx.names, _periods(omx)

    @cache
    def matrix(name: str, least: float = 0) -> np.ndarray:
        return np.nan_to_num(source.named(name), copy=False, nan=UNREACHABLE).clip(least, UNREACHABLE)

    def day(stem: str, least: float = 0) -> tuple[np.ndarray, ...]:
        own = [stem if stem in names else f"{stem}__{period}" for period in periods.names]
        if periods != BUILT_IN.periods:
            for code in range(1, len(own)):
                own[code] = own[code] if own[code] in names else own[code - 1]
        return tuple(matrix(name, least) for name in own)

    def modes_with(ending: str) -> list[str]:
        found = {match[1] for name in names if (match := re.fullmatch(f"((?:(?!__).)+)_{ending}(__.+)?", name))}
        return [mode for mode in dict.fromkeys([*BUILT_IN.modes.names, *sorted(found)]) if mode in found]

    if not (minutes := {mode: day(f"{mode}_minutes", least=1) for mode in modes_with("minutes")}):
        raise InputError(f"{omx.path} is damaged (it has no times). Write this folder again.")
    tolls = day(TOLLS) if any(name.startswith(f"{TOLLS}__") for name in names) else ()
    return Skims(minutes, {mode: matrix(f"{mode}_km") for mode in modes_with("km")}, tolls, periods)
