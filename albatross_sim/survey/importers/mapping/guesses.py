"""Guessing which file is which table, and which column is which, from names and values."""

from dataclasses import dataclass, field
from itertools import product

import pandas as pd

from albatross_sim.survey.importers.mapping import times
from albatross_sim.survey.importers.mapping.hints import COLUMN_HINTS, FILE_HINTS, fits
from albatross_sim.survey.importers.mapping.mapping_file import ZONE_COLUMNS, targets_for
from albatross_sim.survey.importers.mapping.previews import Found
from albatross_sim.survey.schema import SCHEMA
from albatross_sim.tables.grid import header_key
from albatross_sim.tables.time_spellings import possible_spellings
from albatross_sim.vocabulary import Vocabulary

# Real files have a few cells that are typos, missing-value codes or places beyond the area.
NEARLY_ALL = 0.9
# A file's name counts for this many fitting columns.
NAME_COUNTS_FOR = 4
TYPICAL_TIMES = (8 * 60, 18 * 60)


@dataclass
class Guess:
    found: Found
    # Our column: the user's, and why.
    columns: dict[str, tuple[list[str], str]] = field(default_factory=dict)

    def unused(self) -> list[str]:
        used = {header for headers, _ in self.columns.values() for header in headers}
        return [header for header in self.found.frame if header not in used]


def _by_name(table: str, found: Found, vocabulary: Vocabulary) -> Guess:
    guess, standard = Guess(found), {header_key(name): name for name in targets_for(vocabulary)[table]}
    for header in found.frame:
        if name := standard.get(header_key(header)):
            guess.columns[name] = [header], "by its name"
    for name, hint in COLUMN_HINTS[table].items():
        if name not in guess.columns and (fitting := [header for header in guess.unused() if fits(hint, header)]):
            guess.columns[name] = fitting[:1], "by its name"
    return guess


def _choose_files(tables: list[Found], vocabulary: Vocabulary) -> dict[str, Guess]:
    def score(table: str, guess: Guess) -> int:
        is_named = fits(FILE_HINTS[table], guess.found.sheet or guess.found.path.stem)
        return len(guess.columns) + NAME_COUNTS_FOR * (is_named or (table == "zones" and guess.found.has_shapes))

    chosen: dict[str, Guess] = {}
    pairs = [(table, _by_name(table, found, vocabulary)) for table, found in product(FILE_HINTS, tables)]
    for table, guess in sorted(pairs, key=lambda pair: -score(*pair)):
        is_free = table not in chosen and all(guess.found is not other.found for other in chosen.values())
        if is_free and score(table, guess) >= 2:
            chosen[table] = guess
    return chosen


def _shared_key(parent: pd.DataFrame, child: pd.DataFrame, first: list[str]) -> tuple[list[str], list[str]] | None:
    """Columns that tell the parent's rows apart and that the child repeats, under the names of each."""
    theirs = {header_key(header): header for header in child}
    shared = [header for header in parent if header_key(header) in theirs]
    keys = [[header] for header in shared]
    if set(first) <= set(shared):
        keys += [[*first, header] for header in shared if header not in first]
    for key in keys:
        twin = [theirs[header_key(header)] for header in key]
        if not parent.duplicated(key).any():
            ours = pd.MultiIndex.from_frame(parent[key])
            if pd.MultiIndex.from_frame(child[twin]).isin(ours).mean() >= NEARLY_ALL:
                return key, twin
    return None


def _guess_ids(guesses: dict[str, Guess]) -> None:
    first: list[str] = []
    for parent, child, name in (("households", "persons", "household_id"), ("persons", "trips", "person_id")):
        if parent not in guesses or child not in guesses:
            continue
        if key := _shared_key(guesses[parent].found.frame, guesses[child].found.frame, first):
            guesses[parent].columns[name] = key[0], f"unique and repeated in the {child}"
            guesses[child].columns[name] = key[1], f"its values are among the {parent}"
            first = key[1]


def _guess_zones(guesses: dict[str, Guess]) -> None:
    zones = guesses["zones"]
    if "zone_id" not in zones.columns:
        if not (unique := [header for header in zones.unused() if zones.found.frame[header].is_unique]):
            return
        zones.columns["zone_id"] = unique[:1], "the first column whose values are unique"
    ids = zones.found.frame[zones.columns["zone_id"][0][0]]
    for table, guess in guesses.items():
        for name in (name for name in ZONE_COLUMNS if name in SCHEMA[table] and name not in guess.columns):
            distinct = {header: guess.found.frame[header].dropna().drop_duplicates() for header in guess.unused()}
            hits = {header: cells.isin(ids).sum() for header, cells in distinct.items()}
            likely = [header for header in hits if hits[header] > max(NEARLY_ALL * len(distinct[header]), len(ids) / 3)]
            if likely:
                guess.columns[name] = likely[:1], "its values are zone ids"


def time_spelling(cells: pd.Series) -> str | None:
    """The one spelling under which the cells are times of a day's travel, if there is only one."""
    cells, fitting = cells.dropna(), []
    for spelling in ("clock", *possible_spellings(times.bare_numbers(cells))):
        minutes = times.minutes_of(cells, spelling)
        low, high = TYPICAL_TIMES
        if minutes.notna().mean() >= NEARLY_ALL and low <= minutes.median() <= high:
            fitting.append(spelling)
    # Over many values, minutes or decimal hours would not keep their last two digits under 60.
    if cells.nunique() >= 30:
        fitting = [spelling for spelling in fitting if spelling in ("hhmm", "h.mm")] or fitting
    return fitting[0] if len(fitting) == 1 else None


def _guess_times(trips: Guess) -> None:
    if "depart" in trips.columns:
        return
    frame = trips.found.frame
    likely = [header for header in trips.unused() if frame[header].nunique() >= 30 and time_spelling(frame[header])]
    for name, header in zip(("depart", "arrive"), likely, strict=False):
        trips.columns.setdefault(name, ([header], "its values look like times of day"))


def guess_tables(tables: list[Found], vocabulary: Vocabulary) -> dict[str, Guess]:
    guesses = _choose_files(tables, vocabulary)
    _guess_ids(guesses)
    if "trips" in guesses:
        _guess_times(guesses["trips"])
    if "zones" in guesses:
        _guess_zones(guesses)
    return guesses
