"""The columns of the input tables that a run keeps. Names, addresses and a user's other columns stay behind."""

import pandas as pd

from albatross_sim.model.long_term import DRAWN
from albatross_sim.policy.people import MARKS
from albatross_sim.storage.geoparquet import GEOMETRY
from albatross_sim.survey.schema import schema_for
from albatross_sim.vocabulary import Vocabulary


def needed_columns(name: str, table: pd.DataFrame, vocabulary: Vocabulary) -> pd.DataFrame:
    # A lever's group may go by any column, but its marks say who is in it.
    needed = {*schema_for(vocabulary)[name], *{"zones": [GEOMETRY], "persons": [*MARKS, DRAWN]}.get(name, ())} - {
        "has_diary"
    }
    return table if needed.issuperset(table) else table[[column for column in table if column in needed]]
