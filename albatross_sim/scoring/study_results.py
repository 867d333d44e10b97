"""What the study of learners finds."""

from dataclasses import dataclass, fields
from typing import Any

import pandas as pd

from albatross_sim.reprs import outline
from albatross_sim.training.best import BEST
from albatross_sim.training.recipes import DEFAULT_LEARNER

# Whole models, balanced as `train` makes them. The learners stand bare, so that only they are compared.
WHOLE_MODELS = (DEFAULT_LEARNER, BEST)


@dataclass(frozen=True)
class Study:
    """What the function `study` found. Every table has a column `learner`.

    The middle three also have a column `skeleton`, and rows for the yardsticks.

    Attributes
    ----------
    facets
        A table of scores for each kind of decision.
    patterns
        A table of scores for whole days.
    matrices
        A table of scores for trip matrices.
    trip_counts
        A table of the observed and simulated trips by day, mode and activity.
    models
        A table of each model's size, training time and simulation speed.
    about
        The seed, the survey's credit and the numbers of diaries.
    """

    facets: pd.DataFrame
    patterns: pd.DataFrame
    matrices: pd.DataFrame
    trip_counts: pd.DataFrame
    models: pd.DataFrame
    about: dict[str, Any]

    __repr__ = outline

    def tables(self) -> dict[str, pd.DataFrame]:
        return {field.name: getattr(self, field.name) for field in fields(self) if field.name != "about"}
