"""Sorting households and persons into ranges of household ids on disk, with the checks that compare rows."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from albatross_sim.population.batches import ROW, BatchedTable
from albatross_sim.storage.buckets import Partition
from albatross_sim.survey.checks.references import check_household_sizes, check_known, check_unique, loosely
from albatross_sim.survey.checks.whole_tables import refuse_lost_members
from albatross_sim.tables.ids import as_arrow, positions, quick_keys, range_of
from albatross_sim.tables.problems import Problems, Table

RANGE_HOUSEHOLDS = 65_536
SAMPLES_IN_A_RANGE = 64
# Only a limit on the numbers that a `Partition` is given.
MOST_BATCHES = 2**20
HOUSEHOLD, PERSON, KEY = "household_id", "person_id", "key"


def _with_id(rows: pa.Table, column: str) -> tuple[pa.Table, pa.Array]:
    rows = rows.filter(pc.is_valid(rows[column])) if rows[column].null_count else rows
    return rows, rows[column].combine_chunks()


def _ids(source: str, column: str, rows: pa.Table) -> Table:
    frame = pd.DataFrame({column: pd.Series(rows[column], rows[ROW].to_numpy(), "str")})
    return Table(source, frame.sort_index())


class Ranges(ExitStack):
    """Use it in a `with` block, whose end deletes the files. Every fault is added to `problems`."""

    def __init__(self, households: BatchedTable, persons: BatchedTable, scratch: Path, problems: Problems) -> None:
        super().__init__()
        self._households, self._persons, self._scratch, self._problems = households, persons, scratch, problems
        self._bounds: list[str] = []
        self._partitions: dict[str, Partition] = {}

    @property
    def _count(self) -> int:
        return len(self._bounds) + 1

    def _partition(self, name: str) -> Partition:
        if name not in self._partitions:
            self._partitions[name] = self.enter_context(Partition(self._count, self._scratch))
        return self._partitions[name]

    def _put_by_household(self, name: str, rows: pa.Table) -> None:
        rows, ids = _with_id(rows, HOUSEHOLD)
        self._partition(name).append(rows, range_of(ids, self._bounds))

    def _check(self, check: Callable[..., None], *arguments: object) -> None:
        own = Problems()
        check(*arguments, own)
        self._problems.absorb(own)

    def read_households(self, zones: Table | None) -> None:
        """They wait in their batches until a sample of their ids has given the ranges."""
        step, sample, count = max(RANGE_HOUSEHOLDS // SAMPLES_IN_A_RANGE, 1), list[str](), 0
        with Partition(MOST_BATCHES, self._scratch) as waiting:
            for rows in self._households.batches(zones, self._scratch, self._problems):
                if HOUSEHOLD in rows.schema.names:
                    rows, ids = _with_id(rows, HOUSEHOLD)
                    waiting.append(rows, np.full(len(rows), count))
                    sample, count = sample + ids[::step].to_pylist(), count + 1
            spacing = RANGE_HOUSEHOLDS // step
            self._bounds = sorted(set(sorted(sample)[spacing::spacing]))
            for number in range(count if sample else 0):
                self._put_by_household("households", waiting.read(number))
        self._partition("households").flush()

    def read_persons(self, zones: Table | None) -> None:
        with Partition(self._count, self._scratch) as by_id:
            for rows in self._persons.batches(zones, self._scratch, self._problems):
                if HOUSEHOLD in rows.schema.names:
                    self._put_by_household("persons", rows)
                if PERSON in rows.schema.names:
                    rows, ids = _with_id(rows.select([PERSON, ROW]), PERSON)
                    keys = quick_keys(ids)
                    by_id.append(rows.append_column(KEY, pa.array(keys)), keys % np.uint64(self._count))
            self._partition("persons").flush()
            for number in range(self._count):
                rows = by_id.read(number)
                if len(rows) and not np.diff(np.sort(rows[KEY].to_numpy())).all():
                    self._check(check_unique, _ids(str(self._persons.path), PERSON, rows), PERSON)

    def _put_by_loose_id(self, name: str, table: Table) -> None:
        ids = table.frame[HOUSEHOLD]
        rows = pa.table({HOUSEHOLD: as_arrow(ids), ROW: ids.index.to_numpy()})
        self._partition(name).append(rows, quick_keys(as_arrow(loosely(ids))) % np.uint64(self._count))

    def _refuse_orphans(self) -> None:
        """The id that an orphan was meant to have, such as 007 for 7, may be in any range."""
        source = str(self._households.path)
        for number in range(self._count):
            self._put_by_loose_id("twins", _ids(source, HOUSEHOLD, self._partition("households").read(number)))
        for number in range(self._count):
            orphans = _ids(str(self._persons.path), HOUSEHOLD, self._partition("orphans").read(number))
            twins = _ids(source, HOUSEHOLD, self._partition("twins").read(number))
            self._check(check_known, orphans, HOUSEHOLD, twins, HOUSEHOLD)

    def checked(self) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
        """Each range's households and persons, until one has a fault. The rest are then only checked."""
        count = with_members = 0
        for number in range(self._count):
            households, persons = (
                table.table(rows) if (rows := self._partition(table.name).read(number)).num_columns else None
                for table in (self._households, self._persons)
            )
            if households:
                self._check(check_unique, households, HOUSEHOLD)
            if persons:
                self._check(check_household_sizes, persons)
            if households and persons and self._households.is_read:
                household = positions(persons.frame[HOUSEHOLD], households.frame[HOUSEHOLD])
                is_orphan = household < 0
                count += len(households.frame)
                with_members += int(np.count_nonzero(np.bincount(household[~is_orphan])))
                if is_orphan.any():
                    self._put_by_loose_id("orphans", Table(persons.source, persons.frame[is_orphan]))
                if len(households.frame) and not self._problems.messages and "orphans" not in self._partitions:
                    yield households.frame, persons.frame
        if "orphans" in self._partitions:
            self._refuse_orphans()
        if not self._problems.messages:
            refuse_lost_members(count, with_members, str(self._persons.path), self._problems)
