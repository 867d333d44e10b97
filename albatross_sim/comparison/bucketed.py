"""A run's digest, sorted by household into buckets that line up with those of any other run."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from albatross_sim.comparison.digest import Digest, digest
from albatross_sim.comparison.groups import IncomeTally
from albatross_sim.comparison.indicators import Emissions
from albatross_sim.errors import InputError
from albatross_sim.partition import Partition
from albatross_sim.progress import Progress
from albatross_sim.runs.run import Run


@dataclass(frozen=True)
class BucketedRun:
    persons: Partition
    trips: Partition
    incomes: IncomeTally
    # Persons of weight 0.
    left_out: int

    def bucket(self, number: int) -> Digest:
        return Digest(self.persons.read(number).to_pandas(), self.trips.read(number).to_pandas())


@dataclass(frozen=True)
class RunReader:
    """Reads every run of a comparison in the same way."""

    buckets: int
    districts: list[str]
    emissions: Emissions
    progress: Progress

    @contextmanager
    def bucketed(self, run: Run) -> Iterator[BucketedRun]:
        with Partition(self.buckets) as persons, Partition(self.buckets) as trips:
            incomes, left_out, found, expected = IncomeTally(), 0, 0, run.about["counts"]["persons"]
            for part in run.parts():
                self.progress(f"Reading {run.folder.name}", found, expected)
                days, weightless = digest(part, run.zones, self.districts, self.emissions)
                incomes.add(days.persons["income"].to_numpy(), days.persons["weight"].to_numpy())
                persons.append(days.persons, self._bucket_of(days.persons["household"].to_numpy()))
                trips.append(days.trips.drop(columns="household"), self._bucket_of(days.trips["household"].to_numpy()))
                left_out, found = left_out + weightless, found + weightless + len(days.persons)
            if found != expected:
                raise InputError(
                    f"{run.folder} holds the days of {found:,} of its {expected:,} persons. Simulate again."
                )
            if self.buckets > 1:
                # Or every replication would hold a full buffer.
                persons.flush()
                trips.flush()
            yield BucketedRun(persons, trips, incomes, left_out)

    def _bucket_of(self, household_keys: np.ndarray) -> np.ndarray:
        return household_keys % np.uint64(self.buckets)
