"""Drawing a population from a region's households. Only the counts are kept, and copies are made on demand."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from albatross_sim.errors import InputError
from albatross_sim.hashing import seeded_uniforms
from albatross_sim.population.zone_totals import Quotas, has_totals, zone_quotas
from albatross_sim.survey.data import Region, codes, gather_groups

MOST_DRAWN_HOUSEHOLDS = 100_000_000
# Steps of this size round a circle cover it evenly, however many are taken.
GOLDEN_STEP = (5**0.5 - 1) / 2

HouseholdCount = int | Literal["all"]


def _as_text(numbers: np.ndarray) -> pd.Series:
    return pd.Series(pa.array(numbers).cast(pa.large_string()), dtype="str")


@dataclass(frozen=True)
class Draw:
    """So many copies of a household in a zone, for each row. Rows are in the order of the households."""

    region: Region
    template: np.ndarray
    home: np.ndarray
    copies: np.ndarray
    weight: float
    # Where the zones' totals decide it: how many people live in each.
    residents: np.ndarray | None = None

    @classmethod
    def of(cls, region: Region, rows: Sequence[tuple[np.ndarray, ...]], weight: float, **more: Any) -> Self:
        """Each of `rows` has some templates, their homes and their copies."""
        template, home, copies = (np.concatenate(column) for column in zip(*rows, strict=True))
        order = np.lexsort((home, template))
        order = order[copies[order] > 0]
        return cls(region, template[order], home[order], copies[order], weight, **more)

    def __len__(self) -> int:
        return int(self._first_copy[-1])

    @cached_property
    def _first_copy(self) -> np.ndarray:
        return np.concatenate([[0], np.cumsum(self.copies)])

    @cached_property
    def _first_member(self) -> np.ndarray:
        return self.region.first_members()

    def take(self, start: int, stop: int) -> Region:
        source, position = self.region, np.arange(start, min(stop, len(self)))
        row = np.searchsorted(self._first_copy, position, side="right") - 1
        template, home = self.template[row], self.home[row]
        number = position - self._first_copy[np.searchsorted(self.template, template)] + 1
        # The third copy of household or person `17` has the id `17#3`.
        suffix = "#" + _as_text(number)
        households = source.households.iloc[template].reset_index(drop=True)
        district = source.zones["district"].array
        has_moved = district[home] != district[codes(households["home_zone"], source.zones["zone_id"])]
        households = households.assign(
            household_id=households["household_id"] + suffix,
            home_zone=source.zones["zone_id"].array.take(home),
            weight=self.weight,
        )
        first_copy, members = gather_groups(self._first_member, template)
        household = np.repeat(np.arange(len(position)), np.diff(first_copy))
        persons = source.persons.iloc[members].reset_index(drop=True)
        persons = persons.assign(
            household_id=households["household_id"].array.take(household),
            person_id=persons["person_id"] + suffix.array.take(household),
            weight=self.weight,
        )
        if "work_zone" in persons and has_moved.any():
            persons["work_zone"] = persons["work_zone"].mask(has_moved[household])
        travel: dict[str, Any] = {"skims": source.skims, "timetable": source.timetable}
        return Region(source.zones, households, persons, vocabulary=source.vocabulary, **travel)


@dataclass(frozen=True)
class ZonedDraw(Draw):
    """Copies that are numbered within their zone, so that each keeps its id whatever is added elsewhere."""

    # By zone: what stands between a template's id and the number of its copy.
    tags: pd.Series = field(kw_only=True)

    def take(self, start: int, stop: int) -> Region:
        copies, position = super().take(start, stop), np.arange(start, min(stop, len(self)))
        row = np.searchsorted(self._first_copy, position, side="right") - 1
        number = _as_text(position - self._first_copy[row] + 1)
        suffix = self.tags.array.take(self.home[row]) + number.array
        first, members = gather_groups(self._first_member, self.template[row])
        household = np.repeat(np.arange(len(row)), np.diff(first))
        ids = self.region.households["household_id"].array.take(self.template[row]) + suffix
        person_ids = self.region.persons["person_id"].array.take(members) + suffix.take(household)
        return replace(
            copies,
            households=copies.households.assign(household_id=ids),
            persons=copies.persons.assign(household_id=ids.take(household), person_id=person_ids),
        )


def _systematic(weights: np.ndarray, count: int, start: float) -> np.ndarray:
    """Copies for each weight, `count` in all. Each gets its expected number to within one."""
    cumulative = np.cumsum(weights, dtype=float)
    return np.diff(np.ceil(cumulative / cumulative[-1] * count - start), prepend=0).astype(np.int64)


def _require_count(count: float) -> None:
    if not 1 <= count <= MOST_DRAWN_HOUSEHOLDS:
        raise InputError(f"Cannot draw {count:,.0f} households. Ask for 1 to {MOST_DRAWN_HOUSEHOLDS:,}.")


def _zone_copies(quotas: Quotas, zone: int, count: int, *starts: float) -> list[np.ndarray]:
    """Copies of the households of a zone's pool, once for each start."""
    chances = quotas.pools[zone].chances(quotas.people[zone] / quotas.households[zone])
    return [_systematic(chances, count, start) for start in starts]


def _rows_in(quotas: Quotas, zone: int, copies: np.ndarray) -> tuple[np.ndarray, ...]:
    return quotas.pools[zone].rows[copies > 0], np.full(np.count_nonzero(copies), zone), copies[copies > 0]


def _whole_region(region: Region, quotas: Quotas, seed: int) -> Draw:
    """Each zone is drawn by itself, so that changing one zone's totals leaves the other zones' people as they were."""
    starts, rounding = (seeded_uniforms(region.zones["zone_id"], seed, purpose) for purpose in ("draw", "rounding"))
    _require_count(quotas.households.sum())
    counts = (quotas.households + rounding).astype(np.int64)
    _require_count(counts.sum())
    rows = [
        _rows_in(quotas, zone, *_zone_copies(quotas, zone, counts[zone], starts[zone]))
        for zone in np.flatnonzero(counts).tolist()
    ]
    return Draw.of(region, rows, 1.0)


def _sample_of_region(region: Region, quotas: Quotas, count: int, seed: int) -> Draw:
    """Households of equal weight, with each zone's number right to within one."""
    _require_count(count)
    starts, weight = seeded_uniforms(region.zones["zone_id"], seed, "draw"), quotas.households.sum() / count
    by_district = np.argsort(region.zones["district"].factorize()[0], kind="stable")
    counts = _systematic(quotas.households[by_district], count, seeded_uniforms(["start"], seed, "draw")[0])
    rows, drawn = [], 0
    for zone, own, wanted in zip(by_district, counts, np.cumsum(quotas.people[by_district]) / weight, strict=True):
        if own:
            # Of two opposite draws, take the one that makes up for the people gained or lost by rounding so far.
            either = _zone_copies(quotas, zone, own, starts[zone], (1 - starts[zone]) % 1)
            people = drawn + np.array([copies @ quotas.pools[zone].sizes for copies in either])
            better = np.abs(people - wanted).argmin()
            rows.append(_rows_in(quotas, zone, either[better]))
            drawn = people[better]
    return Draw.of(region, rows, weight if "households" in region.zones else quotas.people.sum() / drawn)


def draw_population(region: Region, count: HouseholdCount, seed: int) -> Draw:
    ids, weights = region.households["household_id"], region.households["weight"].to_numpy()
    order = np.argsort(seeded_uniforms(ids, seed, "draw order"))
    if has_totals(region.zones):
        quotas = zone_quotas(region, order)
        draw = _whole_region(region, quotas, seed) if count == "all" else _sample_of_region(region, quotas, count, seed)
        return replace(draw, residents=quotas.people)
    count = round(weights.sum()) if count == "all" else count
    _require_count(count)
    copies = _systematic(weights[order], count, seeded_uniforms(["start"], seed, "draw")[0])
    home = codes(region.households["home_zone"], region.zones["zone_id"])
    return Draw.of(region, [(order, home[order], copies)], weights.sum() / count)


def draw_households(region: Region, count: HouseholdCount, seed: int = 0) -> Region:
    """Draw a population from a region's households, by their weights.

    The region is as large as the zones' `households` and `population` say, or else as the weights add up to.

    Parameters
    ----------
    region
        The region or survey to draw from.
    count
        How many households to draw, each of which then stands for an equal share of the region. "all" draws as many as
        the region has.
    seed
        The same seed gives the same draw.

    Returns
    -------
    Region
        The same zones, with the drawn households and their members.

    Examples
    --------
    >>> albatross.draw_households(town, 1000)
    Region(12 zones, 1,000 households, ... persons)
    """
    draw = draw_population(region, count, seed)
    return draw.take(0, len(draw)).sorted()
