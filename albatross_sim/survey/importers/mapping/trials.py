"""Settling one column of a draft from the trials of its candidates."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from enum import IntEnum

import pandas as pd

from albatross_sim.survey.importers.mapping.hints import naming
from albatross_sim.survey.importers.mapping.previews import Found
from albatross_sim.survey.importers.mapping.profiles import Profile, share

# Real files have a few cells that are typos, missing-value codes or places beyond the area.
NEARLY_ALL = 0.9
# Fewer cases than this neither prove a guess nor disprove it.
FEWEST_CASES = 20
# Scores that differ by less are a tie.
CLOSE = 0.05
MOST_CANDIDATES_SHOWN = 5


class Verdict(IntEnum):
    FAILS = 0
    UNTESTED = 1
    # Other things would pass too, so the column also needs a fitting name.
    FITS = 2
    # Hardly anything else would pass.
    SHOWN = 3


@dataclass(frozen=True)
class Trial:
    verdict: Verdict
    # Never holds text from the user's files, so that it is safe in a comment.
    evidence: str = ""
    # From 0 to 1. The candidates that score clearly under the best are out, whatever their names.
    score: float = 1.0
    # Only orders the list of candidates.
    promise: float = 0.0
    headers: tuple[str, ...] = ()
    # The rule's other keys, such as `time`.
    options: dict[str, str] = field(default_factory=dict)
    naming: int = 0


def fit(passes: object, evidence: str, *, shown: object = False, score: float = 1.0, promise: float = 0.0) -> Trial:
    verdict = Verdict.FAILS if not passes else Verdict.SHOWN if shown else Verdict.FITS
    return Trial(verdict, evidence, score, promise)


TOO_FEW = Trial(Verdict.UNTESTED, "too few rows to test it")


def _say_the_same(one: Profile, other: Profile) -> bool:
    """Whether one column is a copy of the other, or a grouping of its codes."""
    if share(one.keys == other.keys) >= 0.95:
        return True
    pairs = pd.DataFrame({"one": one.codes, "other": other.codes}).value_counts()
    agreeing = max(pairs.groupby(level=level).max().sum() for level in (0, 1))
    return max(one.distinct, other.distinct) < len(one.codes) / 5 and agreeing >= 0.95 * len(one.codes)


@dataclass
class Guess:
    table: str
    found: Found
    # By our column, the trial that won.
    columns: dict[str, Trial] = field(default_factory=dict)
    # By our column, the candidates that were not taken.
    others: dict[str, list[Trial]] = field(default_factory=dict)

    def unused(self) -> list[str]:
        used = {header for trial in self.columns.values() for header in trial.headers}
        return [header for header in self.found.frame if header not in used]

    def header(self, name: str) -> str | None:
        return self.columns[name].headers[0] if name in self.columns else None

    def named(self, name: str) -> list[str]:
        return [header for header in self.unused() if naming(self.table, name, header)]

    def try_each(self, name: str, trial: Callable[[str], Trial], headers: Iterable[str] | None = None) -> None:
        headers = self.unused() if headers is None else headers
        self.settle(name, [replace(trial(header), headers=(header,)) for header in headers])

    def settle(self, name: str, trials: Iterable[Trial]) -> None:
        """Take the one candidate that the data and the names agree on, if there is one."""
        trials = [
            replace(trial, naming=max(naming(self.table, name, header) for header in trial.headers)) for trial in trials
        ]
        trials = [trial for trial in trials if trial.naming or trial.verdict >= Verdict.FITS]
        trials.sort(key=lambda trial: (-trial.naming, -trial.verdict, -trial.promise, -round(trial.score, 2)))
        able = [trial for trial in trials if trial.verdict >= (Verdict.UNTESTED if trial.naming else Verdict.SHOWN)]
        # A better name with weaker evidence does not win, but it is a reason to doubt the winner.
        outranked = [trial for trial in able if trial.verdict < max(other.verdict for other in able)]
        able = [trial for trial in able if trial not in outranked]
        able = [trial for trial in able if trial.score >= max(other.score for other in able) - CLOSE]
        rivals = [self.found.sample.joined(trial.headers) for trial in able if trial.naming == able[0].naming]
        is_doubted = able and any(trial.naming > able[0].naming for trial in outranked)
        if able and not is_doubted and all(_say_the_same(rivals[0], rival) for rival in rivals[1:]):
            self.columns[name] = able[0]
            trials = [trial for trial in trials if trial is not able[0] and trial.naming]
        passed = [trial for trial in trials if trial.verdict]
        failed = [trial for trial in trials if not trial.verdict]
        self.others[name] = passed[:MOST_CANDIDATES_SHOWN] + failed[:MOST_CANDIDATES_SHOWN]
