"""Where in the area an activity takes place: by a rule, or else in a band of detour and then by pull.

The usual place of work or study, nights away, the fixed activities and the flexible ones all choose in this way,
each with classifiers of their own.

Where a lever changes attraction, the place is first chosen as in the base, and then again with the lever and other
luck. The second stands only if it owes itself to added attraction, or the first to some that is gone. That gives each
zone its due, and moves nobody between two zones that the lever leaves alone.
"""

import numpy as np

from albatross_sim.compiled.jit import helper
from albatross_sim.hashing import uniform
from albatross_sim.region.affinities import commuter_kind
from albatross_sim.schedule.day.slots import likely_regimes, proven_span, squeezed
from albatross_sim.schedule.draws import stream
from albatross_sim.schedule.facets.placing import settle, usual_zone, window_of, zone_in
from albatross_sim.schedule.facets.steps import Steps
from albatross_sim.schedule.location.bands import draw_zone, rule_naming, share_bands, survey_bands
from albatross_sim.schedule.location.search import (
    BAND_EDGES,
    Search,
    band_of,
    decay,
    fits,
    is_scanned,
    pull,
    zone_search,
)
from albatross_sim.schedule.state import BANDS, NONE, RULES, USUAL, Answer, Turn, World, answer_of

RULE_NAMES = (
    "usual place",
    "nearest to home",
    "least detour, by the stop before",
    "least detour, by the stop after",
    "visited earlier",
    *(f"most attractive within {minutes} min" for minutes in BAND_EDGES[2:5]),
    "most attractive in reach",
    "other",
)
USUAL_PLACE, NEAREST_HOME, BY_STOP_BEFORE, BY_STOP_AFTER, VISITED, TOP_5, TOP_10, TOP_20, TOP, OTHER = range(RULES)
RULE_ENDING_AT_BAND = np.array([NONE, TOP_5, TOP_10, TOP_20, NONE, TOP])
BAND_MINUTES = np.array(BAND_EDGES, dtype=np.float64)

ADDED_STREAM, GONE_STREAM = 103, 104
# Rounding must not take a band that still has zones down to no pull at all.
LEAST_PULL = 1e-12
# The scan may find no zone at all.
LEAST_TOTAL, LARGEST_SHARE = 1e-30, 1e6


@helper
def _search(world: World, turn: Turn) -> Search:
    plan, person, day = turn.plan, turn.person, turn.day
    shortest, regimes = squeezed(world, plan.activity, plan.duration), likely_regimes(world, plan, day)
    commuter = commuter_kind(world.activities[plan.activity].is_work, person.age) if plan.placing == USUAL else NONE
    return zone_search(
        world, window_of(world, turn), regimes, plan.activity, shortest, person.home, commuter, plan.is_again
    )


@helper
def _is_open_to(world: World, turn: Turn, search: Search, zone: int) -> bool:
    """A person's own workplace or school is there whatever the zones' table says, unless a lever shuts it."""
    activity, usual = turn.plan.activity, turn.person.usual_activity
    is_own = zone == turn.person.usual_zone and (
        activity == usual or (usual == NONE and world.activities[activity].is_work_or_study)
    )
    is_there = search.attraction[world.column_of[zone]] > 0 or (is_own and world.growth[activity, zone] > 0)
    return zone < world.zones and is_there and fits(world, search.window, search.shortest, zone)


@helper
def _visited_zone(turn: Turn) -> int:
    """The last zone where the person did the same today, other than the one that they are leaving."""
    plan, day = turn.plan, turn.day
    for k in range(plan.position - 1, 0, -1):
        if day[k].activity == plan.activity and day[k].zone != day[plan.position].zone:
            return day[k].zone
    return NONE


@helper
def _name_zones(world: World, turn: Turn) -> None:
    plan, person, day = turn.plan, turn.person, turn.day
    nearest = world.nearest_offering[plan.activity]
    plan.rule_zones[USUAL_PLACE] = usual_zone(world, turn)
    plan.rule_zones[NEAREST_HOME] = nearest[person.home]
    plan.rule_zones[BY_STOP_BEFORE] = nearest[day[plan.position].zone]
    plan.rule_zones[BY_STOP_AFTER] = nearest[day[plan.position + 1 - plan.own_tour].zone]
    plan.rule_zones[VISITED] = _visited_zone(turn)
    plan.rule_zones[OTHER] = NONE
    top = NONE
    for band in range(BANDS):
        top = max(top, plan.band_top[band])
        if RULE_ENDING_AT_BAND[band] != NONE:
            plan.rule_zones[RULE_ENDING_AT_BAND[band]] = NONE if top == NONE else world.zone_of_rank[plan.activity, top]


@helper
def describe_rule(world: World, turn: Turn, offer: np.ndarray) -> None:
    plan, x = turn.plan, turn.conditions
    search = _search(world, turn)
    survey_bands(world, plan, search, turn.chunk)
    _name_zones(world, turn)
    total, minutes = LEAST_TOTAL, 0.0
    for band in range(BANDS):
        total += plan.band_pull[band]
        minutes += plan.band_pull[band] * BAND_MINUTES[band]
    usual = plan.rule_zones[USUAL_PLACE]
    x.usual_place_km = NONE if usual == NONE else world.road_km[turn.person.home, usual]
    x.activity, x.mean_detour = plan.activity, minutes / total
    x.age_gap = abs(turn.person.age - turn.chunk.persons[plan.member - turn.person.fellow].age)
    x.home_zone_pull = min(pull(search, world.column_of[plan.rule_zones[NEAREST_HOME]]) / total, LARGEST_SHARE)
    is_named = False
    for rule in range(OTHER):
        zone = plan.rule_zones[rule]
        # A zone belongs to the first rule that names it.
        if zone == NONE or rule_naming(plan, zone) != rule or not _is_open_to(world, turn, search, zone):
            plan.rule_zones[rule] = NONE
            continue
        column = world.column_of[zone]
        if rule == USUAL_PLACE or rule == VISITED:
            # People go to work however far it is, but leave a distant school to the school bus.
            habit = 1 if world.activities[plan.activity].is_work_or_study else 1 / decay(search, column)
            offer[rule] = habit * (1 - plan.is_again)
        else:
            offer[rule] = min(max(pull(search, column) / total, LEAST_PULL), 1)
        is_named |= offer[rule] > 0
        if is_scanned(world, search, zone):
            band = band_of(search, column)
            plan.band_pull[band] -= pull(search, column)
            plan.band_zones[band] -= 1
    for band in range(BANDS):
        plan.band_pull[band] = max(plan.band_pull[band] / total, LEAST_PULL) if plan.band_zones[band] else 0
        offer[OTHER] += plan.band_pull[band]
    if offer[OTHER] == 0 and not is_named:
        # The draw will find nothing, and fall back on the zone that is sure to fit.
        offer[OTHER] = plan.band_pull[0] = 1


@helper
def describe_band(world: World, turn: Turn, offer: np.ndarray) -> None:
    for band in range(BANDS):
        offer[band] = turn.plan.band_pull[band]


@helper
def _drawn_zone(world: World, turn: Turn, band: int) -> int:
    search = _search(world, turn)
    zone = draw_zone(world, turn.plan, search, turn.chunk, band)
    if zone == NONE:
        _, _, zone = proven_span(world, search.window, turn.plan.activity)
    return zone


@helper
def _observed(world: World, turn: Turn, zone: int, is_band: bool) -> Answer:
    if zone == NONE or zone >= world.zones:
        return answer_of(NONE, NONE, True)
    search, rule = _search(world, turn), rule_naming(turn.plan, zone)
    if rule != NONE and not is_band:
        return answer_of(rule, NONE, True)
    if not (is_scanned(world, search, zone) and fits(world, search.window, search.shortest, zone)):
        # The rule that came before has already counted this one.
        return answer_of(NONE, NONE, is_band)
    return answer_of(band_of(search, world.column_of[zone]), zone, True) if is_band else answer_of(OTHER, NONE, True)


@helper
def _has_no_zone(world: World, turn: Turn) -> bool:
    return bool(turn.plan.zone == NONE)


@helper
def _conclude(world: World, turn: Turn, facets_asked: int, is_habit: bool) -> None:
    plan, growth = turn.plan, world.growth[turn.plan.activity]
    first = plan.standing_zone if plan.is_again else plan.zone
    if plan.is_again:
        is_added = uniform(stream(plan.key, ADDED_STREAM)) * growth[plan.zone] > 1
        is_gone = uniform(stream(plan.key, GONE_STREAM)) > growth[plan.standing_zone]
        plan.zone, plan.is_again = plan.zone if is_added or is_gone else plan.standing_zone, 0
    elif world.has_growth[plan.activity] and not (is_habit and growth[plan.zone] > 0):
        plan.standing_zone, plan.zone, plan.is_again, plan.facets_back = plan.zone, NONE, 1, facets_asked
        return
    if plan.placing == USUAL:
        # Whoever shares a fellow member's place moves with them.
        plan.zone = turn.chunk.persons[plan.member - turn.person.fellow].usual_zone if is_habit else plan.zone
        turn.person.has_moved, turn.person.moved_from = plan.zone != first, first
    settle(world, turn)


@helper
def apply_rule(world: World, turn: Turn, rule: int, detail: int) -> bool:
    turn.plan.zone = turn.plan.rule_zones[rule]
    if rule != OTHER:
        _conclude(world, turn, 1, rule == USUAL_PLACE or rule == VISITED)
    return True


@helper
def apply_band(world: World, turn: Turn, band: int, zone: int) -> bool:
    turn.plan.zone = _drawn_zone(world, turn, band) if zone == NONE else zone
    _conclude(world, turn, 2, False)
    return True


@helper
def share_out(world: World, turn: Turn, shares: np.ndarray, totals: np.ndarray) -> None:
    """After `describe_rule`: add its part of the shares to each column's total. The bands' follow the rules'."""
    plan = turn.plan
    share_bands(world, plan, _search(world, turn), turn.chunk, shares[OTHER:], totals)
    for rule in range(OTHER):
        if plan.rule_zones[rule] != NONE:
            totals[world.column_of[plan.rule_zones[rule]]] += shares[rule]


@helper
def observe_rule(world: World, turn: Turn, diary: np.ndarray, offer: np.ndarray) -> Answer:
    return _observed(world, turn, zone_in(turn, diary), False)


@helper
def observe_band(world: World, turn: Turn, diary: np.ndarray, offer: np.ndarray) -> Answer:
    return _observed(world, turn, zone_in(turn, diary), True)


RULE = Steps(describe_rule, apply_rule, observe_rule, _has_no_zone)
BAND = Steps(describe_band, apply_band, observe_band, _has_no_zone)
