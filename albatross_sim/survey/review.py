"""What shows only in a table as a whole: codes for no answer, ages that cannot be meant, and lost members."""

from collections import Counter
from dataclasses import dataclass, field

import pandas as pd

from albatross_sim.survey.cells import Number
from albatross_sim.survey.missing_codes import ColumnValues
from albatross_sim.survey.problems import ROWS_SHOWN, Problems, Table
from albatross_sim.survey.schema import SCHEMA
from albatross_sim.survey.screening import YOUNGEST_DRIVER

ADULT_OCCUPATIONS = ("full_time", "part_time", "unemployed", "retired")
YOUNGEST_WORKER = 6
# Every real survey has a few slips. More than this are a wrong column or a wrong code.
MOST_SLIPS, MOST_SLIPS_SHARE = 4, 0.05
MOST_EMPTY_HOUSEHOLDS, MOST_EMPTY_SHARE = 9, 0.1


@dataclass
class Review:
    """Takes a parsed table, whole or a batch at a time, and comes to the same verdict either way."""

    name: str
    source: str
    notes: Counter[str] = field(default_factory=Counter)
    _values: dict[str, ColumnValues] = field(default_factory=dict)
    _infants: int = 0
    # Infants with an adult's occupation, and the ages of the first few by row number.
    _slips: int = 0
    _first_slips: pd.Series = field(default_factory=lambda: pd.Series(dtype=float))

    def add(self, table: Table, problems: Problems) -> None:
        """Also takes the licence from a child, in place. Cells that are among the `problems` are passed over."""
        frame = table.frame
        for header, column in SCHEMA[self.name].items():
            if isinstance(column.kind, Number) and header in frame and header not in ("lon", "lat"):
                values = self._values.setdefault(header, ColumnValues(self.source, header, self.name == "zones"))
                values.add(_sound(table, header, problems))
        if self.name != "persons" or not {"age", "occupation"} <= set(frame):
            return
        age = _sound(table, "age", problems)
        infants = age[age < YOUNGEST_WORKER]
        slips = infants[frame["occupation"][infants.index].isin(ADULT_OCCUPATIONS)]
        self._infants, self._slips = self._infants + len(infants), self._slips + len(slips)
        self._first_slips = pd.concat([self._first_slips, slips]).iloc[:ROWS_SHOWN]
        if (
            "licence" in frame
            and (too_young := frame["licence"].fillna(False) & (frame["age"] < YOUNGEST_DRIVER)).any()
        ):
            frame["licence"] = frame["licence"].mask(too_young, False)
            self.notes[f"licences of children under {YOUNGEST_DRIVER}, taken as none"] += int(too_young.sum())

    def judge(self, problems: Problems) -> None:
        for values in self._values.values():
            values.refuse_codes(problems)
        if self._slips > max(MOST_SLIPS, MOST_SLIPS_SHARE * self._infants):
            fault = "is the age of someone who works, seeks work or is retired"
            cure = "Check that age is in years and is no code or band, and check occupation."
            problems.add(self.source, "age", self._first_slips.map("{:g}".format), fault, cure, count=self._slips)


def _sound(table: Table, column: str, problems: Problems) -> pd.Series:
    at_fault = problems.rows_at_fault(table.source, column)
    return table.frame[column].drop(at_fault, errors="ignore") if len(at_fault) else table.frame[column]


def refuse_lost_members(households: int, with_members: int, source: str, problems: Problems) -> None:
    """`source` is that of the persons."""
    if (empty := households - with_members) > max(MOST_EMPTY_HOUSEHOLDS, MOST_EMPTY_SHARE * households):
        fault = f"has no members for {empty:,} of the {households:,} households"
        problems.add_whole(source, fault, "Check that it is whole, or remove those households.", "household_id")
