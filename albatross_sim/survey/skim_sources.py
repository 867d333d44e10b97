"""Raw matrices in the order of a region's zones, from an OMX file or a long table."""

from collections.abc import Sequence
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import Protocol

import numpy as np
import pandas as pd

from albatross_sim.errors import InputError, suggestion
from albatross_sim.omx import ZONE_LOOKUP, OmxFile
from albatross_sim.survey.cells import Id, Kind, Number, without_missing_marks
from albatross_sim.survey.files import plain_name
from albatross_sim.survey.problems import Problems, Table
from albatross_sim.survey.skim_settings import SkimSettings

MOST_ROWS = 20_000
EXTERNAL = "zones of the skims that the zones table lacks, left out"


class SkimSource(Protocol):
    path: Path
    notes: dict[str, int]

    def varies(self, name: str) -> bool:
        """Whether the matrix depends on the period."""

    def matrix(self, name: str, mode: str, period: str) -> np.ndarray:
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
    def __init__(self, omx: OmxFile, settings: SkimSettings, zone_ids: pd.Series) -> None:
        self.path, self.notes = omx.path, dict[str, int]()
        self._omx, self._settings, self._zone_ids = omx, settings, zone_ids
        self._rows: dict[int, np.ndarray] = {}

    def _rows_by_lookup(self, lookups: dict[str, list[str]]) -> np.ndarray:
        named = self._settings.lookup
        if named is not None and named not in lookups:
            raise InputError(f"{self.path} has no lookup '{named}'. {suggestion(named, lookups)}")
        names = [named] if named else [ZONE_LOOKUP] if ZONE_LOOKUP in lookups else list(lookups)
        rows = sorted((_positions(self._zone_ids, lookups[name]) for name in names), key=lambda at: (at < 0).sum())
        if any((other >= 0).all() and (other != rows[0]).any() for other in rows):
            raise InputError(f"{self.path} has several lookups that fit. Set lookup to one of: {', '.join(names)}.")
        return rows[0]

    def _rows_by_number(self, size: int) -> np.ndarray:
        if not self._zone_ids.str.fullmatch(r"\d{1,15}").all():
            raise InputError(f"{self.path} has no lookup, and the zone ids are not numbers. Add a lookup of the ids.")
        numbers, first = self._zone_ids.astype("int64").to_numpy(), self._settings.first_zone
        if first is None and size == len(numbers):
            self.notes["zones taken to be the rows of the skims, in rising order of their numbers"] = size
            return np.argsort(np.argsort(numbers))
        first = min(int(numbers.min()), 1) if first is None else first
        self.notes[f"zones found in the skims by their number, the first row being zone {first}"] = len(numbers)
        return np.where((numbers >= first) & (numbers < first + size), numbers - first, -1)

    def _rows_of(self, size: int) -> np.ndarray:
        if size > MOST_ROWS:
            raise InputError(f"{self.path} has {size:,} zones, and the limit is {MOST_ROWS:,}. Merge zones.")
        if size not in self._rows:
            lookups = self._omx.lookups(size) if self._settings.first_zone is None else {}
            has_lookup = lookups or self._settings.lookup
            self._rows[size] = self._rows_by_lookup(lookups) if has_lookup else self._rows_by_number(size)
            cure = "Add them to the skims, or say which row is which zone with lookup or first_zone in skims.toml."
            _require_all(self.path, self._zone_ids, self._rows[size], cure)
            self.notes[EXTERNAL] = size - len(self._zone_ids)
        return self._rows[size]

    def varies(self, name: str) -> bool:
        return "{period}" in name

    def matrix(self, name: str, mode: str, period: str) -> np.ndarray:
        if (name := name.replace("{period}", period)) not in self._omx.names:
            raise InputError(f"{self.path} has no matrix '{name}'. {_closest(name, self._omx.names)}")
        rows = self._rows_of(self._omx.size(name))
        return self._omx.matrix(name)[np.ix_(rows, rows)]


def _closest(name: str, names: Sequence[str]) -> str:
    close = get_close_matches(name, names, n=5, cutoff=0)
    return f"Name another in skims.toml, or mend its periods. The nearest are: {', '.join(close)}."


class TableSource:
    """A row for each pair, and for each mode and period if the table has those columns."""

    def __init__(self, table: Table, path: Path, settings: SkimSettings, zone_ids: pd.Series) -> None:
        self.path, self.notes = path, dict[str, int]()
        self._table, self._settings, self._zone_ids = table, settings, zone_ids
        self._frame = table.frame.rename(columns=plain_name)

    def _column(self, name: str, kind: Kind, rows: np.ndarray | slice = slice(None)) -> pd.Series:
        if plain_name(name) not in self._frame:
            raise InputError(f"{self.path} has no column '{name}'. {_closest(name, list(self._frame))}")
        cells, problems = self._frame[plain_name(name)].iloc[rows], Problems()
        given = cells if isinstance(kind, Id) else without_missing_marks(cells)
        if isinstance(kind, Number):
            given = given.mask(given.astype("str").str.lower().isin(["inf", "infinity"]))
        parsed = kind.parse(
            given, self._table.decimal_mark, lambda bad, *words: problems.add(str(self.path), name, cells[bad], *words)
        )
        problems.raise_if_any()
        return parsed

    @cached_property
    def _cells(self) -> np.ndarray:
        """By row: its place in a flattened matrix, or -1 for an external zone."""
        ends = pd.concat([self._column(end, Id()) for end in (self._settings.origin, self._settings.destination)])
        code, known = ends.fillna("").factorize()
        position = _positions(self._zone_ids, known)
        _require_all(self.path, self._zone_ids, position, "Add their rows, with the ids written as in the zones table.")
        self.notes[EXTERNAL] = len(known) - len(position)
        origin, destination = pd.Index(position).get_indexer(np.arange(len(known)))[code].reshape(2, -1)
        return np.where((origin < 0) | (destination < 0), -1, origin * len(position) + destination)

    def _with_label(self, column: str, label: str) -> np.ndarray | bool:
        """A row with no period holds all day."""
        if column not in self._frame:
            return True
        code, labels = self._frame[column].factorize()
        names = np.array([*map(plain_name, labels), plain_name(label) if column == "period" else ""])
        return names[code] == plain_name(label)

    def varies(self, name: str) -> bool:
        return "{period}" in name or "period" in self._frame

    def matrix(self, name: str, mode: str, period: str) -> np.ndarray:
        label, zones = self._settings.modes[mode].label or mode, len(self._zone_ids)
        rows = np.flatnonzero((self._cells >= 0) & self._with_label("mode", label) & self._with_label("period", period))
        if not len(rows):
            cure = "Add them, or give the file's own labels as label and periods in skims.toml."
            raise InputError(f"{self.path} has no rows for {label} in the period {period}. {cure}")
        if (twice := pd.Index(self._cells[rows]).duplicated()).any():
            cure = "Keep one row a pair, or tell them apart in columns named mode and period."
            raise InputError(f"{self.path}, row {self._frame.index[rows[twice][0]]} repeats a pair of zones. {cure}")
        matrix = np.full(zones * zones, np.nan, np.float32)
        matrix[self._cells[rows]] = self._column(name.replace("{period}", period), Number(-np.inf), rows)
        return matrix.reshape(zones, zones)
