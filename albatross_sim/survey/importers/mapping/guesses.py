"""Guessing which file is which table and how the tables join, and then having each column tried."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np

from albatross_sim.survey.importers.mapping.diaries import Diaries
from albatross_sim.survey.importers.mapping.guess_places import guess_places
from albatross_sim.survey.importers.mapping.guess_shapes import Members, as_ages, as_id, guess_by_shape, guess_zone_id
from albatross_sim.survey.importers.mapping.guess_times import clocks_in, guess_times
from albatross_sim.survey.importers.mapping.guess_trip_codes import guess_trip_codes
from albatross_sim.survey.importers.mapping.hints import FILE_HINTS, fits
from albatross_sim.survey.importers.mapping.joins import Join, find_join, join_on
from albatross_sim.survey.importers.mapping.mapping_file import targets_for
from albatross_sim.survey.importers.mapping.previews import Found
from albatross_sim.survey.importers.mapping.trials import FEWEST_CASES, Guess, Trial, Verdict
from albatross_sim.tables.columns import Column
from albatross_sim.vocabulary import Vocabulary

Joiner = Callable[[Found, Found], Join | None]
# A file's name, its content and each join with the next table count for this many fitting headers.
SIGN_COUNTS_FOR = 4
LEAST_SCORE = 2
MOST_FILES_TRIED = 4
# On average, for one row of the parent.
MOST_CHILDREN = 30
LINKS = (("households", "persons"), ("persons", "trips"))


def _score(table: str, found: Found, targets: dict[str, Column]) -> int:
    guess, sample = Guess(table, found), found.sample
    signs = int(fits(FILE_HINTS[table], found.sheet or found.path.stem) or (table == "zones" and found.has_shapes))
    if len(found.frame) >= FEWEST_CASES and table == "persons":
        signs += any(as_ages(sample[header]).verdict == Verdict.SHOWN for header in found.frame)
    elif len(found.frame) >= FEWEST_CASES and table == "trips":
        signs += any(clocks_in(sample, list(found.frame)))
    return SIGN_COUNTS_FOR * signs + sum(bool(guess.named(name)) for name in targets)


def _choose_files(tables: list[Found], targets: dict[str, dict[str, Column]], joined: Joiner) -> dict[str, Found]:
    scores = {(table, found): _score(table, found, targets[table]) for table, found in product(FILE_HINTS, tables)}

    def likely(table: str) -> list[Found]:
        ranked = sorted(tables, key=lambda found: -scores[table, found])
        return [found for found in ranked if scores[table, found] >= LEAST_SCORE][:MOST_FILES_TRIED]

    def merit(choice: dict[str, Found]) -> float:
        total: float = sum(scores[item] for item in choice.items())
        for parent, child in LINKS:
            if parent in choice and child in choice:
                join = joined(choice[parent], choice[child])
                # Of two files that the persons belong to, such as zones and households, the finer is meant.
                total += SIGN_COUNTS_FOR + min(1, len(choice[parent].frame) / len(choice[child].frame)) if join else 0
        return total

    options = {table: likely(table) for table in FILE_HINTS}
    # Nothing in a file need show what it is, except that the rows of the next table belong to it.
    for parent, child in reversed(LINKS):
        for found, rows in product(tables, options[child][:MOST_FILES_TRIED]):
            is_sized = len(rows.frame) / MOST_CHILDREN <= len(found.frame) < len(rows.frame)
            if found not in options[parent] and is_sized and joined(found, rows):
                options[parent].append(found)
    choices = [
        {table: found for table, found in zip(options, files, strict=True) if found}
        for files in product(*([*files, None] for files in options.values()))
    ]
    chosen = max((choice for choice in choices if len(set(choice.values())) == len(choice)), key=merit)
    if "zones" not in chosen and (users := chosen.get("trips") or chosen.get("households")):
        left = [found for found in tables if found not in chosen.values() and len(found.frame) < len(users.frame)]
        # A list of codes is referred to as well, but it has no measures such as coordinates.
        left = [found for found in left if any(found.sample[header].has_fractions for header in found.frame)]
        homes = [found for found in left if joined(found, users) or joined(found, chosen.get("households", users))]
        if len(homes) == 1:
            chosen["zones"] = homes[0]
    return chosen


def _join_trials(join: Join, verdict: Verdict, parent: str, child: str) -> tuple[Trial, Trial]:
    ours, theirs = (tuple(pair[side] for pair in join.pairs) for side in (0, 1))
    unique = "unique" if join.unique == 1 else f"{int(100 * join.unique)}% unique"
    matched = f"{int(100 * join.matched)}% of the {child} are found by it among the {parent}"
    return (
        Trial(verdict, f"it is {unique}, and {join.reached:.0%} of the {parent} have {child}", headers=ours),
        Trial(verdict, matched, headers=theirs),
    )


def _guess_id(guesses: dict[str, Guess], parent: str, child: str, name: str, joined: Joiner) -> np.ndarray | None:
    """Also gives each child's row in the parent, if the tables join."""
    ours, theirs = guesses.get(parent), guesses.get(child)
    if ours and theirs and (join := joined(ours.found, theirs.found)):
        ours.columns[name], theirs.columns[name] = _join_trials(join, Verdict.SHOWN, parent, child)
        return join.rows
    if ours:
        ours.try_each(name, lambda header: as_id(ours.found.whole[header]))

    def unjoined(header: str) -> Trial:
        if not ours or not theirs:
            return Trial(Verdict.UNTESTED, f"there are no {parent} to test it against")
        if (own := ours.header(name)) is None:
            return Trial(Verdict.FAILS, f"it matches no id of the {parent}")
        join = join_on(ours.found.whole, theirs.found.whole, [(own, header)])
        trial = _join_trials(join, Verdict.FAILS, parent, child)[1]
        return replace(trial, verdict=Verdict.FITS if join.holds else Verdict.FAILS)

    if theirs:
        theirs.try_each(name, unjoined, theirs.named(name))
    return None


def _diaries(trips: Guess, person: np.ndarray | None, household: np.ndarray | None) -> Diaries:
    nobody = np.full(len(trips.found.frame), -1)
    if person is None:
        header = trips.header("person_id")
        return Diaries.sampled(trips.found.frame, nobody, nobody, trips.found.whole[header].codes if header else nobody)
    homes = nobody if household is None else np.append(household, -1)[person]
    return Diaries.sampled(trips.found.frame, person, homes, person)


def _members(guesses: dict[str, Guess], household: np.ndarray) -> Members:
    households, rows = guesses["households"], household[guesses["persons"].found.sampled_rows]
    header = households.header("weight")
    return Members(rows, households.found.whole[header].at(rows).numbers if header else None)


def guess_tables(tables: list[Found], vocabulary: Vocabulary) -> dict[str, Guess]:
    @cache
    def joined(parent: Found, child: Found) -> Join | None:
        return find_join(parent.whole, child.whole)

    targets = targets_for(vocabulary)
    guesses = {table: Guess(table, found) for table, found in _choose_files(tables, targets, joined).items()}
    household = _guess_id(guesses, "households", "persons", "household_id", joined)
    person = _guess_id(guesses, "persons", "trips", "person_id", joined)
    if "zones" in guesses:
        guess_zone_id(guesses["zones"])
    trips = guesses.get("trips")
    diaries = guess_times(trips, _diaries(trips, person, household)) if trips else None
    guess_places(guesses, diaries)
    if trips and diaries:
        guess_trip_codes(trips, diaries, targets["trips"])
        # A duration is only looked for where there is no arrival.
        trips.others.setdefault("duration", [])
    for table in (table for table in targets if table in guesses):
        members = _members(guesses, household) if table == "persons" and household is not None else None
        guess_by_shape(guesses[table], targets[table], members)
    return guesses
