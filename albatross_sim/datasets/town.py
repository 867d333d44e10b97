"""A synthetic town: a dense centre, suburbs and villages, on farmland in central France."""

import numpy as np
import pandas as pd

from albatross_sim.datasets.town_lines import KM_PER_DEGREE, synthetic_lines
from albatross_sim.region.synthetic_map import GOLDEN_ANGLE
from albatross_sim.survey.data import Region
from albatross_sim.survey.folders import make_region

CENTRE_LON, CENTRE_LAT = 1.62, 48.16
INHABITANTS = 240_000
RADIUS_KM = 16
RING_EDGES_KM, SECTORS = (1.2, 3.5, 8), 6
# The centre's parking spaces for each unit of land use, which the starter model nearly fills at the day's peak.
SPACES_PER_UNIT = {"jobs": 0.2, "population": 0.042, "size_grocery": 2.3, "size_shopping": 2.9}


def _zones(count: int, rng: np.random.Generator) -> tuple[pd.DataFrame, np.ndarray]:
    """Zones on a spiral that loosens outwards, and each one's distance from the centre."""
    number = np.arange(count)
    km, angle = (
        RADIUS_KM * (np.expm1(2.2 * (number + 1) / count) / np.expm1(2.2)) ** 0.9,
        number * GOLDEN_ANGLE,
    )
    ring = np.searchsorted(RING_EDGES_KM, km)
    sector = (angle % (2 * np.pi) / (2 * np.pi) * SECTORS).astype(int) + 1

    def amounts(total: float, fading_km: float, unevenness: float) -> np.ndarray:
        amount = (np.exp(-km / fading_km) + 0.15) * rng.lognormal(0, unevenness, count)
        return np.ceil(total * amount / amount.sum())

    population = amounts(INHABITANTS, 12, 0.35)
    has_shops = (rng.random(count) < 0.6) | (ring == 0)
    zones = pd.DataFrame(
        {
            "zone_id": [f"Z{n + 1:03d}" for n in number],
            "lon": (CENTRE_LON + km * np.cos(angle) / KM_PER_DEGREE / np.cos(np.radians(CENTRE_LAT))).round(5),
            "lat": (CENTRE_LAT + km * np.sin(angle) / KM_PER_DEGREE).round(5),
            "district": [f"ring {r} sector {s}" if r else "centre" for r, s in zip(ring, sector, strict=True)],
            "population": population,
            "jobs": amounts(0.45 * INHABITANTS, 3, 0.8),
            "size_grocery": amounts(1000, 8, 0.9) * has_shops,
            "size_shopping": amounts(1000, 2, 0.9) * has_shops,
            "parking_cost": np.where(ring == 0, 2.0, 0.0),
        }
    )
    spaces = sum(zones[column] * each for column, each in SPACES_PER_UNIT.items())
    zones["parking_spaces"] = np.where(ring == 0, np.ceil(spaces / 10) * 10, np.nan)
    return zones, km


def _persons(household_ids: list[str], rng: np.random.Generator) -> pd.DataFrame:
    count = len(household_ids)
    head_age = rng.triangular(19, 38, 92, count).astype(int)
    adults = 1 + (rng.random(count) < 0.6)
    children = rng.poisson(np.where((head_age > 27) & (head_age < 54), 0.35 + 1.1 * (adults == 2), 0)).clip(0, 4)
    household = np.repeat(np.arange(count), adults + children)
    place = np.arange(len(household)) - np.searchsorted(household, household)
    adult_age = (head_age[household] + rng.integers(-4, 5, len(place)) * (place > 0)).clip(18)
    child_age = (head_age[household] - rng.integers(24, 38, len(place))).clip(0, 17)
    age = np.where(place < adults[household], adult_age, child_age)
    luck = rng.random(len(age))
    occupation = np.select(
        [age < 5, age < 18, age > 62, (age < 25) & (luck < 0.5), luck < 0.08, luck < 0.14, luck < 0.3],
        ["other", "pupil", "retired", "student", "unemployed", "other", "part_time"],
        "full_time",
    )
    female = (rng.random(count)[household] < 0.5) ^ (place % 2 == 1)
    return pd.DataFrame(
        {
            "person_id": [f"{household_ids[h]}-{p + 1}" for h, p in zip(household, place, strict=True)],
            "household_id": np.take(household_ids, household),
            "age": age,
            "sex": np.where(female, "female", "male"),
            "occupation": occupation,
            "licence": (age >= 18) & (rng.random(len(age)) < 0.88),
            "day": rng.choice(["mon", "tue", "wed", "thu", "fri"], count)[household],
        }
    )


def synthetic_town(households: int = 8000, zones: int = 120, seed: int = 0, *, lines: bool = False) -> Region:
    """Generate a synthetic town, to try things without data.

    Parameters
    ----------
    households
        How many households to generate. They are weighted up to the town's inhabitants.
    zones
        How many zones the town has.
    seed
        The same seed gives the same town.
    lines
        Whether it has a timetable, with a tram and three buses.

    Returns
    -------
    Region
        Its zones, households and persons.

    Examples
    --------
    >>> albatross.synthetic_town(households=50, zones=8)
    Region(8 zones, 50 households, ... persons)
    """
    rng = np.random.default_rng(seed)
    zone_table, km = _zones(zones, rng)
    ids = [f"H{n + 1:05d}" for n in range(households)]
    persons = _persons(ids, rng)
    home = rng.choice(zones, households, p=zone_table["population"] / zone_table["population"].sum())
    by_household = persons.groupby("household_id", sort=False)
    household_table = pd.DataFrame(
        {
            "household_id": ids,
            "home_zone": zone_table["zone_id"].to_numpy()[home],
            "cars": rng.binomial(by_household["licence"].sum(), 0.95 - 0.4 * np.exp(-km[home] / 3)),
            "bikes": rng.binomial(by_household.size(), 0.7),
            "weight": INHABITANTS / len(persons),
        }
    )
    timetable = synthetic_lines(CENTRE_LON, CENTRE_LAT) if lines else None
    return make_region(zone_table, household_table, persons, timetable=timetable)
