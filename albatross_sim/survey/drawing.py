"""Drawing a population from a region's households. Only the counts are kept, and copies are made on demand."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from albatross_sim.errors import InputError
from albatross_sim.hashing import seeded_uniforms
from albatross_sim.survey.data import Region, codes, gather_groups

MOST_DRAWN_HOUSEHOLDS = 100_000_000
# A zone draws from its own households, or else its district's, if there are this many.
FEWEST_IN_A_POOL = 20
STEEPEST_TILT = 3

HouseholdCount = int | Literal["all"]


@dataclass(frozen=True)
class Draw:
    """So many copies of a household in a zone, for each row. Rows are in the order of the households."""

    region: Region
    template: np.ndarray
    home: np.ndarray
    copies: np.ndarray
    weight: float
    # The third copy of household or person `17` has the id `17#3`.
    separator: str = "#"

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
        suffix = self.separator + pd.Series(number, dtype="int64[pyarrow]").astype("str")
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
        return Region(source.zones, households, persons, skims=source.skims)


def _systematic(weights: np.ndarray, count: int, start: float) -> np.ndarray:
    """Copies for each weight, `count` in all. Each gets its expected number to within one."""
    cumulative = np.cumsum(weights, dtype=float)
    return np.diff(np.ceil(cumulative / cumulative[-1] * count - start), prepend=0).astype(np.int64)


def _draw_of(region: Region, rows: Sequence[tuple[np.ndarray, ...]], weight: float, separator: str = "#") -> Draw:
    template, home, copies = (np.concatenate(column) for column in zip(*rows, strict=True))
    order = np.lexsort((home, template))
    order = order[copies[order] > 0]
    return Draw(region, template[order], home[order], copies[order], weight, separator)


def _require_count(count: float) -> None:
    if not 1 <= count <= MOST_DRAWN_HOUSEHOLDS:
        raise InputError(f"Cannot draw {count:,.0f} households. Ask for 1 to {MOST_DRAWN_HOUSEHOLDS:,}.")


def _with_mean_size(weights: np.ndarray, sizes: np.ndarray, wanted: float) -> np.ndarray:
    """The weights, leaning towards large or small households as far as a mean size needs and the pool allows."""
    from scipy.optimize import brentq
    from scipy.special import softmax

    def tilted(tilt: float) -> np.ndarray:
        return softmax(np.log(weights) + tilt * sizes)

    least, most = (tilted(tilt) @ sizes for tilt in (-STEEPEST_TILT, STEEPEST_TILT))
    if not least < wanted < most:
        return tilted(STEEPEST_TILT if wanted >= most else -STEEPEST_TILT)
    return tilted(brentq(lambda tilt: tilted(tilt) @ sizes - wanted, -STEEPEST_TILT, STEEPEST_TILT))


def _to_zone_totals(region: Region, order: np.ndarray, seed: int) -> Draw:
    zones, weights, sizes = region.zones, region.households["weight"].to_numpy(), np.diff(region.first_members())
    # In order of size, a systematic draw also gets the number of people right.
    order = order[np.argsort(sizes[order], kind="stable")]
    order = order[(weights[order] > 0) & (sizes[order] > 0)]
    home, district = codes(region.households["home_zone"], zones["zone_id"])[order], zones["district"].factorize()[0]
    in_zone, in_district = (pd.Series(order).groupby(key).indices for key in (home, district[home]))
    totals = zones.reindex(columns=["households", "population"]).to_numpy(float)
    _require_count(np.nansum(totals[:, 0]) or np.nansum(totals[:, 1]) / sizes[order].mean())
    rows, luck = [], [seeded_uniforms(zones["zone_id"], seed, purpose) for purpose in ("draw", "rounding")]
    for zone, ((households, people), start, rounding) in enumerate(zip(totals, *luck, strict=True)):
        pools = (in_zone.get(zone, ()), in_district.get(district[zone], ()))
        pool = order[next((rows for rows in pools if len(rows) >= FEWEST_IN_A_POOL), slice(None))]
        chances = weights[pool]
        if np.isnan(households):
            households = people / np.average(sizes[pool], weights=chances)
        elif households and people > 0:
            chances = _with_mean_size(chances, sizes[pool], people / households)
        copies = _systematic(chances, int(households + rounding), start)
        rows.append((pool[copies > 0], np.full(np.count_nonzero(copies), zone), copies[copies > 0]))
    return _draw_of(region, rows, 1.0)


def draw_population(region: Region, count: HouseholdCount, seed: int) -> Draw:
    ids, weights = region.households["household_id"], region.households["weight"].to_numpy()
    order = np.argsort(seeded_uniforms(ids, seed, "draw order"))
    if count == "all" and {"households", "population"} & set(region.zones):
        return _to_zone_totals(region, order, seed)
    count = round(weights.sum()) if count == "all" else count
    _require_count(count)
    copies = _systematic(weights[order], count, seeded_uniforms(["start"], seed, "draw")[0])
    home = codes(region.households["home_zone"], region.zones["zone_id"])
    return _draw_of(region, [(order, home[order], copies)], weights.sum() / count)


def draw_newcomers(pool: Region, zones: np.ndarray, count: int, usual_weight: float, seed: int, separator: str) -> Draw:
    """Copies that stand for `count` households, spread evenly over some zones."""
    each = max(round(count / usual_weight / len(zones)), 1)
    order = np.argsort(seeded_uniforms(pool.households["household_id"], seed, "draw order"))
    weights, rows = pool.households["weight"].to_numpy()[order], []
    for zone, start in zip(zones, seeded_uniforms(pool.zones["zone_id"].iloc[zones], seed, separator), strict=True):
        copies = _systematic(weights, each, start)
        rows.append((order[copies > 0], np.full(np.count_nonzero(copies), zone), copies[copies > 0]))
    return _draw_of(pool, rows, count / (each * len(zones)), separator)


def draw_households(region: Region, count: HouseholdCount, seed: int = 0) -> Region:
    """`count` households drawn by weight, each standing for an equal share of the region.

    "all" draws as many as the zones' `households` or `population` say, or else as the weights add up to.
    """
    draw = draw_population(region, count, seed)
    return draw.take(0, len(draw)).sorted()
