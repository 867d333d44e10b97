"""A facet as its classifier meets it: a row of the table, spelled out in a vocabulary."""

from dataclasses import dataclass
from functools import lru_cache

from albatross_sim.schedule.conditions import Condition, conditions_in, spelled_out
from albatross_sim.schedule.facets.table import SKELETON_STAGE, STAGES, USUAL_PLACE, Row
from albatross_sim.vocabulary import Vocabulary


@dataclass(frozen=True)
class Facet:
    name: str
    stage: str
    question: str
    alternatives: tuple[str, ...]
    # By alternative: the name of its random numbers, and what stays the same when it is renamed.
    streams: tuple[int, ...]
    conditions: tuple[str, ...]
    segments: tuple[str, ...]
    feels_travel: str | None
    is_of_modes: bool
    vocabulary: Vocabulary

    @property
    def is_of_skeleton(self) -> bool:
        """Whether an observed skeleton takes its answer from the diary."""
        return self.stage in (USUAL_PLACE, SKELETON_STAGE)

    @property
    def meanings(self) -> dict[str, Condition]:
        """Of every condition, by name."""
        return conditions_in(self.vocabulary)


def fixed_activities(vocabulary: Vocabulary) -> list[int]:
    """Their codes, in the order of the alternatives that follow "none"."""
    return [code for code, activity in enumerate(vocabulary.activities) if activity.is_fixed]


def _alternatives(row: Row, vocabulary: Vocabulary) -> dict[str, int]:
    if row.alternatives == "modes":
        return {mode.name: mode.stream for mode in vocabulary.modes}
    if row.alternatives == "fixed activities":
        activities = (vocabulary.activities[code] for code in fixed_activities(vocabulary))
        return {"none": 0} | {activity.name: activity.stream for activity in activities}
    return {name: number for number, name in enumerate(row.alternatives)}


@lru_cache(maxsize=32)
def facets_in(vocabulary: Vocabulary) -> tuple[Facet, ...]:
    """In the order of the table."""
    return tuple(
        Facet(
            row.name, stage.name, row.question, tuple(own := _alternatives(row, vocabulary)), tuple(own.values()),
            spelled_out(row.conditions, vocabulary), row.segments, row.feels_travel, row.alternatives == "modes",
            vocabulary,
        )
        for stage in STAGES
        for row in stage.rows
    )  # fmt: skip
