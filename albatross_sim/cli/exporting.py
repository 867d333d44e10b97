"""The `export` commands."""

from pathlib import Path
from typing import Annotated

import typer

import albatross_sim as api
from albatross_sim.cli.arguments import OutputFile
from albatross_sim.cli.console import say

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Write a run for another tool.")


@app.command()
def gpkg(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="Folder that `simulate` or `compare` wrote.")],
    output: OutputFile,
) -> None:
    """Write the zones, desire lines and people present as a GeoPackage."""
    layers = ", ".join(f"{name} ({rows:,} rows)" for name, rows in api.export_gpkg(run, output).items())
    say(f"Wrote {output}: {layers}.")
