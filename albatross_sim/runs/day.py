"""One person's day, to hold, print and show in a notebook."""

from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import NamedTuple

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from albatross_sim.reprs import counted
from albatross_sim.vocabulary import DAY_END, DAY_START, Vocabulary, clock

MINUTES_A_LETTER, MINUTES_A_TICK = 40, 240
TICKS = range(DAY_START, DAY_END + 1, MINUTES_A_TICK)
COMPANY = {"household": "with the household", "others": "with others"}
_TEMPLATES = Environment(
    loader=PackageLoader("albatross_sim.runs"), autoescape=True, undefined=StrictUndefined, trim_blocks=True
)


class _Span(NamedTuple):
    """A stay or a trip."""

    start: int
    end: int
    label: str
    detail: str
    colour: str
    is_trip: bool

    @property
    def times(self) -> str:
        return f"{clock(self.start)}-{clock(self.end)}"

    def bar(self) -> str:
        first = (min(self.start, DAY_END - 1) - DAY_START) // MINUTES_A_LETTER
        length = max((self.end - DAY_START) // MINUTES_A_LETTER - first, 1)
        return " " * first + (">" if self.is_trip else "#") * length


def _per_cent(minute: int) -> float:
    return round(100 * (minute - DAY_START) / (DAY_END - DAY_START), 3)


@dataclass(frozen=True, eq=False)
class Day:
    """One person's simulated day, as `Run.day` gives it. It prints as a timeline, and a notebook draws it.

    Attributes
    ----------
    person_id, household_id
        Whose day it is.
    activities
        The person's rows of the run's activities in the order of the day, with the stays at home.
    trips
        The person's rows of the run's trips. Each leads from one activity to the next.
    vocabulary
        The labels and colours of the modes and activities.
    """

    person_id: str
    household_id: str
    activities: pd.DataFrame
    trips: pd.DataFrame
    vocabulary: Vocabulary

    def _spans(self) -> list[_Span]:
        stays, trips = [], []
        for row in self.activities.itertuples():
            activity = self.vocabulary.activities[row.activity]
            detail = ", ".join(filter(None, [f"zone {row.zone}", COMPANY.get(row.party)]))
            stays.append(_Span(row.start, row.end, activity.label, detail, activity.colour, is_trip=False))
        for row in self.trips.itertuples():
            mode = self.vocabulary.modes[row.mode]
            trips.append(_Span(row.depart, row.arrive, mode.label, f"{row.distance_km:.1f} km", mode.colour, True))
        return [span for span in chain.from_iterable(zip_longest(stays, trips)) if span]

    def _heading(self) -> str:
        if not self.activities["modelled"].all():
            travel = "too young to be modelled"
        elif self.trips.empty:
            travel = "no trips"
        else:
            travel = f"{counted(len(self.trips), 'trip')}, {self.trips['distance_km'].sum():.1f} km"
        return f"Person {self.person_id} of household {self.household_id}: {travel}"

    def __repr__(self) -> str:
        hours = "".join(clock(tick)[:2].ljust(MINUTES_A_TICK // MINUTES_A_LETTER) for tick in TICKS)
        rows = [("", hours)]
        rows += [(f"{s.times}  {'  ' * s.is_trip}{s.label}, {s.detail}", s.bar()) for s in self._spans()]
        width = max(len(words) for words, _ in rows)
        return "\n".join([self._heading(), *(f"{words:{width}}  {bar}".rstrip() for words, bar in rows)])

    def _repr_html_(self) -> str:
        ticks = {clock(tick): _per_cent(tick) for tick in TICKS}
        template = _TEMPLATES.get_template("day.html")
        return template.render(heading=self._heading(), spans=self._spans(), ticks=ticks, per_cent=_per_cent)
