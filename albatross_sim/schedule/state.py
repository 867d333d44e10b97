"""The arrays that hold a chunk of households while their days are built."""

from typing import Any, NamedTuple

import numpy as np

from albatross_sim.compiled.jit import helper
from albatross_sim.compiled.lanes import LANES
from albatross_sim.survey.checks.unusable_days import MOST_TRIPS
from albatross_sim.vocabulary import LAST_MINUTE
from albatross_sim.vocabulary.vocabulary import MOST_ACTIVITIES, MOST_VEHICLE_COLUMNS

# One row of a record array inside a kernel. Numba gives it attributes that no static type describes.
Record = Any

NONE = -1
MOST_EPISODES = MOST_TRIPS + 1
MOST_BUSY_SPELLS = 8
# Higher values of a condition share the last segment, and so does NONE.
MOST_SEGMENTS = MOST_ACTIVITIES + 1
RULES, BANDS = 10, 6
# Added to every rate, so that a choice can still be made where the classifier rules out all that is left.
LEAST_RATE = 1e-9
# The zones in a block: see `blocks`.
BLOCK = LANES

# Why replay had to leave an episode out.
LOSSES = (
    "a fixed activity does not fit its opening hours or travel time",
    "a flexible activity does not fit its opening hours, travel time or vehicle",
    "a trip with other members does not fit its tour's times or vehicle",
    "the day cannot begin or end at that place",
)
FIXED_LOST, FLEXIBLE_LOST, JOINT_LOST, OVERNIGHT_LOST = range(4)

# What a place is being chosen for.
USUAL, OVERNIGHT, FIXED, FLEXIBLE = range(4)
# Which end of the day a stay away from home is at, if any. See `overnight`.
FIRST_STAY, LAST_STAY = 1, 2

# How a fixed activity follows the one before it.
VIA_HOME, STRAIGHT_ON, AFTER_BREAK = range(3)


def _integers(names: str, kind: type = np.int32) -> list[tuple[Any, ...]]:
    return [(name, kind) for name in names.split()]


def _small(names: str) -> list[tuple[Any, ...]]:
    """A chunk has room for millions of episodes."""
    return _integers(names, np.int16)


def _flags(names: str) -> list[tuple[Any, ...]]:
    return _integers(names, np.int8)


EPISODE = np.dtype(
    _small("activity zone party start end")
    # The trip that leads here. Its mode is its tour's pace until it gets one of its own.
    + _small("mode tour_mode link")
    # What the person wants. Only fixed activities and the first stop chosen for a tour wish for a start.
    + _small("wished_start duration")
    # What must hold, and the range of times that this leaves.
    + _small("shortest opens closes start_by stay_until")
    + _small("earliest_start earliest_end latest_start latest_end")
    # How many episodes of this activity were chosen before it, and its place in the diary being replayed.
    + _small("ordinal source")
    # Work at home and minding children are planned as tours of their own, which the finished day does not show.
    + _flags("at_home is_minding")
    # See `commitments`. `joint` is the number of the trip that leads here, once several members are on it.
    + _flags("is_committed is_pinned overnight")
    + _small("joint")
    # With the member who planned that trip: how many have joined it, the oldest's age, and the mode of its driver.
    + _flags("companions oldest_companion driven_in")
)

PERSON = np.dtype(
    # `works_outside` is 1 or -1 where the data says that the usual place is outside the area, or inside it.
    _integers("plans_a_day age home company usual_activity usual_zone works_outside escort_zone episodes")
    # Whether the person is the last who could mind a young child, and may have a member along whom no link shows.
    # `fellow` counts back to the last member with the same usual activity, or is 0.
    + _integers("minds has_unseen_company fellow")
    # Whether a change in attraction has moved the usual place, and from where.
    + _integers("has_moved moved_from")
    # A bit for each mode that the person may use, and the household's vehicles by pool.
    + [*_integers("modes"), ("vehicles", np.int16, (MOST_VEHICLE_COLUMNS,)), ("key", np.uint64)]
    # What a policy has settled for the person. Work lasts this percentage of its usual time; 0 is a day off.
    + _integers("market teleworks work_percent")
    # The person's diary, if it is to be followed, and why an episode of it could not be.
    + _integers("diary_first diary_end diary_usual_zone diary_works_outside lost"),
    align=True,
)

# Where a household has got to. Its members plan one after another.
PLAN = np.dtype(
    _integers("first_member end_member member market episodes")
    + _integers("day_start day_end", np.int64)
    # The row of `World.regimes` that the member travels by, the minute in it that stands for a time not yet chosen,
    # the pace of a tour whose mode is not yet chosen, and that of one which holds no vehicle.
    + _integers("travel_market any_time open_pace mixed_pace")
    # The earlier member's trip that is being considered, its place in time, and whether the member is at its origin.
    + _integers("joint trip_order is_at_origin")
    # The position of the last stop that the skeleton has come to, or 0; and the place that a fellow member has.
    + _integers("last_stop fellow_zone")
    # The current decision: its name among those of its facet, whether it ended the round, and its random numbers.
    + _integers("name is_declined")
    + [("key", np.uint64)]
    # The episode being chosen.
    + _integers("activity ordinal source link chaining position own_tour start duration party mode pace zone")
    + _integers("first_position end_position")
    # What its place is for, its end of the day, the place outside that it is tied to, and whether it seeks a new one.
    + _integers("placing overnight known_place is_leaving")
    # Where levers change attraction, a place is chosen twice: see `location`.
    + _integers("standing_zone is_again facets_back")
    # Its possible locations: the zone that each rule names, and the pull of the others by band.
    + [("rule_zones", np.int64, (RULES,)), ("band_pull", np.float64, (BANDS,))]
    + [("band_zones", np.int64, (BANDS,)), ("band_top", np.int64, (BANDS,))]
    # By pool: when the earlier members have all its vehicles.
    + [("busy_spells", np.int16, (MOST_VEHICLE_COLUMNS,))]
    + [("busy", np.int16, (MOST_VEHICLE_COLUMNS, MOST_BUSY_SPELLS, 2))],
    align=True,
)

ACTIVITY = np.dtype(
    [*_integers("opens closes shortest stream"), ("duration_edges", np.int64, (4,))]
    # The flexible activity whose turn comes next, which for home is the first; and a fixed one's alternative.
    + _integers("next_flexible alternative")
    + _integers("is_fixed is_flexible is_work is_work_or_study is_escort is_shopping is_errand is_social", np.bool_)
    + _integers("may_last_the_night", np.bool_)
)

# A tour is timed at a pace: that of one mode, or for each trip that of the quickest of several. A mode's code is
# also its pace's. `of_tour` is the pace of a tour by the mode, until its trips get modes of their own.
# `stand_in` is the mode that the model takes it for, and modes with the same one are kin. A tour keeps a mode that
# `is_held` until it is home again, as it does a vehicle. A lift is given in the vehicle of the lowest `rank`.
PACE = np.dtype(
    _small("pool group of_tour stand_in seats rank")
    + _integers("parks is_active is_open is_car is_held has_kin is_driven rides_along parks_and_rides", np.bool_)
)
OWN_VEHICLE, PUBLIC, OTHER_RIDE, ON_FOOT = range(4)

# The widest hours of any zone, and the row of `World.zone_hours`, or NONE where all zones keep the same.
OPENING = np.dtype(_integers("opens closes row"))

# A band of a round trip, once known. Zones are stored plus 1 and the top rank plus 2, so that 0 is "not yet".
KEPT_BAND = np.dtype([("pull", np.float64), *_integers("zones top")])

# As in `Assumptions`.
SHIFTING = np.dtype([(name, np.float64) for name in ("early", "late", "flexible", "shifting")])
STRETCH = np.dtype(_small("regime begins ends"))

# Kinds of matrix. Effort is generalised minutes: time plus cost. `_TO` is by destination first.
MINUTES, MINUTES_TO, EFFORT, EFFORT_TO = range(4)
# The minutes that stand for a time not yet chosen, for someone who has a car to drive and someone who has not.
ANY_TIME, ANY_TIME_WITHOUT_CAR = LAST_MINUTE + 1, LAST_MINUTE + 2

# Rows of `World.minute_shares`. A first start is the first of the skeleton, or on a tour without fixed stops.
# A later one comes after a gap in the skeleton, or is that of a flexible stop that shares its tour.
# The last two are of the stays away from home that begin and end a day. The rows for home are those of loops.
FIRST_STARTS, LATER_STARTS, ENDS, DURATIONS, MORNING_ENDS, NIGHT_STARTS = range(6)
MINUTE_KINDS = 6


class World(NamedTuple):
    """What all households share."""

    # The last pace is the quickest of the modes that are open to everybody. The one before is the same without lifts.
    paces: np.ndarray
    modes: int
    # The main mode of each of these kinds, and the one that a tour goes by if no single mode serves it.
    drive: int
    lift: int
    walk: int
    mixed: int
    # The main activity of this kind.
    escort: int
    day_start: int
    # The places outside follow this many zones wherever an array is by zone. `gateways` is as in `Outside`.
    zones: int
    gateways: np.ndarray
    # The share of people who can find a lift from outside their household.
    lift_share: float
    # By facet: how many alternatives it has; and [facet, alternative], what each mixes into a random key.
    alternatives: np.ndarray
    alternative_bits: np.ndarray
    # The fixed activity of each alternative, after home for "none".
    fixed_activities: np.ndarray
    # Zones in blocks of neighbours. What is by column, and not by zone, says so.
    column_of: np.ndarray
    zone_at: np.ndarray
    block_size: int
    # Each distinct matrix, by origin and column; and which one holds, by regime, pace and kind.
    matrices: np.ndarray
    layers: np.ndarray
    # By market and minute: the regime, with the first minute of its stretch and the first after it.
    # A last market meets no levers and no congestion.
    regimes: np.ndarray
    # Whether workplaces and schools are drawn in a person's own market, and not in that last one.
    places_move: bool
    road_km: np.ndarray
    # By layer and origin: the least and the most minutes to each block, and the most to any zone that has a way.
    block_minutes: np.ndarray
    farthest: np.ndarray
    # By row, origin, `Search.kept_as` and band; and the row or NONE, by regime there, regime back and mode.
    round_trips: np.ndarray
    round_trip_rows: np.ndarray
    # By activity and column.
    attraction: np.ndarray
    attraction_rank: np.ndarray
    # [before or after levers, pace, activity, column]: the attraction as a tour at that pace feels it. See `leanings`.
    appeal: np.ndarray
    # [before or after levers, kind of commuter, group, column]: the same for a usual place. And each home zone's group.
    usual_appeal: np.ndarray
    group_of: np.ndarray
    # By activity and rank, and by activity and zone.
    zone_of_rank: np.ndarray
    nearest_offering: np.ndarray
    # By activity and zone: what levers multiply its attraction by. And by activity: whether that is ever other than 1.
    growth: np.ndarray
    has_growth: np.ndarray
    # By zone, activity and mode. The row for home covers all activities.
    access: np.ndarray
    # By row, zone and activity; and the row, by regime out, regime back and mode.
    effort_to_reach: np.ndarray
    reach_rows: np.ndarray
    # Whether anybody meets a lever or congestion. Only then do the next three count.
    has_changes: bool
    # [market, whether the person can drive, zone, activity]: what the offer of one more episode is multiplied by.
    going_out: np.ndarray
    # [for a skeleton or a new tour, mode]: what a minute of change counts as, beside one of the usual time.
    responses: np.ndarray
    # A record of `SHIFTING`.
    shifting: np.ndarray
    # By regime and column, in generalised minutes.
    parking: np.ndarray
    # [regime, pace, from or to, zone]: the generalised minutes that levers on prices add to every such trip alike.
    flat_prices: np.ndarray
    # By zone.
    density: np.ndarray
    # By column.
    zone_keys: np.ndarray
    # By activity.
    activities: np.ndarray
    # By market and activity. Then by row and zone: its hours, and the nearest zone with the longest.
    openings: np.ndarray
    zone_hours: np.ndarray
    nearest_open: np.ndarray
    # By kind, activity and minute: the share of the survey's episodes below that minute.
    minute_shares: np.ndarray


class Chunk(NamedTuple):
    """Some households, sharing nothing with any others."""

    persons: np.ndarray
    # By person: the conditions that do not change.
    profiles: np.ndarray
    # By position in the day and then person, so that the short days, which are most, lie close together.
    episodes: np.ndarray
    # By household.
    plans: np.ndarray
    conditions: np.ndarray
    # The same memory as `conditions`, as a matrix.
    condition_table: np.ndarray
    next_facet: np.ndarray
    # The offers of the facet at which it waits for the driver.
    offered: np.ndarray
    # Room for a scan of the zones (see `bands`), and for a hybrid's units.
    lanes: np.ndarray
    block_bands: np.ndarray
    workspace: np.ndarray
    # The households under way, by the facet that they wait at; and those being served, with their draws and offers.
    queues: np.ndarray
    queue_lengths: np.ndarray
    batch: np.ndarray
    keys: np.ndarray
    races: np.ndarray
    offers: np.ndarray
    # Room for a record of the kernel's own decisions, if one is wanted, and how many rows of it are filled.
    log: np.ndarray
    logged: np.ndarray
    # By facet: the columns of the condition table that the log is to hold.
    logged_columns: np.ndarray


# The columns of `Chunk.log`. The logged conditions follow, and then the weights of the facet's alternatives.
LOG_FACET, LOG_MEMBER, LOG_CHOICE, LOG_CONDITIONS = range(4)


A_TREE, A_NEURAL = -2, -3


class Packed(NamedTuple):
    """The facets' classifiers laid end to end, reading columns of the condition table."""

    # By facet: A_TREE, A_NEURAL, the number of its hybrid, or NONE where the driver is to be asked.
    answerers: np.ndarray
    # A facet's trees run from its `first_roots` to the next facet's. Their rates multiply.
    first_roots: np.ndarray
    roots: np.ndarray
    nodes: np.ndarray
    # By node and alternative.
    rates: np.ndarray
    # A facet's sets of constants run from its `first_sets` to the next facet's. By set: the column that
    # gives the segment, and the constants by segment and alternative.
    first_sets: np.ndarray
    segment_columns: np.ndarray
    constants: np.ndarray
    # Each hybrid, and the columns that it reads.
    hybrids: tuple[Any, ...]
    hybrid_columns: tuple[np.ndarray, ...]
    # The neural networks laid end to end, with an output for each alternative. By facet: the fields of its `Span`.
    networks: Any
    spans: np.ndarray


class Turn(NamedTuple):
    """The member of a household whose day is being planned."""

    plan: Record
    person: Record
    day: np.ndarray
    conditions: Record
    chunk: Chunk


class Answer(NamedTuple):
    """What a diary says at a decision."""

    # NONE leaves the choice to a draw.
    choice: int
    # The minute or zone within the chosen class. NONE leaves it to a draw.
    detail: int
    # False where the true answer was ruled out and this one stands in for it.
    true: bool


@helper
def answer_of(choice: int, detail: int, true: bool) -> Answer:
    """The same type, whatever the widths of the fields that it was read from."""
    return Answer(np.int64(choice), np.int64(detail), true)  # type: ignore[arg-type]
