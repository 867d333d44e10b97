"""From a file's raw matrices to skims: in minutes and kilometres, checked, and with their gaps inferred."""

from functools import cache, partial, reduce

import numpy as np

from albatross_sim.region.skim_files import checks
from albatross_sim.region.skim_files.gaps import (
    LONE_ZONE_MINUTES,
    NINES,
    DistanceClues,
    are_codes,
    fill_diagonal,
    fill_road_times,
    slow_down,
)
from albatross_sim.region.skim_files.periods import period_labels
from albatross_sim.region.skim_files.settings import KM_IN, MINUTES_IN, SkimSettings
from albatross_sim.region.skim_files.sources import SkimSource
from albatross_sim.region.skims import UNREACHABLE, Skims
from albatross_sim.vocabulary import Mode

# Matrix tools mark a pair with no path by a large number.
LONGEST_MINUTES, LONGEST_KM = 1440, 5000
# A distance such as 9999 metres is a code if the rest of the file makes it this many times longer or shorter.
FURTHEST_FROM_INFERRED = 1.5

# A matrix for each period. NaN is a value that the file lacks, and infinity a pair that `no_service` closes.
Day = tuple[np.ndarray, ...]


def _distinct(day: Day) -> list[np.ndarray]:
    return list({id(matrix): matrix for matrix in day}.values())


def _kept(matrix: np.ndarray, longest: float, unit: float = 1) -> np.ndarray:
    """In our unit, with NaN for what marks no path."""
    return np.where((matrix > 0) & (matrix < longest / unit), matrix, np.nan) * unit


def _labels(source: SkimSource, settings: SkimSettings, mode: Mode, name: str) -> tuple[list[str], int]:
    stated = settings.modes[mode].periods or settings.periods
    where = f"{source.path}: {name}, for {mode.name},"
    return period_labels(where, stated, source.labels(name, mode), settings.vocabulary.periods)


def _day_labels(source: SkimSource, settings: SkimSettings, mode: Mode) -> list[str]:
    own = settings.modes[mode]
    names = own.time or [str(own.distance)]
    labels, borrowed = _labels(source, settings, mode, next((name for name in names if "{period}" in name), names[0]))
    source.notes[f"periods with no {mode.name} times, which take midday's"] = borrowed if own.time else 0
    return labels


def _km(source: SkimSource, settings: SkimSettings, mode: Mode) -> tuple[np.ndarray, tuple[np.ndarray, ...]]:
    """Midday's distances, and the pairs whose value could be a code or a distance."""
    own = settings.modes[mode]
    raw = source.matrix(str(own.distance), mode, _day_labels(source, settings, mode)[settings.midday])
    raw[are_codes(raw) | (raw == own.no_service)] = np.nan
    km = _kept(raw, LONGEST_KM, KM_IN[own.distance_unit or settings.distance_unit or "km"])
    return km, np.nonzero(np.isin(raw, NINES) & ~np.isnan(km) & ~np.eye(len(km), dtype=bool))


def _minutes(source: SkimSource, settings: SkimSettings, mode: Mode, label: str) -> np.ndarray:
    own = settings.modes[mode]
    minutes, unit = (
        source.matrix(own.time[0], mode, label),
        MINUTES_IN[own.time_unit or settings.time_unit or "minutes"],
    )
    is_closed = minutes == own.no_service
    minutes[(minutes <= 0) | are_codes(minutes) | is_closed] = np.nan
    for name in own.time[1:]:
        part = source.matrix(name, mode, label)
        minutes[are_codes(part) | ((part == own.no_service) & (part != 0))] = np.nan
        source.zones.refuse_pairs(
            source.path,
            (part < 0) & ~np.isnan(minutes),
            lambda at, name=name, part=part: f"{name.replace('{period}', label)} is {part[at]:g}, which is no time",  # type: ignore[misc]
            "Write the time, or 0 if there is none. If it marks a pair with no service, give it as no_service.",
        )
        minutes += np.nan_to_num(part).clip(0, LONGEST_MINUTES / unit)
    checks.require_within_a_day(source.path, mode, minutes, LONGEST_MINUTES / unit)
    minutes = _kept(minutes, LONGEST_MINUTES, unit)
    np.fill_diagonal(is_closed, False)
    minutes[is_closed] = np.inf
    checks.require_roads(source.path, mode, minutes)
    return minutes


def _tolls(source: SkimSource, settings: SkimSettings, mode: Mode, minutes: Day) -> Day:
    name = str(settings.modes[mode].toll)

    @cache
    def read(label: str) -> np.ndarray:
        toll = source.matrix(name, mode, label)
        is_code = are_codes(toll) | (toll < 0) | np.isinf(toll)
        periods = (matrix < UNREACHABLE for own, matrix in zip(labels, minutes, strict=True) if own == label)
        is_driven = reduce(np.logical_or, periods) & ~np.eye(len(toll), dtype=bool)
        source.zones.refuse_pairs(
            source.path,
            is_code & is_driven,
            lambda at: f"{name.replace('{period}', label)} is {toll[at]:g}, which is a code for a missing value",
            "Write the toll, or 0 if there is none.",
        )
        _count(source, "pairs of zones with an empty toll, read as no toll", np.isnan(toll) & is_driven)
        return np.where(is_code | np.isnan(toll), 0, toll)

    labels = _labels(source, settings, mode, name)[0]
    return tuple(map(read, labels))


def _count(source: SkimSource, note: str, found: np.ndarray | int) -> None:
    """Of several periods, the one with the most counts."""
    source.notes[note] = max(source.notes.get(note, 0), int(np.sum(found)))


def _check(source: SkimSource, settings: SkimSettings, clues: DistanceClues, days: dict[Mode, Day]) -> None:
    """The widest faults come first, since they make single pairs look impossible too."""
    path, zones = source.path, source.zones
    unlike = {
        f"{mode.name} {'distances' if mode in clues.km else 'times'}": checks.unlike_the_map(
            zones, matrix, is_km=mode in clues.km
        )
        for mode, matrix in {**clues.minutes, **clues.km}.items()
        if mode.kind != "public"
    }
    for mode, day in days.items():
        if (km := checks.rough_km(zones, clues.km, mode)) is not None:
            for minutes in _distinct(day):
                checks.require_usual_speed(path, mode, minutes, km)
    for mode, km in clues.km.items():
        checks.require_usual_detour(path, zones, mode, km)
    for what, rows in unlike.items():
        if rows.sum() > 1:
            checks.refuse_rows(path, zones, what, rows)
    for mode, km in clues.km.items():
        checks.require_possible_distances(path, zones, mode, km)
    for mode, minutes in clues.minutes.items():
        checks.require_possible_times(path, zones, mode, minutes + settings.modes[mode].extra_minutes, clues.km)
    for what, rows in unlike.items():
        checks.refuse_rows(path, zones, what, rows)


def _read(source: SkimSource, settings: SkimSettings) -> tuple[DistanceClues, dict[Mode, Day]]:
    """The file's distances and times, without its codes."""
    # Distances come first, because the first matrix that is read shows which row is which zone.
    read = {mode: _km(source, settings, mode) for mode, own in settings.modes.items() if own.distance}
    days = {
        mode: tuple(map(cache(partial(_minutes, source, settings, mode)), _day_labels(source, settings, mode)))
        for mode, own in settings.modes.items()
        if own.time
    }
    quickest = {mode: reduce(np.fmin, _distinct(day)) for mode, day in days.items()}
    clues = DistanceClues(source.zones, {mode: km for mode, (km, _) in read.items()}, quickest)
    doubted = {mode: km[at] for mode, (km, at) in read.items()}
    for km, at in read.values():
        km[at] = np.nan
    for mode, (km, at) in read.items():
        ratio = doubted[mode] / clues.inferred(mode, at)
        km[at] = np.where(np.maximum(ratio, 1 / ratio) > FURTHEST_FROM_INFERRED, np.nan, doubted[mode])
    return clues, days


def _at_a_steady_speed(settings: SkimSettings, mode: Mode, clues: DistanceClues, km: np.ndarray) -> Day:
    """With no distance either way there is no path, unless a mode that shares the matrix has a time."""
    own, has_path = settings.modes[mode], ~np.isnan(clues.km[mode]) | np.eye(len(km), dtype=bool)
    for other, quickest in clues.minutes.items():
        if settings.modes[other].distance == own.distance:
            has_path |= np.isfinite(quickest)
    minutes = np.where(has_path | has_path.T, km * (60 / float(own.km_per_hour or 1)), np.nan)
    return (_kept(minutes, LONGEST_MINUTES),) * len(settings.vocabulary.periods)


def _distances(source: SkimSource, settings: SkimSettings, clues: DistanceClues) -> dict[Mode, np.ndarray]:
    km = {mode: clues.filled(mode, given) for mode, given in clues.km.items()}
    for mode, minutes in clues.minutes.items():
        if mode in km:
            source.zones.refuse_pairs(
                source.path,
                np.isnan(km[mode]) & np.isfinite(minutes),
                lambda _, mode=mode: f"{mode.name} has a time but no distance, and nothing to infer one from",  # type: ignore[misc]
                "Give the distances, or the zones' lon and lat.",
            )
            continue
        # A mode with no distances takes its parent's or the car's, which a short cut can make too long for its time.
        other = checks.nearest_among([*mode.lineage, *settings.vocabulary.main_mode("drive").lineage], km)
        if other and (too_far := km[other] > checks.reach_km(mode, minutes)).any():
            km[mode] = clues.filled(mode, np.where(too_far, np.nan, km[other]))
            _count(
                source, f"{mode.name} distances inferred, where the {other.name}'s is too long for the time", too_far
            )
    return km


def _finish_times(source: SkimSource, mode: Mode, minutes: np.ndarray, km: np.ndarray | None, extra: float) -> None:
    if mode.is_in_traffic:
        _count(source, f"times between zones inferred, by {mode.name}", fill_road_times(mode, minutes, km))
    if mode.kind != "public":
        own = fill_diagonal(minutes, LONE_ZONE_MINUTES)
        _count(source, f"times within a zone inferred, by {mode.name}", len(own))
        if km is not None:
            slow_down(mode, minutes, km, (own, own))
    _count(source, f"pairs of zones with no {mode.name} service in some period", ~np.isfinite(minutes))
    minutes += extra
    np.nan_to_num(minutes, copy=False, nan=UNREACHABLE).clip(1, UNREACHABLE, out=minutes)


def skims_from(source: SkimSource, settings: SkimSettings) -> tuple[Skims, dict[str, int]]:
    """The skims, and counts of what was inferred or left out."""
    clues, days = _read(source, settings)
    _check(source, settings, clues, days)
    km = _distances(source, settings, clues)
    for mode in settings.modes:
        if mode not in days:
            days[mode] = _at_a_steady_speed(settings, mode, clues, km[mode])
            checks.require_roads(source.path, mode, days[mode][settings.midday])
            checks.require_usual_speed(source.path, mode, days[mode][settings.midday], km[mode])
    for mode, own in settings.modes.items():
        rough = checks.rough_km(source.zones, km, mode)
        for minutes in _distinct(days[mode]):
            _finish_times(source, mode, minutes, rough, own.extra_minutes)
        if mode in clues.km:
            inferred = np.isnan(clues.km[mode]) & (reduce(np.minimum, _distinct(days[mode])) < UNREACHABLE)
            _count(source, f"distances within a zone inferred, by {mode.name}", np.diag(inferred))
            _count(source, f"distances between zones inferred, by {mode.name}", inferred.sum() - np.trace(inferred))
    tolled = next((mode for mode, own in settings.modes.items() if own.toll), None)
    skims = Skims(
        {mode.name: days[mode] for mode in settings.modes},
        # What still has no distance has no path either, by any mode of the file. It counts as far as any.
        {
            mode.name: np.nan_to_num(km[mode], copy=False, nan=np.nanmax(km[mode]))
            for mode in settings.modes
            if mode in km
        },
        _tolls(source, settings, tolled, days[tolled]) if tolled else (),
        settings.vocabulary.periods,
    )
    return skims, {note: count for note, count in source.notes.items() if count}
