"""A survey from a mapping and the files that it names."""

import re
from dataclasses import replace
from pathlib import Path

from albatross_sim.errors import InputError
from albatross_sim.region.skim_files.files import read_skims
from albatross_sim.survey.data import Survey
from albatross_sim.survey.folders import survey_from_tables
from albatross_sim.survey.importers.mapping.links import link
from albatross_sim.survey.importers.mapping.mapping_file import read_mapping
from albatross_sim.survey.importers.mapping.settings import Mapping
from albatross_sim.survey.importers.mapping.sources import Notes
from albatross_sim.survey.importers.mapping.tables import MappedTable, TableMaker
from albatross_sim.tables.problems import Problems

# By the words in a message that call for them.
MAPPING_CURES = {
    "input.toml": "A mapping takes the place of input.toml: give encoding, decimal_mark, sheet, crs or layer "
    "beside the table's `file`.",
    "has no header in its first": "If it is a fixed-width file, name the table of its fields in `layout`.",
    "needs a real value": "A mapping can empty codes with `missing`, and put an estimate there with `default`.",
    "an empty cell is not allowed": "A mapping can fill empty cells with `default`, or leave rows out with `keep`.",
    "' is not in ": "A mapping can settle zones with `outside` and `unknown_zone`, or leave rows out with `keep`.",
}


def _folder_of(mapping: Mapping, path: Path, data: Path | str | None) -> Path:
    folder = (path.parent / mapping.data.expanduser() if data is None else Path(data)) / mapping.folder.expanduser()
    if lacking := [table.file for table in mapping.tables().values() if not (folder / table.file).exists()]:
        cure = "Put it there, or name the data folder with --data, ALBATROSS_DATA or the mapping's `data`."
        if data is not None:
            cure += f" {data} was given in place of the mapping's own."
        raise InputError(f"{folder / lacking[0]} does not exist. {cure}")
    return folder


def _in_users_terms(message: str, mapping: Mapping, tables: dict[str, MappedTable], are_joined: bool) -> str:
    """The shared checks name standard columns, which the user's file does not have, and cures for plain folders."""
    for name, settings in mapping.tables().items():
        for column, rule in settings.columns.items():
            if name in tables and rule.reads() not in ([], [column]):
                place = rf"^({re.escape(tables[name].table.source)}(?:, row \d+)?, column ){column}:"
                theirs = f"{' + '.join(rule.reads())} ({name}.columns.{column}):".replace("\\", r"\\")
                message = re.sub(place, rf"\g<1>{theirs}", message, flags=re.MULTILINE)
    message = re.sub(r"write missing\.\w+ (= \[.*?\]) in input\.toml", r"give the column's rule missing \1", message)
    message = re.sub(r'(timezone = "\S+") in input\.toml', r"\1 at the top of the mapping", message)
    if are_joined and f"{tables['trips'].table.source}, row" in message:
        message += "\nOnce its legs are joined, a trip is named by the row of its last leg."
    return "\n".join([message, *(cure for sign, cure in MAPPING_CURES.items() if sign in message)])


def import_table(mapping_path: Path | str, data: Path | str | None = None) -> Survey:
    """Read any survey through a mapping, which says how its files, columns and codes become the standard tables.

    Parameters
    ----------
    mapping_path
        The mapping's TOML file. `draft_mapping` writes a first version, and docs/how-to/mapping.md explains its keys.
    data
        A folder that replaces the mapping's data folder.

    Returns
    -------
    Survey
        The checked survey. Its `notes` count what was left out or inferred.
    """
    mapping, vocabulary = read_mapping(Path(mapping_path))
    folder = _folder_of(mapping, Path(mapping_path), data)
    problems, notes = Problems(), Notes()
    tables = {
        name: table
        for name in mapping.tables()
        if (table := TableMaker(name, mapping, vocabulary, folder, problems, notes).make())
    }
    are_joined = False
    try:
        problems.raise_if_any()
        link(mapping, tables, vocabulary, notes)
        are_joined = mapping.trips.legs is not None
        raw = {name: mapped.table for name, mapped in tables.items()}
        survey = survey_from_tables(raw, vocabulary, has_skims=mapping.skims is not None)
    except InputError as error:
        raise InputError(_in_users_terms(str(error), mapping, tables, are_joined)) from error
    skims, on_skims = (
        read_skims(folder / mapping.skims, survey.zones["zone_id"], places=survey.zones, vocabulary=vocabulary)
        if mapping.skims
        else (None, {})
    )
    return replace(survey, credit=mapping.credit, skims=skims, notes=notes | survey.notes | on_skims)
