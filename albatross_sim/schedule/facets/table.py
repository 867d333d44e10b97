"""Every facet, by stage, in the order in which a day meets them.

A stage goes round once for each of its subjects, such as a fixed activity or a trip. A round asks the stage's facets
from top to bottom, passing over those that are not due. To add a facet, write its `Steps` and give it a row here.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import Literal, NamedTuple

from albatross_sim.schedule.conditions import CHAININGS, CONTEXT, DAY, LINKS, PROFILE, YES_NO
from albatross_sim.schedule.facets import (
    chaining,
    duration,
    fixed_selection,
    fixed_timing,
    location,
    party,
    rounds,
    selection,
    start_time,
    tour_mode,
    trip_mode,
)
from albatross_sim.schedule.facets.steps import Steps
from albatross_sim.schedule.location.search import BAND_EDGES
from albatross_sim.schedule.state import Turn, World
from albatross_sim.vocabulary import PARTIES, clock

# Alternatives that the vocabulary supplies. The fixed activities come after the alternative "none".
Terms = Literal["modes", "fixed activities"]
USUAL_PLACE, SKELETON_STAGE = "usual place", "skeleton"


class Row(NamedTuple):
    name: str
    # Names its random numbers. It must differ from every other row's, and never change.
    stream: int
    question: str
    alternatives: tuple[str, ...] | Terms
    # What its classifier is shown. `{mode}` stands for each mode but lifts, and `{walk}` for walking.
    conditions: tuple[str, ...]
    steps: Steps
    # The conditions for each value of which the facet has constants of its own.
    segments: tuple[str, ...] = ("activity",)
    # How the default learner lets it answer to time and cost: by a logit term, or by the zones' pull alone.
    feels_travel: Literal["logit", "pull"] | None = None


class Stage(NamedTuple):
    name: str
    next_round: Callable[[World, Turn, bool], bool]
    rows: list[Row]


def _periods(edges: list[int]) -> tuple[str, ...]:
    inner = [f"{clock(low)}-{clock(high)}" for low, high in pairwise(edges[1:-1])]
    return (f"before {clock(edges[1])}", *inner, f"from {clock(edges[-2])}")


def _lengths(lower_edges: list[int]) -> tuple[str, ...]:
    return (*(f"{low}-{high} min" for low, high in pairwise(lower_edges)), f"{lower_edges[-1]} min or more")


def _and(conditions: tuple[str, ...], names: str) -> tuple[str, ...]:
    return (*conditions, *names.split())


RULES, BANDS = location.RULE_NAMES, _lengths(list(BAND_EDGES))
FIXED_STARTS, STARTS = _periods(fixed_timing.START_EDGES.tolist()), _periods(start_time.PERIOD_EDGES.tolist())
GAPS, LENGTHS = _lengths(fixed_timing.GAP_EDGES[:-1].tolist()), _lengths(fixed_timing.DURATION_EDGES[:-1].tolist())

PULLS = "home_zone_pull mean_detour"

USUAL = _and(tuple(PROFILE), f"activity {PULLS}")
SKELETON = _and(
    (*PROFILE, *CONTEXT),
    "work_stops escort_stops fixed_stops tours work_minutes first_departure now previous_activity "
    "previous_duration previous_link previous_at_usual_place previous_km_from_home",
)
NEXT_FIXED = _and(SKELETON, "activity ordinal")
FIXED_PLACE = _and(NEXT_FIXED, f"link usual_place_km {PULLS}")
FIXED_TIME = _and(NEXT_FIXED, "link at_usual_place km_from_home")
WORK_TOUR = _and(
    (*PROFILE, *CONTEXT),
    "tours work_minutes activity start tour_stops tour_escorts tour_minutes previous_tour_mode km "
    "longest_leg_km km_from_home destination_access destination_density "
    "minutes_by_{mode}",
)
WHOLE_DAY = (*PROFILE, *CONTEXT, *DAY)
NEXT_FLEXIBLE = _and(WHOLE_DAY, "activity ordinal free_share access_by_{walk}")
SLOT = _and(
    NEXT_FLEXIBLE,
    "chaining start room previous_activity next_activity previous_party next_party tour_mode "
    "previous_tour_mode tour_stops tour_minutes",
)
TIMED = _and(SLOT, "party duration spare")
NEW_TOUR = _and(NEXT_FLEXIBLE, "start room previous_tour_mode party duration spare access_by_{mode}")
PLACE = _and(
    TIMED, f"km origin_access destination_access origin_density destination_density previous_km_from_home {PULLS}"
)
ON_TOUR = _and(
    (*PROFILE, *CONTEXT),
    "tour_mode tour_stops tour_escorts tour_minutes previous_activity next_activity start km",
)
TRIP = _and(
    ON_TOUR,
    "party previous_mode trips_left trips_to_vehicle tour_mode_used origin_access destination_access minutes_by_{walk}",
)
FIXED_STOP = _and(ON_TOUR, "activity ordinal duration previous_party mode next_mode")

# fmt: off
STAGES = (
    Stage(USUAL_PLACE, rounds.usual_place, [
        Row("usual_place_rule", 0, "Where is the usual place of work or study?", RULES, USUAL, location.USUAL_RULE,
            feels_travel="pull"),
        Row("usual_place_band", 1, "How far is the usual place?", BANDS, USUAL, location.USUAL_BAND,
            feels_travel="pull"),
    ]),
    Stage(SKELETON_STAGE, rounds.fixed_activity, [
        Row("fixed_selection", 2, "Which fixed activity comes next?", "fixed activities", SKELETON,
            fixed_selection.SELECTION, ("previous_activity", "occupation", "cars", "workplace")),
        Row("fixed_link", 3, "How does it follow the last one?", LINKS, NEXT_FIXED, fixed_selection.LINK),
        Row("fixed_location_rule", 4, "Where is it?", RULES, FIXED_PLACE, location.FIXED_RULE, feels_travel="pull"),
        Row("fixed_location_band", 5, "How far out of the way is it?", BANDS, FIXED_PLACE, location.FIXED_BAND,
            feels_travel="pull"),
        Row("fixed_start", 6, "When does it start?", FIXED_STARTS, FIXED_TIME, fixed_timing.START),
        Row("fixed_gap", 7, "How long a gap comes first?", GAPS, FIXED_TIME, fixed_timing.GAP),
        Row("fixed_duration", 8, "How long does it last?", LENGTHS, _and(FIXED_TIME, "start"), fixed_timing.DURATION),
    ]),
    Stage("tours of the skeleton", rounds.skeleton_tour, [
        Row("work_mode", 9, "Which mode for this tour of the skeleton?", "modes", WORK_TOUR, tour_mode.OF_SKELETON,
            ("activity", "km_class"), "logit"),
    ]),
    Stage("flexible episodes", rounds.flexible_episode, [
        Row("selection", 10, "One more episode of this activity?", YES_NO, NEXT_FLEXIBLE, selection.STEPS,
            ("activity", "occupation", "cars")),
        Row("chaining", 11, "Does it join a tour?", CHAININGS, NEXT_FLEXIBLE, chaining.STEPS),
        Row("start_time", 12, "When does it start?", STARTS, _and(NEXT_FLEXIBLE, "chaining"), start_time.STEPS),
        Row("party", 13, "Who with?", PARTIES, SLOT, party.OF_FLEXIBLE),
        Row("duration", 14, "How long does it last?", ("short", "average", "long"), _and(SLOT, "party"),
            duration.STEPS),
        Row("other_mode", 15, "Which mode for this new tour?", "modes", NEW_TOUR, tour_mode.OF_NEW_TOUR,
            feels_travel="logit"),
        Row("location_rule", 16, "Where is it?", RULES, PLACE, location.FLEXIBLE_RULE, ("activity", "tour_mode"),
            "pull"),
        Row("location_band", 17, "How far out of the way is it?", BANDS, PLACE, location.FLEXIBLE_BAND,
            ("activity", "tour_mode"), "pull"),
    ]),
    Stage("trips", rounds.trip, [
        Row("trip_mode", 18, "Which mode for this trip?", "modes", TRIP, trip_mode.STEPS, ("tour_mode", "km_class")),
    ]),
    Stage("fixed stops", rounds.fixed_stop, [
        Row("fixed_party", 19, "Who is this fixed stop made with?", PARTIES, FIXED_STOP, party.OF_FIXED),
    ]),
)
# fmt: on

ROWS = tuple(row for stage in STAGES for row in stage.rows)
FACET_NAMES = tuple(row.name for row in ROWS)
# A facet's position in `ROWS`, by its name.
NUMBER = {name: number for number, name in enumerate(FACET_NAMES)}
# The facets that choose a tour's mode.
MODE_FACETS = tuple(row.name for row in ROWS if row.feels_travel == "logit")
