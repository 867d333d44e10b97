"""How strongly each zone draws each activity, as shares that sum to 1 over the zones."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from albatross_sim.region.distance import paired_crow_km
from albatross_sim.vocabulary import ACTIVITIES, EDUCATION, ESCORT, HOME, SOCIAL, WORK

# A sample misses small destinations, so each activity borrows this many visits from all activities.
BORROWED_VISITS_PER_ZONE = 0.6
EVEN_SHARE = 0.2
SAME_PLACE_KM = 0.5
FEWEST_KNOWN_ZONES = 0.9
WHERE_PEOPLE_LIVE = (HOME, EDUCATION, ESCORT, SOCIAL)


@dataclass(frozen=True)
class LearnedAttraction:
    """Shares by activity and zone for the zones of a survey, which stands for `population` people."""

    zones: pd.DataFrame
    shares: np.ndarray
    population: float


@dataclass(frozen=True)
class Attraction:
    """Shares by activity and zone for a region, and where each activity's came from."""

    shares: np.ndarray
    population: float
    sources: dict[str, str]


def _shares(amounts: np.ndarray) -> np.ndarray:
    total = amounts.sum(axis=-1, keepdims=True)
    return amounts / np.where(total > 0, total, 1)


def visit_shares(activity: np.ndarray, zone: np.ndarray, weight: np.ndarray, zone_count: int) -> np.ndarray:
    """Smoothed shares of the weighted visits. No zone gets 0: a sample cannot show that it has nothing."""
    visits = np.zeros((len(ACTIVITIES), zone_count))
    np.add.at(visits, (activity, zone), weight / weight.mean() if weight.any() else 0)
    anywhere = (1 - EVEN_SHARE) * _shares(visits.sum(axis=0)) + EVEN_SHARE / zone_count
    return _shares(visits + BORROWED_VISITS_PER_ZONE * zone_count * anywhere)


def _learned_shares(learned: LearnedAttraction, zones: pd.DataFrame) -> np.ndarray | None:
    """The learned shares if these are the survey's zones. Two cities can both number theirs 1, 2, 3."""
    position = pd.Index(learned.zones["zone_id"]).get_indexer(zones["zone_id"])
    known = (position >= 0) & (paired_crow_km(zones, learned.zones.iloc[position]) < SAME_PLACE_KM)
    if known.mean() < FEWEST_KNOWN_ZONES:
        return None
    return np.where(known, learned.shares[:, position], np.median(learned.shares, axis=1, keepdims=True))


def region_attraction(learned: LearnedAttraction, zones: pd.DataFrame, residents: np.ndarray) -> Attraction:
    """Each activity's attraction from the best source at hand. `residents` is people by zone."""
    from_survey = _learned_shares(learned, zones)
    if "population" in zones:
        people, people_source = zones["population"].to_numpy(), "population"
    else:
        people, people_source = residents + residents.mean() * EVEN_SHARE, "residents"
    has_jobs = "jobs" in zones and zones["jobs"].sum() > 0
    amounts, sources = np.empty((len(ACTIVITIES), len(zones))), {}
    for code, activity in enumerate(ACTIVITIES):
        if f"size_{activity}" in zones:
            amounts[code], sources[activity] = zones[f"size_{activity}"], f"size_{activity}"
        elif code == WORK and has_jobs:
            amounts[code], sources[activity] = zones["jobs"], "jobs"
        elif from_survey is not None:
            amounts[code], sources[activity] = from_survey[code], "survey"
        elif has_jobs and code not in WHERE_PEOPLE_LIVE:
            amounts[code] = _shares(people) + _shares(zones["jobs"].to_numpy())
            sources[activity] = f"{people_source} and jobs"
        else:
            amounts[code], sources[activity] = people, people_source
    del sources["home"]
    if "population" in zones:
        population = float(people.sum())
    elif from_survey is not None:
        population = learned.population * float(from_survey[HOME].sum())
    else:
        population = float(residents.sum())
    return Attraction(_shares(amounts), population, sources)
