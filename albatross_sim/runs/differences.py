"""The maps of a comparison: how each scenario's zones and desire lines differ from the base's."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from albatross_sim.errors import InputError
from albatross_sim.geoparquet import GEOMETRY, write_geoparquet
from albatross_sim.runs.overview import FLOWS_FILE, ZONES_FILE

KEYS = {ZONES_FILE: ["zone_id"], FLOWS_FILE: ["origin", "destination"]}
DESCRIPTIVE = ("district", "lon", "lat", GEOMETRY)
RATIO_ENDINGS = ("_share", "_per_resident")


def _read_map(path: Path) -> pd.DataFrame:
    if not path.is_file():
        raise InputError(f"{path.parent} has no {path.name}: an earlier release may have stored it. Simulate again.")
    try:
        # Geometry stays in Arrow, where a million lines are not a million objects.
        return pq.read_table(path).to_pandas(types_mapper={pa.binary(): pd.ArrowDtype(pa.binary())}.get)
    except (OSError, pa.ArrowException) as error:
        raise InputError(f"{path} is damaged ({error}). Simulate again.") from error


def _difference(base: pd.DataFrame, other: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    # Arrow cannot join two tables that have no rows.
    if base.empty and other.empty:
        base, other = (table.astype(dict.fromkeys(keys, object)) for table in (base, other))
    both = base.merge(other, how="outer", on=keys, suffixes=("", "_other"), sort=True)
    columns = {key: both[key] for key in keys}
    for name in base.columns.drop(keys).intersection(other.columns, sort=False):
        before, after = both[name], both[f"{name}_other"]
        if name in DESCRIPTIVE:
            columns[name] = before.fillna(after)
            continue
        if not name.endswith(RATIO_ENDINGS):
            before, after = before.fillna(0), after.fillna(0)
        columns |= {f"{name}_base": before, f"{name}_change": after - before}
    return pd.DataFrame(columns)


def write_differences(base_folder: Path, others: Mapping[str, Path], folder: Path) -> None:
    """Write `zones.parquet` and `flows.parquet` into `folder`, with a set of rows for each run of `others`.

    An indicator `x` becomes `x_base` and `x_change`. Where a run lacks a zone or a pair, its counts are 0
    and its ratios null.
    """
    if not others:
        raise InputError("There is nothing to compare the base with. Name another run.")
    for file, keys in KEYS.items():
        base = _read_map(Path(base_folder) / file)
        changes = [_difference(base, _read_map(Path(other) / file), keys) for other in others.values()]
        for scenario, change in zip(others, changes, strict=True):
            change.insert(0, "scenario", pd.Series(scenario, change.index, "str"))
        rows = pd.concat(changes, ignore_index=True)
        write_geoparquet(rows.drop(columns=GEOMETRY), pa.array(rows[GEOMETRY]), Path(folder) / file)
