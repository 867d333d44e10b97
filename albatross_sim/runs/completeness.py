"""Refusing a run that lacks some of its files, or holds those of another."""

import posixpath
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.dataset as ds

from albatross_sim.errors import InputError
from albatross_sim.storage.checksums import file_checksum
from albatross_sim.storage.stores import Store

INPUTS = "inputs"
PEOPLE_TABLES = ("households", "persons")
# The tables that have a part for each chunk.
PART_FOLDERS = {name: f"{INPUTS}/{name}.parquet" for name in PEOPLE_TABLES} | {
    name: f"{name}.parquet" for name in ("trips", "activities", "tours")
}


def _refusal(folder: object, fault: str) -> InputError:
    return InputError(
        f"The run {folder} is incomplete or mixed: {fault}. Simulate again into a new folder, or copy the whole run."
    )


def require_unchanged(folder: Path, about: dict[str, Any]) -> None:
    """Reads every file. A run of format 2 has no checksums, so only its rows can be counted."""
    for name, written in about.get("files", {}).items():
        if not (folder / name).is_file():
            raise _refusal(folder, f"it has no {name}")
        if file_checksum(folder / name) != written:
            raise _refusal(folder, f"{name} is damaged, edited or another run's")


def require_all_rows(store: Store, about: dict[str, Any], tables: Iterable[str] = PART_FOLDERS) -> None:
    """Reads only the footers, so it is quick enough for each use of a run."""
    parts = {}
    for table in tables:
        name, expected = PART_FOLDERS[table], about["counts"][table]
        try:
            rows = ds.dataset(store.path(name), filesystem=store.system)
            found, parts[name] = rows.count_rows(), set(map(posixpath.basename, rows.files))
        except (OSError, pa.ArrowException) as error:
            raise _refusal(store.label, f"{name} is missing or damaged ({error})") from error
        if found != expected:
            raise _refusal(store.label, f"{name} holds {found:,} rows, and the run wrote {expected:,}")
    # A part may have no rows.
    for name, own in parts.items():
        if lacking := set.union(*parts.values()) - own:
            raise _refusal(store.label, f"it has no {name}/{min(lacking)}")
