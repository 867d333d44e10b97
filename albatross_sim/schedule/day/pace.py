"""The pace at which a person's tours are timed until they get their modes."""

from albatross_sim.compiled.jit import helper
from albatross_sim.schedule.day.timetable import skim
from albatross_sim.schedule.day.vehicles import usable_spell
from albatross_sim.schedule.state import MINUTES, NONE, WITHOUT_VEHICLE, Turn, World
from albatross_sim.vocabulary import BIKE, CAR, DAY_END, DAY_START, HOME

# A vehicle sets the pace where it takes less than this share of the time. A lift is about as quick as driving.
CLEARLY_QUICKER = 0.75


@helper
def _slowest_need(world: World, turn: Turn, pace: int) -> float:
    """The minutes to the farthest of the usual place and the nearest zones that offer each activity."""
    plan, person, _, _ = turn
    regime, slowest = world.regimes[plan.travel_market, plan.any_time].regime, 0.0
    for activity in range(len(world.activities)):
        zone = person.usual_zone if activity == HOME else world.nearest_offering[activity, person.home]
        if zone != NONE:
            slowest = max(slowest, skim(world, MINUTES, regime, pace, person.home, zone))
    return slowest


@helper
def travel_in(world: World, turn: Turn, market: int) -> None:
    """Have the member meet a market's travel times, at a pace that is sure to be open to them.

    That is the quickest of a lift, transit and walking for each trip, or else a vehicle that they have all day.
    """
    plan, person, _, _ = turn
    plan.travel_market, plan.open_pace = market, WITHOUT_VEHICLE
    to_beat = CLEARLY_QUICKER * _slowest_need(world, turn, plan.open_pace)
    for mode in (CAR, BIKE):
        begins, ends = usable_spell(plan, person, mode, DAY_START)
        if begins == DAY_START and ends == DAY_END:
            minutes = _slowest_need(world, turn, mode)
            if minutes < to_beat:
                plan.open_pace, to_beat = mode, minutes
