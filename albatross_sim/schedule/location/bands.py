"""A search's bands of detour: what each holds, and drawing a zone from one.

Neither looks at a block of zones that is out of reach or in another band, and a round trip takes its nearer
bands from the last person who made one. The results are exactly those of a scan of every zone.
"""

from typing import Any

import numpy as np

from albatross_sim.compiled.jit import helper, pasted
from albatross_sim.compiled.lanes import count_of, fetch_ahead, greatest, row_of, run_at, set_row, total, where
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
from albatross_sim.schedule.state import BANDS, BLOCK, MINUTES, MINUTES_TO, NONE, RULES, Chunk, Record, World

# 2**31, with a margin for rounding.
ROUNDED_UP = 1.001 * 2**31

# With thousands of zones, a scan would otherwise spend most of its time waiting for memory.
BLOCKS_AHEAD = 6

# Rows of `Chunk.lanes`. Each band has a row for its pulls, and one for its top ranks.
DETOURS, PULLS, SUMS, TOPS = 0, 1, 2, 2 + BANDS
# Rows of `Chunk.block_bands`.
FIRST_BAND, LAST_BAND = range(2)


@pasted
def _layers(world: World, search: Search) -> tuple[int, int]:
    pace = search.window.pace
    return world.layers[search.regime_there, pace, MINUTES], world.layers[search.regime_on, pace, MINUTES_TO]


@pasted
def _find_blocks(world: World, search: Search, bands: np.ndarray) -> int:
    """Note the first and last band that each block may have zones in. Returns the number of blocks."""
    first, second = _layers(world, search)
    there, onward = (
        world.block_minutes[first, search.window.origin],
        world.block_minutes[second, search.window.destination],
    )
    for block in range(there.shape[1]):
        nearest = np.float32(band_at(detour_of(search, there[0, block], onward[0, block])))
        bands[FIRST_BAND, block] = (
            nearest if trips_fit(search, there[0, block], onward[0, block]) else np.float32(BANDS)
        )
        bands[LAST_BAND, block] = band_at(detour_of(search, there[1, block], onward[1, block]))
    return there.shape[1]


@helper
def _rule_out_closed(world: World, search: Search, detours: np.ndarray, block: int) -> None:
    for place in range(BLOCK):
        if not fits(world, search.window, search.shortest, world.zone_at[block * BLOCK + place]):
            detours[place] = -ONE


@pasted
def _scan_block(world: World, search: Search, lanes: np.ndarray, block: int) -> None:
    """Note each zone's detour, or -1 if it is out of reach, and its pull."""
    columns, later = run_at(block), run_at(block + BLOCKS_AHEAD)
    fetch_ahead(search.there, later)
    fetch_ahead(search.onward, later)
    fetch_ahead(search.effort_there, later)
    fetch_ahead(search.effort_onward, later)
    detours = detour_of(search, search.there[columns], search.onward[columns])
    set_row(lanes, DETOURS, where(fits_widest_hours(search, columns), detours, -ONE))
    set_row(lanes, PULLS, pull(search, columns))
    if search.window.hours_row != NONE:
        _rule_out_closed(world, search, lanes[DETOURS], block)


@pasted
def _in_band(lanes: np.ndarray, band: int) -> Any:
    detours, at = row_of(lanes, DETOURS), np.uint64(band)
    return (detours >= BAND_BOUNDS[at]) & (detours < BAND_BOUNDS[at + np.uint64(1)])


@pasted
def _pulls_in(lanes: np.ndarray, band: int) -> Any:
    return where(_in_band(lanes, band), row_of(lanes, PULLS), ZERO)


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
def survey_bands(world: World, plan: Record, search: Search, chunk: Chunk) -> None:
    """Leave in the plan each band's pull, its number of zones, and its top rank in attraction or -1."""
    window = search.window
    row = world.round_trip_rows[search.regime_there, search.regime_on, window.pace] if search.is_round_trip else NONE
    known, whole = 0, 0 if row == NONE else _whole_bands(world, search)
    kept = world.round_trips[max(row, 0), window.origin, search.kept_as]
    for band in range(BANDS):
        # Threads share these. All would write the same, and each field shows for itself whether it is written.
        summed, count, top = kept[band].pull, kept[band].zones - 1, kept[band].top - 2
        if not (band == known < whole and count >= 0 and top >= NONE and (summed > 0) == (count > 0)):
            summed, count, top, known = ZERO, 0, NONE, known - 1
        plan.band_pull[band], plan.band_zones[band], plan.band_top[band], known = summed, count, top, known + 1
    if known == BANDS:
        return
    ranks, lanes, bands = world.attraction_rank[search.activity], chunk.lanes, chunk.block_bands
    for band in range(BANDS):
        set_row(lanes, SUMS + band, ZERO)
        set_row(lanes, TOPS + band, -ONE)
    for block in range(_find_blocks(world, search, bands)):
        first, last = max(int(bands[FIRST_BAND, block]), known), int(bands[LAST_BAND, block])
        if first <= last:
            _scan_block(world, search, lanes, block)
        for band in range(first, last + 1):
            inside, rank, tops = _in_band(lanes, band), ranks[run_at(block)], row_of(lanes, TOPS + band)
            set_row(lanes, SUMS + band, row_of(lanes, SUMS + band) + _pulls_in(lanes, band))
            set_row(lanes, TOPS + band, where(inside & (rank > tops), rank, tops))
            plan.band_zones[np.uint64(band)] += count_of(inside)
    for band in range(known, BANDS):
        plan.band_pull[band], plan.band_top[band] = (
            total(row_of(lanes, SUMS + band)),
            greatest(row_of(lanes, TOPS + band)),
        )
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
    world: World, plan: Record, search: Search, chunk: Chunk, shares: np.ndarray, totals: np.ndarray
) -> None:
    """Add each band's share to the totals of its zones that no rule names, by pull. It uses up `plan.band_pull`."""
    lanes, bands = chunk.lanes, chunk.block_bands
    for band in range(BANDS):
        plan.band_pull[band] = 0
    blocks = _find_blocks(world, search, bands)
    for is_summed in range(2):
        for block in range(blocks):
            first, last = int(bands[FIRST_BAND, block]), int(bands[LAST_BAND, block])
            if first > last:
                continue
            _scan_block(world, search, lanes, block)
            for rule in range(RULES):
                place = world.column_of[max(plan.rule_zones[rule], 0)] - block * BLOCK
                if plan.rule_zones[rule] != NONE and 0 <= place < BLOCK:
                    lanes[DETOURS, place] = -ONE
            for band in range(first, last + 1):
                if not is_summed:
                    plan.band_pull[band] += total(_pulls_in(lanes, band))
                elif plan.band_pull[band] > 0:
                    set_row(lanes, SUMS, _pulls_in(lanes, band))
                    for place in range(world.block_size):
                        totals[np.uint64(block * BLOCK + place)] += (
                            shares[band] / plan.band_pull[band] * lanes[SUMS, place]
                        )


@pasted
def _may_win(world: World, pulls: np.ndarray, block: int, key: int, best: float) -> bool:
    """Whether a zone of a block might beat a time, judging by the leading bits of its luck alone."""
    keys, first, limit, hopefuls = world.zone_keys, np.uint64(block * BLOCK), np.float32(best * ROUNDED_UP), np.int32(0)
    for place in range(world.block_size):
        bad_luck = np.float32(np.int32(~scramble(key ^ keys[first + np.uint64(place)]) >> np.uint64(33)))
        hopefuls = np.int32(hopefuls + (bad_luck < limit * pulls[place]))
    return bool(hopefuls > 0)


@helper
def draw_zone(world: World, plan: Record, search: Search, chunk: Chunk, band: int) -> int:
    """A zone of the band that no rule names, by pull, or NONE. Each zone runs its own race."""
    lanes, bands, pulls = chunk.lanes, chunk.block_bands, chunk.lanes[PULLS]
    key, winner, best, zone_keys = stream(plan.key, ZONE_STREAM), NONE, np.inf, world.zone_keys
    for block in range(_find_blocks(world, search, bands)):
        if not bands[FIRST_BAND, block] <= band <= bands[LAST_BAND, block]:
            continue
        _scan_block(world, search, lanes, block)
        set_row(lanes, PULLS, _pulls_in(lanes, band))
        for place in range(BLOCK if _may_win(world, pulls, block, key, best) else 0):
            zone_key = scramble(key ^ zone_keys[np.uint64(block * BLOCK + place)])
            # -log(u) is at least 1 - u, which spares most zones the logarithm.
            if 1 - uniform(zone_key) < best * pulls[place]:
                time, zone = race_time(zone_key, pulls[place]), world.zone_at[block * BLOCK + place]
                if (
                    time < best
                    and rule_naming(plan, zone) == NONE
                    and fits(world, search.window, search.shortest, zone)
                ):
                    winner, best = zone, time
    return winner
