"""The `export` commands."""

import typer

import albatross_sim as api
from albatross_sim.cli.arguments import OutputFile, RunFolder
from albatross_sim.cli.console import say

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Write a run for another tool.")


@app.command()
def gpkg(run: RunFolder, output: OutputFile) -> None:
    """Write the zones and desire lines as a GeoPackage."""
    api.export_gpkg(run, output)
    say(f"Wrote {output}.")
