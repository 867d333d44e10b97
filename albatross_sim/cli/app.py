"""The `albatross` command. Each subcommand imports what it needs, which keeps `--help` quick."""

import atexit
import gc
import os
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

import albatross_sim as api
from albatross_sim.cli import (
    assign,
    calibrate,
    check,
    execute,
    explain,
    export,
    imports,
    scenarios,
    simulate,
    skims,
    synthesize,
    validate,
)
from albatross_sim.cli.arguments import AsJson, OutputFolder, Seed, SurveyFolder, TestShare
from albatross_sim.cli.choice import app as choice_app
from albatross_sim.cli.console import err, print_json, say, showing_progress
from albatross_sim.cli.faults import faults_explained
from albatross_sim.errors import InputError
from albatross_sim.storage.outputs import new_folder, require_outside

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.add_typer(imports.app, name="import")
app.add_typer(export.app, name="export")
app.add_typer(choice_app, name="choice")


def _print_version(asked: bool) -> None:
    if asked:
        print(api.__version__)
        raise typer.Exit


@app.callback()
def albatross(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Learn daily activity and travel from a household survey, and simulate it for a region."""


app.command()(scenarios.demo)


app.command()(check.check)


@app.command()
def split(
    survey: SurveyFolder,
    output: OutputFolder,
    test_share: TestShare = 0.25,
    seed: Seed = 0,
) -> None:
    """Split a survey by household into OUTPUT/train and OUTPUT/test."""
    require_outside(output, [survey])
    parts = dict(zip(("train", "test"), api.split_survey(api.read_survey(survey), test_share, seed), strict=True))
    with new_folder(output, "split") as draft:
        for name, part in parts.items():
            api.write_folder(part, draft / name)
    for name, part in parts.items():
        say(f"Wrote {output / name}: {len(part.households):,} households.")


@app.command()
def train(
    survey: SurveyFolder,
    output: Annotated[Path, typer.Option("--output", "-o", help="Model file to write.")],
    learner: Annotated[str, typer.Option(help="A learner for all facets, such as chaid, boosted or best.")] = "default",
    facet: Annotated[
        list[str] | None, typer.Option(metavar="FACET=LEARNER", help="One facet's learner. May be repeated.")
    ] = None,
    seed: Seed = 0,
) -> None:
    """Learn a model from a survey."""
    from albatross_sim.cli.display import show_training
    from albatross_sim.cli.summary_display import show_summary
    from albatross_sim.model.file import require_model_path

    require_model_path(output)
    if any("=" not in pair for pair in facet or []):
        raise InputError("Write --facet as FACET=LEARNER, such as work_mode=forest.")
    data, facet_learners = api.read_survey(survey), dict(pair.split("=", 1) for pair in facet or [])
    with showing_progress() as progress:
        model = api.train(data, learner, facet_learners=facet_learners, seed=seed, progress=progress)
    api.save_model(model, output)
    show_summary(api.summarise(data))
    say("")
    show_training(model.about)
    say(f"Wrote {output}.")


app.command()(synthesize.synthesize)
app.command()(simulate.simulate)


@app.command()
def evaluate(
    run: Annotated[Path, typer.Argument(help="Folder that `simulate` wrote.")],
    survey: SurveyFolder,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Folder for the scores and a report.")] = None,
    unweighted: Annotated[bool, typer.Option("--unweighted", help="Count every person once.")] = False,
    as_json: AsJson = False,
) -> None:
    """Score simulated days against observed diaries, beside the yardsticks."""
    from albatross_sim.cli.display import show_evaluation

    with new_folder(output, "evaluation") if output else nullcontext() as draft, showing_progress() as progress:
        simulated = api.read_run(run)
        evaluation = api.evaluate(simulated, api.read_survey(survey), weighted=not unweighted, progress=progress)
        if draft:
            api.write_evaluation(evaluation, simulated, draft)
    if as_json:
        print_json(evaluation.to_dict())
        for warning in evaluation.warnings:
            err.print(warning, style="bold yellow", soft_wrap=True)
    else:
        show_evaluation(evaluation)
        if output:
            say(f"Wrote {output}. The report is {output / 'report.html'}")


app.command()(validate.validate)
app.command()(scenarios.run)
app.command()(scenarios.compare)
app.command()(calibrate.calibrate)
app.command()(skims.skims)
app.command()(assign.assign)
app.command()(execute.execute)
app.command()(explain.explain)
app.command()(explain.study)


def main() -> None:
    # Idle BLAS threads otherwise spin, for a tenth of a second after every call. Read when NumPy is imported.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
    # Arrow's own allocator keeps hundreds of megabytes that it has freed, which NumPy then cannot use.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    # Imports make a million objects that last. Full collections would walk them again and again, and again at exit.
    gc.set_threshold(*gc.get_threshold()[:2], 1000)
    atexit.register(gc.freeze)
    with faults_explained():
        app(prog_name="albatross")
