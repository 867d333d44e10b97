"""Every facet, by stage, in the order in which a day meets them.

A stage goes round once for each of its subjects, such as a fixed activity or a trip. A round asks the stage's facets
from top to bottom, passing over those that are not due. To add a facet, write its `Steps` and give it a row here.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import Literal, NamedTuple

from albatross_sim.region.outside import RING_EDGES_KM
from albatross_sim.schedule.conditions import CHAININGS, CONTEXT, DAY, LINKS, NIGHTS, PROFILE, YES_NO
from albatross_sim.schedule.facets import (
    chaining,
    duration,
    fixed_selection,
    fixed_timing,
    going_on,
    joint_stop,
    joint_trip,
    leaving,
    location,
    loop,
    minding,
    overnight_stay,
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
Terms = Literal["modes", "activities", "fixed activities"]
USUAL_PLACE, JOINT_TRIPS = "usual place", "joint trips"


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
    # Whether a model that has learned nothing about it always takes the first alternative, and not any on offer.
    is_optional: bool = False
    # Whether a diary shows its answer only where every member of the household has one.
    needs_every_diary: bool = False
    # Whether a sound survey may have few cases of it, or none.
    is_rare: bool = False


class Stage(NamedTuple):
    name: str
    next_round: Callable[[World, Turn, bool], bool]
    rows: list[Row]
    # Whether an observed skeleton takes its answers from the diary.
    is_of_skeleton: bool = False
    # As for a row.
    is_rare: bool = False


def _periods(edges: list[int]) -> tuple[str, ...]:
    inner = [f"{clock(low)}-{clock(high)}" for low, high in pairwise(edges[1:-1])]
    return (f"before {clock(edges[1])}", *inner, f"from {clock(edges[-2])}")


def _lengths(lower_edges: list[int], unit: str = "min") -> tuple[str, ...]:
    return (*(f"{low}-{high} {unit}" for low, high in pairwise(lower_edges)), f"{lower_edges[-1]} {unit} or more")


def _and(conditions: tuple[str, ...], names: str) -> tuple[str, ...]:
    return (*conditions, *names.split())


RULES, BANDS = location.RULE_NAMES, _lengths(list(BAND_EDGES))
FIXED_STARTS, STARTS = _periods(fixed_timing.START_EDGES.tolist()), _periods(start_time.PERIOD_EDGES.tolist())
GAPS, LENGTHS = _lengths(fixed_timing.GAP_EDGES[:-1].tolist()), _lengths(fixed_timing.DURATION_EDGES[:-1].tolist())

LEAVING, ARRIVING = _periods(overnight_stay.LEAVING_EDGES.tolist()), _periods(overnight_stay.ARRIVING_EDGES.tolist())
RINGS = _lengths(list(RING_EDGES_KM), "km")

# What a member knows of the others once the joint trips are settled.
SETTING = (*PROFILE, *CONTEXT, "unknown_earlier")
PULLS = "home_zone_pull mean_detour"


def _outside(place: str, stream: int, conditions: tuple[str, ...]) -> list[Row]:
    """The two facets that come before a place's rule and band, which are known only then."""
    unknown = (*PULLS.split(), "age_gap", "usual_place_km")
    known = _and(tuple(name for name in conditions if name not in unknown), "usual_place_km gateway_km tie_outside")
    return [
        Row(f"{place}_outside", stream, "Is it outside the area?", leaving.ALTERNATIVES, known, leaving.STEPS,
            ("activity", "tie_outside"), "pull", is_optional=True, is_rare=True),
        Row(f"{place}_ring", stream + 1, "How far away is it?", RINGS, known, leaving.RING, feels_travel="pull",
            is_rare=True),
    ]  # fmt: skip


USUAL = _and(tuple(PROFILE), f"activity age_gap usual_place_km {PULLS}")
NIGHT = _and((*PROFILE, "commute_km"), "first_stay their_activity")
NIGHT_PLACE = _and(NIGHT, f"activity usual_place_km {PULLS}")
NIGHT_TIME = _and(NIGHT, "activity at_usual_place km_from_home")
THEIR_TRIP = _and(
    (*PROFILE, *CONTEXT),
    "first_stay joint_trips their_age age_gap previous_activity next_activity mode party start km duration need "
    "purpose rest_of_tour vehicle came_with companions oldest_on_trip at_usual_place own_activity since_joint_trip "
    "outside",
)
JOINED = _and(
    ("age", "life_stage", "occupation"),
    "their_age age_gap own_mode mode start duration at_usual_place oldest_on_trip own_activity since_joint_trip",
)
JOINT_PLACE = _and(JOINED, "their_activity")
JOINT_STOP = _and(tuple(PROFILE), "activity came_together start room at_usual_place mode")
SPELL = _and(tuple(PROFILE), "others_at_work joint_trips minding_minutes their_age start now duration")
SKELETON = _and(
    (*SETTING, *NIGHTS),
    "work_stops escort_stops fixed_stops tours work_minutes first_departure now previous_activity "
    "previous_duration previous_link previous_at_usual_place previous_km_from_home joint_trips minding_minutes "
    "previous_joint joint_mode next_commitment until until_commitment outside",
)
NEXT_FIXED = _and(SKELETON, "activity ordinal")
FIXED_PLACE = _and(NEXT_FIXED, f"link usual_place_km {PULLS}")
FIXED_TIME = _and(NEXT_FIXED, "link at_usual_place km_from_home")
WORK_TOUR = _and(
    (*SETTING, *NIGHTS),
    "tours work_minutes activity start tour_stops tour_escorts tour_minutes previous_tour_mode km "
    "km_within longest_leg_km km_from_home destination_access destination_density "
    "minutes_by_{mode} joint_mode lifts_wanted outside",
)
WHOLE_DAY = (*SETTING, *NIGHTS, *DAY)
NEXT_FLEXIBLE = _and(WHOLE_DAY, "activity ordinal joint_alike free_share access_by_{walk}")
SLOT = _and(
    NEXT_FLEXIBLE,
    "chaining start room previous_activity next_activity previous_party next_party tour_mode "
    "previous_tour_mode tour_stops tour_minutes outside",
)
TIMED = _and(SLOT, "party duration spare")
NEW_TOUR = _and(
    NEXT_FLEXIBLE, "start room previous_tour_mode party unknown_members duration spare lifts_wanted access_by_{mode}"
)
PLACE = _and(
    TIMED, f"km origin_access destination_access origin_density destination_density previous_km_from_home {PULLS}"
)
ON_TOUR = _and(
    SETTING,
    "tour_mode joint_mode tour_stops tour_escorts tour_minutes previous_activity next_activity start km outside",
)
TRIP = _and(
    ON_TOUR,
    "party unknown_members previous_mode trips_left trips_to_vehicle tour_mode_used origin_access destination_access "
    "minutes_by_{walk}",
)
FIXED_STOP = _and(ON_TOUR, "activity ordinal duration previous_party mode next_mode")
JOINT_PLACE_SEGMENTS = ("their_activity", "own_mode", "life_stage")
PARTY_SEGMENTS = ("activity", "previous_activity", "life_stage")

# fmt: off
STAGES = (
    Stage(USUAL_PLACE, rounds.usual_place, [
        *_outside("usual_place", 30, USUAL),
        Row("usual_place_rule", 0, "Where is the usual place of work or study?", RULES, USUAL, location.RULE,
            feels_travel="pull"),
        Row("usual_place_band", 1, "How far is the usual place?", BANDS, USUAL, location.BAND,
            feels_travel="pull"),
    ], is_of_skeleton=True),
    Stage("first stay", rounds.first_stay, [
        Row("first_stay_shared", 36, "Does the day begin with a member who is away?", YES_NO,
            _and(NIGHT, "their_age age_gap km_from_home"), overnight_stay.SHARING, ("their_activity",),
            is_optional=True),
        Row("first_stay", 37, "At which activity does the day begin?", "activities", NIGHT, overnight_stay.ACTIVITY,
            ("their_activity", "occupation", "day"), is_optional=True),
        *_outside("first_stay", 38, NIGHT_PLACE),
        Row("first_stay_rule", 40, "Where is it?", RULES, NIGHT_PLACE, location.RULE, feels_travel="pull"),
        Row("first_stay_band", 41, "How far is it?", BANDS, NIGHT_PLACE, location.BAND, feels_travel="pull"),
        Row("first_stay_end", 42, "When does it end?", LEAVING, NIGHT_TIME, overnight_stay.TIME),
    ], is_of_skeleton=True, is_rare=True),
    Stage(JOINT_TRIPS, rounds.earlier_trip, [
        Row("joint_trip", 20, "Make this trip with an earlier member?", joint_trip.ROLES, THEIR_TRIP, joint_trip.STEPS,
            ("outside", "rest_of_tour", "came_with", "mode", "life_stage", "purpose", "vehicle", "companions", "need"),
            is_optional=True, needs_every_diary=True),
        Row("joint_staying", 21, "Stay there until they leave?", YES_NO, JOINED, joint_stop.STAYING, ("own_activity",)),
        Row("joint_meeting", 22, "What to do where they set out?", "activities", JOINT_PLACE, joint_stop.MEETING,
            JOINT_PLACE_SEGMENTS),
        Row("joint_arrival", 23, "What to do where they arrive?", "activities", JOINT_PLACE, joint_stop.ARRIVAL,
            JOINT_PLACE_SEGMENTS),
    ], is_of_skeleton=True),
    Stage("last stay", rounds.last_stay, [
        Row("last_stay", 43, "At which activity does the day end?", "activities", _and(NIGHT, "joint_trips"),
            overnight_stay.ACTIVITY, ("first_stay", "their_activity", "occupation", "day"), is_optional=True),
        *_outside("last_stay", 44, NIGHT_PLACE),
        Row("last_stay_rule", 46, "Where is it?", RULES, NIGHT_PLACE, location.RULE, feels_travel="pull"),
        Row("last_stay_band", 47, "How far is it?", BANDS, NIGHT_PLACE, location.BAND, feels_travel="pull"),
        Row("last_stay_start", 48, "When does it start?", ARRIVING, NIGHT_TIME, overnight_stay.TIME),
    ], is_of_skeleton=True, is_rare=True),
    Stage("joint stops", rounds.joint_stop, [
        Row("joint_duration", 24, "How long does this stop last?", LENGTHS, JOINT_STOP, joint_stop.DURATION),
    ], is_of_skeleton=True),
    Stage("children at home", rounds.spell_alone, [
        Row("minding", 25, "Stay at home with the children?", YES_NO, SPELL, minding.STEPS, ("occupation",),
            is_optional=True, needs_every_diary=True),
    ], is_of_skeleton=True),
    Stage("skeleton", rounds.fixed_activity, [
        Row("fixed_selection", 2, "Which fixed activity comes next?", "fixed activities",
            SKELETON, fixed_selection.SELECTION,
            ("previous_activity", "occupation", "cars", "workplace", "life_stage", "toddlers", "day")),
        Row("joint_link", 26, "How does the next joint stop follow?", LINKS, _and(SKELETON, "spare km next_mode"),
            going_on.LINK, ("previous_activity", "next_mode", "outside", "life_stage")),
        Row("fixed_link", 3, "How does it follow the last one?", LINKS, NEXT_FIXED, fixed_selection.LINK,
            ("activity", "joint_mode", "outside", "life_stage")),
        *_outside("fixed_location", 32, FIXED_PLACE),
        Row("fixed_location_rule", 4, "Where is it?", RULES, FIXED_PLACE, location.RULE, feels_travel="pull"),
        Row("fixed_location_band", 5, "How far out of the way is it?", BANDS, FIXED_PLACE, location.BAND,
            feels_travel="pull"),
        Row("fixed_start", 6, "When does it start?", FIXED_STARTS, FIXED_TIME, fixed_timing.START),
        Row("fixed_gap", 7, "How long a gap comes first?", GAPS, FIXED_TIME, fixed_timing.GAP),
        Row("fixed_lasting", 27, "Does it last until the next joint stop?", YES_NO,
            _and(FIXED_TIME, "start room next_mode"), going_on.LASTING, ("activity", "next_mode")),
        Row("fixed_duration", 8, "How long does it last?", LENGTHS, _and(FIXED_TIME, "start"), fixed_timing.DURATION),
    ], is_of_skeleton=True),
    Stage("tours of the skeleton", rounds.skeleton_tour, [
        Row("work_mode", 9, "Which mode for this tour of the skeleton?", "modes", WORK_TOUR, tour_mode.OF_SKELETON,
            ("home_density_class", "density_class", "activity", "outside", "km_class", "life_stage", "other_driver"),
            "logit"),
    ]),
    Stage("flexible episodes", rounds.flexible_episode, [
        Row("selection", 10, "One more episode of this activity?", YES_NO, NEXT_FLEXIBLE,
            selection.STEPS, ("activity", "occupation", "cars", "life_stage", "day")),
        Row("chaining", 11, "Does it join a tour?", CHAININGS, NEXT_FLEXIBLE, chaining.STEPS,
            ("activity", "stops_outside", "life_stage")),
        Row("start_time", 12, "When does it start?", STARTS, _and(NEXT_FLEXIBLE, "chaining"), start_time.STEPS,
            ("activity", "occupation")),
        Row("party", 13, "Who with?", PARTIES, SLOT, party.OF_FLEXIBLE, PARTY_SEGMENTS, needs_every_diary=True),
        Row("duration", 14, "How long does it last?", ("short", "average", "long"), _and(SLOT, "party"),
            duration.STEPS),
        Row("other_mode", 15, "Which mode for this new tour?", "modes", NEW_TOUR, tour_mode.OF_NEW_TOUR,
            ("home_density_class", "activity", "life_stage", "other_driver"), "logit"),
        *_outside("location", 34, PLACE),
        Row("location_rule", 16, "Where is it?", RULES, PLACE, location.RULE, ("activity", "chaining", "tour_mode"),
            "pull"),
        Row("location_band", 17, "How far out of the way is it?", BANDS, PLACE, location.BAND,
            ("activity", "tour_mode"), "pull"),
    ]),
    Stage("trips", rounds.trip, [
        Row("trip_mode", 18, "Which mode for this trip?", "modes", TRIP, trip_mode.STEPS,
            ("tour_mode", "outside", "km_class", "life_stage", "other_driver")),
    ]),
    Stage("fixed stops", rounds.fixed_stop, [
        Row("fixed_party", 19, "Who is this fixed stop made with?", PARTIES, FIXED_STOP, party.OF_FIXED,
            PARTY_SEGMENTS, needs_every_diary=True),
    ]),
    Stage("other times", rounds.shifting, []),
    Stage("loops", rounds.loop, [
        Row("loop", 49, "One more trip from home to home, and when?", ("no", *STARTS),
            _and(tuple(PROFILE), "ordinal free_share"), loop.SELECTION, ("ordinal",), is_optional=True),
        Row("loop_mode", 50, "Which mode for this loop?", "modes", _and(tuple(PROFILE), "start"), loop.MODE,
            ("licence",)),
    ], is_rare=True),
)
# fmt: on

ROWS = tuple(row for stage in STAGES for row in stage.rows)
FACET_NAMES = tuple(row.name for row in ROWS)
# A facet's position in `ROWS`, by its name.
NUMBER = {name: number for number, name in enumerate(FACET_NAMES)}
# The facets that choose a tour's mode.
MODE_FACETS = tuple(row.name for row in ROWS if row.feels_travel == "logit")
