"""The columns of the input tables that a run keeps. Names, addresses and a user's other columns stay behind."""

import pandas as pd

from albatross_sim.policy.people import MARKS
from albatross_sim.storage.geoparquet import GEOMETRY
from albatross_sim.survey.schema import SCHEMA
from albatross_sim.vocabulary import Vocabulary


def needed_columns(name: str, table: pd.DataFrame, vocabulary: Vocabulary) -> pd.DataFrame:
    needed = {
        "zones": {*SCHEMA["zones"], GEOMETRY, *(f"size_{each}" for each in vocabulary.activities.known_names)},
        "households": {*SCHEMA["households"], *vocabulary.vehicle_columns},
        # A lever's group may go by any column, but its marks say who is in it.
        "persons": {*SCHEMA["persons"], *vocabulary.licence_columns, *MARKS} - {"has_diary"},
    }
    return table[[column for column in table if column in needed[name]]]
