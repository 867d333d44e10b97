"""Licences, cars, bikes and working from home: the choices that hold for longer than a day. Each is a logit."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import accumulate
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import BaseModel, FiniteFloat, model_validator

from albatross_sim.hashing import reseeded, uniform
from albatross_sim.population.keys import id_keys
from albatross_sim.schedule.conditions import ADULT_AGE
from albatross_sim.schedule.state import World
from albatross_sim.survey.data import Region, codes, numbers_in
from albatross_sim.tables.ids import as_arrow, positions
from albatross_sim.vocabulary import HOME, NOON, OCCUPATIONS, PART_TIME

# A column of the persons, with a bit for each choice that was drawn for them or their household.
DRAWN = "drawn_choices"
Features = dict[str, np.ndarray]


class Logit(BaseModel):
    """Class `k` is the number k, or no and yes. A feature is held to the range that it had in the survey."""

    features: list[str]
    lowest: list[FiniteFloat]
    highest: list[FiniteFloat]
    classes: list[int]
    # [feature and then the constant, class].
    coefficients: list[list[FiniteFloat]]

    @model_validator(mode="after")
    def _is_sound(self) -> Self:
        shapes = np.shape(self.coefficients), len(self.lowest), len(self.highest)
        if shapes != ((len(self.features) + 1, len(self.classes)), *[len(self.features)] * 2):
            raise ValueError("its coefficients do not match its features")
        return self

    def probabilities(self, features: Features) -> np.ndarray:
        """A feature that is unknown counts as typical, which is 0."""
        # By feature and then by row, as NumPy is slow along a short axis.
        X = np.ones((len(self.coefficients), len(features["density"])))
        for row, name, lowest, highest in zip(X[:-1], self.features, self.lowest, self.highest, strict=True):
            row[:] = features.get(name, 0)
            row[np.isnan(row)] = 0
            row.clip(lowest, highest, out=row)
        scores = np.transpose(self.coefficients) @ X
        odds = np.exp(scores - scores.max(axis=0))
        return (odds / odds.sum(axis=0)).T


@dataclass(frozen=True)
class Surroundings:
    """By zone."""

    density: np.ndarray
    # The generalised minutes by which a car makes places easier to reach than transit does.
    lead_of_the_car: np.ndarray

    @classmethod
    def of(cls, world: World) -> "Surroundings":
        regime = world.regimes[0, NOON]["regime"]
        transit, car = world.effort_to_reach[world.reach_rows[regime, regime, [world.mixed, world.drive]], :, HOME]
        return cls(world.density[: world.zones], (transit - car)[: world.zones].round(2))


def _beyond(name: str, values: np.ndarray, *bends: float) -> Features:
    return {f"{name} beyond {bend:g}": np.maximum(values - bend, 0) for bend in bends}


def _at_least(name: str, counts: np.ndarray, *numbers: int) -> Features:
    return {f"{number} {name} or more": 1.0 * (counts >= number) for number in numbers}


@dataclass(frozen=True)
class Circumstances:
    people: Region
    surroundings: Surroundings
    # The median of the survey, or -1.
    typical_income: float

    def after(self, people: Region) -> "Circumstances":
        """The same people, once they have made a choice. Nothing that is cached here depends on one."""
        later = replace(self)
        vars(later).update(vars(self), people=people)
        return later

    @cached_property
    def household(self) -> np.ndarray:
        return positions(self.people.persons["household_id"], self.people.households["household_id"])

    @cached_property
    def _occupation(self) -> np.ndarray:
        return codes(self.people.persons["occupation"], OCCUPATIONS)

    def _is(self, occupation: str) -> np.ndarray:
        return self._occupation == OCCUPATIONS.index(occupation)

    def _count(self, holds: np.ndarray) -> np.ndarray:
        return np.bincount(self.household, holds, len(self.people.households))

    @cached_property
    def of_households(self) -> Features:
        households, persons = self.people.households, self.people.persons
        age, home = persons["age"].to_numpy(), codes(households["home_zone"], self.people.zones["zone_id"])
        oldest, is_man = np.zeros(len(households)), (persons["sex"] == "male").to_numpy() & (age >= ADULT_AGE)
        np.maximum.at(oldest, self.household, age)
        income = numbers_in(households, "income") / (self.typical_income if self.typical_income > 0 else np.nan)
        return {
            **_at_least("adults", self._count(age >= ADULT_AGE), 2, 3, 4),
            **_at_least("children", self._count(age < ADULT_AGE), 1, 2, 3),
            **_at_least("workers", self._count(self._is("full_time") | self._is("part_time")), 1, 2, 3),
            **_at_least("students", self._count(self._is("student")), 1),
            **_at_least("unemployed", self._count(self._is("unemployed")), 1),
            **_at_least("men", self._count(is_man), 1),
            **_beyond("oldest age", oldest, 0, 30, 50, 75),
            "log income": np.log(income.clip(0.05)),
            "density": self.surroundings.density[home].astype(float),
            **_beyond("density", self.surroundings.density[home], 8, 10),
            "lead of the car": self.surroundings.lead_of_the_car[home].astype(float),
        }

    def with_licences(self) -> Features:
        licences = self._count(numbers_in(self.people.persons, "licence") > 0)
        return self.of_households | _at_least("licences", licences, 1, 2, 3)

    def with_cars(self) -> Features:
        return self.of_households | _at_least("cars", numbers_in(self.people.households, "cars"), 1, 2, 3)

    @cached_property
    def _personal(self) -> Features:
        age, is_woman = self.people.persons["age"].to_numpy(), (self.people.persons["sex"] == "female").to_numpy()
        return {name: 1.0 * self._is(name) for name in OCCUPATIONS[1:]} | {
            "woman": 1.0 * is_woman,
            **_beyond("age", age, 0, 21, 30, 65),
            **_beyond("woman's age", age * is_woman, 65),
        }

    def of_persons(self, of_households: Features) -> Features:
        return {name: values.take(self.household) for name, values in of_households.items()} | self._personal


class Choice(NamedTuple):
    """One way of making a choice. The first that a model has, and whose `needs` the people have, is taken."""

    name: str
    table: str
    column: str
    # The highest class takes any larger number.
    most: int
    features: Callable[[Circumstances], Features]
    needs: str = ""


CHOICES = {
    "licences given cars": Choice("licences", "persons", "licence", 1, lambda c: c.of_persons(c.with_cars()), "cars"),
    "licences": Choice("licences", "persons", "licence", 1, lambda c: c.of_persons(c.of_households)),
    "cars given licences": Choice("cars", "households", "cars", 4, Circumstances.with_licences, "licence"),
    "cars": Choice("cars", "households", "cars", 4, lambda c: c.of_households),
    "bikes": Choice("bikes", "households", "bikes", 6, Circumstances.with_cars),
    "home working": Choice("home_working", "persons", "workplace", 1, lambda c: c.of_persons(c.with_cars())),
}
NAMES = tuple(dict.fromkeys(choice.name for choice in CHOICES.values()))


def has_column(people: Region, column: str) -> bool:
    return not column or column in people.households or column in people.persons


def is_open(choice: Choice, people: Region) -> np.ndarray:
    """By row of its table: who makes the choice at all."""
    if choice.table == "households":
        return np.ones(len(people.households), bool)
    if choice.column == "licence":
        return people.persons["age"].to_numpy() >= ADULT_AGE
    return codes(people.persons["occupation"], OCCUPATIONS[: PART_TIME + 1]) >= 0


def was_drawn(persons: pd.DataFrame, name: str) -> np.ndarray:
    bits = persons[DRAWN].to_numpy(np.int8, na_value=0) if DRAWN in persons else np.zeros(len(persons), np.int8)
    return bits >> NAMES.index(name) & 1 > 0


def _is_empty(table: pd.DataFrame, column: str) -> np.ndarray:
    return table[column].array.isna() if column in table else np.ones(len(table), bool)


def _is_lacking(choice: Choice, people: Region, is_freed: np.ndarray) -> np.ndarray:
    table = people.tables()[choice.table]
    if choice.column == "workplace":
        # A table that says where some people work leaves the cell empty for others who go out to work.
        rows = is_freed | _is_empty(table, "work_zone") & (choice.column not in table)
    else:
        rows = is_freed | _is_empty(table, choice.column)
    return rows & is_open(choice, people) if rows.any() else rows


def _with_workplaces(persons: pd.DataFrame, rows: np.ndarray, at_home: np.ndarray) -> pd.DataFrame:
    nothing = pa.nulls(len(persons), pa.large_string())
    stated = as_arrow(persons["workplace"].astype("str")) if "workplace" in persons else nothing
    kept = pc.if_else(pc.and_(rows, pc.equal(stated, "home")), None, stated)
    zones = {"work_zone": persons["work_zone"].mask(at_home)} if "work_zone" in persons else {}
    return persons.assign(workplace=pd.array(pc.if_else(at_home, "home", kept), "str"), **zones)


def _with_values(choice: Choice, table: pd.DataFrame, rows: np.ndarray, values: np.ndarray) -> pd.DataFrame:
    if choice.column == "workplace":
        return _with_workplaces(table, rows, rows & (values == 1))
    cells = np.where(rows, values, numbers_in(table, choice.column))
    if choice.column == "licence":
        return table.assign(licence=pd.array(cells == 1, "boolean"))
    return table.assign(**{choice.column: cells.astype(int if choice.column == "cars" else float)})


def with_long_term_choices(
    circumstances: Circumstances, logits: Mapping[str, Logit], freed: Collection[str], seed: int, again: bool = False
) -> Region:
    """The people, with the choices drawn that they lack or that are `freed`. `again` frees those drawn before."""
    people, drawn, made = circumstances.people, np.zeros(len(circumstances.people.persons), np.int8), set()
    keys = cache(lambda table: id_keys(circumstances.people.tables()[table][f"{table[:-1]}_id"]))
    for key, choice in CHOICES.items():
        is_known = has_column(people, choice.needs) and not (choice.needs == "cars" and "cars" in freed)
        if key not in logits or choice.name in made or not is_known:
            continue
        made.add(choice.name)
        is_freed = again & was_drawn(people.persons, choice.name) | (choice.name in freed)
        if choice.table == "households":
            is_freed = np.bincount(circumstances.household[is_freed], minlength=len(people.households)) > 0
        if not (rows := _is_lacking(choice, people, is_freed)).any():
            continue
        circumstances, table, logit = circumstances.after(people), people.tables()[choice.table], logits[key]
        luck = uniform(reseeded(keys(choice.table), seed, choice.name))
        passed = sum(luck > edge for edge in accumulate(logit.probabilities(choice.features(circumstances)).T[:-1]))
        people = replace(people, **{choice.table: _with_values(choice, table, rows, np.take(logit.classes, passed))})
        by_person = rows if choice.table == "persons" else rows[circumstances.household]
        drawn |= by_person.astype(np.int8) << NAMES.index(choice.name)
    return replace(people, persons=people.persons.assign(**{DRAWN: drawn})) if drawn.any() else people


def count_drawn(persons: pd.DataFrame, youngest_age: float) -> dict[str, int]:
    is_modelled = persons["age"].to_numpy() >= youngest_age
    counts = {f"{name.replace('_', ' ')} drawn": int((was_drawn(persons, name) & is_modelled).sum()) for name in NAMES}
    return {what: count for what, count in counts.items() if count}
