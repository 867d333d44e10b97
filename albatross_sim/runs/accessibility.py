"""The jobs that each zone reaches by each mode."""

import numpy as np
import pandas as pd

from albatross_sim.policy.scene import Scene
from albatross_sim.region.matrices import pieces
from albatross_sim.vocabulary.vocabulary import on_the_day

MINUTES, DEPARTURE = 30, 480


def job_access(scene: Scene, zones: pd.DataFrame) -> dict[str, np.ndarray]:
    """Columns by zone: the share of the region's jobs in reach in the morning, and their number if it is known."""
    tariff, vocabulary, count = scene.tariff, scene.model.vocabulary, len(zones)
    shares = scene.attraction.shares[vocabulary.activities.code(work := vocabulary.main_activity("work").name)]
    depart, columns = on_the_day(DEPARTURE, vocabulary.day_start), {}
    for code, mode in enumerate(vocabulary.modes):
        changes = [each for each in tariff.changes if code in each.modes and each.is_in_force(depart, 0)]
        minutes = tariff.minutes(mode, vocabulary.period_of(depart), changes)[:count, :count]
        reached = np.concatenate([(rows <= MINUTES) @ shares for rows in pieces(minutes)]).round(6)
        columns[f"{mode.name}_job_access"] = reached
        if scene.attraction.sources[work] == "jobs":
            columns[f"{mode.name}_jobs_in_reach"] = (reached * zones["jobs"].sum()).round()
    return columns
