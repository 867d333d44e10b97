"""An ActivitySim model's skims, under the names that its examples give them."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from albatross_sim.errors import InputError
from albatross_sim.region.skim_files.checks import SkimZones, ratios
from albatross_sim.region.skim_files.gaps import are_codes
from albatross_sim.region.skim_files.periods import labels_among, with_label
from albatross_sim.region.skim_files.settings import SETTINGS_FILE, SkimSettings, skim_settings
from albatross_sim.region.skim_files.sources import OmxSource
from albatross_sim.region.skim_files.values import skims_from
from albatross_sim.region.skims import UNREACHABLE, Skims
from albatross_sim.storage.omx import OmxFile, open_omx
from albatross_sim.vocabulary import Vocabulary

CAR_TIMES = ("SOV_TIME", "SOV_FREE_TIME")
CAR_DISTANCES = ("DIST", "SOV_DIST", "SOV_FREE_DISTANCE")
# Walking to transit and from it: by any kind of service, or else by the local one.
TRANSIT_PATHS = ("WLK_TRN_WLK", "WLK_TRN", "WLK_ALLTRN_WLK", "WK_TRN_WK", "WLK_LOC_WLK", "WLK_LOC")
IN_VEHICLE = ("TOTIVT", "IVT")
OUT_OF_VEHICLE = ("IWAIT", "XWAIT", "WACC", "WAUX", "WEGR", "WALK", "WACC_EGR")
# Some models store transit times multiplied by 100. The time on board over the car's time shows which.
TIMES_THE_CAR = {"minutes": (0.1, 10), "hundredths": (20, 1000)}
WALK_KM_PER_HOUR, BIKE_KM_PER_HOUR = 4.8, 19.3


def skim_files(folder: Path) -> list[Path]:
    """A model may spread its matrices over several files. Those between transit stops are of no use here."""
    files = sorted(path for path in folder.iterdir() if path.suffix.lower() == ".omx")
    named = [path for path in files if "skim" in path.name.lower() and "tap" not in path.name.lower().split("_")]
    return [path for path in named if path.name.lower().startswith("skims")] or named


class _Matrices:
    def __init__(self, files: Sequence[OmxFile]) -> None:
        self.path, self._file_of = files[0].path, {name: omx for omx in files for name in omx.names}
        self.names = list(self._file_of)

    def named(self, *stems: str) -> list[str]:
        """Those that the files have, for the whole day or by period, as skims.toml would name them."""
        return [name for stem in stems if labels_among(name := f"{stem}__{{period}}", self.names)]

    def sample(self, name: str) -> np.ndarray:
        """Of one period, with NaN where there is no value."""
        labels = labels_among(name, self.names)
        name = with_label(name, "MD" if "MD" in labels else labels[0])
        step = self._file_of[name].size(name) // 100 + 1
        rows = self._file_of[name].matrix(name)[::step]
        return np.where((rows > 0) & np.isfinite(rows) & ~are_codes(rows), rows, np.nan)


def _transit_unit(matrices: _Matrices, on_board: str, by_car: str) -> str:
    above, below = matrices.sample(on_board), matrices.sample(by_car)
    ratio = ratios(above, below).median() if above.shape == below.shape else np.nan
    for unit, (least, most) in TIMES_THE_CAR.items():
        if least <= ratio <= most:
            return unit
    raise InputError(
        f"{matrices.path}: {on_board} is {ratio:.3g} times the car's time, so it is neither minutes nor hundredths "
        f"of a minute. Name the matrices and their units in a {SETTINGS_FILE} beside it."
    )


def _transit(matrices: _Matrices, by_car: str) -> dict[str, Any] | None:
    for path in TRANSIT_PATHS:
        on_board = matrices.named(*(f"{path}_{part}" for part in IN_VEHICLE))
        if on_board and not np.isnan(matrices.sample(on_board[0])).all():
            others = matrices.named(*(f"{path}_{part}" for part in OUT_OF_VEHICLE))
            return {"time": [on_board[0], *others], "time_unit": _transit_unit(matrices, on_board[0], by_car)}
    if unknown := [name for name in matrices.names if "IVT" in name.upper()]:
        raise InputError(
            f"{matrices.path} has transit matrices such as {unknown[0]}, but no times under a known name such as "
            f"{TRANSIT_PATHS[0]}_IVT__MD. Name its matrices in a {SETTINGS_FILE} beside it."
        )
    return None


def _usual_settings(matrices: _Matrices, vocabulary: Vocabulary) -> SkimSettings:
    times, distances = matrices.named(*CAR_TIMES), matrices.named(*CAR_DISTANCES)
    for found, example in ((times, "SOV_TIME__MD"), (distances, "DIST")):
        if not found:
            cure = f"Name its matrices in a {SETTINGS_FILE} beside it."
            raise InputError(f"{matrices.path} has no matrix such as {example}. {cure}")
    modes = {
        "car": {"time": times[0], "distance": distances[0]},
        "transit": _transit(matrices, times[0]),
        "bike": {"distance": matrices.named("DISTBIKE", *CAR_DISTANCES)[0], "km_per_hour": BIKE_KM_PER_HOUR},
        "walk": {"distance": matrices.named("DISTWALK", *CAR_DISTANCES)[0], "km_per_hour": WALK_KM_PER_HOUR},
    }
    keys = {"file": matrices.path, "time_unit": "minutes", "distance_unit": "miles"}
    return skim_settings(keys | {mode: own for mode, own in modes.items() if own}, vocabulary, matrices.path)


def read_usual_skims(
    paths: Sequence[Path], zones: pd.DataFrame, vocabulary: Vocabulary
) -> tuple[Skims, dict[str, int]]:
    with ExitStack() as stack:
        files = [stack.enter_context(open_omx(path)) for path in paths]
        settings = _usual_settings(_Matrices(files), vocabulary)
        skims, notes = skims_from(OmxSource(files, settings, SkimZones(zones["zone_id"], zones)), settings)
    if transit := next((own for mode, own in settings.modes.items() if mode.kind == "public"), None):
        stem = transit.time[0].removesuffix("__{period}")
        notes[f"matrices summed for transit, from {stem} on, inferred to be in {transit.time_unit}"] = len(transit.time)
    return skims, notes


def with_terminal_times(skims: Skims, terminal: np.ndarray) -> Skims:
    """Surveys report the time from door to door."""
    extra = ((terminal[:, None] + terminal) / 2).astype(np.float32)
    by_car = tuple(np.minimum(matrix + extra, UNREACHABLE) for matrix in skims.minutes["car"])
    return replace(skims, minutes={**skims.minutes, "car": by_car})
