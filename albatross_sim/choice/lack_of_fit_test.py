"""Testing a logit or nested logit for lack of fit, each alternative against the rest."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from albatross_sim.choice.cases import Observations
from albatross_sim.choice.choice_table import ChoiceTable, Data, read_choices
from albatross_sim.choice.design import choice_values, observed_cases
from albatross_sim.choice.estimation import Estimate, estimate
from albatross_sim.choice.misfit import STATISTICS, Grouping, Misfit, leaf_rules, measure_misfit
from albatross_sim.choice.model import plain
from albatross_sim.choice.newton import maximise
from albatross_sim.choice.specification import Specification
from albatross_sim.errors import InputError, suggestion
from albatross_sim.progress import Progress, silent
from albatross_sim.reprs import outline
from albatross_sim.tables.expressions import columns_in, parse
from albatross_sim.tables.files import plain_name

METHODS = ("bootstrap", "chi-square")
FEWEST_REPLICATES = 19
REFIT_TOLERANCE = 1e-3


@dataclass(frozen=True)
class LackOfFit:
    """What `lack_of_fit` found.

    Attributes
    ----------
    tests
        A table by alternative and test, with the columns statistic, p_value and, for the chi-square method,
        degrees_of_freedom. A small p-value means that the model misses something.
    leaves
        A table of the trees' leaves, the worst first, with the columns alternative, rule, cases, observed, expected and
        residual.
    about
        The counts, the method and any notes.
    """

    tests: pd.DataFrame
    leaves: pd.DataFrame
    about: dict[str, Any]

    __repr__ = outline

    def to_dict(self) -> dict[str, Any]:
        tables = {"tests": self.tests.reset_index(), "leaves": self.leaves}
        return self.about | {name: plain(table, "records") for name, table in tables.items()}


def _term_variables(specification: Specification, cases: Observations) -> dict[str, np.ndarray]:
    """What the terms multiply, with NaN where it is of an unavailable alternative."""
    by_text: dict[str, dict[str, np.ndarray]] = {}
    for position, (name, alternative) in enumerate(specification.alternatives.items()):
        for term, text in alternative.utility.items():
            if columns_in(text) and (offered := cases.available[:, position]).any():
                values = cases.terms[:, position, specification.terms.index(term)]
                by_text.setdefault(text, {})[f"{text} of {name}"] = np.where(offered, values, np.nan)
    variables: dict[str, np.ndarray] = {}
    for text, own in by_text.items():
        low, high = np.fmin.reduce(list(own.values())), np.fmax.reduce(list(own.values()))
        variables |= own if (low < high).any() else {text: low}
    return variables


def _tree_variables(table: ChoiceTable, cases: Observations, extra: Sequence[str]) -> dict[str, np.ndarray]:
    """What the terms multiply, and the extra expressions. A term's missing values sort below all others."""
    specification = table.specification
    variables = {
        text: np.nan_to_num(values, nan=np.nanmin(values) - 1)
        for text, values in _term_variables(specification, cases).items()
    }
    for text in extra:
        try:
            parse(text)
        except InputError as error:
            raise InputError(f"A variable of the tree is wrong: {error}.") from error
        if plain_name(specification.choice) in map(plain_name, columns_in(text)):
            raise InputError(f"{specification.choice} is the choice, so the tree cannot split on it. Take it out.")
        variables[text] = choice_values(table, text, "a variable of the tree")
    if not variables:
        raise InputError("The model has only constants, so the tree has nothing to split on. Name a variable (--by).")
    return {text if text.isidentifier() else f"({text})": values for text, values in variables.items()}


def _misfits(
    found: Estimate, cases: Observations, variables: np.ndarray, offered: dict[int, np.ndarray], grouping: Grouping
) -> list[Misfit]:
    probabilities = np.exp(found.log_probabilities(cases))
    return [
        measure_misfit(variables[rows], cases.chosen[rows] == position, probabilities[rows, position], grouping)
        for position, rows in offered.items()
    ]


def _degrees_of_freedom(misfit: Misfit, slopes: int) -> list[float]:
    by_test = [len(misfit.risk_groups.cases) - 2] + [2 * len(misfit.leaves.cases) - slopes] * 3
    return [count if count > 0 else np.nan for count in by_test]


def _leaf_table(alternative: str, misfit: Misfit, variables: list[str]) -> pd.DataFrame:
    counts = vars(misfit.leaves) | {"residual": misfit.leaves.residuals}
    table = pd.DataFrame({"alternative": alternative, "rule": leaf_rules(misfit.tree, variables), **counts})
    return table.astype({"observed": int})


def _notes(specification: Specification, cases: Observations, tests: pd.DataFrame, method: str) -> list[str]:
    notes = {
        "The test refits the model without its weights.": specification.weight != "1",
        "The test takes rows as independent, so a respondent's repeated answers count as misfit.": (
            cases.respondents.max() + 1 < len(cases)
        ),
        "The chi-square approximation is rough: T rejects too often and T_W too seldom.": method != "bootstrap",
        "Some tests have no degrees of freedom left. Use more leaves, or the bootstrap.": tests["p_value"].isna().any(),
    }
    return [note for note, applies in notes.items() if applies]


def lack_of_fit(
    specification: Specification,
    data: Data,
    method: Literal["bootstrap", "chi-square"] = "bootstrap",
    replicates: int = 199,
    grouping: Grouping | None = None,
    by: Sequence[str] = (),
    seed: int = 0,
    progress: Progress = silent,
) -> LackOfFit:
    """Fit a logit or nested logit, and look for groups of cases that it predicts badly.

    Parameters
    ----------
    specification
        The model to test.
    data
        The choices, as a DataFrame, the path of a CSV or Parquet file, or what `read_data` gave.
    method
        Where the p-values come from. "bootstrap" draws choices from the fitted model, refits it and grows the trees
        again. "chi-square" is quicker and approximate.
    replicates
        How many times the bootstrap does that.
    grouping
        The sizes of the groups that are compared.
    by
        Expressions on which the trees may split, besides the model's terms.
    seed
        The seed of the bootstrap.
    progress
        A function that is called with the name of each task, how much of it is done and its total.

    Returns
    -------
    LackOfFit
        The tests, and the groups that fit worst.

    Examples
    --------
    >>> result = choice.lack_of_fit(specification, data, replicates=19, by=["age"])
    >>> list(result.tests.columns)
    ['statistic', 'p_value']
    """
    if specification.network:
        raise InputError("The test is for logits and nested logits. Remove `network`, or cross-validate the hybrid.")
    if method not in METHODS:
        raise InputError(f"'{method}' is not a method. {suggestion(method, METHODS)}")
    if replicates < FEWEST_REPLICATES:
        raise InputError(f"{replicates} replicates can never reject at 5%. Ask for {FEWEST_REPLICATES} or more.")
    table, grouping = read_choices(data, specification), grouping or Grouping()
    columns, cases = table.columns, replace(observed_cases(table, {}), weights=np.ones(len(table)))
    named = _tree_variables(table, cases, by)
    variables, names = np.column_stack(list(named.values())), list(specification.alternatives)
    found = estimate(specification, cases, columns.table.source, columns.row_numbers.to_numpy(), seed)
    is_choice = cases.available & (cases.available.sum(axis=1, keepdims=True) > 1)
    # Of two alternatives, one tells all.
    offered = {one: is_choice[:, one] for one in range(len(names) if len(names) > 2 else 1) if is_choice[:, one].any()}
    misfits = _misfits(found, cases, variables, offered, grouping)
    observed = np.concatenate([misfit.statistics for misfit in misfits])
    index = pd.MultiIndex.from_product([[names[one] for one in offered], STATISTICS], names=["alternative", "test"])
    tests = pd.DataFrame({"statistic": observed}, index)
    if method == "bootstrap":
        random, logs, bounds = np.random.default_rng(seed), found.log_probabilities(cases), specification.bounds
        as_large = np.zeros(len(observed))
        for replicate in range(replicates):
            progress("Bootstrapping", replicate, replicates)
            drawn = replace(cases, chosen=(logs + random.gumbel(size=logs.shape)).argmax(axis=1))
            refit = replace(found, point=maximise(found.likelihood(drawn), found.point, bounds, REFIT_TOLERANCE).point)
            again = np.concatenate([one.statistics for one in _misfits(refit, drawn, variables, offered, grouping)])
            as_large += again >= observed - 1e-9
        tests["p_value"] = (as_large + 1) / (replicates + 1)
    else:
        slopes = sum(bool(columns_in(*specification.expressions_of(term))) for term in specification.terms)
        tests["degrees_of_freedom"] = np.concatenate([_degrees_of_freedom(misfit, slopes) for misfit in misfits])
        tests["p_value"] = chdtrc(tests["degrees_of_freedom"], observed)
    leaves = pd.concat(
        _leaf_table(names[one], misfit, list(named)) for one, misfit in zip(offered, misfits, strict=True)
    )
    about = {
        "observations": len(cases),
        "rows_filtered_out": table.rows_filtered_out,
        "method": method,
        "replicates": replicates if method == "bootstrap" else 0,
        "notes": _notes(specification, cases, tests, method),
    }
    return LackOfFit(tests, leaves.sort_values("residual", key=abs, ascending=False, ignore_index=True), about)
