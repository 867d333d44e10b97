"""Opening hours by market, activity and zone."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from albatross_sim.region.hours import HoursChange
from albatross_sim.schedule.state import NONE, OPENING


class Openings(NamedTuple):
    # As in `World`.
    openings: np.ndarray
    zone_hours: np.ndarray
    nearest_open: np.ndarray


def nearest_among(minutes: np.ndarray, offers: np.ndarray) -> np.ndarray:
    """For each zone: itself if it is on offer, or else the nearest that is, or NONE."""
    nearest, offering, lacking = np.arange(len(offers)), np.flatnonzero(offers), np.flatnonzero(~offers)
    nearest[lacking] = offering[minutes[np.ix_(lacking, offering)].argmin(axis=1)] if len(offering) else NONE
    return nearest


def build_openings(
    rules: np.ndarray,
    changes: Sequence[HoursChange],
    markets: Sequence[int],
    minutes: np.ndarray,
    sizes: np.ndarray,
) -> Openings:
    zones = len(minutes)
    openings = np.zeros((len(markets), len(rules)), OPENING)
    openings["opens"], openings["closes"], openings["row"] = rules["opens"], rules["closes"], NONE
    zone_hours, nearest_open = list[np.ndarray](), []
    for market, groups in enumerate(markets):
        in_force = [change for change in changes if groups & change.group == change.group]
        for activity in sorted({change.activity for change in in_force}):
            hours = np.tile([rules["opens"][activity], rules["closes"][activity]], (zones, 1))
            for change in in_force:
                hours = change.applied(hours) if change.activity == activity else hours
            is_even = (hours == hours[0]).all()
            openings[market, activity] = hours[:, 0].min(), hours[:, 1].max(), NONE if is_even else len(zone_hours)
            if not is_even:
                length = np.where(sizes[activity] > 0, hours[:, 1] - hours[:, 0], 0)
                zone_hours.append(hours)
                nearest_open.append(nearest_among(minutes, (length == length.max()) & (length > 0)))
    return Openings(
        openings,
        np.array(zone_hours, np.int64).reshape(-1, zones, 2),
        np.array(nearest_open, np.int64).reshape(-1, zones),
    )
