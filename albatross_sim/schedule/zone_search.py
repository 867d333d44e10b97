"""The zones that a stop can reach, by how far out of the way they lie and how strongly they pull."""

from typing import Any, NamedTuple

import numpy as np

from albatross_sim.hashing import scramble, uniform
from albatross_sim.jit import helper, vectorised
from albatross_sim.schedule.draws import ZONE_STREAM, race_time, stream
from albatross_sim.schedule.slots import Window, span_at
from albatross_sim.schedule.state import EFFORT, EFFORT_TO, MINUTES, MINUTES_TO, NONE, RULES, Record, World
from albatross_sim.vocabulary import CAR, ESCORT, WORK

# A zone's detour is half the extra minutes that it takes over a stop at either end of the slot.
BAND_EDGES = (0, 2, 5, 10, 20, 35)
BAND_BOUNDS = np.array([*BAND_EDGES, np.inf], np.float32)

# The scan over all zones stays in 32-bit floats, of which the processor takes eight at a time.
ZERO, HALF, ONE = np.float32(0), np.float32(0.5), np.float32(1)

# Pull is attraction over the generalised minutes there, those onward and (1 + their detour / this), the last
# squared for all but work. It only has to be roughly right, because the classifiers correct it band by band.
DECAY_MINUTES = 9


class Search(NamedTuple):
    window: Window
    shortest: int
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
    # The two legs whose effort weakens a zone's pull.
    first_leg: np.ndarray
    second_leg: np.ndarray
    is_work: bool


@helper
def zone_search(world: World, window: Window, activity: int, shortest: int, home: int) -> Search:
    first, second = world.layers[window.regime_there, window.mode], world.layers[window.regime_on, window.mode]
    there, onward = (
        world.matrices[first[MINUTES], window.origin],
        world.matrices[second[MINUTES_TO], window.destination],
    )
    out, on = world.matrices[first[EFFORT], window.origin], world.matrices[second[EFFORT_TO], window.destination]
    # Schools and childminders are near home, at whichever end of the trip that is.
    from_home = world.matrices[first[EFFORT], home]
    return Search(
        window,
        shortest,
        world.attraction[activity],
        there,
        onward,
        np.float32(window.closes - shortest - window.leave),
        np.float32(window.back - shortest - window.opens),
        np.float32(window.back - window.leave - shortest),
        min(there[window.origin] + onward[window.origin], there[window.destination] + onward[window.destination]),
        out,
        on,
        min(out[window.origin] + on[window.origin], out[window.destination] + on[window.destination]),
        world.parking[window.regime_there],
        ONE if window.mode == CAR else ZERO,
        from_home if activity == ESCORT else out,
        from_home if activity == ESCORT else on,
        activity == WORK,
    )


@helper
def _fits_widest_hours(search: Search, zone: int) -> bool:
    there, onward = np.floor(search.there[zone] + HALF), np.floor(search.onward[zone] + HALF)
    fits = (there <= search.most_there) & (onward <= search.most_onward) & (there + onward <= search.most_both)
    return fits & (search.attraction[zone] > ZERO)


@helper
def _fits_own_hours(world: World, search: Search, zone: int) -> bool:
    start, end = span_at(world, search.window, zone)
    return end - start >= search.shortest


@helper
def is_in_reach(world: World, search: Search, zone: int) -> bool:
    return _fits_widest_hours(search, zone) and _fits_own_hours(world, search, zone)


@helper
def detour(search: Search, zone: int) -> Any:
    minutes = (search.there[zone] + search.onward[zone] - search.no_detour) * HALF
    return minutes if minutes > ZERO else ZERO


@helper
def band_of(search: Search, zone: int) -> int:
    band = 0
    while detour(search, zone) >= BAND_BOUNDS[band + 1]:
        band += 1
    return band


@helper
def decay(search: Search, zone: int) -> Any:
    extra = search.effort_there[zone] + search.effort_onward[zone] - search.least_effort
    extra = (extra if extra > ZERO else ZERO) + search.parks * search.parking[zone]
    factor = ONE + extra * np.float32(0.5 / DECAY_MINUTES)
    return factor * (ONE if search.is_work else factor)


@helper
def pull(search: Search, zone: int) -> Any:
    return search.attraction[zone] / (decay(search, zone) * search.first_leg[zone] * search.second_leg[zone])


@vectorised
def _sum_band(minutes: np.ndarray, pulls: np.ndarray, ranks: np.ndarray, band: int) -> tuple[Any, Any, Any]:
    low, high = BAND_BOUNDS[band], BAND_BOUNDS[band + 1]
    total, count, top = ZERO, np.int32(0), np.int32(NONE)
    for zone in range(len(minutes)):
        inside, zone_pull, rank = (minutes[zone] >= low) & (minutes[zone] < high), pulls[zone], ranks[zone]
        total += zone_pull if inside else ZERO
        count = np.int32(count + inside)
        top = max(top, rank if inside else np.int32(NONE))
    return total, count, top


@helper
def scan_zones(world: World, search: Search, scratch: np.ndarray) -> None:
    """Fill row 0 with each zone's detour, or -1 if it is out of reach, and row 1 with its pull."""
    minutes, pulls = scratch[0], scratch[1]
    for zone in range(len(minutes)):
        extra = detour(search, zone)
        minutes[zone] = extra if _fits_widest_hours(search, zone) else -ONE
        pulls[zone] = pull(search, zone)
    for zone in range(0 if search.window.hours_row == NONE else len(minutes)):
        minutes[zone] = minutes[zone] if _fits_own_hours(world, search, zone) else -ONE


@helper
def survey_band(world: World, plan: Record, scratch: np.ndarray, band: int) -> int:
    """Leave a scanned band's pull and number of zones in the plan. Returns its top rank in attraction, or -1."""
    total, count, top = _sum_band(scratch[0], scratch[1], world.attraction_rank[plan.activity], band)
    plan.band_pull[band], plan.band_zones[band] = total, count
    return int(top)


@helper
def rule_naming(plan: Record, zone: int) -> int:
    for rule in range(RULES):
        if plan.rule_zones[rule] == zone:
            return rule
    return NONE


@helper
def draw_zone(world: World, plan: Record, scratch: np.ndarray, band: int) -> int:
    """A scanned zone of the band that no rule names, by pull. Each zone runs its own race."""
    minutes, pulls, low, high = scratch[0], scratch[1], BAND_BOUNDS[band], BAND_BOUNDS[band + 1]
    key, winner, best = stream(plan.key, ZONE_STREAM), NONE, np.inf
    for zone in range(len(minutes)):
        if (minutes[zone] >= low) & (minutes[zone] < high):
            zone_key = scramble(key ^ world.zone_keys[zone])
            # -log(u) is at least 1 - u, which spares most zones the logarithm.
            if 1 - uniform(zone_key) < best * pulls[zone]:
                time = race_time(zone_key, pulls[zone])
                if time < best and rule_naming(plan, zone) == NONE:
                    winner, best = zone, time
    return winner
