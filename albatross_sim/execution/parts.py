"""Playing a run a part at a time. Only the households that may compete for parking need one clock."""

import itertools
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from albatross_sim.execution.clock import play
from albatross_sim.execution.plans import PlannedPart
from albatross_sim.execution.settings import ExecutionSettings
from albatross_sim.execution.stops import Stop
from albatross_sim.policy.scene import Scene
from albatross_sim.progress import Progress, silent
from albatross_sim.runs.run import RunPart
from albatross_sim.survey.data import among
from albatross_sim.survey.diaries import UNSHARED

# The other households' events come after those of the competitors within a minute.
AFTER_COMPETITORS = 2**40


@dataclass(frozen=True)
class PlayedPart:
    planned: PlannedPart
    # For each planned episode.
    stops: list[Stop]
    events: np.ndarray
    # By event: what puts those of one minute in order, through all the parts.
    ranks: np.ndarray
    counts: Counter[str]


def competing(part: RunPart, household_ids: pd.Series, limited: pd.Series) -> np.ndarray:
    """Whether a member of each of these households has a stop in one of the zones where parking is `limited`."""
    stays = part.table("activities", ["household_id", "activity", "zone"])
    visits = among(stays["zone"], limited) & (stays["activity"] != "home")
    return among(household_ids, stays["household_id"][visits]).to_numpy()


def played_parts(
    read: Callable[[], Iterator[tuple[PlannedPart, np.ndarray]]],
    scene: Scene,
    spaces: np.ndarray,
    settings: ExecutionSettings,
    seed: int,
    progress: Progress,
) -> Iterator[PlayedPart]:
    """`read` gives each part with a mark on the persons who compete. `spaces` is by zone, with NaN for unlimited.

    If any is limited the parts are read twice, so that only the competitors stay in memory.
    """
    joint_numbers = itertools.count(UNSHARED + 1)
    together = (
        play(read(), scene, spaces, settings, seed, joint_numbers, progress) if np.isfinite(spaces).any() else None
    )
    next_rank = AFTER_COMPETITORS
    for number, (part, competes) in enumerate(read()):
        apart = play([(part, ~competes)], scene, spaces, settings, seed, joint_numbers, silent)
        stops, events, counts = apart.stops[0], apart.events[0], apart.counts
        events = events[np.argsort(part.people.household[events["person"]], kind="stable")]
        ranks, next_rank = next_rank + np.arange(len(events)), next_rank + len(events)
        if together:
            sources = iter(stops), iter(together.stops[number])
            stops = [next(sources[each]) for each in competes[part.days.owner].tolist()]
            events, ranks = np.append(events, together.events[number]), np.append(ranks, together.places[number])
            counts += together.counts if number == 0 else Counter()
        yield PlayedPart(part, stops, events, ranks, counts)
