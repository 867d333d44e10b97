"""An execution in a few numbers: weighted ones for a planner, and counts of every exception."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from albatross_sim.execution import events as kinds
from albatross_sim.execution.parts import PlayedPart
from albatross_sim.execution.plans import PlannedPart
from albatross_sim.execution.stops import CLOSED, DROPPED, NO_PARKING, REACHED, STAYED_ON
from albatross_sim.survey.diaries import NO_MODE, UNSHARED
from albatross_sim.vocabulary import HOME, Vocabulary

# Those that the processes count themselves.
EXCEPTIONS = ("trips_hurried_to_end_the_day", "cars_too_heavy_for_the_zone")


def _counted_events(vocabulary: Vocabulary) -> dict[str, list[int]]:
    goes_without = [kinds.of_mode(kinds.GOES_WITHOUT, mode) for mode in range(len(vocabulary.modes))]
    return {
        "drivers_who_parked_elsewhere": [kinds.TURNS_AWAY],
        "drivers_who_took_the_car_home": [kinds.LEAVES_CAR_AT_HOME],
        "drivers_who_gave_up": [kinds.GIVES_UP],
        "drivers_who_stopped_without_a_space": [kinds.STOPS_WITHOUT_A_SPACE],
        "tours_without_their_vehicle": goes_without,
    }


def _measures(part: PlannedPart, results: np.ndarray, late_after: int) -> dict[str, np.ndarray]:
    """By planned episode."""
    planned, is_fixed, outcome = part.days.episodes, part.days.is_fixed(part.vocabulary), results["outcome"]
    is_done, lateness = (planned["activity"] != HOME) & (outcome <= STAYED_ON), results["start"] - planned["start"]
    is_late = is_fixed & (outcome == REACHED) & (lateness > late_after)
    is_shortened = is_done & (results["end"] - results["start"] < planned["end"] - planned["start"])
    # A stay for the night goes on into the next day.
    is_shortened &= ~part.days.overnight_stays()[1]
    at_home = planned["activity"] == HOME
    is_loop = at_home & np.roll(at_home, 1) & (planned["mode"] != NO_MODE)
    is_out_of_hours = is_done & ((results["start"] < results["opens"]) | (results["end"] > results["closes"]))
    is_driven = part.vocabulary.modes.array("kind")[planned["mode"]] == "drive"
    return {
        "fixed_activities": is_fixed,
        "late_at_fixed_activities": is_late,
        "minutes_late_at_fixed_activities": lateness * is_late,
        "activities_shortened": is_shortened,
        "activities_dropped": outcome > STAYED_ON,
        "dropped_for_lateness": outcome == DROPPED,
        "dropped_for_parking": outcome == NO_PARKING,
        "dropped_at_a_closed_door": outcome == CLOSED,
        "loops_dropped": is_loop & (outcome == STAYED_ON),
        "fixed_activities_shortened": is_fixed & is_shortened,
        "fixed_activities_dropped": is_fixed & (outcome > STAYED_ON),
        "visits_outside_opening_hours": is_out_of_hours,
        "joint_trips": planned["joint"] != UNSHARED,
        "joint_trips_made_apart": results["is_apart"],
        "waits_for_a_member": results["member_minutes"] > 0,
        "minutes_waiting_for_a_member": results["member_minutes"],
        "minutes_looking_for_parking": results["search_minutes"],
        "minutes_to_and_from_parked_cars": results["access_minutes"],
        "minutes_waiting_for_a_car": results["vehicle_minutes"] * is_driven,
        "minutes_waiting_for_a_bike": results["vehicle_minutes"] * ~is_driven,
        "minutes_waiting_for_opening": results["opening_minutes"],
    }


@dataclass
class Summary:
    """Takes the parts one at a time."""

    late_after: int
    _weighted: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    _counts: Counter[str] = field(default_factory=Counter)

    def add(self, part: PlayedPart, results: np.ndarray) -> None:
        planned, events = part.planned, part.events
        weight = planned.people.weight
        for name, values in _measures(planned, results, self.late_after).items():
            self._weighted[name] += float(values @ weight[planned.days.owner])
            self._counts[name] += int(values.sum())
        for name, codes in _counted_events(planned.vocabulary).items():
            persons = events["person"][np.isin(events["event"], codes)]
            self._weighted[name] += float(weight[persons].sum())
            self._counts[name] += len(persons)
        self._counts.update({name: part.counts[name] for name in EXCEPTIONS})

    def to_dict(self) -> dict[str, Any]:
        """`headline` is weighted. The other entries count simulated people."""
        # The last bits of a sum depend on the parts, and could tip a figure that lies halfway.
        totals = defaultdict(float, {name: round(total, 4) for name, total in self._weighted.items()})
        return {"headline": _headline(totals), **self._counts}


def _headline(total: dict[str, float]) -> dict[str, float]:
    late = total["late_at_fixed_activities"]
    return {
        "Late arrivals at fixed activities": round(late),
        "Mean minutes late, of those": round(total["minutes_late_at_fixed_activities"] / (late or 1), 1),
        "Activities shortened": round(total["activities_shortened"]),
        "Activities dropped": round(total["activities_dropped"]),
        "Hours waiting for a member": round(total["minutes_waiting_for_a_member"] / 60, 1),
        "Joint trips made apart": round(total["joint_trips_made_apart"]),
        "Hours waiting for a household car": round(total["minutes_waiting_for_a_car"] / 60, 1),
        "Hours looking for parking": round(total["minutes_looking_for_parking"] / 60, 1),
        "Drivers who parked in another zone": round(total["drivers_who_parked_elsewhere"]),
        "Drivers who gave up for lack of parking": round(total["drivers_who_gave_up"]),
    }
