"""The fixed labels of the interface. A label's position is its code in arrays and stored models."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np

ACTIVITIES = (
    "home", "work", "education", "escort", "medical", "other",
    "grocery", "service", "shopping", "social", "leisure",
)  # fmt: skip
HOME, WORK, EDUCATION, ESCORT, MEDICAL, OTHER, GROCERY, SERVICE, SHOPPING, SOCIAL, LEISURE = range(11)
FIXED_ACTIVITIES = ACTIVITIES[WORK:GROCERY]

MODES = ("car", "passenger", "transit", "bike", "walk")
CAR, PASSENGER, TRANSIT, BIKE, WALK = range(5)
# No trip is faster than this from door to door. Times are whole minutes, so a trip is allowed one more.
TOP_KM_PER_HOUR = {"car": 150.0, "passenger": 150.0, "transit": 300.0, "bike": 35.0, "walk": 8.0}

PARTIES = ("alone", "household", "others")
ALONE, WITH_HOUSEHOLD, WITH_OTHERS = range(3)

OCCUPATIONS = ("full_time", "part_time", "student", "pupil", "unemployed", "retired", "other")
FULL_TIME, PART_TIME, STUDENT, PUPIL = range(4)

WORKPLACES = ("zone", "home", "varies", "outside")
SEXES = ("female", "male", "other")
DAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")

DAY_START, DAY_END = 240, 1680

PERIODS = ("early", "am_peak", "midday", "pm_peak", "evening")
PERIOD_STARTS = (DAY_START, 420, 540, 960, 1140)

# Stands in a zone column for any place beyond the study area.
OUTSIDE = "outside"


def period_of(minutes: "np.ndarray") -> "np.ndarray":
    return sum((minutes >= start for start in PERIOD_STARTS[1:]), 0 * minutes)


def clock(minutes: float) -> str:
    """Minutes after midnight as HH:MM, running on past 24:00."""
    return f"{int(minutes) // 60:02d}:{int(minutes) % 60:02d}"
