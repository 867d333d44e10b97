"""The columns of the input tables that a run keeps. Names, addresses and a user's other columns stay behind."""

import pandas as pd

from albatross_sim.policy.people import MARKS
from albatross_sim.storage.geoparquet import GEOMETRY
from albatross_sim.survey.schema import SCHEMA

# A lever's group may go by any column, but its marks say who is in it.
NEEDED = {
    "zones": {*SCHEMA["zones"], GEOMETRY},
    "households": {*SCHEMA["households"]},
    "persons": {*SCHEMA["persons"], *MARKS} - {"has_diary"},
}


def needed_columns(name: str, table: pd.DataFrame) -> pd.DataFrame:
    return table[[column for column in table if column in NEEDED[name]]]
