"""Reading the finished days out of a chunk."""

import numpy as np

from albatross_sim.compiled.jit import kernel
from albatross_sim.schedule.state import Chunk
from albatross_sim.survey.diaries import EPISODE, Diaries
from albatross_sim.vocabulary import HOME


@kernel
def _copy_days(episodes: np.ndarray, persons: np.ndarray, first: np.ndarray, out: np.ndarray) -> None:
    row = 0
    for person in range(len(persons)):
        tour = 0
        for k in range(persons[person].episodes):
            episode = episodes[k, person]
            if episode.at_home or (k > 0 and episodes[k - 1, person].at_home):
                out[row - 1].end = episode.end
                continue
            copy, row = out[row], row + 1
            copy.activity, copy.zone, copy.party = episode.activity, episode.zone, episode.party
            copy.start, copy.end, copy.mode, copy.tour = episode.start, episode.end, episode.mode, tour
            copy.joint = 0
            tour += episode.activity == HOME
        first[person + 1] = row


def finished_days(chunk: Chunk) -> Diaries:
    """The days of the chunk's persons, in the form that observed diaries have. Work at home is time at home."""
    first, episodes = np.zeros(len(chunk.persons) + 1, np.int64), np.empty(chunk.persons["episodes"].sum(), EPISODE)
    _copy_days(chunk.episodes, chunk.persons, first, episodes)
    return Diaries(first, episodes[: first[-1]])
