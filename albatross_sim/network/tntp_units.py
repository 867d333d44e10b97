"""Inferring the units that a TNTP network does not state, from its coordinates and its speeds."""

import numpy as np
import pandas as pd

from albatross_sim.network.units import (
    KM_PER_UNIT,
    MINUTES_PER_UNIT,
    POSSIBLE_DETOUR,
    detours,
    is_within,
    proven_unit,
)

# In order of preference: most of the collection is in miles and minutes.
LENGTH_UNITS = ("mile", "km", "m", "foot")
# These bound the median link.
USUAL_KM, USUAL_KM_PER_HOUR = (0.02, 30), (15, 130)
POSSIBLE_KM_PER_HOUR, POSSIBLE_SHARE = (3, 200), 0.8
# Speed limits in this range are in km/h, as none in mph is so high.
METRIC_LIMITS, METRIC_SHARE = (90, 200), 0.02


def are_copied_times(links: pd.DataFrame) -> bool:
    """Whether the lengths only repeat the times, as in Sioux Falls."""
    return links["length"].equals(links["free_flow_time"])


def fitting_units(links: pd.DataFrame, straight: np.ndarray) -> list[str]:
    """The units in which the lengths could be those of roads between these nodes."""
    lengths = links["length"].to_numpy()
    if proven := proven_unit(lengths, straight):
        return [proven]
    ratios = detours(lengths, straight)
    return [unit for unit in LENGTH_UNITS if len(ratios) and is_within(ratios * KM_PER_UNIT[unit], POSSIBLE_DETOUR)]


def are_degrees(links: pd.DataFrame, straight: np.ndarray) -> bool:
    """Whether the links bear out coordinates that were taken as degrees."""
    if not are_copied_times(links) and len(detours(links["length"].to_numpy(), straight)):
        return bool(fitting_units(links, straight))
    return is_within(1 / detours(links["free_flow_time"].to_numpy() / 60, straight), POSSIBLE_KM_PER_HOUR)


def hinted_units(links: pd.DataFrame, on_plane: np.ndarray) -> list[str]:
    """The units of length that remain, given the links' spans in the file's own coordinates and their speed limits."""
    # A plane is in metres or feet. Lengths in its own unit would fit either, so they prove nothing.
    for plane in ("m", "foot"):
        if (proven := proven_unit(links["length"].to_numpy(), on_plane * KM_PER_UNIT[plane])) in ("km", "mile"):
            return [str(proven)]
    return ["km", "m"] if links["speed"].between(*METRIC_LIMITS).mean() >= METRIC_SHARE else list(LENGTH_UNITS)


def likeliest_units(links: pd.DataFrame, length_units: list[str], time_unit: str | None) -> tuple[str, str]:
    """The first units of length and time in which the links have the lengths and speeds of roads."""
    moving = links[(links["length"] > 0) & (links["free_flow_time"] > 0)]
    lengths, pace = moving["length"].to_numpy(), (moving["length"] / moving["free_flow_time"]).to_numpy()
    usual = [unit for unit in length_units if is_within(lengths * KM_PER_UNIT[unit], USUAL_KM)] or length_units
    for time in [time_unit] if time_unit else MINUTES_PER_UNIT:
        for length in usual:
            speeds = 60 * pace * KM_PER_UNIT[length] / MINUTES_PER_UNIT[time]
            possible = (speeds >= POSSIBLE_KM_PER_HOUR[0]) & (speeds <= POSSIBLE_KM_PER_HOUR[1])
            if is_within(speeds, USUAL_KM_PER_HOUR) and possible.sum() >= POSSIBLE_SHARE * len(speeds):
                return length, time
    return usual[0], time_unit or "minute"
