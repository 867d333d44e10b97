"""Times and distances between zones, along the network."""

import numpy as np

from albatross_sim.errors import InputError
from albatross_sim.network.model import NETWORK_MODES, Network
from albatross_sim.network.paths import Arcs, least_costs, require_zones, sums_along_paths
from albatross_sim.region.distance import LONE_ZONE_RADIUS_KM, NEIGHBOURS
from albatross_sim.region.skims import UNREACHABLE, Skims
from albatross_sim.vocabulary import BUILT_IN

SHORTEST_MINUTES = 1.0


def car_skims(
    network: Network, link_minutes: np.ndarray | None = None, minutes_per_money: float = 0.0
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Add up the minutes, kilometres and tolls along a driver's cheapest path between each two zones.

    Parameters
    ----------
    network
        The roads, with their zones. Its `minutes_per_km` counts towards the cost of a path.
    link_minutes
        The time on each link, in place of that on an empty road.
    minutes_per_money
        What a toll of 1 counts as.

    Returns
    -------
    tuple of three arrays
        The minutes, kilometres and tolls, each as [origin, destination]. They are inf where there is no path, and 0 on
        the diagonal.

    Examples
    --------
    >>> minutes, km, tolls = car_skims(roads, link_minutes=[5, 4])
    >>> minutes.tolist()
    [[0.0, 5.0], [4.0, 0.0]]
    """
    require_zones(network)
    links = network.links
    minutes = np.asarray(links["minutes"] if link_minutes is None else link_minutes, float)
    if minutes.shape != (len(links),) or not (minutes[links["car"]] >= 0).all() or not minutes_per_money >= 0:
        raise InputError(f"Give link_minutes for all {len(links):,} links. They and minutes_per_money are 0 or more.")
    km, toll = links["km"].to_numpy(float), links["toll"].to_numpy(float)
    cost = minutes + minutes_per_money * toll + network.minutes_per_km * km
    sums = sums_along_paths(Arcs.of(network, "car"), cost, (minutes, km, toll))
    return sums[0], sums[1], sums[2]


def as_skim(matrix: np.ndarray, lone_zone: float, least: float = 0.0) -> np.ndarray:
    """With UNREACHABLE for no path and, within a zone, half the mean to its nearest neighbours or else `lone_zone`."""
    skim = matrix.astype(np.float32)
    np.fill_diagonal(skim, np.inf)
    count = min(NEIGHBOURS, len(skim))
    nearest = np.ma.masked_invalid([np.partition(row, count - 1)[:count].copy() for row in skim])
    np.fill_diagonal(skim, (nearest.mean(axis=1) / 2).filled(lone_zone))
    return np.clip(skim, least, UNREACHABLE, out=skim)


def network_skims(network: Network) -> Skims:
    """Work out the travel times and distances between zones on empty roads, by car, by bike and on foot.

    Parameters
    ----------
    network
        The roads, with their zones.

    Returns
    -------
    Skims
        The same matrices for every period. A mode that no link allows is left for the model to fill in.

    Examples
    --------
    >>> print(albatross.network_skims(roads).km["car"][0, 1])
    2.0
    """
    require_zones(network)
    links, minutes, km = network.links, {}, {}
    for mode in NETWORK_MODES:
        if not links[mode].any():
            continue
        speed = BUILT_IN.modes[mode].usual_km_per_hour
        if mode == "car":
            times, distances, _ = car_skims(network)
        else:
            distances = least_costs(Arcs.of(network, mode), links["km"].to_numpy(float))
            times = distances * (60 / speed)
        minutes[mode] = as_skim(times, 60 * LONE_ZONE_RADIUS_KM / speed, SHORTEST_MINUTES)
        km[mode] = as_skim(distances, LONE_ZONE_RADIUS_KM)
    return Skims.all_day(minutes, km)
