"""A few simulated days as timelines. They come from the first part of a run, so that its size does not matter.

The people may be a survey's respondents, so nothing is shown that was given about them: no id, trait or zone.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from albatross_sim.report.charts import Mark, Row, Rows, Scale, day_scale, day_ticks
from albatross_sim.report.style import INK, number
from albatross_sim.report.terms import group_legend, in_a_sentence, legend_of
from albatross_sim.runs.run import Run, RunPart, part_name
from albatross_sim.runs.timeline import OUTSIDE_THE_AREA, JointTrip, joint_trips
from albatross_sim.survey.data import among
from albatross_sim.vocabulary import DAY_MINUTES, OUTSIDE, Vocabulary, clock
from albatross_sim.vocabulary.union import names_among, union

MOST_DAYS, MOST_CHANGED_DAYS = 8, 6
MOST_HOUSEHOLDS, READABLE_MEMBERS = 4, 5
SEARCHED_PERSONS, READABLE_TRIPS = 1000, 7
TRIP_COLUMNS = ["person_id", "depart", "arrive", "destination", "activity", "mode"]
# Per cent of the day that a letter takes up on a phone.
LETTER_WIDTH = 2.1
# From the middle of one member's row to that of the next, in per cent of a row's height.
ROW_STEP = 140


def _time(minute: int) -> str:
    return clock(minute % DAY_MINUTES)


def _span(start: int, end: int) -> str:
    return f"{_time(start)} to {_time(end)}"


@dataclass(frozen=True)
class _Days:
    persons: pd.DataFrame
    activities: pd.DataFrame
    trips: pd.DataFrame
    vocabulary: Vocabulary

    @classmethod
    def of(cls, run: Run, vocabulary: Vocabulary) -> "_Days":
        """With the names that the run's modes and activities have in this vocabulary."""
        part, own = RunPart(run.folder, part_name(0)), run.vocabulary
        names = {
            "mode": names_among(own.modes, vocabulary.modes),
            "activity": names_among(own.activities, vocabulary.activities),
        }
        renamed = {column: {old: new for old, new in pairs.items() if old != new} for column, pairs in names.items()}
        return cls(
            part.table("persons", ["person_id", "age", "sex", "occupation"]).set_index("person_id"),
            part.table("activities", ["person_id", "activity", "zone", "start", "end"]).replace(renamed),
            part.table("trips", [*TRIP_COLUMNS, "distance_km"]).replace(renamed),
            vocabulary,
        )

    @cached_property
    def _rows(self) -> tuple[np.ndarray, np.ndarray]:
        return self.activities.to_numpy(), self.trips.to_numpy()

    def _persons_among(self, ids: pd.Series) -> pd.DataFrame:
        return self.persons[among(self.persons.index.to_series(), ids)]

    def only(self, chosen: list[str]) -> "_Days":
        ids = pd.Series(chosen, dtype="str")
        stays, trips = (table[among(table["person_id"], ids)] for table in (self.activities, self.trips))
        return _Days(self._persons_among(ids), stays, trips, self.vocabulary)

    def varied(self, candidates: pd.Series, most: int) -> list[str]:
        """The first of each occupation, then the second of each, and so on. Days too busy to read come last."""
        persons = self._persons_among(candidates).head(SEARCHED_PERSONS)
        trips = self.trips["person_id"][among(self.trips["person_id"], persons.index.to_series())].value_counts()
        persons = persons.iloc[np.argsort(trips.reindex(persons.index).to_numpy() > READABLE_TRIPS, kind="stable")]
        turn = persons.groupby("occupation").cumcount().to_numpy()
        return persons.iloc[np.argsort(turn, kind="stable")[:most]].index.tolist()

    def unusual(self) -> list[str]:
        """One who leaves the area, one whose day begins away and one who makes a loop, where there are such."""
        ids, is_home = self.activities["person_id"], self.activities["activity"] == "home"
        is_first = ids != ids.shift()
        leaves_home = ~is_first & is_home.shift(fill_value=False)
        chosen: list[str] = []
        for kind in (leaves_home & (self.activities["zone"] == OUTSIDE), is_first & ~is_home, leaves_home & is_home):
            chosen += self.varied(ids[kind & ~ids.isin(chosen)], 1)
        return chosen

    def _stay_marks(self, stays: np.ndarray, day: Scale) -> Iterator[Mark]:
        for _, name, zone, start, end in stays:
            activity, width, is_outside = self.vocabulary.activities[name], day(end) - day(start), zone == OUTSIDE
            tip = f"{activity.label}{f', {OUTSIDE_THE_AREA}' * is_outside}\n{_span(start, end)}"
            label = in_a_sentence(activity.label) * (name != "home")
            fitting = (text for text in (label + ", outside" * is_outside, label) if width > LETTER_WIDTH * len(text))
            yield Mark(day(start), width, activity.colour, tip, next(fitting, ""), top=14, height=72)

    def _place(self, activity: str, zone: str) -> str:
        return in_a_sentence(self.vocabulary.activities[activity].label) + f" {OUTSIDE_THE_AREA}" * (zone == OUTSIDE)

    def row(self, person: str, label: str, heading: str) -> Row:
        stays, trips = (rows[rows[:, 0] == person] for rows in self._rows)
        day, (_, before, first_zone, *_) = day_scale(self.vocabulary), stays[0]
        marks = list(self._stay_marks(stays, day))
        story = [] if before == "home" else [f"Begins at {self._place(before, first_zone)}"]
        for _, depart, arrive, zone, name, by, km in trips:
            mode = self.vocabulary.modes[by]
            tip = f"{mode.label}\n{_span(depart, arrive)}\n{number(km, 1)} km"
            marks.append(Mark(day(depart), max(day(arrive) - day(depart), 0.5), mode.colour, tip))
            where = f"to {self._place(name, zone)}" if name != "home" else "in a loop" if before == "home" else "home"
            story.append(f"{_time(depart)} {in_a_sentence(mode.label)} {where}")
            before = name
        note = " · ".join([*story, f"{number(trips[:, -1].sum(), 1)} km in all"]) if story else "At home all day"
        return Row(label, marks, note=note, heading=heading)


def _legend(*shown: _Days) -> dict[str, str]:
    """Only the modes that are to be seen."""
    vocabulary, used = shown[0].vocabulary, {mode for days in shown for mode in days.trips["mode"]}
    modes = zip(vocabulary.modes.names, legend_of(vocabulary.modes).items(), strict=True)
    return dict(entry for name, entry in modes if name in used) | group_legend(vocabulary.activities)


def _is_from_diaries(run: Run) -> bool:
    """Then the times of work and school in a day are a real person's."""
    return run.about["settings"]["skeleton"] == "observed"


def sample_days(run: Run) -> Rows | None:
    if _is_from_diaries(run):
        return None
    days = _Days.of(run, run.vocabulary)
    unusual, travellers = days.unusual(), days.trips["person_id"]
    chosen = days.varied(travellers[~travellers.isin(unusual)], MOST_DAYS - len(unusual)) + unusual
    days = days.only(chosen)
    rows = [days.row(one, "", f"Simulated day {count}") for count, one in enumerate(chosen, 1)]
    note = "A few of those who go out. Tall marks are trips."
    return Rows("Sample days", note, rows, _legend(days), day_ticks(run.vocabulary), wide=True) if rows else None


def _varied_households(trips: pd.DataFrame, members: pd.Series) -> list[str]:
    """Among those with joint trips, the first of each size, then the second. Those too busy to read come last."""
    sharing = trips["household_id"][trips["joint_id"].notna()].drop_duplicates().head(SEARCHED_PERSONS)
    trips = trips[among(trips["household_id"], sharing)]
    sizes = members[among(members, sharing)].value_counts().reindex(sharing)
    busiest = trips.groupby(["household_id", "person_id"]).size().groupby("household_id").max().reindex(sharing)
    ranked = pd.DataFrame({"size": sizes, "is_busy": busiest > READABLE_TRIPS})[sizes <= READABLE_MEMBERS]
    ranked["turn"] = ranked.groupby(["is_busy", "size"]).cumcount()
    return ranked.sort_values(["is_busy", "turn", "size"]).index[:MOST_HOUSEHOLDS].tolist()


def _tie(trip: JointTrip, person: str, members: list[str], tip: str, day: Scale) -> list[Mark]:
    """This row's piece of the line that joins the members on a trip, and a dot if the person is one of them."""
    row, rows = members.index(person), [members.index(member) for member in trip.members]
    x, up, down = day((trip.depart + trip.arrive) / 2), min(rows) < row <= max(rows), min(rows) <= row < max(rows)
    line = Mark(x, 0, INK, top=50 - up * ROW_STEP / 2, height=(up + down) * ROW_STEP / 2, shape="line")
    return [line] * (up or down) + [Mark(x, 0, INK, tip, shape="dot")] * (row in rows)


def _household_rows(days: _Days, members: list[str], joint: list[JointTrip], heading: str) -> list[Row]:
    names = {person: chr(ord("A") + place) for place, person in enumerate(members)}
    rows, day = [], day_scale(days.vocabulary)
    for person in members:
        row = days.row(person, names[person], heading * (person == members[0]))
        tips = (f"Together\n{_span(trip.depart, trip.arrive)}\n{trip.who(names)}" for trip in joint)
        ties = [mark for trip, tip in zip(joint, tips, strict=True) for mark in _tie(trip, person, members, tip, day)]
        rows.append(replace(row, marks=row.marks + ties, note=""))
    story = " · ".join(f"{_time(trip.depart)} {trip.who(names)}" for trip in joint)
    return [*rows[:-1], replace(rows[-1], note=story)]


def sample_households(run: Run) -> Rows | None:
    part = RunPart(run.folder, part_name(0))
    trips = part.table("trips", ["household_id", *TRIP_COLUMNS], if_present=["joint_id"])
    if _is_from_diaries(run) or "joint_id" not in trips:
        return None
    people = part.table("activities", ["person_id", "household_id", "modelled"]).drop_duplicates("person_id")
    people = people[people["modelled"]]
    chosen = _varied_households(trips, people["household_id"])
    people = people[people["household_id"].isin(chosen)]
    days, rows = _Days.of(run, run.vocabulary).only(people["person_id"].tolist()), []
    for count, household in enumerate(chosen, 1):
        members = sorted(people["person_id"][people["household_id"] == household])
        joint = joint_trips(trips[trips["household_id"] == household], run.vocabulary)
        rows += _household_rows(days, members, joint, f"Simulated household {count}")
    note = "A few of those whose members travel together, with a row for each. A line with dots ties those on one trip."
    return Rows("Sample households", note, rows, _legend(days), day_ticks(run.vocabulary), wide=True) if rows else None


def changed_days(base: Run, other: Run) -> Rows | None:
    """The same people before and after, among those whose trips differ. Changes of mode come first."""
    if _is_from_diaries(base) or _is_from_diaries(other):
        return None
    vocabulary = union([base.vocabulary, other.vocabulary])
    before, after = _Days.of(base, vocabulary), _Days.of(other, vocabulary)
    same = before.persons.reset_index().merge(after.persons.reset_index(), on=["person_id", "age", "sex"])
    both = pd.concat([before.trips, after.trips])
    both = both[among(both["person_id"], same["person_id"])]
    changed = both.drop_duplicates(TRIP_COLUMNS, keep=False)["person_id"]
    modes = pd.concat([days.trips[["person_id", "mode"]].drop_duplicates() for days in (before, after)])
    switched = modes.drop_duplicates(keep=False)["person_id"]
    chosen = before.varied(changed[among(changed, switched)], MOST_CHANGED_DAYS - 2)
    chosen += before.varied(changed[~changed.isin(chosen)], MOST_CHANGED_DAYS - len(chosen))
    before, after = before.only(chosen), after.only(chosen)
    rows = [
        row
        for count, one in enumerate(chosen, 1)
        for row in (before.row(one, "Before", f"Simulated day {count}"), after.row(one, "After", ""))
    ]
    note = "A few of those whose trips changed, in the first replication. Tall marks are trips."
    return (
        Rows("The same people, before and after", note, rows, _legend(before, after), day_ticks(vocabulary), wide=True)
        if rows
        else None
    )
