"""Days as rows of numbers, by which a classifier can tell simulated ones from real ones."""

import numpy as np
import pandas as pd

from albatross_sim.survey.diaries import NO_MODE, Diaries
from albatross_sim.vocabulary import HOME, Vocabulary

EPISODES = 6
# How the names begin of the features that are codes.
CODES = "(activity|mode) of"


def crow_km_of_trips(days: Diaries, crow_km: np.ndarray) -> np.ndarray:
    """By episode, of the trip that leads to it. It is 0 where there is none, or an end lies outside."""
    ends, zones = np.array([np.roll(days.episodes["zone"], 1), days.episodes["zone"]]), len(crow_km)
    is_inside = (ends < zones).all(axis=0) & (days.episodes["mode"] != NO_MODE)
    return np.where(is_inside, crow_km[*np.minimum(ends, zones - 1)], 0)


def day_features(days: Diaries, vocabulary: Vocabulary, crow_km: np.ndarray) -> pd.DataFrame:
    episodes, owner, count = days.episodes.copy(), days.owner, len(days)
    # Respondents round their times, which must give nothing away.
    for time in ("start", "end"):
        episodes[time] = (episodes[time] + 15) // 30 * 30
    place, before = np.arange(len(owner)) - days.first[owner], np.roll(episodes, 1)
    is_trip, km = place > 0, crow_km_of_trips(days, crow_km)
    stay, travel = episodes["end"] - episodes["start"], (episodes["start"] - before["end"]) * is_trip
    goes_out, last = days.lengths > 1, days.first[1:] - 1
    features = {
        "trips": days.lengths - 1,
        "km": np.bincount(owner, km, count),
        "hour of the last arrival": np.where(goes_out, episodes["start"][last] / 60, np.nan),
    }
    for column, terms, minutes, words in (
        ("activity", vocabulary.activities, stay, ("trips to {}", "hours at {}", "km to {}")),
        ("mode", vocabulary.modes, travel, ("trips by {}", "hours by {}", "km by {}")),
    ):
        for code, name in enumerate(terms.names):
            own = episodes[column] == code
            trips, total, kms = (np.bincount(owner, own * each, count) for each in (is_trip, minutes, km))
            features |= dict(zip((each.format(name) for each in words), (trips, total / 60, kms), strict=True))
    for number in range(1, EPISODES + 1):
        rows, has_one = np.minimum(days.first[:-1] + number, last), days.lengths > number
        own = {
            "activity": episodes["activity"][rows],
            "mode": episodes["mode"][rows],
            "km": km[rows],
            "hour of departure": before["end"][rows] / 60,
            "hours at the end": np.where(episodes["activity"][rows] == HOME, np.nan, stay[rows] / 60),
        }
        features |= {f"{name} of trip {number}": np.where(has_one, values, np.nan) for name, values in own.items()}
    return pd.DataFrame(features)
