"""The `import` commands."""

from pathlib import Path
from typing import Annotated

import typer

import albatross_sim as api
from albatross_sim.cli.arguments import OutputFile, OutputFolder
from albatross_sim.cli.console import say

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Turn other files into a survey or a region.")

VocabularyFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="A vocabulary.toml with your own modes, activities and periods.")
]


def _write(region: "api.Region", output: Path) -> None:
    from albatross_sim.cli.summary_display import show_summary

    api.write_folder(region, output)
    show_summary(api.summarise(region))
    say(f"Wrote {output}.")


@app.command()
def table(
    mapping: Annotated[Path, typer.Argument(metavar="MAPPING.toml", help="Says which file, column and code is which.")],
    output: OutputFolder,
    data: Annotated[
        Path | None, typer.Option(envvar="ALBATROSS_DATA", help="Replaces the mapping's data folder.")
    ] = None,
) -> None:
    """Import any survey, through a mapping of its files, columns and codes."""
    _write(api.import_table(mapping, data), output)


@app.command()
def draft(
    files: Annotated[
        list[Path], typer.Argument(metavar="FOLDER|FILES...", help="The survey's files, or their folder.")
    ],
    output: OutputFile,
    encoding: Annotated[str, typer.Option(help="Of the text files, such as cp1252.")] = "utf-8",
    vocabulary: VocabularyFile = None,
) -> None:
    """Draft the mapping for `import table` from a survey's files."""
    if output.exists():
        raise api.InputError(f"{output} exists, and may hold your edits. Name a new file, or delete it first.")
    text = api.draft_mapping(*files, beside=output.parent, encoding=encoding, vocabulary=vocabulary)
    output.parent.mkdir(parents=True, exist_ok=True)
    with output.open("x", encoding="utf-8") as file:
        file.write(text)
    say(f"Wrote {output}. Follow the three steps at its top, and then run `albatross import table` on it.")


@app.command()
def edgt(
    folder: Annotated[Path, typer.Argument(help="Folder with the four fixed-width files.")],
    zones: Annotated[Path, typer.Option(help="Table of zone_id, lon, lat and district.")],
    output: OutputFolder,
    vocabulary: VocabularyFile = None,
) -> None:
    """Import the Loire-Atlantique travel survey (EDGT 2015)."""
    _write(api.import_edgt(folder, zones, vocabulary), output)


@app.command()
def mobisurvstd(
    folder: Annotated[Path, typer.Argument(help="Folder that MobiSurvStd wrote for one survey.")],
    output: OutputFolder,
    zones: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Table or GIS file of the zones, in place of the survey's own.")
    ] = None,
    vocabulary: VocabularyFile = None,
) -> None:
    """Import a French travel survey that MobiSurvStd has standardised."""
    _write(api.import_mobisurvstd(folder, zones, vocabulary), output)


@app.command()
def activitysim(
    folder: Annotated[Path, typer.Argument(help="Folder with households, persons, land_use and skims.omx.")],
    output: OutputFolder,
) -> None:
    """Import an ActivitySim model's population, land use and skims as a region."""
    _write(api.import_activitysim(folder), output)
