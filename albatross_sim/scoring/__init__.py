"""Scoring simulated days against observed diaries, and auditing them."""

import pandas as pd

from albatross_sim.runs.run import Run
from albatross_sim.scoring.alignment import mdsam, sam, udsam
from albatross_sim.scoring.evaluation import Evaluation, evaluate
from albatross_sim.scoring.feasibility import count_faults
from albatross_sim.scoring.link_faults import count_link_faults

__all__ = ["Evaluation", "audit", "count_faults", "evaluate", "mdsam", "sam", "udsam"]


def audit(run: Run) -> pd.Series:
    """Count the days of a run that could not happen, such as those with one car in two places at once.

    It also checks that the members on a joint trip agree. It works from the run's tables, and shares no code with
    the scheduler.

    Parameters
    ----------
    run
        The run to check.

    Returns
    -------
    Series
        For each constraint, the number of days that break it. All should be 0.

    Examples
    --------
    >>> print(albatross.audit(run).sum())
    0
    """
    region, about = run.region, run.about
    # A region's own skims say how far apart its zones are, better than their centroids do.
    zones = region.zones.drop(columns=["lon", "lat"], errors="ignore") if region.skims else region.zones
    vocabulary = run.vocabulary.to_dict()
    trips = run.trips
    if "execution" in about:
        # An escort stays in the day when members go apart, and a passenger may pay a fare from a distant car park.
        escorts = [f"size_{each.name}" for each in run.vocabulary.activities if each.kind == "escort"]
        zones, trips = zones.drop(columns=escorts, errors="ignore"), trips.assign(cost=trips["charge"])
    of_days = count_faults(
        run.activities, trips, zones, region.households, region.persons,
        about["opening_hours"], about["shortest_minutes"], vocabulary,
    )  # fmt: skip
    return pd.concat([of_days, count_link_faults(run.activities, trips, region.persons, vocabulary["modes"])])
