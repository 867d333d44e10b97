"""A few simulated days as timelines. They come from the first part of a run, so that its size does not matter.

The people may be a survey's respondents, so nothing is shown that was given about them: no id, trait or zone.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from albatross_sim.report.charts import DAY, DAY_TICKS, Mark, Row, Rows
from albatross_sim.report.style import ACTIVITY_COLOURS, ACTIVITY_GROUPS, MODE_COLOURS, number, words
from albatross_sim.runs.run import Run, RunPart, part_name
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
    def of(cls, run: Run) -> "_Days":
        part = RunPart(run.folder, part_name(0))
        return cls(
            part.table("persons", ["person_id", "age", "sex", "occupation"]).set_index("person_id"),
            part.table("activities", ["person_id", "activity", "start", "end"]),
            part.table("trips", [*TRIP_COLUMNS, "distance_km"]),
        )

    def only(self, chosen: list[str]) -> "_Days":
        ids = pd.Index(chosen, dtype="str")
        stays, trips = (table[_among(table["person_id"], ids)] for table in (self.activities, self.trips))
        return _Days(self.persons[_among(self.persons.index, ids)], stays, trips)

    def varied(self, candidates: pd.Series, most: int) -> list[str]:
        """The first of each occupation, then the second of each, and so on. Days too busy to read come last."""
        persons = self.persons[_among(self.persons.index, candidates)].head(SEARCHED_PERSONS)
        trips = self.trips["person_id"][_among(self.trips["person_id"], persons.index)].value_counts()
        persons = persons.iloc[np.argsort(trips.reindex(persons.index).to_numpy() > READABLE_TRIPS, kind="stable")]
        turn = persons.groupby("occupation").cumcount().to_numpy()
        return persons.iloc[np.argsort(turn, kind="stable")[:most]].index.tolist()

    def row(self, person: str, label: str, heading: str) -> Row:
        marks, story = [], []
        stays, trips = (table[table["person_id"] == person].to_numpy() for table in (self.activities, self.trips))
        for _, activity, start, end in stays:
            width, tip = DAY(end) - DAY(start), f"{words(activity)}\n{_span(start, end)}"
            text = activity if activity != "home" and width > LETTER_WIDTH * len(activity) else ""
            marks.append(Mark(DAY(start), width, ACTIVITY_COLOURS[activity], tip, text, top=14, height=72))
        for _, depart, arrive, _, activity, mode, km in trips:
            tip = f"{words(mode)}\n{_span(depart, arrive)}\n{number(km, 1)} km"
            marks.append(Mark(DAY(depart), max(DAY(arrive) - DAY(depart), 0.5), MODE_COLOURS[mode], tip))
            story.append(f"{clock(depart % 1440)} {mode} {'home' if activity == 'home' else f'to {activity}'}")
        note = " · ".join([*story, f"{number(trips[:, -1].sum(), 1)} km in all"]) if story else "At home all day"
        return Row(label, marks, note=note, heading=heading)


def _is_from_diaries(run: Run) -> bool:
    """Then the times of work and school in a day are a real person's."""
    return run.about["settings"]["skeleton"] == "observed"


def sample_days(run: Run) -> Rows | None:
    if _is_from_diaries(run):
        return None
    days = _Days.of(run)
    chosen = days.varied(days.trips["person_id"], MOST_DAYS)
    days = days.only(chosen)
    rows = [days.row(one, "", f"Simulated day {count}") for count, one in enumerate(chosen, 1)]
    note = "A few of those who go out. Tall marks are trips."
    return Rows("Sample days", note, rows, LEGEND, DAY_TICKS, wide=True) if rows else None


def changed_days(base: Run, other: Run) -> Rows | None:
    """The same people before and after, among those whose trips differ. Changes of mode come first."""
    if _is_from_diaries(base) or _is_from_diaries(other):
        return None
    before, after = _Days.of(base), _Days.of(other)
    same = before.persons.reset_index().merge(after.persons.reset_index(), on=["person_id", "age", "sex"])
    both = pd.concat([before.trips, after.trips])
    both = both[_among(both["person_id"], same["person_id"])]
    changed = both.drop_duplicates(TRIP_COLUMNS, keep=False)["person_id"]
    modes = pd.concat([days.trips[["person_id", "mode"]].drop_duplicates() for days in (before, after)])
    switched = modes.drop_duplicates(keep=False)["person_id"]
    chosen = before.varied(changed[_among(changed, switched)], MOST_CHANGED_DAYS - 2)
    chosen += before.varied(changed[~changed.isin(chosen)], MOST_CHANGED_DAYS - len(chosen))
    before, after = before.only(chosen), after.only(chosen)
    rows = [
        row
        for count, one in enumerate(chosen, 1)
        for row in (before.row(one, "Before", f"Simulated day {count}"), after.row(one, "After", ""))
    ]
    note = "A few of those whose trips changed, in the first replication. Tall marks are trips."
    return Rows("The same people, before and after", note, rows, LEGEND, DAY_TICKS, wide=True) if rows else None
