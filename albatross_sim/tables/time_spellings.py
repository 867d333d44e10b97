"""What a bare number in a column of times can mean."""

from collections.abc import Callable

import pandas as pd

LATEST_MINUTE = 2880
# Real files have a few typos and missing-value codes.
NEARLY_ALL = 0.9


def clock_digits_minutes(digits: pd.Series) -> pd.Series:
    """450 for 730, and NaN for 775."""
    return (digits // 100 * 60 + digits % 100).where((digits % 100 < 60) & (digits % 1 == 0))


# Each one's way to minutes. Files round fractions, so those are taken to the second.
TIME_SPELLINGS: dict[str, Callable[[pd.Series], pd.Series]] = {
    "minutes": lambda numbers: numbers,
    "hhmm": clock_digits_minutes,
    "h.mm": lambda numbers: clock_digits_minutes((numbers * 100).round(6)),
    "hours": lambda numbers: (numbers * 3600).round() / 60,
    "days": lambda numbers: (numbers * 86400).round() / 60,
    "seconds": lambda numbers: numbers / 60,
}
# Why numbers that may be in one of these spellings are not simply taken for minutes.
DOUBTS = {
    "hours": "looks like hours or a fraction of a day",
    "seconds": "is too large for minutes",
    "hhmm": "could be minutes or a clock time without its colon",
}


def possible_spellings(numbers: pd.Series) -> list[str]:
    """The spellings that suit the size and the digits of these numbers."""
    numbers = numbers.dropna()
    distinct = numbers[numbers.between(0, LATEST_MINUTE)].drop_duplicates()

    def with_clock_digits(spelling: str) -> list[str]:
        # Of real minutes or decimal hours, only 60% have last digits under 60.
        return [spelling] if TIME_SPELLINGS[spelling](distinct).notna().mean() >= NEARLY_ALL else []

    if (numbers <= LATEST_MINUTE / 60).mean() >= NEARLY_ALL:
        return ["hours", "days", *with_clock_digits("h.mm")]
    if (numbers > LATEST_MINUTE).mean() >= NEARLY_ALL:
        return ["seconds"]
    return ["minutes", *with_clock_digits("hhmm")]


def rival_of_minutes(numbers: pd.Series) -> str | None:
    """The key of DOUBTS that these numbers raise, if any."""
    return next((spelling for spelling in possible_spellings(numbers) if spelling in DOUBTS), None)
