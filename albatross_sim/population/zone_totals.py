"""Which households each zone draws from, and how likely each is, for its `households` and `population` to be met."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from albatross_sim.errors import InputError
from albatross_sim.survey.data import Region, codes

TOTALS = ("households", "population")
# A zone draws from its own households, or else its district's, if there are this many.
FEWEST_IN_A_POOL = 20
# Fewer will do for a zone whose own households' weights are this close to its totals.
OWN_TOLERANCE = 0.05
# Totals are rounded, so a population may be out of reach by a person, or by this share.
TOLERANCE = 0.01
STEEPEST_TILT = 20
ZONES_NAMED = 10


def has_totals(zones: pd.DataFrame) -> bool:
    return any(column in zones for column in TOTALS)


@dataclass(frozen=True)
class Pool:
    """Households to draw from, in order of size."""

    rows: np.ndarray
    weights: np.ndarray
    sizes: np.ndarray

    def part(self, positions: np.ndarray) -> "Pool":
        return Pool(self.rows[positions], self.weights[positions], self.sizes[positions])

    @cached_property
    def _by_size(self) -> np.ndarray:
        return np.bincount(self.sizes, self.weights)

    @cached_property
    def _size_counts(self) -> tuple[np.ndarray, np.ndarray]:
        return np.unique(self.sizes, return_counts=True)

    @cached_property
    def totals(self) -> np.ndarray:
        return np.array([self.weights.sum(), self.weights @ self.sizes])

    def can_house(self, households: float, people: float) -> bool:
        if np.isnan(households + people):
            return True
        slack = max(1, TOLERANCE * people)
        return bool(households * self.sizes[0] - slack <= people <= households * self.sizes[-1] + slack)

    def chances(self, mean_size: float) -> np.ndarray:
        """The weights, leaning towards large or small households as far as a mean size needs."""
        from scipy.optimize import brentq

        sizes, counts = self._size_counts
        logs = np.log(self._by_size[sizes])

        def shares(tilt: float) -> np.ndarray:
            scores = logs + tilt * sizes
            odds = np.exp(scores - scores.max())
            return odds / odds.sum()

        least, most = (shares(tilt) @ sizes for tilt in (-STEEPEST_TILT, STEEPEST_TILT))
        if least < mean_size < most:
            tilt = brentq(lambda tilt: shares(tilt) @ sizes - mean_size, -STEEPEST_TILT, STEEPEST_TILT)
        else:
            tilt = STEEPEST_TILT if mean_size >= most else -STEEPEST_TILT
        return self.weights * (shares(tilt) / self._by_size[sizes]).repeat(counts)


@dataclass(frozen=True)
class Quotas:
    """By zone: its totals, of which one may be inferred from the other, and its pool."""

    households: np.ndarray
    people: np.ndarray
    pools: list[Pool]


def _refusal(zones: pd.DataFrame, everyone: Pool) -> InputError:
    def fault(zone: tuple[str, float, float]) -> str:
        zone_id, households, people = zone
        each = f", which is {people / households:.3g} in each" if households else ""
        return f"The row of zone '{zone_id}' has households {households:,.10g} and population {people:,.10g}{each}."

    shown = zones[["zone_id", *TOTALS]].head(ZONES_NAMED).itertuples(index=False, name=None)
    more = [f"The same holds for {len(zones) - ZONES_NAMED:,} more."] * (len(zones) > ZONES_NAMED)
    lines = [
        f"The zones table has totals that no draw can meet in {len(zones):,} of its rows, because the households to "
        f"draw from have {everyone.sizes[0]} to {everyone.sizes[-1]} members.",
        *map(fault, shown),
        *more,
        "Correct these totals, or remove the column households or population. Count each resident of a dormitory, "
        "barracks or care home as a household of one, or leave them out of population.",
    ]
    return InputError("\n".join(lines))


def zone_quotas(region: Region, order: np.ndarray) -> Quotas:
    """Refuses totals that cannot be met. `order` shuffles the households."""
    zones, weights, sizes = region.zones, region.households["weight"].to_numpy(), np.diff(region.first_members())
    # In order of size, a systematic draw also gets the number of people right.
    order = order[np.argsort(sizes[order], kind="stable")]
    order = order[(weights[order] > 0) & (sizes[order] > 0)]
    if not len(order):
        raise InputError("No household has both members and a weight above 0, so none can be drawn. Give them weights.")
    everyone, district = Pool(order, weights[order], sizes[order]), zones["district"].factorize()[0]
    home = codes(region.households["home_zone"], zones["zone_id"])[order]
    in_zone, in_district = (
        {key: everyone.part(positions) for key, positions in pd.Series(order).groupby(keys).indices.items()}
        for keys in (home, district[home])
    )

    def pool_of(zone: int, totals: np.ndarray) -> Pool | None:
        own = in_zone.get(zone)
        if own and not (np.abs(own.totals - totals) > OWN_TOLERANCE * totals).any() and own.can_house(*totals):
            return own
        nearby = (
            pool for pool in (own, in_district.get(district[zone])) if pool and len(pool.rows) >= FEWEST_IN_A_POOL
        )
        return next((pool for pool in (*nearby, everyone) if pool.can_house(*totals)), None)

    totals = zones.reindex(columns=list(TOTALS)).to_numpy(float)
    found = [pool_of(zone, own) for zone, own in enumerate(totals)]
    pools = [pool for pool in found if pool]
    if len(pools) < len(found):
        raise _refusal(zones[[pool is None for pool in found]], everyone)
    households, people = totals.T
    mean_size = np.array([pool.totals[1] / pool.totals[0] for pool in pools])
    return Quotas(
        np.where(np.isnan(households), people / mean_size, households),
        np.where(np.isnan(people), households * mean_size, people),
        pools,
    )
