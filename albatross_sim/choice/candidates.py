"""The specifications that a search may visit, and their cached K-fold scores."""

from dataclasses import replace
from itertools import combinations, product

import numpy as np
from pydantic import ValidationError

from albatross_sim.choice.cases import respondent_folds
from albatross_sim.choice.choice_table import ChoiceTable
from albatross_sim.choice.design import choice_values, observed_cases
from albatross_sim.choice.identification import may_be_separated, unidentified_terms
from albatross_sim.choice.logit import LogitLikelihood
from albatross_sim.choice.newton import at_bound, maximise
from albatross_sim.choice.specification import Specification
from albatross_sim.errors import InputError

MOST_INTERACTIONS = 2
# A fold's fit starts near its optimum, and the step that follows this gain leaves an error far below it.
FOLD_TOLERANCE = 1e-2

# For each term: None if it is left out, or the positions of the binary variables that split it.
State = tuple[tuple[int, ...] | None, ...]
# One coefficient: a term, and the value of each binary variable in the rows that it covers.
Piece = tuple[int, tuple[tuple[int, int], ...]]


def _pieces(state: State) -> list[Piece]:
    return [
        (term, tuple(zip(splits, values, strict=True)))
        for term, splits in enumerate(state)
        if splits is not None
        for values in product((0, 1), repeat=len(splits))
    ]


def _bracketed(expression: str) -> str:
    return expression if expression.isidentifier() else f"({expression})"


class Candidates:
    def __init__(self, table: ChoiceTable, folds: int, seed: int) -> None:
        self.offered, self.cases, self.binaries = table.specification, observed_cases(table, {}), []
        for name, text in self.offered.search.interact_with.items():
            choice_values(table, text, f"binary variable {name}")
            self.binaries.append(table.columns.flags(text, f"binary variable {name}"))
        fold_of = respondent_folds(self.cases.respondents, folds, seed)
        self.held_out = [fold_of == fold for fold in range(folds)]
        self.scores: dict[State, float] = {}
        # The latest estimate of each coefficient, from which the next fit starts.
        self._latest: dict[Piece, float] = {}
        self._require_writable()

    def _require_writable(self) -> None:
        """Find out now, and not after the search, if its result could not be a specification."""
        interact_with = self.offered.search.interact_with
        for term, name in product(self.offered.terms, interact_with):
            if f":{name}=" in term:
                raise InputError(f"Term '{term}' is already split by '{name}'. Search from the terms before the split.")
        try:
            for splits in combinations(range(len(interact_with)), min(len(interact_with), MOST_INTERACTIONS)):
                self.specification((splits,) * len(self.offered.terms))
        except ValidationError as error:
            raise InputError("A term and its interactions make too long an expression. Shorten them.") from error

    def _name(self, piece: Piece) -> str:
        binaries = list(self.offered.search.interact_with)
        return self.offered.terms[piece[0]] + "".join(f":{binaries[binary]}={value}" for binary, value in piece[1])

    def _likelihood(self, pieces: list[Piece]) -> LogitLikelihood:
        terms = self.cases.terms[:, :, [term for term, _ in pieces]]
        for position, (_, cell) in enumerate(pieces):
            for binary, value in cell:
                terms[:, :, position] *= (self.binaries[binary] == value)[:, None]
        return LogitLikelihood(replace(self.cases, terms=terms))

    def _held_out_log_likelihood(self, pieces: list[Piece]) -> float:
        likelihood, terms = self._likelihood(pieces), [term for term, _ in pieces]
        if unidentified_terms(likelihood).any():
            return -np.inf
        bounds = self.offered.bounds[0][terms], self.offered.bounds[1][terms]
        start = np.array([self._latest.get(piece, self._latest.get((piece[0], ()), 0.0)) for piece in pieces])
        whole = maximise(likelihood, max(start, np.zeros(len(start)), key=likelihood.value), bounds)
        wrong_sign = {self.offered.terms[term] for term in np.array(terms, int)[at_bound(whole.point, bounds)]}
        if wrong_sign.difference(self.offered.search.keep) or may_be_separated(likelihood, whole, bounds):
            return -np.inf
        self._latest.update(zip(pieces, whole.point, strict=True))
        total = 0.0
        for held_out in self.held_out:
            others = likelihood.reweighted(likelihood.weights * ~held_out)
            point = maximise(others, whole.point, bounds, FOLD_TOLERANCE).point
            total += float((likelihood.weights * held_out) @ others.by_row(point))
        return total

    def score(self, state: State) -> float:
        """Minus infinity for a specification that is unidentified or separated, or that has a forbidden sign."""
        if state not in self.scores:
            self.scores[state] = self._held_out_log_likelihood(_pieces(state))
        return self.scores[state]

    def specification(self, state: State) -> Specification:
        offered, content = self.offered, self.offered.model_dump(exclude={"search"})
        pieces, binaries = _pieces(state), list(offered.search.interact_with.values())
        named = [(self._name(piece), offered.terms[piece[0]], piece[1]) for piece in pieces]

        def within(expression: str, cell: tuple[tuple[int, int], ...]) -> str:
            factors = [] if expression == "1" else [_bracketed(expression)]
            factors += [f"({_bracketed(binaries[binary])} == {value})" for binary, value in cell]
            return " * ".join(factors) if cell else expression

        for alternative in content["alternatives"].values():
            utility = alternative["utility"]
            alternative["utility"] = {
                name: within(utility[term], cell) for name, term, cell in named if term in utility
            }
        content["signs"] = {name: offered.signs[term] for name, term, _ in named if term in offered.signs}
        ratio = offered.value_of_time
        if ratio and not {ratio.time, ratio.cost} <= {name for name, _, _ in named}:
            content["value_of_time"] = None
        return Specification.model_validate(content)
