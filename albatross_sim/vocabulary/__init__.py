"""Modes, activities and periods as data, and the labels that never change."""

from albatross_sim.vocabulary.built_in import BUILT_IN
from albatross_sim.vocabulary.labels import (
    ALONE,
    DAY_END,
    DAY_START,
    DAYS,
    FULL_TIME,
    HOME,
    OCCUPATIONS,
    OUTSIDE,
    PART_TIME,
    PARTIES,
    PUPIL,
    SEXES,
    STUDENT,
    WITH_HOUSEHOLD,
    WITH_OTHERS,
    WORKPLACES,
    clock,
)
from albatross_sim.vocabulary.records import Activity, Mode, Period
from albatross_sim.vocabulary.vocabulary import NOON, Terms, Vocabulary, first_among

__all__ = [
    "ALONE", "BUILT_IN", "DAYS", "DAY_END", "DAY_START", "FULL_TIME", "HOME", "NOON", "OCCUPATIONS", "OUTSIDE",
    "PARTIES", "PART_TIME", "PUPIL", "SEXES", "STUDENT", "WITH_HOUSEHOLD", "WITH_OTHERS", "WORKPLACES", "Activity",
    "Mode", "Period", "Terms", "Vocabulary", "clock", "first_among",
]  # fmt: skip

# TO BE DELETED: the fixed vocabulary.
ACTIVITIES, MODES, PERIODS = BUILT_IN.activities.names, BUILT_IN.modes.names, BUILT_IN.periods.names
WORK, EDUCATION, ESCORT, MEDICAL, OTHER, GROCERY, SERVICE, SHOPPING, SOCIAL, LEISURE = range(1, 11)
FIXED_ACTIVITIES = ACTIVITIES[WORK:GROCERY]
CAR, PASSENGER, TRANSIT, BIKE, WALK = range(5)
TOP_KM_PER_HOUR = {mode.name: float(mode.top_km_per_hour) for mode in BUILT_IN.modes}
PERIOD_STARTS = tuple(period.starts for period in BUILT_IN.periods)
period_of = BUILT_IN.period_of
