"""Choice models and their tests, for a person to read."""

from typing import Any

import pandas as pd

from albatross_sim.choice.lack_of_fit_test import LackOfFit
from albatross_sim.choice.model import ChoiceModel
from albatross_sim.cli.console import out, say
from albatross_sim.cli.display import number, print_table

WORST_LEAVES = 10


def _figures(value: float, count: int = 4) -> str:
    return "" if pd.isna(value) else f"{value:#.{count}g}"


def _rows(about: dict[str, Any]) -> str:
    return f"{about['observations']:,} choices ({about['rows_filtered_out']:,} rows filtered out)"


def _scores(scores: dict[str, Any]) -> str:
    return (
        f"log-likelihood {scores['log_likelihood']:,.3f} (equal shares {scores['equal_shares_log_likelihood']:,.3f}), "
        f"mean probability {scores['mean_probability']:.3f}, hit rate {scores['hit_rate']:.3f}"
    )


def show_model(model: ChoiceModel, extras: dict[str, Any]) -> None:
    about, kinds, specification = model.about, list(model.covariances), model.specification
    rows = (
        (name, _figures(value), *(_figures(error, 3) for error in errors), number(t, 2), number(p, 3))
        for name, value, *errors, t, p in model.summary().itertuples()
    )
    respondents = f" by {about['respondents']:,} respondents" if specification.respondent else ""
    epochs = f", after {about['epochs']} epochs" if "epochs" in about else ""
    say(f"{about['model'].capitalize()} of {_rows(about)}{respondents}{epochs}.")
    print_table("", ("", "estimate", *(f"{kind} s.e." for kind in kinds), "t", "p"), rows)
    say(f"t and p use the {kinds[-1]} errors{', and test a nest parameter against 1' if specification.nests else ''}.")
    say(f"Fitted rows: {_scores(about)}.")
    if "holdout" in extras:
        say(f"Holdout, {extras['holdout']['observations']:,} choices: {_scores(extras['holdout'])}.")
    if "held_out_log_likelihood" in extras:
        say(f"Log-likelihood of held-out folds: {extras['held_out_log_likelihood']:,.3f}.")
    if specification.value_of_time:
        value, low, high = map(_figures, model.value_of_time(**specification.value_of_time.model_dump()))
        interval = f"95% interval {low} to {high}" if low else "with no bounded 95% interval"
        say(f"Value of time: {value or 'undefined'}, {interval}.")
    if "elasticities" in extras:
        by_column = extras["elasticities"].items()
        lines = ((name, *(number(value, 3) for value in values.values())) for name, values in by_column)
        print_table("Elasticities", ("", *specification.alternatives), lines)
    for note in about["notes"]:
        out.print(note, style="yellow")


def show_lack_of_fit(result: LackOfFit) -> None:
    about = result.about
    source = f"{about['replicates']:,} bootstrap replicates" if about["replicates"] else "the chi-square approximation"
    say(f"{_rows(about)}, with p-values from {source}.")
    tests = result.tests.reset_index().itertuples()
    rows = ((row.alternative, row.test, number(row.statistic, 2), number(row.p_value, 3)) for row in tests)
    print_table("Each alternative against the rest", ("alternative", "test", "statistic", "p"), rows)
    leaves = (
        (leaf.rule, leaf.alternative, f"{leaf.cases:,}", f"{leaf.observed:,}", number(leaf.expected, 1),
         number(leaf.residual, 1))
        for leaf in result.leaves.head(WORST_LEAVES).itertuples()
    )  # fmt: skip
    print_table("Leaves that fit worst", ("", "alternative", "cases", "observed", "expected", "residual"), leaves)
    out.print("A small p says that the model misfits. Of the four, T_W is the most likely to notice.")
    for note in about["notes"]:
        out.print(note, style="yellow")
