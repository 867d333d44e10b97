"""A search's bands of detour: what each holds, and drawing a zone from one.

Neither looks at a block of zones that is out of reach or in another band, and a round trip takes its nearer
bands from the last person who made one. The results are exactly those of a scan of every zone.
"""

from typing import Any

import numpy as np

from albatross_sim.compiled.jit import helper, pasted, vectorised
from albatross_sim.hashing import scramble, uniform
from albatross_sim.schedule.draws import ZONE_STREAM, race_time, stream
from albatross_sim.schedule.location.search import (
    BAND_BOUNDS,
    ONE,
    ZERO,
    Search,
    band_at,
    detour_of,
    fits,
    fits_widest_hours,
    pull,
    trips_fit,
)
from albatross_sim.schedule.state import BANDS, BLOCK, MINUTES, MINUTES_TO, NONE, RULES, Record, World

# 2**31, with a margin for rounding.
ROUNDED_UP = 1.001 * 2**31

# Rows of `Chunk.scratch`.
DETOURS, PULLS, FIRST_BAND, LAST_BAND = range(4)


@pasted
def _layers(world: World, search: Search) -> tuple[int, int]:
    pace = search.window.pace
    return world.layers[search.regime_there, pace, MINUTES], world.layers[search.regime_on, pace, MINUTES_TO]


@pasted
def _find_blocks(world: World, search: Search, scratch: np.ndarray) -> int:
    """Note the first and last band that each block may have zones in. Returns the number of blocks."""
    first, second = _layers(world, search)
    there, onward = (
        world.block_minutes[first, search.window.origin],
        world.block_minutes[second, search.window.destination],
    )
    for block in range(there.shape[1]):
        nearest = np.float32(band_at(detour_of(search, there[0, block], onward[0, block])))
        scratch[FIRST_BAND, block] = (
            nearest if trips_fit(search, there[0, block], onward[0, block]) else np.float32(BANDS)
        )
        scratch[LAST_BAND, block] = band_at(detour_of(search, there[1, block], onward[1, block]))
    return there.shape[1]


@pasted
def _scan_block(world: World, search: Search, scratch: np.ndarray, block: int) -> None:
    """Note each zone's detour, or -1 if it is out of reach, and its pull."""
    detours, pulls, first = scratch[DETOURS], scratch[PULLS], np.uint64(block * BLOCK)
    for place in range(world.block_size):
        column = first + np.uint64(place)
        extra = detour_of(search, search.there[column], search.onward[column])
        detours[place] = extra if fits_widest_hours(search, column) else -ONE
        pulls[place] = pull(search, column)
    for place in range(0 if search.window.hours_row == NONE else BLOCK):
        if not fits(world, search.window, search.shortest, world.zone_at[block * BLOCK + place]):
            detours[place] = -ONE


@vectorised
def _sum_band(detours: np.ndarray, pulls: np.ndarray, ranks: np.ndarray, band: int) -> tuple[Any, Any, Any]:
    low, high = BAND_BOUNDS[band], BAND_BOUNDS[band + 1]
    total, count, top = ZERO, np.int32(0), np.int32(NONE)
    for place in range(len(ranks)):
        inside, zone_pull, rank = (detours[place] >= low) & (detours[place] < high), pulls[place], ranks[place]
        total += zone_pull if inside else ZERO
        count = np.int32(count + inside)
        top = max(top, rank if inside else np.int32(NONE))
    return total, count, top


@pasted
def _whole_bands(world: World, search: Search) -> int:
    """How many bands, from the nearest, have all their zones in reach however little time there is."""
    first, second = _layers(world, search)
    if trips_fit(search, world.farthest[first, search.window.origin], world.farthest[second, search.window.origin]):
        return BANDS
    # Rounding adds a minute at most.
    most = min(search.most_there, search.most_onward, search.most_both) - np.float32(2)
    return band_at(detour_of(search, most, ZERO))


@helper
def survey_bands(world: World, plan: Record, search: Search, scratch: np.ndarray) -> None:
    """Leave in the plan each band's pull, its number of zones, and its top rank in attraction or -1."""
    window = search.window
    row = world.round_trip_rows[search.regime_there, search.regime_on, window.pace] if search.is_round_trip else NONE
    known, whole = 0, 0 if row == NONE else _whole_bands(world, search)
    kept = world.round_trips[max(row, 0), window.origin, search.kept_as]
    for band in range(BANDS):
        # Threads share these. All would write the same, and each field shows for itself whether it is written.
        total, count, top = kept[band].pull, kept[band].zones - 1, kept[band].top - 2
        if not (band == known < whole and count >= 0 and top >= NONE and (total > 0) == (count > 0)):
            total, count, top, known = ZERO, 0, NONE, known - 1
        plan.band_pull[band], plan.band_zones[band], plan.band_top[band], known = total, count, top, known + 1
    if known == BANDS:
        return
    ranks = world.attraction_rank[search.activity]
    for block in range(_find_blocks(world, search, scratch)):
        first, last = max(int(scratch[FIRST_BAND, block]), known), int(scratch[LAST_BAND, block])
        if first <= last:
            _scan_block(world, search, scratch, block)
        for band in range(first, last + 1):
            total, count, top = _sum_band(
                scratch[DETOURS], scratch[PULLS], ranks[block * BLOCK : (block + 1) * BLOCK], band
            )
            plan.band_pull[band] += total
            plan.band_zones[band] += count
            plan.band_top[band] = max(plan.band_top[band], top)
    for band in range(known, whole):
        kept[band].pull, kept[band].zones, kept[band].top = (
            plan.band_pull[band],
            plan.band_zones[band] + 1,
            plan.band_top[band] + 2,
        )


@helper
def rule_naming(plan: Record, zone: int) -> int:
    for rule in range(RULES):
        if plan.rule_zones[rule] == zone:
            return rule
    return NONE


@helper
def share_bands(
    world: World, plan: Record, search: Search, scratch: np.ndarray, shares: np.ndarray, totals: np.ndarray
) -> None:
    """Add each band's share to the totals of its zones that no rule names, by pull. It uses up `plan.band_pull`."""
    detours, pulls = scratch[DETOURS], scratch[PULLS]
    ranks = world.attraction_rank[search.activity, :BLOCK]
    for band in range(BANDS):
        plan.band_pull[band] = 0
    blocks = _find_blocks(world, search, scratch)
    for is_summed in range(2):
        for block in range(blocks):
            first, last = int(scratch[FIRST_BAND, block]), int(scratch[LAST_BAND, block])
            if first > last:
                continue
            _scan_block(world, search, scratch, block)
            for rule in range(RULES):
                place = world.column_of[plan.rule_zones[rule]] - block * BLOCK
                if plan.rule_zones[rule] != NONE and 0 <= place < BLOCK:
                    detours[place] = -ONE
            if not is_summed:
                for band in range(first, last + 1):
                    plan.band_pull[band] += _sum_band(detours, pulls, ranks, band)[0]
                continue
            for band in range(first, last + 1):
                low, high = BAND_BOUNDS[band], BAND_BOUNDS[band + 1]
                factor = shares[band] / plan.band_pull[band] if plan.band_pull[band] > 0 else 0.0
                for place in range(world.block_size):
                    inside = (detours[place] >= low) & (detours[place] < high)
                    totals[np.uint64(block * BLOCK + place)] += factor * (pulls[place] if inside else ZERO)


@pasted
def _may_win(world: World, scratch: np.ndarray, block: int, band: int, key: int, best: float) -> bool:
    """Whether a zone of a scanned block might beat a time, judging by the leading bits of its luck alone."""
    detours, pulls, low, high = scratch[DETOURS], scratch[PULLS], BAND_BOUNDS[band], BAND_BOUNDS[band + 1]
    keys, first, limit, hopefuls = world.zone_keys, np.uint64(block * BLOCK), np.float32(best * ROUNDED_UP), np.int32(0)
    for place in range(world.block_size):
        bad_luck = np.float32(np.int32(~scramble(key ^ keys[first + np.uint64(place)]) >> np.uint64(33)))
        inside = (detours[place] >= low) & (detours[place] < high)
        hopefuls = np.int32(hopefuls + (inside & (bad_luck <= limit * pulls[place])))
    return bool(hopefuls > 0)


@helper
def draw_zone(world: World, plan: Record, search: Search, scratch: np.ndarray, band: int) -> int:
    """A zone of the band that no rule names, by pull, or NONE. Each zone runs its own race."""
    detours, pulls, low, high = scratch[DETOURS], scratch[PULLS], BAND_BOUNDS[band], BAND_BOUNDS[band + 1]
    key, winner, best, zone_keys = stream(plan.key, ZONE_STREAM), NONE, np.inf, world.zone_keys
    for block in range(_find_blocks(world, search, scratch)):
        if not scratch[FIRST_BAND, block] <= band <= scratch[LAST_BAND, block]:
            continue
        _scan_block(world, search, scratch, block)
        for place in range(BLOCK if _may_win(world, scratch, block, band, key, best) else 0):
            zone_pull = pulls[place] * np.float32((detours[place] >= low) & (detours[place] < high))
            zone_key = scramble(key ^ zone_keys[np.uint64(block * BLOCK + place)])
            # -log(u) is at least 1 - u, which spares most zones the logarithm.
            if 1 - uniform(zone_key) < best * zone_pull:
                time, zone = race_time(zone_key, zone_pull), world.zone_at[block * BLOCK + place]
                if (
                    time < best
                    and rule_naming(plan, zone) == NONE
                    and fits(world, search.window, search.shortest, zone)
                ):
                    winner, best = zone, time
    return winner
