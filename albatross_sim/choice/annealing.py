"""Simulated annealing over specifications (Ortelli's search), scored on held-out respondents."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from albatross_sim.choice.candidates import MOST_INTERACTIONS, Candidates, State
from albatross_sim.choice.choice_table import Data, read_choices
from albatross_sim.choice.model import ChoiceModel, fit
from albatross_sim.choice.specification import Specification
from albatross_sim.errors import InputError
from albatross_sim.progress import Progress, silent
from albatross_sim.reprs import outline

# In points of log-likelihood. The temperature falls geometrically from the first to the last.
FIRST_TEMPERATURE, LAST_TEMPERATURE = 10.0, 0.1
STEPS_PER_TERM = 50


@dataclass(frozen=True)
class SearchResult:
    """What `search` found.

    Attributes
    ----------
    model
        The best specification, fitted to all the rows.
    held_out_log_likelihood
        Its score in cross-validation. Higher is better.
    specifications_fitted
        How many specifications were tried.
    history
        A table of the moves that were taken, each with its step, kind and term, and the score after it.
    """

    model: ChoiceModel
    held_out_log_likelihood: float
    specifications_fitted: int
    history: pd.DataFrame

    __repr__ = outline

    @property
    def specification(self) -> Specification:
        return self.model.specification

    def to_dict(self) -> dict[str, Any]:
        scores = {name: getattr(self, name) for name in ("held_out_log_likelihood", "specifications_fitted")}
        return self.model.to_dict() | scores


def neighbours(state: State, binaries: int, kept: list[bool]) -> Iterator[tuple[str, int, State]]:
    """Each specification that is one change away, with the kind of change and the term that it touches."""
    for term, splits in enumerate(state):
        changes: list[tuple[str, tuple[int, ...] | None]] = []
        if splits is None:
            changes.append(("add", ()))
        else:
            if not kept[term]:
                changes.append(("remove", None))
            changes += [("un-interact", tuple(other for other in splits if other != one)) for one in splits]
            if len(splits) < MOST_INTERACTIONS:
                changes += [("interact", tuple(sorted((*splits, one)))) for one in range(binaries) if one not in splits]
        for move, changed in changes:
            yield move, term, (*state[:term], changed, *state[term + 1 :])


def acceptance(new: float, old: float, temperature: float) -> float:
    """The probability of moving from a score of `old` to one of `new`."""
    return float(np.exp(min(new - old, 0) / temperature))


def search(
    specification: Specification,
    data: Data,
    folds: int = 5,
    steps: int | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> SearchResult:
    """Find the terms of a logit that best predict held-out choices.

    The search chooses among the specification's terms, and their interactions with the binary variables under its key
    `search`. It tries random moves, and then improves the best specification that it saw until no single change beats
    it.

    Parameters
    ----------
    specification
        A plain logit with every term that may be used.
    data
        The choices, as a DataFrame, the path of a CSV or Parquet file, or what `read_data` gave.
    folds
        How many groups of respondents are held out in turn.
    steps
        How many random moves are tried. By default this grows with the number of terms.
    seed
        The seed of the folds and the moves.
    progress
        A function that is called with the name of each task, how much of it is done and its total.

    Returns
    -------
    SearchResult
        The best model, and the way to it.

    Examples
    --------
    >>> "time" in choice.search(specification, data, steps=10).specification.terms
    True
    """
    if specification.nests or specification.network:
        raise InputError("The search is over plain logits. Remove `nests` and `network`, and add them to its result.")
    table, terms = read_choices(data, specification), specification.terms
    columns = table.columns
    candidates, random = Candidates(table, folds, seed), np.random.default_rng(seed)
    kept, score = [term in specification.search.keep for term in terms], candidates.score
    state: State = tuple(() if is_kept else None for is_kept in kept)
    best = state
    if not np.isfinite(score(state)):
        # A fit to all rows gives the precise cause, unless only a fold is at fault.
        fit(candidates.specification(state), columns.table)
        raise InputError("The terms under `keep` cannot be estimated without one of the folds. Keep fewer terms.")
    steps = STEPS_PER_TERM * len(terms) if steps is None else steps
    history = [(0, "start", "", score(state))]
    for step, temperature in enumerate(np.geomspace(FIRST_TEMPERATURE, LAST_TEMPERATURE, steps), start=1):
        progress("Searching", step, steps)
        if not (options := list(neighbours(state, len(candidates.binaries), kept))):
            break
        move, term, proposal = options[random.integers(len(options))]
        if random.random() < acceptance(score(proposal), score(state), temperature):
            state, best = proposal, max(best, proposal, key=score)
            history.append((step, move, terms[term], score(state)))
    progress("Trying every neighbour of the best")
    while better := [one for one in neighbours(best, len(candidates.binaries), kept) if score(one[2]) > score(best)]:
        move, term, best = max(better, key=lambda option: score(option[2]))
        history.append((max(steps, history[-1][0]) + 1, move, terms[term], score(best)))
    if all(splits is None for splits in best):
        raise InputError("No term predicts held-out choices better than equal shares. Offer other terms.")
    moves = pd.DataFrame(history, columns=["step", "move", "term", "held_out_log_likelihood"])
    return SearchResult(fit(candidates.specification(best), columns.table), score(best), len(candidates.scores), moves)
