"""The seeded draw that stretches or shrinks each trip."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from albatross_sim.hashing import scramble, uniform
from albatross_sim.survey.diaries import Diaries
from albatross_sim.vocabulary import HOME, Vocabulary

# The streams of the built-in activities lie below this.
ORDINAL_STEP = 11


def delay_factors(days: Diaries, vocabulary: Vocabulary, person_keys: np.ndarray, spread: float) -> np.ndarray:
    """By episode: a lognormal factor with a mean of 1 for the trip that leads to it.

    A trip is named by what it is (to the second grocery stop, or home from it), so that it keeps its
    draw when a policy changes the rest of the day.
    """
    activity, owner, streams = days.episodes["activity"], days.owner, vocabulary.activities.array("stream")
    ordinal = pd.Series(activity).groupby(owner * len(streams) + activity).cumcount().to_numpy()
    stop = 2 * (ordinal * ORDINAL_STEP + streams[activity])
    trip = np.where(activity == HOME, np.roll(stop, 1) + 1, stop).astype(np.uint64)
    normal = ndtri(uniform(scramble(person_keys[owner] ^ scramble(trip))))
    return np.exp(spread * normal - spread**2 / 2)
