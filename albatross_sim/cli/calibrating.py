"""The `calibrate` command."""

from pathlib import Path
from typing import Annotated

import typer

import albatross_sim as api
from albatross_sim.cli.arguments import ModelFile, OutputFile, RegionFolder
from albatross_sim.cli.console import say


def calibrate(
    model: ModelFile, region: RegionFolder, targets: Annotated[Path, typer.Argument()], output: OutputFile
) -> None:
    """Adjust a model's constants to target mode shares, trip rates and trip lengths."""
    calibration = api.calibrate(api.load_model(model), api.read_region(region), api.read_targets(targets))
    api.save_model(calibration.model, output)
    say(f"Wrote {output}.")
