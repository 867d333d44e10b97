"""Reading the finished days out of a chunk."""

import numpy as np

from albatross_sim.jit import kernel
from albatross_sim.schedule.state import Chunk
from albatross_sim.survey.diaries import EPISODE, Diaries
from albatross_sim.vocabulary import HOME


@kernel
def _copy_days(episodes: np.ndarray, first: np.ndarray, out: np.ndarray) -> None:
    for person in range(len(first) - 1):
        tour = 0
        for k in range(first[person + 1] - first[person]):
            episode, copy = episodes[k, person], out[first[person] + k]
            copy.activity, copy.zone, copy.party = episode.activity, episode.zone, episode.party
            copy.start, copy.end, copy.mode, copy.tour = episode.start, episode.end, episode.mode, tour
            tour += episode.activity == HOME


def finished_days(chunk: Chunk) -> Diaries:
    """The days of the chunk's persons, in the form that observed diaries have."""
    first = np.concatenate([[0], np.cumsum(chunk.persons["episodes"])])
    episodes = np.empty(first[-1], EPISODE)
    _copy_days(chunk.episodes, first, episodes)
    return Diaries(first, episodes)
