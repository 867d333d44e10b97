"""The zones that a stop can reach, by how far out of the way they lie and how strongly they pull."""

from typing import Any, NamedTuple

import numpy as np

from albatross_sim.compiled.jit import helper, pasted
from albatross_sim.compiled.lanes import rounded_down, where
from albatross_sim.region.affinities import KINDS
from albatross_sim.schedule.day.slots import Window, span_at
from albatross_sim.schedule.state import EFFORT, EFFORT_TO, MINUTES, MINUTES_TO, NONE, World

# A zone's detour is half the extra minutes that it takes over a stop at either end of the slot.
BAND_EDGES = (0, 2, 5, 10, 20, 35)
BAND_BOUNDS = np.array([*BAND_EDGES, np.inf], np.float32)

# Scans stay in 32-bit floats, as lanes are. A `column` below may be a run of lanes.
ZERO, HALF, ONE = np.float32(0), np.float32(0.5), np.float32(1)

# Pull is attraction over the generalised minutes there, those onward and (1 + their detour / this), the last
# squared for all but work, and once more on foot or by bike. It only has to be roughly right, because the
# classifiers correct it band by band.
DECAY_MINUTES = 9
# Under an enormous charge, rounding could leave a leg with no effort at all.
LEAST_LEG = np.float32(0.01)


class Search(NamedTuple):
    """Its arrays are by the zones' columns: see `blocks`."""

    window: Window
    # The regimes that the scan goes by. Where times vary through the day, a zone that it finds must still `fit`.
    regime_there: int
    regime_on: int
    activity: int
    shortest: int
    # Tells apart the searches whose `attraction` differs, at one pace and from one zone.
    kept_as: int
    # Whether its pulls are the same for everybody who sets out from this zone, by this mode at this hour.
    is_round_trip: bool
    attraction: np.ndarray
    # Minutes to each zone and on from it, and the most that each and both may take.
    there: np.ndarray
    onward: np.ndarray
    most_there: np.float32
    most_onward: np.float32
    most_both: np.float32
    no_detour: np.float32
    # The same in generalised minutes, with the parking that the mode pays.
    effort_there: np.ndarray
    effort_onward: np.ndarray
    least_effort: np.float32
    parking: np.ndarray
    parks: np.float32
    is_tiring: bool
    is_work: bool
    # The two legs whose effort weakens a zone's pull, and what a lever adds to each whatever the zone.
    # Left in, a flat charge would make near and far zones more alike, and so lengthen the trips.
    first_leg: np.ndarray
    second_leg: np.ndarray
    first_flat: np.float32
    second_flat: np.float32


@pasted
def zone_search(
    world: World,
    window: Window,
    regimes: tuple[int, int],
    activity: int,
    shortest: int,
    home: int,
    commuter: int,
    is_again: int,
) -> Search:
    """`commuter` is the person's kind where the search is for their usual place, and otherwise NONE."""
    first, second = world.layers[regimes[0], window.pace], world.layers[regimes[1], window.pace]
    matrices, origin, destination = world.matrices, window.origin, window.destination
    there, onward = matrices[first[MINUTES], origin], matrices[second[MINUTES_TO], destination]
    out, on = matrices[first[EFFORT], origin], matrices[second[EFFORT_TO], destination]
    # Schools and childminders are near home, at whichever end of the trip that is.
    from_home, before, after = matrices[first[EFFORT], home], world.column_of[origin], world.column_of[destination]
    kind, pace, flat = world.activities[activity], world.paces[window.pace], world.flat_prices
    appeal, kept_as = world.appeal[is_again, window.pace, activity], activity
    if commuter != NONE:
        appeal, kept_as = world.usual_appeal[is_again, commuter, world.group_of[home]], len(world.activities) + commuter
    return Search(
        window,
        regimes[0],
        regimes[1],
        activity,
        shortest,
        kept_as + is_again * (len(world.activities) + KINDS),
        origin == destination and (not kind.is_escort or origin == home) and window.hours_row == NONE,
        appeal,
        there,
        onward,
        np.float32(window.closes - shortest - window.leave),
        np.float32(window.back - shortest - window.opens),
        np.float32(window.back - window.leave - shortest),
        min(there[before] + onward[before], there[after] + onward[after]),
        out,
        on,
        min(out[before] + on[before], out[after] + on[after]),
        world.parking[regimes[0]],
        ONE if pace.parks else ZERO,
        pace.is_active,
        kind.is_work,
        from_home if kind.is_escort else out,
        from_home if kind.is_escort else on,
        flat[regimes[0], window.pace, 0, home if kind.is_escort else origin],
        flat[regimes[0], window.pace, 0, home] if kind.is_escort else flat[regimes[1], window.pace, 1, destination],
    )


@pasted
def _at_least(value: Any, least: np.float32) -> Any:
    return where(value > least, value, least)


@pasted
def trips_fit(search: Search, there: Any, onward: Any) -> Any:
    there, onward = rounded_down(there + HALF), rounded_down(onward + HALF)
    return (there <= search.most_there) & (onward <= search.most_onward) & (there + onward <= search.most_both)


@pasted
def fits_widest_hours(search: Search, column: Any) -> bool:
    return trips_fit(search, search.there[column], search.onward[column]) & (search.attraction[column] > ZERO)


@helper
def fits(world: World, window: Window, shortest: int, zone: int) -> bool:
    """By the zone's own hours, and the travel times of the very minutes."""
    start, end = span_at(world, window, zone)
    return end - start >= shortest


@pasted
def is_scanned(world: World, search: Search, zone: int) -> bool:
    """Whether a scan counts the zone in one of its bands."""
    is_even = search.window.hours_row == NONE
    is_near = fits_widest_hours(search, world.column_of[zone])
    return is_near and (is_even or fits(world, search.window, search.shortest, zone))


@pasted
def detour_of(search: Search, there: Any, onward: Any) -> Any:
    return _at_least((there + onward - search.no_detour) * HALF, ZERO)


@pasted
def band_at(detour: Any) -> int:
    band = 0
    for edge in BAND_EDGES[1:]:
        band += int(detour >= np.float32(edge))
    return band


@pasted
def band_of(search: Search, column: int) -> int:
    return band_at(detour_of(search, search.there[column], search.onward[column]))


@pasted
def decay(search: Search, column: Any) -> Any:
    extra = search.effort_there[column] + search.effort_onward[column] - search.least_effort
    extra = _at_least(extra, ZERO) + search.parks * search.parking[column]
    factor = ONE + extra * np.float32(0.5 / DECAY_MINUTES)
    usual = factor if search.is_work else factor * factor
    return usual * factor if search.is_tiring else usual


@pasted
def pull(search: Search, column: Any) -> Any:
    first, second = search.first_leg[column] - search.first_flat, search.second_leg[column] - search.second_flat
    first, second = _at_least(first, LEAST_LEG), _at_least(second, LEAST_LEG)
    return search.attraction[column] / (decay(search, column) * first * second)
