"""Finding and reading a region's skims."""

import re
from collections.abc import Collection
from pathlib import Path

import pandas as pd

from albatross_sim.errors import InputError
from albatross_sim.region.skim_files.checks import SkimZones
from albatross_sim.region.skim_files.settings import SETTINGS_FILE, self_described, skim_settings
from albatross_sim.region.skim_files.sources import OmxSource, TableSource
from albatross_sim.region.skim_files.stored import STORED_FILE as STORED_FILE
from albatross_sim.region.skim_files.stored import is_stored, read_stored
from albatross_sim.region.skim_files.stored import named_matrices as named_matrices
from albatross_sim.region.skim_files.stored import write_skims as write_skims
from albatross_sim.region.skim_files.values import skims_from
from albatross_sim.region.skims import Skims
from albatross_sim.storage.omx import open_omx
from albatross_sim.tables.cells import Label
from albatross_sim.tables.columns import Column, parse_column
from albatross_sim.tables.files import find_table, plain_name, read_table
from albatross_sim.tables.problems import Problems, Table
from albatross_sim.tables.toml import read_toml
from albatross_sim.vocabulary import BUILT_IN, Vocabulary


def find_skims(folder: Path) -> Path | None:
    files = {path.name.lower(): path for path in folder.iterdir()}
    return files.get(SETTINGS_FILE) or files.get(STORED_FILE) or find_table(folder, "skims")


def _listed_modes(table: Table, vocabulary: Vocabulary) -> set[str]:
    frame, problems = table.frame.rename(columns=plain_name), Problems()
    if "mode" not in frame:
        return set()
    label = Label(tuple(vocabulary.modes.known_names), other_cure="Or add it to vocabulary.toml, under modes.")
    modes = parse_column(table, frame["mode"], Column(label, required=True), problems)
    problems.raise_if_any()
    return set(modes.unique())


def _unread(names: Collection[str], vocabulary: Vocabulary) -> dict[str, int]:
    stems = {match[1] for name in names if (match := re.fullmatch("(.+)_minutes(_.+)?", name))}
    modes = sorted(stems.difference(vocabulary.modes.known_names))
    return {f"modes of the skims that the vocabulary lacks ({', '.join(modes)}), not read": len(modes)} if modes else {}


def read_skims(
    path: Path,
    zone_ids: pd.Series,
    *,
    places: pd.DataFrame | None = None,
    vocabulary: Vocabulary | None = None,
) -> tuple[Skims, dict[str, int]]:
    """The skims in the order of `zone_ids`, and counts of what was inferred or left out.

    `places` is the zones table, in any order. The skims are checked against its lon and lat, if it has them.
    With no `vocabulary`, stored skims keep their own periods and others have the built-in ones.
    """
    zones = SkimZones(zone_ids, None if places is None else places.set_index("zone_id").loc[zone_ids])
    terms, settings = vocabulary or BUILT_IN, None
    if path.suffix.lower() == ".toml":
        settings = skim_settings(read_toml(path), terms, path)
        path = path.parent / settings.file
    if not path.exists():
        raise InputError(f"{path} does not exist. Check the path.")
    if path.suffix.lower() in (".omx", ".h5", ".hdf5"):
        with open_omx(path) as omx:
            if settings is None and is_stored(omx):
                skims = read_stored(omx, zones)
                return skims.in_periods(vocabulary.periods) if vocabulary else skims, {}
            names = omx.names
            used = settings or self_described(path, names, terms)
            skims, notes = skims_from(OmxSource([omx], used, zones), used)
    else:
        ends = [settings.origin, settings.destination] if settings else ["origin", "destination"]
        table = read_table(path, list(map(plain_name, ends)), encoding=settings.encoding if settings else "utf-8")
        names = list(map(plain_name, table.frame))
        used = settings or self_described(path, names, terms, _listed_modes(table, terms))
        skims, notes = skims_from(TableSource(table, path, used, zones), used)
    return skims, notes if settings else notes | _unread(names, terms)
