"""The households of a run, as parts that are each loaded only when their turn comes."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from albatross_sim.region.skims import Skims
from albatross_sim.survey.data import Region
from albatross_sim.survey.diaries import residents_by_zone
from albatross_sim.survey.drawing import Draw, HouseholdCount, draw_population

CHUNK_HOUSEHOLDS = 8192

Part = Callable[[], Region]


@dataclass(frozen=True)
class Roster:
    zones: pd.DataFrame
    skims: Skims | None
    # Weighted people by zone, before any draw or lever.
    residents: np.ndarray
    parts: Sequence[Part] = ()
    households: int = 0
    # Of all households, and of the heaviest person.
    total_weight: float = 0
    largest_weight: float = 0
    chunk_size: int = CHUNK_HOUSEHOLDS
    # Where `skims` hold congestion or closures: the same without.
    usual_skims: Skims | None = None
    # Whether the workplaces and schools that are drawn answer to travel levers and congestion.
    places_move: bool = False

    @property
    def mean_weight(self) -> float:
        return self.total_weight / self.households

    def load_all(self) -> Iterator[Region]:
        return (load() for load in self.parts)

    def extended(self, draw: Draw) -> "Roster":
        parts = (partial(draw.take, start, start + self.chunk_size) for start in range(0, len(draw), self.chunk_size))
        return replace(
            self,
            parts=[*self.parts, *parts],
            households=self.households + len(draw),
            total_weight=self.total_weight + len(draw) * draw.weight,
            largest_weight=max(self.largest_weight, draw.weight),
        )


def joined(parts: Sequence[Region]) -> Region:
    households = pd.concat([part.households for part in parts], ignore_index=True)
    persons = pd.concat([part.persons for part in parts], ignore_index=True)
    return Region(parts[0].zones, households, persons, skims=parts[0].skims).sorted()


def _rows(region: Region, households: slice, persons: slice) -> Region:
    return replace(
        region,
        households=region.households.iloc[households].reset_index(drop=True),
        persons=region.persons.iloc[persons].reset_index(drop=True),
    )


def roster_of(
    region: Region, households: HouseholdCount | None = None, seed: int = 0, chunk_size: int = CHUNK_HOUSEHOLDS
) -> Roster:
    """The region's own households, or so many drawn from them."""
    empty = Roster(region.zones, region.skims, residents_by_zone(region), chunk_size=chunk_size)
    if households is not None:
        return empty.extended(draw_population(region, households, seed))
    count, first = len(region.households), region.first_members()
    spans = ((start, min(start + chunk_size, count)) for start in range(0, count, chunk_size))
    return replace(
        empty,
        parts=[partial(_rows, region, slice(start, stop), slice(first[start], first[stop])) for start, stop in spans],
        households=count,
        total_weight=float(region.households["weight"].sum()),
        largest_weight=float(region.persons["weight"].max()),
    )
