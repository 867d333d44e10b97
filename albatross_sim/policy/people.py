"""Levers on people: who they are for, who joins the region, and what they settle for each person."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from albatross_sim.hashing import seeded_uniforms
from albatross_sim.policy.files import Policy
from albatross_sim.policy.levers import (
    WORKING_DAYS,
    CarOwnership,
    GroupLever,
    NewHouseholds,
    OpeningHours,
    ResidentLever,
    Telework,
    TravelLever,
    WorkingWeek,
)
from albatross_sim.policy.selection import area_of, group_of
from albatross_sim.schedule.population import Population
from albatross_sim.survey.data import Region, codes
from albatross_sim.survey.diaries import home_zones
from albatross_sim.survey.drawing import draw_newcomers
from albatross_sim.survey.roster import Roster, joined

GROUPS, TELEWORKS, WORK_PERCENT = MARKS = ("policy_groups", "policy_teleworks", "policy_work_percent")
# New households are copies of at most this many.
MOST_TEMPLATES = 5000


def group_bit(policy: Policy, number: int) -> int:
    """The bit that marks the people of a lever on travel or hours. 0 if it is for everybody."""
    lever = policy.levers[number]
    return 1 << number if isinstance(lever, TravelLever | OpeningHours) and lever.group else 0


def _eligible(policy: Policy, number: int, people: Region) -> np.ndarray:
    lever, selected = policy.levers[number], group_of(policy, number, people)
    if isinstance(lever, ResidentLever):
        selected &= area_of(policy, number, people.zones)[home_zones(people.persons, people.households, people.zones)]
    if isinstance(lever, Telework | WorkingWeek):
        selected &= people.persons["occupation"].isin(["full_time", "part_time"]).to_numpy()
    return selected


def _households_of(people: Region, persons: np.ndarray) -> np.ndarray:
    household = codes(people.persons["household_id"], people.households["household_id"])
    return np.bincount(household, persons, len(people.households)) > 0


def marked(policy: Policy, people: Region, seed: int) -> Region:
    """The people with their cars changed and the policy's columns added. Groups go by who they were before."""
    persons, households = people.persons.drop(columns=list(MARKS), errors="ignore"), people.households
    marks: dict[str, np.ndarray] = {}
    for number, lever in policy.of(GroupLever):
        if bit := group_bit(policy, number):
            marks[GROUPS] = marks.get(GROUPS, 0) | bit * _eligible(policy, number, people)
        elif isinstance(lever, CarOwnership):
            chosen = seeded_uniforms(households["household_id"], seed, "cars") < lever.share
            chosen &= _households_of(people, _eligible(policy, number, people))
            cars = households["cars"]
            new_cars = lever.cars if lever.amount is None else (cars + lever.amount).clip(lower=0)
            households = households.assign(cars=cars.mask(chosen, new_cars))
        elif isinstance(lever, ResidentLever):
            chosen = seeded_uniforms(persons["person_id"], seed, lever.kind) < lever.share
            chosen &= _eligible(policy, number, people)
            if isinstance(lever, WorkingWeek):
                works = seeded_uniforms(persons["person_id"], seed, "day off") * WORKING_DAYS < lever.days
                percent = works * round(100 * lever.hours_factor)
                marks[WORK_PERCENT] = np.where(chosen, percent, marks.get(WORK_PERCENT, 100))
            else:
                marks[TELEWORKS] = marks.get(TELEWORKS, False) | chosen
    return replace(people, households=households, persons=persons.assign(**marks))


def groups_of(persons: pd.DataFrame) -> np.ndarray:
    return persons[GROUPS].to_numpy() if GROUPS in persons else np.zeros(len(persons), np.int64)


def follow_marks(population: Population, persons: pd.DataFrame, markets: Sequence[int]) -> None:
    population.persons["market"] = np.searchsorted(markets, groups_of(persons))[population.rows]
    for column, field in ((TELEWORKS, "teleworks"), (WORK_PERCENT, "work_percent")):
        if column in persons:
            population.persons[field] = persons[column].to_numpy()[population.rows]


def with_newcomers(policy: Policy, roster: Roster, seed: int) -> Roster:
    """The roster and the new households, which are copies of those that have a member in the lever's group."""
    enlarged = roster
    for number, lever in policy.of(NewHouseholds):
        area, pool = area_of(policy, number, roster.zones), list[Region]()
        for people in roster.load_all():
            has_member = _households_of(people, _eligible(policy, number, people))
            ids = people.households["household_id"][has_member & (people.households["weight"] > 0)]
            both = joined([*pool, people.subset(ids)])
            ids = both.households["household_id"]
            pool = [both.subset(ids.iloc[np.argsort(seeded_uniforms(ids, seed, "templates"))[:MOST_TEMPLATES]])]
        if pool[0].households.empty:
            raise policy.refusal(number, "no household has a member in its group. Widen the group.")
        draw = draw_newcomers(pool[0], np.flatnonzero(area), lever.count, roster.mean_weight, seed, f"+{number + 1}.")
        enlarged = enlarged.extended(draw)
    return enlarged


def take_census(policy: Policy, roster: Roster, youngest_age: float) -> list[int]:
    """The markets: the distinct sets of group bits, rising. Refuses a lever that selects nobody who is modelled."""
    numbers = [n for n, lever in policy.of(GroupLever) if group_bit(policy, n) or isinstance(lever, ResidentLever)]
    markets, selected = {0}, Counter[int]()
    for people in roster.load_all() if numbers else ():
        modelled, groups = people.persons["age"].to_numpy() >= youngest_age, np.zeros(len(people.persons), np.int64)
        for number in numbers:
            eligible = _eligible(policy, number, people)
            selected[number] += int((eligible & modelled).sum())
            groups |= group_bit(policy, number) * eligible
        markets.update(np.unique(groups).tolist())
    for number in numbers:
        if not selected[number]:
            raise policy.refusal(number, "it selects nobody. Widen its group or its area.")
    return sorted(markets)
