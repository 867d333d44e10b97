"""Households and persons as arrays, in the order in which they plan."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from albatross_sim.compiled.lanes import aligned_empty
from albatross_sim.hashing import pick_by_weight, reseeded, scramble, uniform
from albatross_sim.population.keys import id_keys
from albatross_sim.population.roster import CHUNK_HOUSEHOLDS
from albatross_sim.population.vehicles import vehicles_owned
from albatross_sim.region.skims import UNREACHABLE
from albatross_sim.schedule.conditions import (
    ACCOMPANIED_UNDER,
    ADULT_AGE,
    COLUMN,
    COLUMNS,
    CONDITIONS_DTYPE,
    HOME_CLASS,
    PROFILE,
    SENIOR_AGE,
    UNKNOWN,
)
from albatross_sim.schedule.day.household import MINDED_UNDER, MINDS_FROM
from albatross_sim.schedule.dispatch import DONE
from albatross_sim.schedule.mode_hybrid import MOST_UNITS
from albatross_sim.schedule.places_outside import place_outside
from albatross_sim.schedule.state import (
    BANDS,
    BLOCK,
    EPISODE,
    MINUTES,
    MOST_EPISODES,
    NONE,
    PERSON,
    PLAN,
    Chunk,
    World,
)
from albatross_sim.schedule.typical import Typical
from albatross_sim.schedule.world.leanings import density_classes
from albatross_sim.schedule.world.terms import usual_activities
from albatross_sim.survey.checks.unusable_days import YOUNGEST_DRIVER
from albatross_sim.survey.data import Region, Survey, codes, numbers_in
from albatross_sim.survey.diaries import UNSHARED, Diaries, build_diaries
from albatross_sim.tables.ids import positions
from albatross_sim.vocabulary import (
    DAY_MINUTES,
    DAYS,
    HOME,
    NOON,
    OCCUPATIONS,
    OUTSIDE,
    PART_TIME,
    PUPIL,
    SEXES,
    WORKPLACES,
    Vocabulary,
)
from albatross_sim.vocabulary.variants import stand_ins

# Households that the kernel works on at once. Their arrays stay in the cache, in which a power of 2 would collide.
UNDER_WAY = 520
# So do the rows of the matrices that they search, if they are fewer where the zones are more than this.
MANY_ZONES, FEWEST_UNDER_WAY = 1200, 130


@dataclass(frozen=True)
class Population:
    """Person `i` here is row `rows[i]` of the region's persons. Members of a household are together."""

    rows: np.ndarray
    first_member: np.ndarray
    persons: np.ndarray
    profiles: np.ndarray
    # A person finds lifts if the share of those who do is above this. It is 0 where a fellow member could drive them.
    lift_luck: np.ndarray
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

    def profiles_in(self, world: World, members: slice | np.ndarray) -> np.ndarray:
        """With what kind of place their home is."""
        profiles, home = self.profiles[members].copy(), self.persons["home"][members]
        profiles[:, COLUMN["home_walk_access"]] = world.access[home, HOME, world.walk]
        profiles[:, COLUMN["home_car_access"]] = world.access[home, HOME, world.drive]
        profiles[:, COLUMN["home_density"]] = world.density[home]
        profiles[:, COLUMN["home_density_class"]] = density_classes(world.density[home])
        profiles[:, COLUMN["home_zone_km"]] = world.road_km[home, home]
        return profiles

    def chunk(self, world: World, households: range) -> Chunk:
        members = self.members(households)
        # `copy` would go through the records a field at a time.
        persons, profiles = self.persons.take(np.arange(members.start, members.stop)), self.profiles_in(world, members)
        home, lifts = persons["home"], (1 << np.flatnonzero(world.paces["rides_along"])).sum()
        persons["modes"][self.lift_luck[members] > world.lift_share] &= ~lifts
        for mode in np.flatnonzero(world.paces["parks_and_rides"]).tolist():
            # Whoever lives where it goes has no use for it.
            within = world.matrices[
                world.layers[world.regimes[-1, NOON]["regime"], mode, MINUTES], home, world.column_of[home]
            ]
            persons["modes"][within < UNREACHABLE] &= ~(1 << mode)
        bounds = self.first_member[households.start : households.stop + 1] - members.start
        plans = np.zeros(len(bounds) - 1, PLAN)
        plans["first_member"], plans["end_member"], plans["member"] = bounds[:-1], bounds[1:], bounds[:-1] - 1
        plans["day_start"], plans["day_end"] = world.day_start, world.day_start + DAY_MINUTES
        table = np.zeros((len(plans), COLUMNS), np.float32)
        episodes = np.zeros((MOST_EPISODES, len(persons)), EPISODE)
        waiting = np.full(len(plans), DONE)
        under_way = min(max(UNDER_WAY * MANY_ZONES // world.zones, FEWEST_UNDER_WAY), UNDER_WAY)
        return Chunk(
            persons, profiles, episodes, plans, table.view(CONDITIONS_DTYPE)[:, 0], table, waiting,
            offered=np.zeros((len(plans), world.alternative_bits.shape[1])),
            lanes=aligned_empty((2 + 2 * BANDS, BLOCK)),
            block_bands=np.zeros((2, len(world.zone_at) // BLOCK), np.float32),
            workspace=np.zeros(MOST_UNITS + world.modes),
            queues=np.zeros((DONE, under_way), np.int64),
            queue_lengths=np.zeros(DONE, np.int64),
            batch=np.zeros((4, under_way), np.int64),
            keys=np.zeros(under_way, np.uint64),
            races=np.zeros((6, under_way)),
            offers=np.zeros((under_way, world.alternative_bits.shape[1])),
            log=np.zeros((0, 0), np.float32),
            logged=np.zeros(1, np.int64),
            logged_columns=np.zeros((DONE, 0), np.int64),
        )  # fmt: skip

    def follow(self, diaries: Diaries, has_diary: np.ndarray, zones: int) -> None:
        """Point the persons who have one at their diary, and take any unknown usual place from it."""
        persons, episodes, owner = self.persons, diaries.episodes, diaries.owner
        persons["diary_first"] = diaries.first[:-1]
        persons["diary_end"] = np.where(has_diary, diaries.first[1:], diaries.first[:-1])
        persons["diary_works_outside"] = persons["works_outside"] > 0
        # Where the survey says who works outside, the others go there only on business.
        is_out, works_outside = episodes["zone"] >= zones, persons["works_outside"] == 1
        may_be_usual = (is_out == works_outside[owner]) | ~works_outside.any()
        usual = np.flatnonzero((episodes["activity"] == persons["usual_activity"][owner]) & may_be_usual)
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


def _holds(persons: pd.DataFrame, licence: str) -> np.ndarray:
    """Where it is not stated, every adult does."""
    stated = numbers_in(persons, licence)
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


def _life_stages(age: np.ndarray, youngest: np.ndarray, members: np.ndarray) -> np.ndarray:
    """Positions in `LIFE_STAGES`."""
    with_children = [age < ACCOMPANIED_UNDER, age < ADULT_AGE, youngest < ACCOMPANIED_UNDER, youngest < ADULT_AGE]
    return np.select(with_children, list(range(4)), 4 + 2 * (members == 1) + (age >= SENIOR_AGE))


def _fellows(household: np.ndarray, usual_activity: np.ndarray) -> np.ndarray:
    """`PERSON.fellow`, for persons in the order of planning."""
    order = np.lexsort((usual_activity, household))
    is_alike = (np.diff(household[order]) == 0) & (np.diff(usual_activity[order]) == 0)
    fellows = np.zeros(len(order), np.int64)
    fellows[order[1:]] = np.diff(order) * is_alike
    return fellows


def build_population(
    region: Region, vocabulary: Vocabulary, learned: Vocabulary, typical: Typical, plans_a_day: np.ndarray, seed: int
) -> Population:
    """Those without a licence plan first, from the youngest up, so that the others can take them where they go.

    Then come the workers, who have first call on the cars, and then the rest, each from the oldest down.
    """
    table, households, zone_ids = region.persons, region.households, region.zones["zone_id"]
    household = positions(table["household_id"], households["household_id"])
    age, occupation = table["age"].to_numpy(), codes(table["occupation"], OCCUPATIONS)
    worker, adult = occupation <= PART_TIME, age >= ADULT_AGE
    licence = _holds(table, "licence")
    work, study = usual_activities(vocabulary)
    usual_zone = _optional_codes(table, "work_zone", zone_ids)
    household_keys = id_keys(households["household_id"])
    day, day_drawn = _days(region, household, household_keys, typical, seed)

    def in_household(values: np.ndarray) -> np.ndarray:
        return np.bincount(household, values)[household]

    members, drivers = in_household(np.ones(len(table))), in_household(licence)
    like_cars, like_bikes = (_counted_as(each, region, vocabulary, learned)[household] for each in ("cars", "bikes"))
    cars = households["cars"].to_numpy()[household] + like_cars
    bikes, income = (numbers_in(households, column)[household] for column in ("bikes", "income"))
    youngest = np.full(len(households), np.inf)
    np.minimum.at(youngest, household, age)
    pupils = np.flatnonzero((occupation == PUPIL) & (usual_zone != NONE))
    youngest_last = pupils[np.argsort(-age[pupils], kind="stable")]
    school = np.full(len(households), NONE)
    school[household[youngest_last]] = usual_zone[youngest_last]

    persons = np.zeros(len(table), PERSON)
    persons["key"] = scramble(reseeded(household_keys, seed, "days")[household] ^ id_keys(table["person_id"]))
    persons["plans_a_day"], persons["company"] = plans_a_day, members > 1
    _equip(persons, region, vocabulary, household)
    persons["home"] = codes(households["home_zone"], zone_ids)[household]
    workplace = _optional_codes(table, "workplace", WORKPLACES)
    has_no_place = (workplace == WORKPLACES.index("home")) & (usual_zone == NONE)
    persons["usual_activity"] = np.select([has_no_place, worker, occupation <= PUPIL], [NONE, work, study], NONE)
    persons["usual_zone"], persons["escort_zone"] = usual_zone, school[household]
    is_outside = (workplace == WORKPLACES.index(OUTSIDE)) | (_optional_codes(table, "work_zone", [OUTSIDE]) == 0)
    is_inside = workplace == WORKPLACES.index("zone")
    persons["works_outside"] = np.select([usual_zone != NONE, is_outside, is_inside], [0, 1, -1])
    persons["diary_usual_zone"] = persons["lost"] = NONE
    persons["work_percent"] = 100

    rank = np.where(licence, np.minimum(occupation, PART_TIME + 1), NONE)
    # By household, rank and age. As one key this is nearly in order already, which `lexsort` would not make use of.
    rows = np.argsort(household * (PART_TIME + 3) + rank + np.where(licence, -age, age) / 1000, kind="stable")
    first_member = np.searchsorted(household[rows], np.arange(len(households) + 1))

    def so_far(flags: np.ndarray) -> np.ndarray:
        """How many have the flag, of the members up to each one in the order of planning."""
        total, counts = np.concatenate([[0], np.cumsum(flags[rows])]), np.empty(len(table))
        counts[rows] = total[1:] - total[first_member[household[rows]]]
        return counts

    is_toddler, can_mind = age < typical.youngest_age, age >= MINDS_FROM
    toddlers, is_unknown = in_household(is_toddler), ~plans_a_day & ~is_toddler & typical.knows_households
    is_last = can_mind & (so_far(can_mind) == in_household(can_mind))
    persons["minds"] = is_last & (in_household(plans_a_day & (age < MINDED_UNDER)) > 0)
    persons["age"], persons["has_unseen_company"] = age, (can_mind & (toddlers > 0)) | (not typical.knows_households)
    if typical.knows_households:
        persons["fellow"][rows] = _fellows(household[rows], persons["usual_activity"][rows])
    can_drive = (persons["modes"] & (1 << np.flatnonzero(vocabulary.modes.array("kind") == "drive")).sum()) > 0
    has_other_driver, drivers_to_plan = in_household(can_drive) > can_drive, drivers - so_far(licence & plans_a_day)
    lift_luck = np.where(has_other_driver, 0, uniform(reseeded(persons["key"], seed, "lifts")))
    known = {
        "age": age,
        "life_stage": _life_stages(age, youngest[household], members),
        "sex": codes(table["sex"], SEXES),
        "occupation": occupation,
        # A workplace outside is a place like any other, which its distance tells apart.
        "workplace": np.where(workplace == WORKPLACES.index(OUTSIDE), 0, np.maximum(workplace, 0)),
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
        "drivers_to_plan": drivers_to_plan,
        "other_driver": has_other_driver * (1 + (drivers_to_plan > 0)),
        "adults_to_plan": in_household(adult) - so_far(adult),
        "toddlers": toddlers,
        "unknown_members": in_household(is_unknown) > 0,
        "unknown_earlier": so_far(is_unknown) > is_unknown,
    }
    by_condition = np.zeros((len(PROFILE | HOME_CLASS | UNKNOWN), len(table)), np.float32)
    for name, values in known.items():
        by_condition[COLUMN[name]] = values
    profiles = by_condition.T.take(rows, axis=0)

    unsurveyed_day = (day != NONE) & (np.array(typical.day_shares)[day] == 0) & any(typical.day_shares)
    assumed = {
        "licence assumed from age": np.isnan(numbers_in(table, "licence")),
        "day of the week drawn": day_drawn,
        "weekday that the survey lacks, modelled as its average day": unsurveyed_day,
        "usual place drawn": (persons["usual_activity"] != NONE) & (usual_zone == NONE),
        "bike assumed available": np.isnan(bikes),
        "income assumed typical": np.isnan(income) & (typical.income != NONE),
    }
    counts = {what: count for what, flags in assumed.items() if (count := int((flags & plans_a_day).sum()))}
    return Population(rows, first_member, persons.take(rows), profiles, lift_luck[rows], counts)


def follow_diaries(population: Population, survey: Survey, world: World, vocabulary: Vocabulary) -> Diaries:
    """The survey's diaries in the population's order and this vocabulary, with the population set to follow them."""
    persons, home, own = survey.persons.iloc[population.rows], population.persons["home"], survey.vocabulary
    diaries = build_diaries(persons["person_id"], home, survey.trips, survey.zones["zone_id"], own)
    episodes = diaries.episodes
    episodes["activity"] = vocabulary.activities.codes_of(own.activities)[episodes["activity"]]
    episodes["mode"] = np.append(vocabulary.modes.codes_of(own.modes), NONE)[episodes["mode"]]
    place_outside(diaries, home, world, vocabulary.modes)
    # The scheduler knows a joint trip by the member who plans it first.
    _, first, joint = np.unique(episodes["joint"], return_index=True, return_inverse=True)
    episodes["joint"] = np.where(episodes["joint"] == UNSHARED, UNSHARED, first[joint])
    population.follow(diaries, persons["has_diary"].to_numpy(), world.zones)
    return diaries
