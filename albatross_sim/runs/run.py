"""Reading a RUN folder."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from albatross_sim.errors import InputError
from albatross_sim.outputs import read_json, require_format
from albatross_sim.schedule.model import Model
from albatross_sim.schedule.model_file import load_model
from albatross_sim.survey.data import Region
from albatross_sim.survey.folders import read_region

FORMAT_VERSION = 1
ABOUT_FILE = "run.json"
INPUTS = "inputs"
MODEL_FILE = f"{INPUTS}/model.albatross"


@dataclass(frozen=True)
class Run:
    """A finished run. Its tables are read when first asked for."""

    folder: Path
    about: dict[str, Any]
    model: Model

    def table(self, name: str, person_ids: pd.Series | None = None) -> pd.DataFrame:
        """One of the run's tables, whole or for some persons."""
        path = self.folder / f"{name}.parquet"
        only = None if person_ids is None else [("person_id", "in", person_ids.tolist())]
        try:
            return pd.read_parquet(path, filters=only)
        except (OSError, pa.ArrowException) as error:
            raise InputError(f"{path} is missing or damaged ({error}). Simulate again.") from error

    @cached_property
    def trips(self) -> pd.DataFrame:
        return self.table("trips")

    @cached_property
    def activities(self) -> pd.DataFrame:
        return self.table("activities")

    @cached_property
    def tours(self) -> pd.DataFrame:
        return self.table("tours")

    @cached_property
    def od(self) -> pd.DataFrame:
        return self.table("od")

    @cached_property
    def region(self) -> Region:
        """The zones, households and persons that were simulated."""
        return read_region(self.folder / INPUTS)


def read_run(folder: Path | str, trusted: Sequence[str] = ()) -> Run:
    """Open a folder that `simulate` wrote. `trusted` is as for `load_model`."""
    path = Path(folder) / ABOUT_FILE
    if not path.is_file():
        raise InputError(f"{folder} has no {ABOUT_FILE}. Name a folder that `albatross simulate` wrote.")
    about = read_json(path)
    require_format(path, about, FORMAT_VERSION)
    return Run(Path(folder), about, load_model(Path(folder) / MODEL_FILE, trusted))
