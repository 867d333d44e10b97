"""Guessing the columns of zones, households and persons, from the shape of their values."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from albatross_sim.survey.importers.mapping.hints import naming
from albatross_sim.survey.importers.mapping.joins import NEARLY_UNIQUE
from albatross_sim.survey.importers.mapping.profiles import Profile, share
from albatross_sim.survey.importers.mapping.trials import FEWEST_CASES, NEARLY_ALL, TOO_FEW, Guess, Trial, Verdict, fit
from albatross_sim.tables.cells import Flag, Label, Number
from albatross_sim.tables.columns import Column
from albatross_sim.tables.files import plain_name

# Leaves room for codes such as -9 and 99.
MOST = 0.75


@dataclass(frozen=True)
class Members:
    """For each sampled person, the household's row or -1, and its weight."""

    household: np.ndarray
    weight: np.ndarray | None

    def share_alike(self, column: Profile) -> float:
        """The share of the members who have the value of the member before."""
        rows = np.argsort(self.household, kind="stable")
        together = (np.diff(self.household[rows]) == 0) & (self.household[rows][1:] >= 0)
        return share((np.diff(column.codes[rows]) == 0)[together]) if together.sum() >= FEWEST_CASES else 0


def _within(column: Profile, low: float, high: float) -> float:
    numbers = column.numbers[column.filled]
    return share((numbers >= low) & (numbers <= high))


def spelled_out(column: Profile, wanted: Column) -> Trial | None:
    """A pass, if the cells hold several of the labels that our column takes."""
    if not isinstance(wanted.kind, Label) or column.distinct > 100:
        return None
    known = column.values.map(plain_name).isin([*wanted.kind.labels, *wanted.kind.synonyms])
    spelled = share(column.by_row(known)[column.filled] == 1)
    if spelled >= MOST and known.sum() >= 2:
        return fit(True, f"{spelled:.0%} of its cells are labels of this column", shown=True)
    return None


def as_its_kind(column: Profile, wanted: Column) -> Trial:
    """The least that any column must pass."""
    if not column.distinct:
        return fit(False, "it is empty")
    if isinstance(wanted.kind, Number):
        within = _within(column, wanted.kind.low, wanted.kind.high)
        return fit(within >= 0.5, f"{within:.0%} of its cells are numbers in the right range")
    if isinstance(wanted.kind, Label | Flag):
        most = 6 if isinstance(wanted.kind, Flag) else 3 * len(wanted.kind.labels)
        return fit(len(column.shares) <= most, f"it has {len(column.shares):,} different answers")
    return Trial(Verdict.UNTESTED)


def as_ages(column: Profile) -> Trial:
    ages = column.numbers[(column.numbers >= 0) & (column.numbers <= 110)]
    if len(ages) < max(MOST * len(column.codes), 1):
        return fit(False, f"only {len(ages) / len(column.codes):.0%} of its cells are numbers from 0 to 110")
    young, middle, old = np.quantile(ages, [0.05, 0.5, 0.95])
    evidence = f"nine in ten of its values lie from {young:g} to {old:g}"
    # Hours of work and the like have the same range, but pile up on a few values.
    is_smooth = len(column.shares) >= 50 and column.shares[0] < 0.06 and not column.has_fractions
    return fit(
        middle >= 12 and old >= 25, evidence, shown=is_smooth and young <= 25 and middle <= 65 and 50 <= old <= 90
    )


def _sex(column: Profile) -> Trial:
    shares = np.append(column.shares, [0, 0])
    passes = shares[:2].sum() >= NEARLY_ALL and shares[1] >= 0.3 and share(column.answered) >= MOST
    evidence = f"its commonest answers have {shares[0]:.0%} and {shares[1]:.0%}"
    return fit(passes, evidence, promise=shares[1] * share(column.answered))


def _vehicles(column: Profile) -> Trial:
    counts = column.numbers[(column.numbers >= 0) & (column.numbers <= 20)]
    if column.has_fractions or len(counts) < max(0.5 * column.filled.sum(), 1) or counts.mean() > 4:
        return fit(False, "its values are not small counts")
    if len(np.unique(counts)) == 2 and len(counts) >= 10 * FEWEST_CASES:
        return fit(False, "it has two values, like a yes or a no")
    none = share((column.numbers == 0) | ~column.filled)
    evidence = f"{none:.0%} of households have none, and the mean is {counts.sum() / len(column.codes):.1f}"
    return fit(
        none > 0 or len(counts) < 10 * FEWEST_CASES,
        evidence,
        promise=share(column.numbers == 1) * (column.numbers == 0).any(),
    )


def _occupation(column: Profile, ages: np.ndarray | None) -> Trial:
    evidence = f"it has {len(column.shares):,} different answers"
    if not 3 <= len(column.shares) <= 30 or share(column.answered) < 0.4:
        return fit(False, f"{evidence}, for {share(column.answered):.0%} of people")
    if ages is None:
        return Trial(Verdict.UNTESTED, "there is no age to test it against")
    # Pupils are young and the retired are old.
    explained = column.explains(ages)
    return fit(explained >= 0.1, f"{evidence}, which explain {explained:.0%} of the spread of ages", promise=explained)


def _licence(column: Profile, ages: np.ndarray | None) -> Trial:
    if not 1 <= len(column.shares) <= 6:
        return fit(False, f"it has {len(column.shares):,} different answers")
    if ages is None or min((ages < 14).sum(), (ages >= 25).sum()) < FEWEST_CASES:
        return Trial(Verdict.UNTESTED, "there are too few known ages to test it")
    held = [
        (share(column.codes[ages >= 25] == code), share(column.codes[ages < 14] == code))
        for code in range(column.distinct)
    ]
    adults, children = max(held, key=lambda pair: pair[0] - pair[1])
    evidence = f"one answer is given for {adults:.0%} of adults and {children:.0%} of children"
    return fit(adults >= 0.05 and children <= adults / 5, evidence)


def _weight(column: Profile, of_household: np.ndarray | None, named: int) -> Trial:
    is_named = named > 0
    weights = column.numbers[column.numbers > 0]
    positive = len(weights) / len(column.codes)
    if positive < (0.3 if is_named else NEARLY_ALL) or _within(column, 0, np.inf) < NEARLY_ALL:
        return fit(False, f"only {positive:.0%} of its cells are numbers above 0")
    # A weight for part of the sample gives way to one for all of it, unless its name says that it is the final one.
    score = 1 if named > 1 else positive
    low, middle, high = np.quantile(weights, [0.05, 0.5, 0.95])
    evidence = f"{positive:.0%} of its cells are above 0, with a mean of {weights.mean():,.1f}"
    if not column.has_fractions and 1 < column.distinct < 10 and weights.max() < 10:
        return fit(False, "its values are a few small whole numbers, like codes")
    if of_household is not None and high > low:
        both = pd.DataFrame({"own": column.numbers, "household's": of_household}).query("own > 0").dropna()
        if both.nunique().min() > 1:
            together = both.corr("spearman").iloc[0].iloc[1]
            evidence = f"its correlation with the household's weight is {together:.2f}"
            return fit(
                together >= 0.2 and (is_named or column.has_fractions), evidence, shown=together >= 0.7, score=score
            )
    # Coordinates vary less than weights do, and distances vary more. Money has two decimals at most.
    is_rounded = 30 <= column.distinct < len(weights) / 2 and low > 1 and middle < 20_000 and high > 3 * low
    is_like = 1.2 * low < high < 50 * middle and (column.has_fractions or is_rounded)
    is_computed = share(column.values.str.contains(r"[.,]\d{3}").to_numpy(bool)) > 0.5
    return fit(is_named or is_like, evidence, score=score, promise=column.has_fractions + is_computed)


def _coordinate(column: Profile, limit: float) -> Trial:
    within = _within(column, -limit, limit)
    passes = within >= NEARLY_ALL and column.has_fractions and np.nanstd(column.numbers) < 20
    return fit(passes, f"{within:.0%} of its cells are numbers from -{limit} to {limit}")


def as_id(column: Profile) -> Trial:
    unique = column.distinct / len(column.codes)
    return fit(
        unique >= NEARLY_UNIQUE, f"it tells {int(100 * unique)}% of the rows apart", promise=not column.has_fractions
    )


def guess_zone_id(zones: Guess) -> None:
    table = zones.found.whole
    zones.try_each("zone_id", lambda header: as_id(table[header]), zones.named("zone_id"))
    # Ids come first in nearly every file, and the homes and trips are tried against them.
    first = zones.found.frame.columns[:1]
    if (
        "zone_id" not in zones.columns
        and len(first)
        and as_id(table[first[0]]).verdict
        and not table[first[0]].has_fractions
    ):
        zones.columns["zone_id"] = Trial(Verdict.FITS, "the first column, whose values are unique", headers=(first[0],))


def guess_by_shape(guess: Guess, targets: dict[str, Column], members: Members | None) -> None:
    """Settle every column that no other trial has looked at."""
    table = guess.found.sample

    def ages() -> np.ndarray | None:
        if (header := guess.header("age")) is None:
            return None
        return np.where((table[header].numbers >= 0) & (table[header].numbers <= 110), table[header].numbers, np.nan)

    trials: dict[str, Callable[[Profile], Trial]] = {
        "lon": partial(_coordinate, limit=180),
        "lat": partial(_coordinate, limit=90),
        "cars": _vehicles,
        "bikes": _vehicles,
        "age": as_ages,
        "sex": _sex,
        "day": lambda column: fit(0 < len(column.shares) <= 8, f"it has {len(column.shares):,} different answers"),
        "occupation": lambda column: _occupation(column, ages()),
        "licence": lambda column: _licence(column, ages()),
    }

    def tried(name: str, header: str) -> Trial:
        column, is_named = table[header], header in named
        least = as_its_kind(column, targets[name])
        if len(table.frame) < FEWEST_CASES:
            return TOO_FEW if least.verdict else least
        if name == "weight":
            return _weight(column, members.weight if members else None, naming(guess.table, name, header))
        if members and name in ("age", "sex", "occupation") and members.share_alike(column) > NEARLY_ALL:
            return fit(False, "it is the same for all the members of a household")
        if spelled := spelled_out(column, targets[name]):
            return spelled
        if name in trials:
            trial = trials[name](column)
            # Too many columns pass these trials for a list of them to help with an optional column.
            return trial if is_named or targets[name].required or name in ("lon", "lat") else fit(False, "")
        return least if is_named else fit(False, "")

    for name in (name for name in targets if name not in guess.columns and name not in guess.others):
        named = guess.named(name)
        is_sought = name in trials or name == "weight" or isinstance(targets[name].kind, Label)
        guess.try_each(name, partial(tried, name), None if is_sought else named)
