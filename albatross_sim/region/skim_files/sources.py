"""Raw matrices in the order of a region's zones, from an OMX file or a long table."""

from collections.abc import Collection, Sequence
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import Protocol

import numpy as np
import pandas as pd

from albatross_sim.errors import InputError, suggestion
from albatross_sim.region.skim_files.checks import SkimZones
from albatross_sim.region.skim_files.periods import ALL_DAY, labels_among, with_label
from albatross_sim.region.skim_files.rows import rows_by_number
from albatross_sim.region.skim_files.settings import FileSettings, SkimSettings
from albatross_sim.storage.omx import ZONE_LOOKUP, OmxFile
from albatross_sim.tables.cells import Id, Kind, Number
from albatross_sim.tables.columns import Column, parse_column
from albatross_sim.tables.files import plain_name
from albatross_sim.tables.problems import Problems, Table
from albatross_sim.vocabulary import Mode

MOST_ROWS = 20_000
KEYS = ("mode", "period")
# Survives being made a plain name, which the braces of `{period}` would not.
PLACEHOLDER = "0period0"
EXTERNAL = "zones of the skims that the zones table lacks, left out"


class SkimSource(Protocol):
    path: Path
    zones: SkimZones
    notes: dict[str, int]

    def labels(self, name: str, mode: Mode) -> list[str]:
        """Of the periods that the file has this matrix for."""

    def matrix(self, name: str, mode: Mode, period: str) -> np.ndarray:
        """A new array, with NaN where the file has no value."""


def _positions(wanted: pd.Series, known: Sequence[str]) -> np.ndarray:
    """Matrix tools number their zones, so `001` is their zone 1 where that leaves no doubt."""
    ours, theirs = pd.Index(wanted, dtype="str"), pd.Index(known, dtype="str")
    if not ours.isin(theirs).all() and ours.str.lstrip("0").is_unique and theirs.str.lstrip("0").is_unique:
        ours, theirs = ours.str.lstrip("0"), theirs.str.lstrip("0")
    return theirs.get_indexer(ours) if theirs.is_unique else np.full(len(ours), -1)


def _require_all(path: Path, zone_ids: pd.Series, positions: np.ndarray, cure: str) -> None:
    if (lacking := zone_ids[positions < 0]).size:
        raise InputError(f"{path} lacks {len(lacking):,} of the zones, first '{lacking.iloc[0]}'. {cure}")


class OmxSource:
    """One OMX file, or several that share out the matrices."""

    def __init__(self, files: Sequence[OmxFile], settings: FileSettings, zones: SkimZones) -> None:
        self.path, self.zones, self.notes = files[0].path, zones, dict[str, int]()
        self._files, self._settings = files, settings
        self._names = [name for omx in files for name in omx.names]
        self._rows: dict[object, np.ndarray] = {}

    def _rows_by_lookup(self, path: Path, lookups: dict[str, list[str]]) -> np.ndarray:
        named = self._settings.lookup
        if named is not None and named not in lookups:
            raise InputError(f"{path} has no lookup '{named}'. {suggestion(named, lookups)}")
        names = [named] if named else [ZONE_LOOKUP] if ZONE_LOOKUP in lookups else list(lookups)
        rows = sorted((_positions(self.zones.ids, lookups[name]) for name in names), key=lambda at: (at < 0).sum())
        if any((other >= 0).all() and (other != rows[0]).any() for other in rows):
            raise InputError(f"{path} has several lookups that fit. Set lookup to one of: {', '.join(names)}.")
        return rows[0]

    def _rows_of(self, omx: OmxFile, matrix: np.ndarray) -> np.ndarray:
        size, settings = len(matrix), self._settings
        lookups = omx.lookups(size) if settings.first_zone is None and not settings.externals else {}
        has_lookup = lookups or settings.lookup
        if (key := (size, omx.path if has_lookup else None)) not in self._rows:
            if has_lookup:
                self._rows[key] = self._rows_by_lookup(omx.path, lookups)
            else:
                self._rows[key], line = rows_by_number(omx.path, matrix, self.zones, settings)
                how = "in rising order of their numbers" if size == len(self.zones.ids) else f"as by {line}"
                self.notes[f"zones found in the rows of the skims {how}"] = len(self.zones.ids)
            cure = "Add them to the skims, or say which row is which zone with lookup or first_zone in skims.toml."
            _require_all(omx.path, self.zones.ids, self._rows[key], cure)
            self.notes[EXTERNAL] = size - len(self.zones.ids)
        return self._rows[key]

    def labels(self, name: str, mode: Mode) -> list[str]:
        return labels_among(name, dict.fromkeys(self._names))

    def matrix(self, name: str, mode: Mode, period: str) -> np.ndarray:
        return self.named(_named(name, period, self._names))

    def named(self, name: str) -> np.ndarray:
        if not (files := [omx for omx in self._files if name in omx.names]):
            raise InputError(f"{self.path} has no matrix '{name}'. {_closest(name, self._names)}")
        if len(files) > 1:
            raise InputError(f"{files[0].path} and {files[1].path} both have a matrix {name}. Move one of them away.")
        if (size := files[0].size(name)) > MOST_ROWS:
            raise InputError(f"{files[0].path} has {size:,} zones, and the limit is {MOST_ROWS:,}. Merge zones.")
        matrix = files[0].matrix(name)
        rows = self._rows_of(files[0], matrix)
        return matrix[np.ix_(rows, rows)]


def _named(name: str, period: str, names: Collection[str]) -> str:
    """The period's matrix, or the whole day's where the file has only that."""
    own, all_day = with_label(name, period), with_label(name, ALL_DAY)
    return all_day if own not in names and all_day in names else own


def _closest(name: str, names: Sequence[str]) -> str:
    close = get_close_matches(name, names, n=5, cutoff=0)
    return f"Name another in skims.toml, or mend its periods. The nearest are: {', '.join(close)}."


class TableSource:
    """A row for each pair, and for each mode and period if the table has those columns."""

    def __init__(self, table: Table, path: Path, settings: SkimSettings, zones: SkimZones) -> None:
        self.path, self.zones, self.notes = path, zones, dict[str, int]()
        self._table, self._settings = table, settings
        self._frame = table.frame.rename(columns=plain_name)

    def _column(self, name: str, kind: Kind, rows: np.ndarray | slice = slice(None)) -> pd.Series:
        if plain_name(name) not in self._frame:
            raise InputError(f"{self.path} has no column '{name}'. {_closest(name, list(self._frame))}")
        cells, problems = self._frame[plain_name(name)].iloc[rows], Problems()
        if isinstance(kind, Number):
            cells = cells.mask(cells.astype("str").str.strip().str.lower().isin(["inf", "infinity"]))
        parsed = parse_column(self._table, cells.rename(name), Column(kind), problems)
        problems.raise_if_any()
        return parsed

    @cached_property
    def _cells(self) -> np.ndarray:
        """By row: its place in a flattened matrix, or -1 for an external zone."""
        ends = pd.concat([self._column(end, Id()) for end in (self._settings.origin, self._settings.destination)])
        code, known = ends.fillna("").factorize()
        position = _positions(self.zones.ids, known)
        _require_all(self.path, self.zones.ids, position, "Add their rows, with the ids written as in the zones table.")
        self.notes[EXTERNAL] = len(known) - len(position)
        origin, destination = pd.Index(position).get_indexer(np.arange(len(known)))[code].reshape(2, -1)
        return np.where((origin < 0) | (destination < 0), -1, origin * len(position) + destination)

    def _plain(self, column: str) -> pd.Series:
        cells = self._frame[column]
        return cells.map({label: plain_name(label) for label in cells.dropna().unique()}).fillna(ALL_DAY)

    @cached_property
    def _groups(self) -> dict[tuple[str, str], np.ndarray]:
        """The rows for each mode and period, which are empty text where the table does not say."""
        keys = pd.DataFrame({key: self._plain(key) if key in self._frame else "" for key in KEYS}, self._frame.index)
        return keys.groupby(list(KEYS), sort=False).indices

    def _periods(self, mode: Mode) -> dict[str, np.ndarray]:
        label = plain_name(self._settings.modes[mode].label or mode.name) if "mode" in self._frame else ""
        return {period: rows for (own, period), rows in self._groups.items() if own == label}

    def _column_name(self, name: str) -> str:
        return plain_name(name.replace("{period}", PLACEHOLDER)).replace(PLACEHOLDER, "{period}")

    def labels(self, name: str, mode: Mode) -> list[str]:
        if "{period}" in name:
            return labels_among(self._column_name(name), list(self._frame))
        return list(self._periods(mode))

    def matrix(self, name: str, mode: Mode, period: str) -> np.ndarray:
        """A row with no period holds all day, except where the period has a row of its own."""
        periods, zones = self._periods(mode), len(self.zones.ids)
        if not (
            groups := [periods[label] for label in dict.fromkeys([ALL_DAY, plain_name(period)]) if label in periods]
        ):
            label = self._settings.modes[mode].label or mode.name
            cure = "Add them, or give the file's own labels as label and periods in skims.toml."
            raise InputError(f"{self.path} has no rows for {label} in the period {period}. {cure}")
        column = _named(self._column_name(name), plain_name(period), list(self._frame)) if "{period}" in name else name
        matrix = np.full(zones * zones, np.nan, np.float32)
        for rows in (group[self._cells[group] >= 0] for group in groups):
            if (twice := pd.Index(self._cells[rows]).duplicated()).any():
                cure = "Keep one row a pair, or tell them apart in columns named mode and period."
                row = self._frame.index[rows[twice][0]]
                raise InputError(f"{self.path}, row {row} repeats a pair of zones. {cure}")
            values = self._column(column, Number(-np.inf), rows).to_numpy(np.float32)
            # An empty time means no service in the period. A distance or a toll need not be repeated.
            is_stated = ~np.isnan(values) | (name in self._settings.modes[mode].time)
            matrix[self._cells[rows][is_stated]] = values[is_stated]
        return matrix.reshape(zones, zones)
