"""Regions and surveys as checked DataFrames, sorted by id."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from albatross_sim.region.skims import Skims
from albatross_sim.reprs import counted
from albatross_sim.transit.timetable import Timetable
from albatross_sim.vocabulary import BUILT_IN, Vocabulary


def codes(values: pd.Series, labels: Iterable[str]) -> np.ndarray:
    """The position of each value among `labels`, or -1."""
    if getattr(values.dtype, "storage", None) != "pyarrow":
        return pd.Index(labels).get_indexer(values)
    # pandas would make an object of each text, and hold Python's lock meanwhile.
    known = pa.array(pd.Series(labels, dtype="str"), pa.large_string())
    return np.array(pc.index_in(pa.array(values, pa.large_string()), known).fill_null(-1), np.int64)


def among(ids: pd.Series, others: pd.Series) -> pd.Series:
    """As `isin`, which takes the others one by one, and so is slow for a long column."""
    return pd.Series(codes(ids, others.drop_duplicates()) >= 0, ids.index)


def numbers_in(table: pd.DataFrame, column: str) -> np.ndarray:
    """With NaN where a cell is empty or the column is absent."""
    return table[column].to_numpy(float, na_value=np.nan) if column in table else np.full(len(table), np.nan)


def gather_groups(first: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Lay chosen groups of rows end to end: where each then starts, and the rows to take.

    Group `g` is the rows from `first[g]` up to `first[g + 1]`.
    """
    lengths = first[groups + 1] - first[groups]
    new_first = np.concatenate([[0], np.cumsum(lengths)])
    return new_first, np.repeat(first[groups] - new_first[:-1], lengths) + np.arange(new_first[-1])


@dataclass(frozen=True)
class Region:
    """Where people live and who they are. Make one with `make_region` or `read_region`, which check the tables.

    Attributes
    ----------
    zones, households, persons
        The three tables, as DataFrames.
    skims
        The travel times and distances between the zones. Without them, those that the model learned are used.
    timetable
        The lines of its public transport, as `read_timetable` gives them.
    vocabulary
        Its modes, activities and periods.
    notes
        What was inferred or adjusted on the way in, with counts.
    """

    zones: pd.DataFrame
    households: pd.DataFrame
    persons: pd.DataFrame
    skims: Skims | None = field(default=None, kw_only=True)
    timetable: Timetable | None = field(default=None, kw_only=True)
    vocabulary: Vocabulary = field(default=BUILT_IN, kw_only=True)
    notes: dict[str, int] = field(default_factory=dict, kw_only=True)

    def __repr__(self) -> str:
        sizes = (counted(len(table), name.removesuffix("s")) for name, table in self.tables().items())
        return f"{type(self).__name__}({', '.join(sizes)})"

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"zones": self.zones, "households": self.households, "persons": self.persons}

    def sorted(self) -> Self:
        return replace(
            self,
            households=self.households.sort_values("household_id", ignore_index=True),
            persons=self.persons.sort_values(["household_id", "person_id"], ignore_index=True),
        )

    def first_members(self) -> np.ndarray:
        """The row at which each household's persons begin, and then the number of persons."""
        household = codes(self.persons["household_id"], self.households["household_id"])
        return np.searchsorted(household, np.arange(len(self.households) + 1))

    def subset(self, household_ids: Iterable[str]) -> Self:
        """Give the same zones with only some of the households. Their weights stay as they are.

        Parameters
        ----------
        household_ids
            The households to keep.
        """
        wanted = pd.Series(household_ids, dtype="str")
        return replace(
            self,
            households=self.households[among(self.households["household_id"], wanted)].reset_index(drop=True),
            persons=self.persons[among(self.persons["household_id"], wanted)].reset_index(drop=True),
        )


@dataclass(frozen=True, repr=False)
class Survey(Region):
    """A region with the trips of its usable diaries. Make one with `make_survey` or `read_survey`.

    It has the attributes of a `Region`, and these.

    Attributes
    ----------
    trips
        The trips, as a DataFrame.
    credit
        Whose data this is. A model that is trained on it repeats the credit.
    synthetic
        Whether the diaries were generated, and not kept by real people.
    """

    trips: pd.DataFrame
    credit: str = ""
    synthetic: bool = False

    def tables(self) -> dict[str, pd.DataFrame]:
        return super().tables() | {"trips": self.trips}

    def subset(self, household_ids: Iterable[str]) -> Self:
        part = super().subset(household_ids)
        theirs = among(self.trips["person_id"], part.persons["person_id"])
        return replace(part, trips=self.trips[theirs].reset_index(drop=True))

    @property
    def diarists(self) -> pd.DataFrame:
        """The persons with a usable diary, including those who stayed home."""
        return self.persons[self.persons["has_diary"]]
