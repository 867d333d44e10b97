"""The zones that a stop can reach, by how far out of the way they lie and how strongly they pull."""

from typing import Any, NamedTuple

import numpy as np

from albatross_sim.hashing import scramble, uniform
from albatross_sim.jit import helper
from albatross_sim.schedule.draws import ZONE_STREAM, race_time, stream
from albatross_sim.schedule.slots import Window
from albatross_sim.schedule.state import BANDS, NONE, RULES, Record, World
from albatross_sim.schedule.timetable import whole_minutes
from albatross_sim.vocabulary import WORK

# A zone's detour is half the extra minutes that it takes over a stop at either end of the slot.
BAND_EDGES = (0, 2, 5, 10, 20, 35)
BAND_OF_MINUTE = np.searchsorted(BAND_EDGES, np.arange(BAND_EDGES[-1] + 1), side="right") - 1

# Pull is attraction over the minutes there, the minutes onward and (1 + detour / this), the last squared
# for all but work. It only has to be roughly right, because the classifiers correct it band by band.
DECAY_MINUTES = np.float32(6)


class Search(NamedTuple):
    attraction: np.ndarray
    # Minutes to each zone and on from it, and the most that each and both may take.
    there: np.ndarray
    onward: np.ndarray
    most_there: int
    most_onward: int
    most_both: int
    no_detour: float
    is_work: bool


@helper
def zone_search(world: World, window: Window, activity: int, shortest: int) -> Search:
    there, onward = (
        world.minutes[window.mode, window.origin],
        world.minutes_to[window.mode, window.destination],
    )
    no_detour = min(
        there[window.origin] + onward[window.origin], there[window.destination] + onward[window.destination]
    )
    most_there, most_onward = window.closes - shortest - window.leave, window.back - shortest - window.opens
    most_both = window.back - window.leave - shortest
    return Search(
        world.attraction[activity], there, onward, most_there, most_onward, most_both, no_detour, activity == WORK
    )


@helper
def is_in_reach(search: Search, zone: int) -> bool:
    there, onward = whole_minutes(search.there[zone]), whole_minutes(search.onward[zone])
    fits = (there <= search.most_there) & (onward <= search.most_onward) & (there + onward <= search.most_both)
    return fits & (search.attraction[zone] > 0)


@helper
def detour(search: Search, zone: int) -> Any:
    return max((search.there[zone] + search.onward[zone] - search.no_detour) * np.float32(0.5), np.float32(0))


@helper
def band_of(search: Search, zone: int) -> int:
    return BAND_OF_MINUTE[np.uint64(min(detour(search, zone), np.float32(BAND_EDGES[-1])))]


@helper
def pull(search: Search, zone: int) -> float:
    decay = np.float32(1) + detour(search, zone) * (np.float32(1) / DECAY_MINUTES)
    decay *= np.float32(1) if search.is_work else decay
    return search.attraction[zone] / (decay * search.there[zone] * search.onward[zone])


@helper
def survey_bands(search: Search, plan: Record) -> None:
    """Leave in the plan each band's pull, its number of zones and its most attractive zone."""
    for band in range(BANDS):
        plan.band_pull[band], plan.band_zones[band] = 0, 0
        plan.band_top[band], plan.band_top_size[band] = NONE, 0
    for zone in range(len(search.there)):
        if is_in_reach(search, zone):
            band = band_of(search, zone)
            plan.band_pull[band] += pull(search, zone)
            plan.band_zones[band] += 1
            if search.attraction[zone] > plan.band_top_size[band]:
                plan.band_top[band], plan.band_top_size[band] = zone, search.attraction[zone]


@helper
def rule_naming(plan: Record, zone: int) -> int:
    for rule in range(RULES):
        if plan.rule_zones[rule] == zone:
            return rule
    return NONE


@helper
def draw_zone(world: World, search: Search, plan: Record, band: int) -> int:
    """A zone of the band that no rule names, by pull. Each zone runs its own race."""
    key, winner, best = stream(plan.key, ZONE_STREAM), NONE, np.inf
    for zone in range(len(search.there)):
        if band_of(search, zone) == band:
            zone_key, weight = scramble(key ^ world.zone_keys[zone]), pull(search, zone)
            # -log(u) is at least 1 - u, which spares most zones the logarithm.
            if 1 - uniform(zone_key) < best * weight and is_in_reach(search, zone):
                time = race_time(zone_key, weight)
                if time < best and rule_naming(plan, zone) == NONE:
                    winner, best = zone, time
    return winner
