"""The `check` command."""

from pathlib import Path
from typing import Annotated

import typer

import albatross_sim as api
from albatross_sim.cli.arguments import AsJson
from albatross_sim.cli.assign import show_network_check
from albatross_sim.cli.console import print_json, say
from albatross_sim.cli.summary_display import show_doubts, show_summary


def check(
    folder: Annotated[Path, typer.Argument(help="A region, a survey or a network.")], as_json: AsJson = False
) -> None:
    """Check a region, a survey or a network: what stops a run, what is set aside, and what looks wrong."""
    from albatross_sim.network import is_network

    if is_network(folder) and not any(folder.glob("[Hh]ouseholds*")):
        show_network_check(api.check_network(api.read_network(folder)), as_json)
        return
    report = api.check(folder)
    if as_json:
        print_json(report)
    else:
        if report["ok"]:
            show_summary(report)
        show_doubts(report["problems"])
    if stops := [problem["message"] for problem in report["problems"]["stops"]]:
        heading = [f"{len(stops)} problems stop a run."] if stops[1:] else []
        raise api.InputError("\n".join(heading + stops))
    if not as_json:
        say("Nothing here stops a run.")
