"""A few people's days as timelines. They come from the first part of a run, so that its size does not matter."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from albatross_sim.report.charts import DAY, DAY_TICKS, Mark, Row, Rows
from albatross_sim.report.style import ACTIVITY_COLOURS, ACTIVITY_GROUPS, MODE_COLOURS, number, words
from albatross_sim.runs.run import Run, RunPart
from albatross_sim.vocabulary import clock

MOST_DAYS, MOST_CHANGED_DAYS = 8, 6
SEARCHED_PERSONS, READABLE_TRIPS = 1000, 7
LEGEND = {words(mode): colour for mode, colour in MODE_COLOURS.items()} | {
    name: colour for name, (colour, _) in ACTIVITY_GROUPS.items()
}
TRIP_COLUMNS = ["person_id", "depart", "arrive", "destination", "activity", "mode"]
# Per cent of the day that a letter takes up on a phone.
LETTER_WIDTH = 2.1


def _among(ids: pd.Series | pd.Index, others: pd.Series | pd.Index) -> np.ndarray:
    # Pandas' `isin` takes the others one by one, which is most of a second for a part.
    return np.asarray(pc.is_in(pa.array(ids), pa.array(others)))


def _span(start: int, end: int) -> str:
    return f"{clock(start % 1440)} to {clock(end % 1440)}"


@dataclass(frozen=True)
class _Days:
    persons: pd.DataFrame
    activities: pd.DataFrame
    trips: pd.DataFrame

    @classmethod
    def of(cls, part: RunPart) -> "_Days":
        return cls(
            part.table("persons", ["person_id", "age", "occupation"]).set_index("person_id"),
            part.table("activities", ["person_id", "activity", "zone", "start", "end"]),
            part.table("trips", [*TRIP_COLUMNS, "distance_km"]),
        )

    def only(self, chosen: list[str]) -> "_Days":
        ids = pd.Index(chosen, dtype="str")
        stays, trips = (table[_among(table["person_id"], ids)] for table in (self.activities, self.trips))
        return _Days(self.persons[_among(self.persons.index, ids)], stays, trips)

    def describe(self, person: str) -> str:
        age, occupation = self.persons.loc[person]
        return f"Person {person}, aged {number(age)}, {words(occupation).lower()}"

    def varied(self, candidates: pd.Series, most: int) -> list[str]:
        """The first of each occupation, then the second of each, and so on. Days too busy to read come last."""
        persons = self.persons[_among(self.persons.index, candidates)].head(SEARCHED_PERSONS)
        trips = self.trips["person_id"][_among(self.trips["person_id"], persons.index)].value_counts()
        persons = persons.iloc[np.argsort(trips.reindex(persons.index).to_numpy() > READABLE_TRIPS, kind="stable")]
        turn = persons.groupby("occupation").cumcount().to_numpy()
        return persons.iloc[np.argsort(turn, kind="stable")[:most]].sort_values("age").index.tolist()

    def row(self, person: str, label: str, heading: str) -> Row:
        marks, story = [], []
        stays, trips = (table[table["person_id"] == person].to_numpy() for table in (self.activities, self.trips))
        for _, activity, zone, start, end in stays:
            width, tip = DAY(end) - DAY(start), f"{words(activity)}\n{_span(start, end)}\nZone {zone}"
            text = activity if activity != "home" and width > LETTER_WIDTH * len(activity) else ""
            marks.append(Mark(DAY(start), width, ACTIVITY_COLOURS[activity], tip, text, top=14, height=72))
        for _, depart, arrive, zone, activity, mode, km in trips:
            tip = f"{words(mode)}\n{_span(depart, arrive)}\n{number(km, 1)} km to zone {zone}"
            marks.append(Mark(DAY(depart), max(DAY(arrive) - DAY(depart), 0.5), MODE_COLOURS[mode], tip))
            story.append(f"{clock(depart % 1440)} {mode} {'home' if activity == 'home' else f'to {activity}'}")
        note = " · ".join([*story, f"{number(trips[:, -1].sum(), 1)} km in all"]) if story else "At home all day"
        return Row(label, marks, note=note, heading=heading)


def sample_days(run: Run) -> Rows | None:
    part = next(run.parts(), None)
    if part is None:
        return None
    days = _Days.of(part)
    chosen = days.varied(days.trips["person_id"], MOST_DAYS)
    days = days.only(chosen)
    rows = [days.row(one, "", days.describe(one)) for one in chosen]
    note = "A few of those who go out. Tall marks are trips."
    return Rows("Sample days", note, rows, LEGEND, DAY_TICKS, wide=True) if rows else None


def changed_days(base: Run, other: Run) -> Rows | None:
    """The same people before and after, among those whose trips differ. Changes of mode come first."""
    parts = [part for run in (base, other) if (part := next(run.parts(), None))]
    if len(parts) < 2:
        return None
    before, after = map(_Days.of, parts)
    both = pd.concat([before.trips, after.trips])
    both = both[_among(both["person_id"], before.persons.index) & _among(both["person_id"], after.persons.index)]
    changed = both.drop_duplicates(TRIP_COLUMNS, keep=False)["person_id"]
    modes = pd.concat([days.trips[["person_id", "mode"]].drop_duplicates() for days in (before, after)])
    switched = modes.drop_duplicates(keep=False)["person_id"]
    chosen = before.varied(changed[_among(changed, switched)], MOST_CHANGED_DAYS - 2)
    chosen += before.varied(changed[~changed.isin(chosen)], MOST_CHANGED_DAYS - len(chosen))
    before, after = before.only(chosen), after.only(chosen)
    rows = [
        row for one in chosen for row in (before.row(one, "Before", before.describe(one)), after.row(one, "After", ""))
    ]
    note = "A few of those whose trips changed, in the first replication. Tall marks are trips."
    return Rows("The same people, before and after", note, rows, LEGEND, DAY_TICKS, wide=True) if rows else None
