"""The `check` command."""

from pathlib import Path
from typing import Annotated

import typer

import albatross_sim as api
from albatross_sim.cli.arguments import AsJson
from albatross_sim.cli.console import print_json, say


def check(folder: Annotated[Path, typer.Argument(help="A region or a survey.")], as_json: AsJson = False) -> None:
    """Check a region or a survey, and count what it holds and what is set aside."""
    from albatross_sim.cli.summary_display import show_summary

    summary = api.summarise(api.read_folder(folder))
    if as_json:
        print_json(summary)
    else:
        show_summary(summary)
        say("Nothing here stops a run.")
