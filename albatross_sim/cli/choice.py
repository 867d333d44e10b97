"""The `albatross choice` commands."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from albatross_sim import choice
from albatross_sim.cli.arguments import AsJson
from albatross_sim.cli.console import print_json, say, showing_progress

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Fit, search for and test choice models.")


class Method(StrEnum):
    bootstrap = "bootstrap"
    chi_square = "chi-square"


SpecificationFile = Annotated[Path, typer.Argument(metavar="SPEC.toml", help="The alternatives and their utilities.")]
DataFile = Annotated[Path, typer.Argument(metavar="DATA", help="A table with a row for each choice or alternative.")]
Holdout = Annotated[Path | None, typer.Option(help="Another table to score the model on.")]
Seed = Annotated[int, typer.Option(min=0, help="Seed of the random numbers.")]


def _checked_table(path: Path | None, specification: Any, fitted_to: Any) -> Any:
    """A table that is only needed after the fit, read and checked before it."""
    from albatross_sim.choice.choice_table import read_choices
    from albatross_sim.choice.design import labels_in, observed_cases

    if path is None:
        return None
    first = read_choices(fitted_to, specification)
    observed_cases(first, labels := labels_in(first))
    other = read_choices(path, first.specification, first.accepted)
    observed_cases(other, labels)
    return other.columns.table


@app.command()
def fit(
    spec: SpecificationFile,
    data: DataFile,
    elasticity: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="Give the shares' elasticities to this. Repeatable.")
    ] = None,
    folds: Annotated[int | None, typer.Option(min=2, help="Also cross-validate over folds of respondents.")] = None,
    holdout: Holdout = None,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Estimate a logit, a nested logit or a hybrid."""
    from albatross_sim.choice.model import plain
    from albatross_sim.cli.choice_display import show_model

    specification = choice.read_specification(spec)
    table = choice.read_data(data, specification)
    other = _checked_table(holdout, specification, table)
    extras = {}
    with showing_progress() as progress:
        progress("Fitting")
        model = choice.fit(specification, table, seed)
        if elasticity:
            extras["elasticities"] = plain(model.elasticities(table, *elasticity))
        if folds:
            by_fold = choice.cross_validate(specification, table, folds, seed, progress)
            extras["held_out_log_likelihood"] = by_fold["log_likelihood"].sum()
        if other:
            extras["holdout"] = model.score(other)
    if as_json:
        print_json(model.to_dict() | extras)
    else:
        show_model(model, extras)


@app.command()
def search(
    spec: SpecificationFile,
    data: DataFile,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="File to write. outputs/SPEC_best.toml by default.")
    ] = None,
    folds: Annotated[int, typer.Option(min=2, help="Folds of respondents that score a specification.")] = 5,
    steps: Annotated[int | None, typer.Option(min=0, max=10**7, help="Moves to try. 50 a term by default.")] = None,
    holdout: Holdout = None,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Find the terms and interactions that best predict held-out respondents."""
    from albatross_sim.choice.specification import require_specification_path
    from albatross_sim.cli.choice_display import show_model

    output = output or Path("outputs") / f"{spec.stem}_best.toml"
    require_specification_path(output, (spec, data))
    specification = choice.read_specification(spec)
    table = choice.read_data(data, specification)
    other = _checked_table(holdout, specification, table)
    with showing_progress() as progress:
        result = choice.search(specification, table, folds, steps, seed, progress)
    extras = {"holdout": result.model.score(other)} if other else {}
    choice.write_specification(result.specification, output)
    if as_json:
        print_json(result.to_dict() | extras | {"output": str(output)})
    else:
        show_model(result.model, extras | {"held_out_log_likelihood": result.held_out_log_likelihood})
        say(f"This is the best of {result.specifications_fitted:,}, so its errors and fold score are optimistic.")
        say(f"Wrote {output}.")


@app.command()
def test(
    spec: SpecificationFile,
    data: DataFile,
    method: Annotated[Method, typer.Option(help="Where p-values come from.")] = Method.bootstrap,
    replicates: Annotated[int, typer.Option(help="Bootstrap replicates.")] = 199,
    by: Annotated[
        list[str] | None, typer.Option(metavar="EXPRESSION", help="Let the tree split on this too. Repeatable.")
    ] = None,
    leaves: Annotated[int, typer.Option(min=2, max=1000, help="Most leaves in a tree.")] = 7,
    min_leaf: Annotated[int, typer.Option(min=1, max=10**9, help="Fewest cases in a leaf.")] = 5,
    power: Annotated[float, typer.Option("--lambda", min=-5, max=5, help="The power of T_CR.")] = 2 / 3,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Test a logit or a nested logit for lack of fit, and show where it misfits."""
    from albatross_sim.cli.choice_display import show_lack_of_fit

    specification, grouping = choice.read_specification(spec), choice.Grouping(leaves, min_leaf, power=power)
    with showing_progress() as progress:
        result = choice.lack_of_fit(specification, data, method.value, replicates, grouping, by or (), seed, progress)
    if as_json:
        print_json(result.to_dict())
    else:
        show_lack_of_fit(result)
