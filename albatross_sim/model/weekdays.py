"""Which days of the week a model can simulate."""

from collections.abc import Collection

from albatross_sim.errors import InputError, suggestion
from albatross_sim.schedule.typical import Typical
from albatross_sim.vocabulary import DAY_BY_NAME, DAY_NAMES, DAYS

WEEKDAYS = DAYS[:5]
FEWEST_DIARIES = 30


def day_named(text: str) -> str:
    day = DAY_BY_NAME.get(text.strip().lower(), text.strip().lower())
    if day not in DAYS:
        raise InputError(f"There is no day '{text}'. {suggestion(day, DAYS)}")
    return day


def _diaries_like(day: str, typical: Typical) -> float:
    """Any weekday can stand in for another. A survey that states no days is taken to be of weekdays."""
    if not any(typical.day_shares):
        return FEWEST_DIARIES * (day in WEEKDAYS)
    counts = typical.day_diaries or [FEWEST_DIARIES * (share > 0) for share in typical.day_shares]
    return sum(counts[DAYS.index(each)] for each in (WEEKDAYS if day in WEEKDAYS else [day]))


def _lacking(day: str, diaries: float) -> str:
    kind = "weekday" if day in WEEKDAYS else DAY_NAMES[DAYS.index(day)].capitalize()
    return f"the model's survey has {f'only {diaries:g}' if diaries else 'no'} diaries known to be of a {kind}"


def require_learned_day(day: str, typical: Typical) -> None:
    """For a run in which everybody lives this day."""
    if (diaries := _diaries_like(day, typical)) < FEWEST_DIARIES:
        raise InputError(
            f"The day {day} cannot be simulated, because {_lacking(day, diaries)}. Choose another day, or train a "
            f"model on a survey whose column day shows {FEWEST_DIARIES} or more."
        )


def require_surveyed_days(days: Collection[str], typical: Typical) -> None:
    """For the days that a region's persons have."""
    for day in (day for day in DAYS if day in days and not _diaries_like(day, typical)):
        raise InputError(
            f"The region's table persons has {day} in its column day, but {_lacking(day, 0)}. "
            "Remove the column, choose one day for everybody with --day, or train a model on a survey of such days."
        )
