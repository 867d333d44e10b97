"""Timestamps with a time zone or an offset, turned into what the clocks of the place showed."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Annotated
from zoneinfo import available_timezones

import pandas as pd
from pandas.api.types import is_numeric_dtype
from pydantic import AfterValidator

from albatross_sim.tables.cells import DATE
from albatross_sim.tables.problems import Problems, Table

# With neither a date nor seconds, 08:00-09:00 is a span of time.
STAMP = (
    rf"(?i)^(?P<clock>{DATE}[ T]\d\d?:\d\d(?::\d\d(?:\.\d+)?)?|\d\d?:\d\d:\d\d(?:\.\d+)?)"
    r" ?(?P<offset>Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)$"
)
UTC_NAMES = ("utc", "etc/utc", "gmt", "etc/gmt", "z", "+00:00", "utc+00:00")
UTC_CURE = (
    'Name the survey\'s time zone, such as timezone = "Europe/Paris" in input.toml, or write local times. '
    "If the times are local already, remove the mark of UTC."
)


def _known(name: str) -> str:
    if name not in available_timezones():
        raise ValueError('give a name from the tz database, such as "Europe/Paris" or "America/Chicago"')
    return name


TimeZone = Annotated[str, AfterValidator(_known)]


def _local(cells: pd.Series, timezone: str | None) -> tuple[pd.Series, pd.Series]:
    """The cells without offsets, and which of them are in UTC and so tell no local time."""
    in_utc = pd.Series(False, cells.index)
    if is_numeric_dtype(cells):
        return cells, in_utc
    if isinstance(cells.dtype, pd.DatetimeTZDtype) and (timezone or str(cells.dt.tz).lower() not in UTC_NAMES):
        return cells.dt.tz_convert(timezone or cells.dt.tz).dt.tz_localize(None), in_utc
    text = cells.astype("str").str.strip()
    stamped = text[text.str.contains(r"\d ?(?:[ZzUuGg]|[+-]\d\d(?::?\d\d)?$)", na=False)]
    parts = stamped.str.extract(STAMP).dropna()
    if parts.empty:
        return cells, in_utc
    clock, offset = parts["clock"].str.upper(), parts["offset"].str.upper()
    is_named = offset.isin(["Z", "UTC", "GMT"])
    # London and Lisbon are at +00:00 in winter, which shows if the summer's +01:00 is there too.
    is_utc = is_named | (offset.str.fullmatch("[+-][0:]+") & ~offset.str.fullmatch(r"\+01[0:]*").any())
    if timezone:
        moments = pd.to_datetime(clock + offset.mask(is_named, "Z"), format="ISO8601", utc=True, errors="coerce")
        clock = moments.dt.tz_convert(timezone).dt.strftime("%Y-%m-%d %H:%M:%S").fillna(clock)
        is_utc &= moments.isna()
    in_utc[parts.index] = is_utc
    text[parts.index] = clock
    return text, in_utc


def with_local_times(table: Table, columns: Iterable[str], problems: Problems) -> Table:
    """An offset other than zero is the place's own. Apps and databases store UTC wherever they are."""
    frame = table.frame.copy(deep=False)
    for column in columns:
        frame[column], in_utc = _local(table.frame[column], table.timezone)
        cure = "Write its date as 2024-03-05, or write local times." if table.timezone else UTC_CURE
        problems.add(table.source, column, table.frame[column][in_utc], "is in UTC, and not in local time", cure)
    return replace(table, frame=frame)
