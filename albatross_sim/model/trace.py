"""Following one household through every decision."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from albatross_sim.model.simulator import Simulator
from albatross_sim.reprs import outline
from albatross_sim.schedule.conditions import COLUMN, CONDITIONS
from albatross_sim.schedule.engine import Question
from albatross_sim.schedule.facets import ids
from albatross_sim.schedule.facets.catalogue import FACETS
from albatross_sim.survey.data import Region
from albatross_sim.survey.diaries import NO_MODE
from albatross_sim.vocabulary import ACTIVITIES, MODES, PARTIES


@dataclass(frozen=True)
class Trace:
    # A row a decision: person_id, facet, question, conditions, ruled_out, probabilities, choice, from_diary.
    decisions: pd.DataFrame
    # The days that came of them, a row an episode.
    episodes: pd.DataFrame

    __repr__ = outline


def _why_ruled_out(question: Question, alternative: str) -> str:
    person = question.chunk.persons[question.members[0]]
    if question.facet == ids.TRIP_MODE:
        return "not at hand, or does not fit in time"
    if alternative == "car":
        if not person["licence"]:
            return "no licence"
        return "cars are taken, or it does not fit in time" if person["cars"] else "no car"
    if alternative == "bike":
        return "bikes are taken, or it does not fit in time" if person["bikes"] else "no bike"
    if alternative == "household":
        return "lives alone"
    if FACETS[question.facet].name.endswith("_rule"):
        return "names no zone in reach that an earlier rule has not named"
    if FACETS[question.facet].name.endswith("_band"):
        return "no zone in reach"
    return "does not fit in the day"


def trace_household(simulator: Simulator, region: Region) -> Trace:
    """The decisions in a region of one household, which are those that it makes in a whole run."""
    population, decisions = simulator.population, []
    person_ids = region.persons["person_id"].to_numpy()[population.rows]

    def recording(question: Question) -> tuple[np.ndarray, np.ndarray]:
        facet, values = FACETS[question.facet], question.chunk.condition_table[0]
        weights, offered = simulator.driver.weights(question)[0], question.offers[0] > 0
        person = question.chunk.persons[question.members[0]]
        decision: dict[str, Any] = {
            "person_id": person_ids[question.members[0]],
            "facet": facet.name,
            "question": facet.question,
            "conditions": {name: CONDITIONS[name].show(values[COLUMN[name]]) for name in facet.conditions},
            "ruled_out": {a: _why_ruled_out(question, a) for a in np.compress(~offered, facet.alternatives).tolist()},
            "probabilities": {facet.alternatives[a]: weights[a] / weights.sum() for a in np.flatnonzero(offered)},
            "from_diary": question.facet < ids.WORK_MODE and person["diary_end"] > person["diary_first"],
        }
        choices, details = simulator.driver(question)
        decisions.append(decision | {"choice": facet.alternatives[choices[0]]})
        return choices, details

    days = simulator.days(range(1), recording)
    episodes = pd.DataFrame(
        {
            "person_id": person_ids[days.owner],
            "modelled": population.persons["plans_a_day"][days.owner] == 1,
            "activity": np.take(ACTIVITIES, days.episodes["activity"]),
            "zone": region.zones["zone_id"].to_numpy()[days.episodes["zone"]],
            "start": days.episodes["start"],
            "end": days.episodes["end"],
            "mode": np.where(days.episodes["mode"] == NO_MODE, "", np.take(MODES, days.episodes["mode"])),
            "party": np.take(PARTIES, days.episodes["party"]),
        }
    )
    columns = [
        "person_id",
        "facet",
        "question",
        "conditions",
        "ruled_out",
        "probabilities",
        "choice",
        "from_diary",
    ]
    return Trace(pd.DataFrame(decisions, columns=columns), episodes)
