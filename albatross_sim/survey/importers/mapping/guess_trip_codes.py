"""Guessing the purposes and the mode of trips, from how their codes behave through a day."""

import numpy as np

from albatross_sim.survey.importers.mapping.diaries import MOSTLY_CHAINED, Diaries
from albatross_sim.survey.importers.mapping.guess_shapes import spelled_out
from albatross_sim.survey.importers.mapping.profiles import Profile, share
from albatross_sim.survey.importers.mapping.trials import FEWEST_CASES, TOO_FEW, Guess, Trial, Verdict, fit
from albatross_sim.tables.columns import Column

FEWEST_CODES, MOST_CODES = 3, 120


def _as_codes(column: Profile, diaries: Diaries) -> Trial | None:
    """The outcome, if the column is no list of codes or there are no days to try it on."""
    if len(column.codes) < FEWEST_CASES:
        return TOO_FEW
    if not FEWEST_CODES <= len(column.shares) <= MOST_CODES or column.has_fractions:
        return fit(False, f"it has {len(column.shares):,} different answers")
    if (answered := share(column.answered)) < 0.7:
        return fit(False, f"only {answered:.0%} of trips have an answer")
    return None if diaries.are_enough else Trial(Verdict.UNTESTED, "there are too few whole days to test it")


def _activity(column: Profile, others: list[Profile], diaries: Diaries) -> Trial:
    if outcome := _as_codes(column, diaries):
        return outcome
    is_home = column.codes == column.commonest(diaries.last)
    last, first = share(is_home[diaries.last]), share(is_home[diaries.first])
    evidence = f"one code, as for going home, is on {last:.0%} of last trips and {first:.0%} of first trips"
    # A grouping of the purposes passes too, but the origin's purposes are written in the codes of the full list.
    has_twin = last > first and any(diaries.chained(other, column) >= 0.9 for other in others if other is not column)
    score = 0.9 * (last - first) + 0.1 * has_twin
    return fit(last >= 0.5 and first <= last / 2, evidence, shown=last - first >= 0.6, score=score)


def _origin_activity(column: Profile, activity: Profile | None, diaries: Diaries) -> Trial:
    if outcome := _as_codes(column, diaries):
        return outcome
    if activity is None:
        return Trial(Verdict.UNTESTED, "there is no purpose to test it against")
    chained = diaries.chained(column, activity)
    evidence = f"it is the purpose of the trip before for {chained:.0%} of trips"
    return fit(chained >= MOSTLY_CHAINED, evidence, shown=True, score=chained)


def _mode(column: Profile, diaries: Diaries, wanted: Column) -> Trial:
    if spelled := spelled_out(column, wanted):
        return spelled
    if outcome := _as_codes(column, diaries):
        return outcome
    changes = diaries.changes(column)
    if changes == 0:
        return fit(False, "it never changes during a person's day")
    if column.shares[0] > 0.95:
        return fit(False, f"{column.shares[0]:.0%} of trips have the same value")
    # People mostly go back the way that they came.
    by_chance = 1 - float(np.sum(column.shares**2))
    evidence = f"it has {len(column.shares)} codes, and {1 - changes:.0%} of trips keep that of the trip before"
    return fit(changes <= 0.75 * by_chance, evidence, promise=by_chance - changes)


def guess_trip_codes(trips: Guess, diaries: Diaries, targets: dict[str, Column]) -> None:
    table = diaries.trips
    coded = [table[header] for header in trips.unused() if _as_codes(table[header], diaries) is None]
    trips.try_each("activity", lambda header: _activity(table[header], coded, diaries))
    activity = table[header] if (header := trips.header("activity")) else None
    trips.try_each("origin_activity", lambda header: _origin_activity(table[header], activity, diaries))
    trips.try_each("mode", lambda header: _mode(table[header], diaries, targets["mode"]))
