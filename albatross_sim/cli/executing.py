"""The `execute` command."""

import albatross_sim as api
from albatross_sim.cli.arguments import OutputFolder, RunFolder


def execute(run: RunFolder, output: OutputFolder) -> None:
    """Play a run's days out, with delays, shared cars and full car parks."""
    api.execute(api.read_run(run), output)
