"""Each facet's name, its alternatives and the conditions that its classifier is shown."""

from dataclasses import dataclass
from itertools import pairwise

from albatross_sim.schedule.conditions import CHAININGS, CONTEXT, DAY, LINKS, PROFILE, YES_NO
from albatross_sim.schedule.facets import fixed_timing, location, start_time
from albatross_sim.schedule.location.search import BAND_EDGES
from albatross_sim.vocabulary import FIXED_ACTIVITIES, MODES, PARTIES, clock


@dataclass(frozen=True)
class Facet:
    name: str
    question: str
    alternatives: tuple[str, ...]
    conditions: tuple[str, ...]
    # The conditions for each value of which the facet has constants of its own. New ones go at the end.
    segments: tuple[str, ...] = ("activity",)


def _periods(edges: list[int]) -> tuple[str, ...]:
    inner = [f"{clock(low)}-{clock(high)}" for low, high in pairwise(edges[1:-1])]
    return (f"before {clock(edges[1])}", *inner, f"from {clock(edges[-2])}")


def _lengths(lower_edges: list[int]) -> tuple[str, ...]:
    return (*(f"{low}-{high} min" for low, high in pairwise(lower_edges)), f"{lower_edges[-1]} min or more")


def _and(conditions: tuple[str, ...], names: str) -> tuple[str, ...]:
    return (*conditions, *names.split())


RULES, BANDS = location.RULE_NAMES, _lengths(list(BAND_EDGES))
GROUPS = ("occupation", "cars")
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
    "car_minutes transit_minutes bike_minutes walk_minutes",
)
WHOLE_DAY = (*PROFILE, *CONTEXT, *DAY)
NEXT_FLEXIBLE = _and(WHOLE_DAY, "activity ordinal free_share walk_access")
SLOT = _and(
    NEXT_FLEXIBLE,
    "chaining start room previous_activity next_activity previous_party next_party tour_mode "
    "previous_tour_mode tour_stops tour_minutes",
)
TIMED = _and(SLOT, "party duration spare")
NEW_TOUR = _and(
    NEXT_FLEXIBLE, "start room previous_tour_mode party duration spare car_access transit_access bike_access"
)
PLACE = _and(
    TIMED, f"km origin_access destination_access origin_density destination_density previous_km_from_home {PULLS}"
)
ON_TOUR = _and(
    (*PROFILE, *CONTEXT),
    "tour_mode tour_stops tour_escorts tour_minutes previous_activity next_activity start km",
)
TRIP = _and(
    ON_TOUR,
    "party previous_mode trips_left trips_to_vehicle tour_mode_used origin_access destination_access walk_minutes",
)
FIXED_STOP = _and(ON_TOUR, "activity ordinal duration previous_party mode next_mode")

# In the order of `ids`.
FACETS = (
    Facet("usual_place_rule", "Where is the usual place of work or study?", RULES, USUAL),
    Facet("usual_place_band", "How far is the usual place?", BANDS, USUAL),
    Facet(
        "fixed_selection",
        "Which fixed activity comes next?",
        ("none", *FIXED_ACTIVITIES),
        SKELETON,
        ("previous_activity", *GROUPS, "workplace"),
    ),
    Facet("fixed_link", "How does it follow the last one?", LINKS, NEXT_FIXED),
    Facet("fixed_location_rule", "Where is it?", RULES, FIXED_PLACE),
    Facet("fixed_location_band", "How far out of the way is it?", BANDS, FIXED_PLACE),
    Facet("fixed_start", "When does it start?", _periods(fixed_timing.START_EDGES.tolist()), FIXED_TIME),
    Facet("fixed_gap", "How long a gap comes first?", _lengths(fixed_timing.GAP_EDGES[:-1].tolist()), FIXED_TIME),
    Facet(
        "fixed_duration",
        "How long does it last?",
        _lengths(fixed_timing.DURATION_EDGES[:-1].tolist()),
        _and(FIXED_TIME, "start"),
    ),
    Facet("work_mode", "Which mode for this tour of the skeleton?", MODES, WORK_TOUR, ("activity", "km_class")),
    Facet("selection", "One more episode of this activity?", YES_NO, NEXT_FLEXIBLE, ("activity", *GROUPS)),
    Facet("chaining", "Does it join a tour?", CHAININGS, NEXT_FLEXIBLE),
    Facet(
        "start_time",
        "When does it start?",
        _periods(start_time.PERIOD_EDGES.tolist()),
        _and(NEXT_FLEXIBLE, "chaining"),
    ),
    Facet("party", "Who with?", PARTIES, SLOT),
    Facet("duration", "How long does it last?", ("short", "average", "long"), _and(SLOT, "party")),
    Facet("other_mode", "Which mode for this new tour?", MODES, NEW_TOUR),
    Facet("location_rule", "Where is it?", RULES, PLACE, ("activity", "tour_mode")),
    Facet("location_band", "How far out of the way is it?", BANDS, PLACE, ("activity", "tour_mode")),
    Facet("trip_mode", "Which mode for this trip?", MODES, TRIP, ("tour_mode", "km_class")),
    Facet("fixed_party", "Who is this fixed stop made with?", PARTIES, FIXED_STOP),
)
FACET_NAMES = tuple(facet.name for facet in FACETS)
