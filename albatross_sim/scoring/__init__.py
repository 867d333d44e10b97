"""Scoring simulated days against observed diaries, and auditing them."""

import pandas as pd

from albatross_sim.runs.run import Run
from albatross_sim.scoring.alignment import mdsam, sam, udsam
from albatross_sim.scoring.evaluation import Evaluation, evaluate
from albatross_sim.scoring.feasibility import count_faults

__all__ = ["Evaluation", "audit", "count_faults", "evaluate", "mdsam", "sam", "udsam"]


def audit(run: Run) -> pd.Series:
    """How many of a run's days break each constraint."""
    region, about = run.region, run.about
    # A region's own skims say how far apart its zones are, better than their centroids do.
    zones = region.zones.drop(columns=["lon", "lat"], errors="ignore") if region.skims else region.zones
    return count_faults(
        run.activities, run.trips, zones, region.households, region.persons,
        about["opening_hours"], about["shortest_minutes"], run.vocabulary.to_dict(),
    )  # fmt: skip
