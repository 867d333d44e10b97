"""The household's cars and bikes. A tour holds its vehicle from leaving home until it is back."""

import numpy as np

from albatross_sim.compiled.jit import helper
from albatross_sim.schedule.day.timetable import home_after
from albatross_sim.schedule.state import MOST_BUSY_SPELLS, Record
from albatross_sim.vocabulary import BIKE, CAR, DAY_END, DAY_START


@helper
def is_vehicle(mode: int) -> bool:
    return mode == CAR or mode == BIKE


@helper
def _holders(persons: np.ndarray, episodes: np.ndarray, plan: Record, mode: int, minute: int) -> tuple[int, int]:
    """How many earlier members are out with such a vehicle at a minute, and when the first is back."""
    holders, first_back = 0, DAY_END
    for member in range(plan.first_member, plan.member):
        day, home = episodes[:, member], 0
        while home < persons[member].episodes - 1:
            back = home_after(day, home)
            if day[back].tour_mode == mode and day[home].end <= minute < day[back].start:
                holders, first_back = holders + 1, min(first_back, day[back].start)
            home = back
    return holders, first_back


@helper
def find_busy_spells(persons: np.ndarray, episodes: np.ndarray, plan: Record) -> None:
    """Note when the members who have planned leave no car, or no bike, for the one who plans now."""
    person = persons[plan.member]
    plan.busy_spells[0] = plan.busy_spells[1] = 0
    for member in range(plan.first_member, plan.member):
        day, home = episodes[:, member], 0
        while home < persons[member].episodes - 1:
            mode, leaves = day[home + 1].tour_mode, day[home].end
            home = home_after(day, home)
            if not is_vehicle(mode):
                continue
            holders, first_back = _holders(persons, episodes, plan, mode, leaves)
            if holders < (person.cars if mode == CAR else person.bikes):
                continue
            kind = int(mode == BIKE)
            spell = plan.busy_spells[kind]
            if spell == MOST_BUSY_SPELLS:
                # Stretching the last spell over this one errs on the safe side.
                spell -= 1
                leaves = min(leaves, plan.busy[kind, spell, 0])
                first_back = max(first_back, plan.busy[kind, spell, 1])
            plan.busy[kind, spell, 0], plan.busy[kind, spell, 1] = leaves, first_back
            plan.busy_spells[kind] = spell + 1


@helper
def usable_spell(plan: Record, person: Record, mode: int, minute: int) -> tuple[int, int]:
    """The spell around a minute in which the person can use a mode. It runs backwards if there is none."""
    begins, ends = DAY_START, DAY_END
    if not is_vehicle(mode):
        return begins, ends
    if (person.cars * person.licence if mode == CAR else person.bikes) == 0:
        return DAY_END, DAY_START
    kind = int(mode == BIKE)
    for spell in range(plan.busy_spells[kind]):
        taken, returned = plan.busy[kind, spell, 0], plan.busy[kind, spell, 1]
        if returned <= minute:
            begins = max(begins, returned)
        elif taken > minute:
            ends = min(ends, taken)
        else:
            return DAY_END, DAY_START
    return begins, ends


@helper
def hold_vehicle(day: np.ndarray, home: int, back: int, begins: int, ends: int) -> None:
    """Keep the tour between two stays at home inside its vehicle's spell, whatever is added later."""
    day[home].stay_until = max(day[home].stay_until, begins)
    day[back].start_by = min(day[back].start_by, ends)
