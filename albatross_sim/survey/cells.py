"""Turning raw cells into ids, numbers, times, flags and labels."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_float_dtype, is_numeric_dtype

from albatross_sim.errors import suggestion
from albatross_sim.survey.files import plain_name
from albatross_sim.vocabulary import DAY_START

MISSING_MARKS = ("", "na", "n/a", "#n/a", "nan", "null")

CLOCK_TIME = re.compile(
    r"(?:0 days )?(\d{1,2})(?:\s*[:h]\s*(\d\d)?(?::(\d\d(?:\.\d+)?))?)?\s*(?:([ap])\.?m\.?)?", re.IGNORECASE
)
FLAGS = dict.fromkeys(("true", "yes", "y", "t", "1", "1.0"), 1.0) | dict.fromkeys(
    ("false", "no", "n", "f", "0", "0.0"), 0.0
)

# Takes the cells at fault (as a mask), what is wrong with them, and the cure.
Complain = Callable[[pd.Series, str, str], None]


class Kind(Protocol):
    def parse(self, cells: pd.Series, decimal_mark: str | None, complain: Complain) -> pd.Series: ...


def _by_distinct_value(cells: pd.Series, convert: Callable[[str], Any], dtype: Any) -> pd.Series:
    distinct = {value: convert(str(value).strip()) for value in cells.dropna().unique()}
    return cells.map(distinct).astype(dtype)


def without_missing_marks(cells: pd.Series) -> pd.Series:
    if is_numeric_dtype(cells):
        return cells
    text = cells.astype("str").str.strip()
    return text.mask(text.str.lower().isin(MISSING_MARKS))


class Id:
    def parse(self, cells: pd.Series, decimal_mark: str | None, complain: Complain) -> pd.Series:
        if is_float_dtype(cells) and (cells.dropna() % 1 == 0).all():
            cells = cells.astype("Int64")  # Whole-number ids turn to floats once one is missing.
        text = cells.astype("str").str.strip()
        complain(
            text.str.fullmatch(r"\d[.,]\d+E\+\d+", na=False),
            "is an id that a spreadsheet has rounded",
            "Export the table again with this column formatted as text.",
        )
        return text.mask(text == "")


def _numbers(cells: pd.Series, decimal_mark: str | None, complain: Complain) -> pd.Series:
    if is_numeric_dtype(cells):
        return cells.astype(float)
    # 1,234 is a thousand or about one, unless the separator or another cell settles it.
    has_comma = cells.str.contains(",", regex=False, na=False)
    grouped = cells.str.fullmatch(r"-?[1-9]\d{0,2}[.,]\d{3}", na=False)
    plainly_decimal = cells.str.fullmatch(r"-?\d*[.,]\d+", na=False) & ~grouped
    unsure = grouped & has_comma & ~(plainly_decimal & has_comma).any()
    if decimal_mark is None:
        unsure |= grouped & ~has_comma & ~(plainly_decimal & ~has_comma).any()
    complain(
        unsure,
        "could have a decimal mark or a thousands separator",
        "Remove thousands separators, or write one value with a different number of decimals.",
    )
    return pd.to_numeric(cells.str.replace(",", "."), errors="coerce").astype(float)


@dataclass(frozen=True)
class Number:
    low: float = 0
    high: float = np.inf
    whole: bool = False

    def parse(self, cells: pd.Series, decimal_mark: str | None, complain: Complain) -> pd.Series:
        numbers = _numbers(cells, decimal_mark, complain)
        valid = np.isfinite(numbers) & numbers.between(self.low, self.high)
        if self.whole:
            valid &= numbers % 1 == 0
        what = "a whole number" if self.whole else "a number"
        if np.isfinite(self.high):
            what += f" from {self.low:g} to {self.high:g}"
        elif np.isfinite(self.low):
            what += f" of {self.low:g} or more"
        complain(cells.notna() & ~valid, f"is not {what}", "Write it in plain digits, with no unit.")
        return numbers


def clock_minutes(text: str) -> float:
    """Minutes after midnight for 07:30, 7h30, 7:30 AM or 25:10:00; NaN for anything else."""
    match = CLOCK_TIME.fullmatch(text.strip())
    if not match or text.strip().isdigit():
        return np.nan
    hours, minutes, seconds = int(match[1]), int(match[2] or 0), float(match[3] or 0)
    if minutes > 59 or seconds >= 60 or (match[4] and hours > 12):
        return np.nan
    if match[4]:
        hours = hours % 12 + (12 if match[4].lower() == "p" else 0)
    return hours * 60 + minutes + seconds / 60


def _has_padded_digits(cells: pd.Series) -> bool:
    return not is_numeric_dtype(cells) and cells.str.fullmatch(r"0\d{3}", na=False).any()


class Time:
    # With this many different values, real minutes would almost surely include one like 475.
    ENOUGH_TO_SUSPECT = 15

    def parse(self, cells: pd.Series, decimal_mark: str | None, complain: Complain) -> pd.Series:
        numbers = _numbers(cells, decimal_mark, complain)
        given = numbers.dropna()
        cure = "Write clock times with a colon (07:30), or minutes after midnight (450)."
        if len(given) and given.max() <= 48:
            complain(numbers.notna(), "looks like hours or a fraction of a day", cure)
        elif (given % 100 < 60).all() and (given.nunique() >= self.ENOUGH_TO_SUSPECT or _has_padded_digits(cells)):
            complain(numbers.notna(), "could be minutes or a clock time without its colon", cure)
        minutes = numbers.fillna(_by_distinct_value(cells[numbers.isna()], clock_minutes, float))
        complain(cells.notna() & ~minutes.between(0, 2880), "is not a time of day", cure)
        return minutes.mask(minutes < DAY_START, minutes + 1440)


class Flag:
    def parse(self, cells: pd.Series, decimal_mark: str | None, complain: Complain) -> pd.Series:
        if is_bool_dtype(cells):
            return cells.astype("boolean")
        flags = _by_distinct_value(cells, lambda text: FLAGS.get(text.lower(), np.nan), float)
        complain(cells.notna() & flags.isna(), "is neither true nor false", "Write true, false, 1 or 0.")
        return flags.astype("boolean")


@dataclass(frozen=True)
class Label:
    labels: tuple[str, ...]
    synonyms: dict[str, str] = field(default_factory=dict)

    def parse(self, cells: pd.Series, decimal_mark: str | None, complain: Complain) -> pd.Series:
        known = {label: label for label in self.labels} | self.synonyms
        labels = _by_distinct_value(cells, lambda text: known.get(plain_name(text)), "str")
        unknown = cells.notna() & labels.isna()
        if unknown.any():
            complain(unknown, "is not a known label", suggestion(str(cells[unknown].iloc[0]), self.labels))
        return labels
