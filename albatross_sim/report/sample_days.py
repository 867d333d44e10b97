"""A few simulated days as timelines. They come from the first part of a run, so that its size does not matter.

The people may be a survey's respondents, so nothing is shown that was given about them: no id, trait or zone.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from albatross_sim.report.charts import DAY, DAY_TICKS, Mark, Row, Rows
from albatross_sim.report.style import number
from albatross_sim.report.terms import group_legend, in_a_sentence, legend_of
from albatross_sim.runs.run import Run, RunPart, part_name
from albatross_sim.vocabulary import Vocabulary, clock
from albatross_sim.vocabulary.union import names_among, union

MOST_DAYS, MOST_CHANGED_DAYS = 8, 6
SEARCHED_PERSONS, READABLE_TRIPS = 1000, 7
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
            part.table("activities", ["person_id", "activity", "start", "end"]).replace(renamed),
            part.table("trips", [*TRIP_COLUMNS, "distance_km"]).replace(renamed),
            vocabulary,
        )

    def only(self, chosen: list[str]) -> "_Days":
        ids = pd.Index(chosen, dtype="str")
        stays, trips = (table[_among(table["person_id"], ids)] for table in (self.activities, self.trips))
        return _Days(self.persons[_among(self.persons.index, ids)], stays, trips, self.vocabulary)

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
        for _, name, start, end in stays:
            activity = self.vocabulary.activities[name]
            width, tip = DAY(end) - DAY(start), f"{activity.label}\n{_span(start, end)}"
            text = in_a_sentence(activity.label) * (name != "home" and width > LETTER_WIDTH * len(activity.label))
            marks.append(Mark(DAY(start), width, activity.colour, tip, text, top=14, height=72))
        for _, depart, arrive, _, name, by, km in trips:
            activity, mode = self.vocabulary.activities[name], self.vocabulary.modes[by]
            tip = f"{mode.label}\n{_span(depart, arrive)}\n{number(km, 1)} km"
            marks.append(Mark(DAY(depart), max(DAY(arrive) - DAY(depart), 0.5), mode.colour, tip))
            where = "home" if name == "home" else f"to {in_a_sentence(activity.label)}"
            story.append(f"{clock(depart % 1440)} {in_a_sentence(mode.label)} {where}")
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
    chosen = days.varied(days.trips["person_id"], MOST_DAYS)
    days = days.only(chosen)
    rows = [days.row(one, "", f"Simulated day {count}") for count, one in enumerate(chosen, 1)]
    note = "A few of those who go out. Tall marks are trips."
    return Rows("Sample days", note, rows, _legend(days), DAY_TICKS, wide=True) if rows else None


def changed_days(base: Run, other: Run) -> Rows | None:
    """The same people before and after, among those whose trips differ. Changes of mode come first."""
    if _is_from_diaries(base) or _is_from_diaries(other):
        return None
    vocabulary = union([base.vocabulary, other.vocabulary])
    before, after = _Days.of(base, vocabulary), _Days.of(other, vocabulary)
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
    return (
        Rows("The same people, before and after", note, rows, _legend(before, after), DAY_TICKS, wide=True)
        if rows
        else None
    )
