"""The `import` commands."""

from pathlib import Path
from typing import Annotated

import typer

import albatross_sim as api
from albatross_sim.cli.arguments import OutputFolder
from albatross_sim.cli.console import say

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Turn other files into a survey or a region.")


def _write(region: "api.Region", output: Path) -> None:
    from albatross_sim.cli.summary_display import show_summary

    api.write_folder(region, output)
    show_summary(api.summarise(region))
    say(f"Wrote {output}.")


@app.command()
def edgt(
    folder: Annotated[Path, typer.Argument(help="Folder with the four fixed-width files.")],
    zones: Annotated[Path, typer.Option(help="Table of zone_id, lon, lat and district.")],
    output: OutputFolder,
) -> None:
    """Import the Loire-Atlantique travel survey (EDGT 2015)."""
    _write(api.import_edgt(folder, zones), output)


@app.command()
def activitysim(
    folder: Annotated[Path, typer.Argument(help="Folder with households, persons, land_use and skims.omx.")],
    output: OutputFolder,
) -> None:
    """Import an ActivitySim model's population, land use and skims as a region."""
    _write(api.import_activitysim(folder), output)
