"""Households and persons as arrays, in the order in which they plan."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from pydantic import BaseModel

from albatross_sim.hashing import pick_by_weight, reseeded, scramble, text_keys, uniform
from albatross_sim.population.roster import CHUNK_HOUSEHOLDS
from albatross_sim.population.vehicles import vehicles_owned
from albatross_sim.schedule.conditions import COLUMN, COLUMNS, CONDITIONS_DTYPE, PROFILE
from albatross_sim.schedule.dispatch import DONE
from albatross_sim.schedule.mode_hybrid import MOST_UNITS
from albatross_sim.schedule.state import (
    BLOCK,
    EPISODE,
    MOST_EPISODES,
    NONE,
    PERSON,
    PLAN,
    Chunk,
    World,
)
from albatross_sim.survey.checks.unusable_days import YOUNGEST_DRIVER
from albatross_sim.survey.data import Region, Survey, codes
from albatross_sim.survey.diaries import Diaries, build_diaries
from albatross_sim.vocabulary import (
    DAYS,
    HOME,
    OCCUPATIONS,
    PART_TIME,
    PUPIL,
    SEXES,
    WORKPLACES,
    Vocabulary,
)
from albatross_sim.vocabulary.records import ActivityKind
from albatross_sim.vocabulary.variants import stand_ins

# Households that the kernel works on at once. Their arrays stay in the cache, in which a power of 2 would collide.
UNDER_WAY = 520
ADULT_AGE = 18
# A survey whose youngest diarist is older than this is small, not one that leaves out children.
OLDEST_AGE_LIMIT = ADULT_AGE
FEWEST_HOME_WORKERS = 30
USUAL_KINDS: tuple[ActivityKind, ...] = ("work", "study")


class Typical(BaseModel):
    """What stands in where a region is silent, from the survey. -1 where the survey is silent too."""

    bikes_per_person: float
    income: float
    day_shares: list[float]
    # Younger children have no diaries, so their days are not modelled.
    youngest_age: float
    # Whether the survey shows how often those who work from home go out to work. If not, they never do.
    knows_home_workers: bool = False


def works_from_home(persons: pd.DataFrame) -> np.ndarray:
    return _optional_codes(persons, "workplace", WORKPLACES) == WORKPLACES.index("home")


def learn_typical(survey: Survey) -> Typical:
    households, diarists = survey.households, survey.diarists
    optional = households.reindex(columns=["bikes", "income"])
    members = households["household_id"].map(survey.persons["household_id"].value_counts())
    days = diarists["weight"].groupby(diarists.reindex(columns=["day"])["day"]).sum()
    return Typical(
        bikes_per_person=np.nan_to_num((optional["bikes"] / members).dropna().quantile(0.5), nan=NONE),
        income=np.nan_to_num(optional["income"].dropna().quantile(0.5), nan=NONE),
        day_shares=(days.reindex(DAYS, fill_value=0) / (days.sum() or 1)).tolist(),
        youngest_age=min(diarists["age"].min(), OLDEST_AGE_LIMIT),
        knows_home_workers=bool(works_from_home(diarists).sum() >= FEWEST_HOME_WORKERS),
    )


@dataclass(frozen=True)
class Population:
    """Person `i` here is row `rows[i]` of the region's persons. Members of a household are together."""

    rows: np.ndarray
    first_member: np.ndarray
    persons: np.ndarray
    profiles: np.ndarray
    # How many persons had a value assumed or drawn, by what it was.
    assumed: dict[str, int]

    @property
    def days(self) -> np.ndarray:
        return self.profiles[:, COLUMN["day"]].astype(int)

    def chunks(self, size: int = CHUNK_HOUSEHOLDS) -> Iterator[range]:
        count = len(self.first_member) - 1
        return (range(first, min(first + size, count)) for first in range(0, count, size))

    def members(self, households: range) -> slice:
        return slice(self.first_member[households.start], self.first_member[households.stop])

    def chunk(self, world: World, households: range) -> Chunk:
        members = self.members(households)
        persons, profiles = self.persons[members].copy(), self.profiles[members].copy()
        home = persons["home"]
        profiles[:, COLUMN["home_walk_access"]] = world.access[home, HOME, world.walk]
        profiles[:, COLUMN["home_car_access"]] = world.access[home, HOME, world.drive]
        profiles[:, COLUMN["home_density"]] = world.density[home]
        profiles[:, COLUMN["home_zone_km"]] = world.road_km[home, home]
        bounds = self.first_member[households.start : households.stop + 1] - members.start
        plans = np.zeros(len(bounds) - 1, PLAN)
        plans["first_member"], plans["end_member"], plans["member"] = bounds[:-1], bounds[1:], bounds[:-1] - 1
        table = np.zeros((len(plans), COLUMNS), np.float32)
        episodes = np.zeros((MOST_EPISODES, len(persons)), EPISODE)
        waiting = np.full(len(plans), DONE)
        return Chunk(
            persons, profiles, episodes, plans, table.view(CONDITIONS_DTYPE)[:, 0], table, waiting,
            scratch=np.zeros((4, max(BLOCK, len(world.zone_at) // BLOCK)), np.float32),
            workspace=np.zeros(MOST_UNITS + world.modes),
            queues=np.zeros((DONE, UNDER_WAY), np.int64),
            queue_lengths=np.zeros(DONE, np.int64),
            batch=np.zeros((4, UNDER_WAY), np.int64),
            keys=np.zeros(UNDER_WAY, np.uint64),
            races=np.zeros((6, UNDER_WAY)),
            offers=np.zeros((UNDER_WAY, world.alternative_bits.shape[1])),
        )  # fmt: skip

    def follow(self, diaries: Diaries, has_diary: np.ndarray) -> None:
        """Point the persons who have one at their diary, and take any unknown usual place from it."""
        persons, episodes, owner = self.persons, diaries.episodes, diaries.owner
        persons["diary_first"] = diaries.first[:-1]
        persons["diary_end"] = np.where(has_diary, diaries.first[1:], diaries.first[:-1])
        usual = np.flatnonzero(episodes["activity"] == persons["usual_activity"][owner])
        longest_last = usual[np.argsort((episodes["end"] - episodes["start"])[usual], kind="stable")]
        persons["diary_usual_zone"][owner[longest_last]] = episodes["zone"][longest_last]
        given = persons["usual_zone"] != NONE
        persons["diary_usual_zone"][given] = persons["usual_zone"][given]


def _optional_codes(table: pd.DataFrame, column: str, labels: Iterable[str]) -> np.ndarray:
    return codes(table[column], labels) if column in table else np.full(len(table), NONE)


def _days(
    region: Region, household: np.ndarray, household_keys: np.ndarray, typical: Typical, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each person's day: their own, a fellow member's, or one drawn for the household; and which are drawn."""
    own = _optional_codes(region.persons, "day", DAYS)
    shared = np.full(len(region.households), NONE)
    np.maximum.at(shared, household, own)
    drawn = (shared == NONE) & any(typical.day_shares)
    if drawn.any():
        uniforms = uniform(reseeded(household_keys[drawn], seed, "day"))
        shared[drawn] = pick_by_weight(np.array(typical.day_shares), uniforms)
    return np.where(own == NONE, shared[household], own), drawn[household]


def _stated(table: pd.DataFrame, column: str) -> np.ndarray:
    return table[column].to_numpy(float, na_value=np.nan) if column in table else np.full(len(table), np.nan)


def _holds(persons: pd.DataFrame, licence: str) -> np.ndarray:
    """Where it is not stated, every adult does."""
    stated = _stated(persons, licence)
    return np.where(np.isnan(stated), persons["age"].to_numpy() >= ADULT_AGE, stated > 0)


def _equip(persons: np.ndarray, region: Region, vocabulary: Vocabulary, household: np.ndarray) -> None:
    """Set the vehicles and the modes. Children do not drive, even where no licence is needed."""
    for pool, column in enumerate(vocabulary.vehicle_columns):
        persons["vehicles"][:, pool] = vehicles_owned(region, column)[household]
    licences = {column: _holds(region.persons, column) for column in vocabulary.licence_columns}
    may_drive = region.persons["age"].to_numpy() >= YOUNGEST_DRIVER
    for code, mode in enumerate(vocabulary.modes):
        has_one = persons["vehicles"][:, vocabulary.vehicle_columns.index(mode.vehicles)] > 0 if mode.vehicles else True
        is_allowed = licences[mode.licence] if mode.licence else may_drive | (mode.kind != "drive")
        persons["modes"] |= (has_one & is_allowed).astype(np.int32) << code


def _counted_as(column: str, region: Region, vocabulary: Vocabulary, learned: Vocabulary) -> np.ndarray:
    """By household: the vehicles of modes that the model never saw, and takes for one that has this column."""
    pairs = zip(vocabulary.modes, stand_ins(vocabulary.modes, learned.modes), strict=True)
    own = {mode.vehicles for mode, code in pairs if vocabulary.modes[code].vehicles == column} - {column}
    return sum((vehicles_owned(region, each) for each in own if each), np.zeros(len(region.households), np.int64))


def build_population(
    region: Region, vocabulary: Vocabulary, learned: Vocabulary, typical: Typical, plans_a_day: np.ndarray, seed: int
) -> Population:
    """Workers plan first, so they have first call on the cars; then the others, from the oldest down."""
    table, households, zone_ids = region.persons, region.households, region.zones["zone_id"]
    household = codes(table["household_id"], households["household_id"])
    age, occupation = table["age"].to_numpy(), codes(table["occupation"], OCCUPATIONS)
    worker, adult = occupation <= PART_TIME, age >= ADULT_AGE
    licence = _holds(table, "licence")
    work, study = (vocabulary.activities.code(vocabulary.main_activity(kind).name) for kind in USUAL_KINDS)
    usual_zone = _optional_codes(table, "work_zone", zone_ids)
    household_keys = text_keys(households["household_id"])
    day, day_drawn = _days(region, household, household_keys, typical, seed)

    def in_household(values: np.ndarray) -> np.ndarray:
        return np.bincount(household, values)[household]

    members, drivers = in_household(np.ones(len(table))), in_household(licence)
    like_cars, like_bikes = (_counted_as(each, region, vocabulary, learned)[household] for each in ("cars", "bikes"))
    cars = households["cars"].to_numpy()[household] + like_cars
    bikes, income = households.reindex(columns=["bikes", "income"]).to_numpy(float)[household].T
    youngest = np.full(len(households), np.inf)
    np.minimum.at(youngest, household, age)
    pupils = np.flatnonzero((occupation == PUPIL) & (usual_zone != NONE))
    youngest_last = pupils[np.argsort(-age[pupils], kind="stable")]
    school = np.full(len(households), NONE)
    school[household[youngest_last]] = usual_zone[youngest_last]

    persons = np.zeros(len(table), PERSON)
    persons["key"] = scramble(reseeded(household_keys, seed, "days")[household] ^ text_keys(table["person_id"]))
    persons["plans_a_day"], persons["company"] = plans_a_day, members > 1
    _equip(persons, region, vocabulary, household)
    persons["home"] = codes(households["home_zone"], zone_ids)[household]
    has_no_place = works_from_home(table) & (usual_zone == NONE)
    persons["usual_activity"] = np.select([has_no_place, worker, occupation <= PUPIL], [NONE, work, study], NONE)
    persons["usual_zone"], persons["escort_zone"] = usual_zone, school[household]
    persons["diary_usual_zone"] = persons["lost"] = NONE
    persons["work_percent"] = 100

    rows = np.lexsort((-age, np.minimum(occupation, PART_TIME + 1), ~plans_a_day, household))
    first_member = np.searchsorted(household[rows], np.arange(len(households) + 1))
    planned = np.concatenate([[0], np.cumsum((licence & plans_a_day)[rows])])
    drivers_planned = np.empty(len(table))
    drivers_planned[rows] = planned[1:] - planned[first_member[household[rows]]]
    known = {
        "age": age,
        "sex": codes(table["sex"], SEXES),
        "occupation": occupation,
        # Most days at work outside the area were set aside, so those that remain would mislead.
        "workplace": np.maximum(_optional_codes(table, "workplace", WORKPLACES[:3]), 0),
        "licence": licence,
        "day": day,
        "cars": cars,
        "cars_per_driver": np.minimum(cars / np.maximum(drivers, 1), 1),
        "bikes_per_person": np.where(np.isnan(bikes), typical.bikes_per_person, bikes / members) + like_bikes / members,
        "income": np.where(np.isnan(income), typical.income, income),
        "members": members,
        "other_adults": in_household(adult) - adult,
        "other_workers": in_household(worker) - worker,
        "children": in_household(~adult),
        "youngest": youngest[household],
        "drivers_to_plan": drivers - drivers_planned,
    }
    by_condition = np.zeros((len(PROFILE), len(table)), np.float32)
    for name, values in known.items():
        by_condition[COLUMN[name]] = values
    profiles = by_condition.T.take(rows, axis=0)

    unsurveyed_day = (day != NONE) & (np.array(typical.day_shares)[day] == 0) & any(typical.day_shares)
    assumed = {
        "licence assumed from age": np.isnan(_stated(table, "licence")),
        "day of the week drawn": day_drawn,
        "day of the week that the survey lacks, modelled as its average day": unsurveyed_day,
        "usual place drawn": (persons["usual_activity"] != NONE) & (usual_zone == NONE),
        "bike assumed available": np.isnan(bikes),
        "income assumed typical": np.isnan(income) & (typical.income != NONE),
    }
    counts = {what: count for what, flags in assumed.items() if (count := int((flags & plans_a_day).sum()))}
    return Population(rows, first_member, persons.take(rows), profiles, counts)


def follow_diaries(population: Population, survey: Survey, vocabulary: Vocabulary) -> Diaries:
    """The survey's diaries in the population's order and this vocabulary, with the population set to follow them."""
    persons, home, own = survey.persons.iloc[population.rows], population.persons["home"], survey.vocabulary
    diaries = build_diaries(persons["person_id"], home, survey.trips, survey.zones["zone_id"], own)
    episodes = diaries.episodes
    episodes["activity"] = vocabulary.activities.codes_of(own.activities)[episodes["activity"]]
    episodes["mode"] = np.append(vocabulary.modes.codes_of(own.modes), NONE)[episodes["mode"]]
    population.follow(diaries, persons["has_diary"].to_numpy())
    return diaries
