"""Guessing the zones of homes, workplaces and the ends of trips."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from albatross_sim.survey.importers.mapping.diaries import MOSTLY_CHAINED, Diaries
from albatross_sim.survey.importers.mapping.profiles import Profile, is_in, share
from albatross_sim.survey.importers.mapping.trials import FEWEST_CASES, NEARLY_ALL, Guess, Trial, Verdict, fit

# Some days begin or end away from home, and some places lie outside the zones.
MOSTLY = 0.6
# Not everyone works at their usual place on the day.
OFTEN = 0.3
# At least this share of trips leave their zone. A column that stays the same would agree with any other that does.
MOVES = 0.2
# Without a file of zones, a column with fewer values is taken for a list of codes.
FEWEST_ZONES = 10


def _agreement(one: Profile, other: Profile, rows: np.ndarray) -> float | None:
    rows = rows & one.filled & other.filled
    return share((one.keys == other.keys)[rows]) if rows.sum() >= FEWEST_CASES else None


def _as_zones(column: Profile, ids: Profile | None) -> Trial:
    """Whether the values can be zones. The score is the share of the zones that they name."""
    cells = column.keys[column.answered]
    if not len(cells):
        return fit(False, "it is empty")
    if ids is None:
        if len(cells) < FEWEST_CASES:
            return Trial(Verdict.UNTESTED, "there are no zones to test it against")
        could_be = column.distinct >= FEWEST_ZONES and not column.has_fractions
        return fit(could_be, f"it has {column.distinct:,} values", score=column.distinct / len(column.keys))
    known = is_in(cells, ids.keys)
    count = len(pd.unique(cells[known]))
    evidence = f"{share(known):.0%} of its cells are zone ids, and they name {count:,} of the {ids.distinct:,} zones"
    # Districts and other small codes are often among the ids as well.
    is_fine = count >= min(ids.distinct, len(cells) / 5) / 10
    return fit(share(known) >= MOSTLY and is_fine, evidence, score=count / ids.distinct)


def _finest_first(trials: list[Trial], columns: list[Profile]) -> list[Trial]:
    """Districts pass the same trials as the zones that they group, so they lose on their number."""
    shown = [column.distinct for trial, column in zip(trials, columns, strict=True) if trial.verdict == Verdict.SHOWN]
    finest = max(shown, default=0)
    return [
        replace(trial, verdict=Verdict.FAILS, evidence=f"it has {column.distinct:,} values, and another has {finest:,}")
        if trial.verdict and column.distinct < 0.6 * finest
        else trial
        for trial, column in zip(trials, columns, strict=True)
    ]


class Places:
    def __init__(self, guesses: dict[str, Guess], diaries: Diaries | None) -> None:
        self.guesses, self.diaries = guesses, diaries if diaries and diaries.are_enough else None
        zones = guesses.get("zones")
        self.ids = zones.found.whole[header] if zones and (header := zones.header("zone_id")) else None
        self.homes = self._home_candidates(guesses["households"]) if "households" in guesses else {}
        # The candidates that can be zones, for each trip.
        self.trips_homes = {
            headers: guesses["households"].found.whole.joined(headers).at(self.diaries.household)
            for headers, trial in self.homes.items()
            if self.diaries and trial.verdict
        }

    def _home_candidates(self, households: Guess) -> dict[tuple[str, ...], Trial]:
        """A zone may be part of the household's id, or be written in two columns."""
        sample = households.found.sample
        key = households.columns["household_id"].headers if "household_id" in households.columns else ()
        headers = [header for header in sample.frame if (header,) != key]
        trials: dict[tuple[str, ...], Trial] = {(header,): _as_zones(sample[header], self.ids) for header in headers}
        for pair in pairwise(headers):
            are_parts = set(pair) <= set(key) or (self.ids and not any(trials[header,].verdict for header in pair))
            if are_parts and min(sample[header].distinct for header in pair) > 2:
                trials[pair] = replace(_as_zones(sample.joined(pair), self.ids), options={"separator": ""})
        return trials

    def _trip_column(self, name: str) -> Profile | None:
        header = self.guesses["trips"].header(name) if self.diaries else None
        return self.diaries.trips[header] if self.diaries and header else None

    def _trip_end(self, column: Profile) -> Trial:
        trial = _as_zones(column, self.ids)
        if trial.verdict and self.diaries:
            if self.diaries.changes(column) < 0.1:
                return fit(False, "it hardly changes during a person's day")
            if share(column.filled) < 0.5:
                return fit(False, "it is mostly empty")
        return trial

    def _destination(self, column: Profile, origins: list[Profile]) -> Trial:
        trial, diaries = self._trip_end(column), self.diaries
        if not trial.verdict or not diaries:
            return replace(trial, score=1)
        if (alike := diaries.ends_alike(column)) >= MOSTLY:
            return fit(False, f"{alike:.0%} of days end with the same one of its values")
        trials = []
        for home in self.trips_homes.values():
            last, first = (_agreement(column, home, rows) or 0 for rows in (diaries.last, diaries.first))
            if last >= MOSTLY and last - first >= MOVES:
                trials.append(fit(True, f"{last:.0%} of days end in the household's zone", shown=True, score=last))
            elif first >= MOSTLY and first - last >= MOVES:
                return fit(False, f"it is the household's zone for {first:.0%} of first trips and {last:.0%} of last")
        for origin in origins if not trials else []:
            chained = diaries.chained(origin, column)
            is_closed = share(origin.keys[diaries.first] == column.keys[diaries.last]) >= MOSTLY
            if is_closed and chained >= NEARLY_ALL and chained - share(origin.keys == column.keys) >= MOVES:
                evidence = f"{chained:.0%} of trips start where the one before ended"
                trials.append(fit(True, evidence, shown=True, score=chained))
        if trials:
            return max(trials, key=lambda trial: trial.score)
        return replace(trial, evidence=f"{trial.evidence}, but no column of homes or origins confirms it", score=1)

    def _origin(self, column: Profile) -> Trial:
        trial, destination = self._trip_end(column), self._trip_column("destination")
        if not trial.verdict or not self.diaries or not destination:
            return replace(trial, score=1)
        chained = self.diaries.chained(column, destination)
        evidence = f"{chained:.0%} of trips start where the one before ended"
        return fit(chained >= MOSTLY_CHAINED, evidence, shown=True, score=chained)

    def guess_trip_ends(self, trips: Guess) -> None:
        table = self.diaries.trips if self.diaries else trips.found.sample
        headers = trips.unused()
        columns = [table[header] for header in headers]
        origins = [column for column in columns if self._trip_end(column).verdict]
        trials = [replace(self._destination(table[header], origins), headers=(header,)) for header in headers]
        # With no zones to go by, any column with enough values would be listed.
        trials = [
            trial
            for trial in _finest_first(trials, columns)
            if self.ids or trial.verdict == Verdict.SHOWN or trial.headers[0] in trips.named("destination")
        ]
        trips.settle("destination", trials)
        may_have_zones = self.ids or "destination" in trips.columns
        headers = trips.unused() if may_have_zones else trips.named("origin")
        trips.try_each("origin", lambda header: self._origin(table[header]), headers)

    def _home(self, headers: tuple[str, ...]) -> Trial:
        trial = self.homes[headers]
        if self.diaries and trial.verdict:
            ends = (("origin", self.diaries.first, "begin"), ("destination", self.diaries.last, "end"))
            found = {
                verb: agreed
                for name, rows, verb in ends
                if (end := self._trip_column(name))
                and (agreed := _agreement(end, self.trips_homes[headers], rows)) is not None
            }
            if found:
                evidence = " and ".join(f"{agreed:.0%} of days {verb} there" for verb, agreed in found.items())
                best = max(found.values())
                return replace(fit(best >= MOSTLY, evidence, shown=True, score=best), options=trial.options)
        if self.ids and trial.verdict and trial.score >= NEARLY_ALL and self.ids.distinct >= FEWEST_CASES:
            return replace(trial, verdict=Verdict.SHOWN)
        if self.ids is None and trial.verdict == Verdict.FITS:
            return Trial(Verdict.UNTESTED, f"{trial.evidence}, and there are no zones to test it against", trial.score)
        return trial

    def guess_home(self, households: Guess) -> None:
        households.settle("home_zone", [replace(self._home(headers), headers=headers) for headers in self.homes])

    def guess_workplace(self, persons: Guess) -> None:
        destination, households = self._trip_column("destination"), self.guesses.get("households")
        chosen = households.columns.get("home_zone") if households else None
        home = self.trips_homes.get(chosen.headers) if chosen else None

        def trial(header: str) -> Trial:
            as_zones = _as_zones(persons.found.sample[header], self.ids)
            if as_zones.verdict and self.diaries and destination:
                place = persons.found.whole[header].at(self.diaries.person)
                if home and (_agreement(place, home, place.answered) or 0) >= MOSTLY:
                    return fit(False, "it is mostly the household's zone")
                goes = pd.Series(place.keys == destination.keys)[place.answered]
                went = goes.groupby(self.diaries.day[place.answered]).any().to_numpy()
                if len(went) >= FEWEST_CASES:
                    # A place of study passes too, so the name must decide.
                    return fit(share(went) >= OFTEN, f"{share(went):.0%} of those who travel go there")
            return replace(as_zones, verdict=min(as_zones.verdict, Verdict.UNTESTED), score=1)

        persons.try_each("work_zone", trial)


def guess_places(guesses: dict[str, Guess], diaries: Diaries | None) -> None:
    places = Places(guesses, diaries)
    for table, guess in (
        ("trips", places.guess_trip_ends),
        ("households", places.guess_home),
        ("persons", places.guess_workplace),
    ):
        if table in guesses:
            guess(guesses[table])
