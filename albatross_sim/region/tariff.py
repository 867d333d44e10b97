"""What a trip takes and costs once a policy has changed it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from albatross_sim.region.money import Prices
from albatross_sim.region.skims import UNREACHABLE, Skims
from albatross_sim.vocabulary import CAR, DAY_END, DAY_START, MODES, PASSENGER, TOP_KM_PER_HOUR, TRANSIT, period_of

# Stacked levers take a time or a price no higher, so that sums and products of them stay finite in 32 bits.
LARGEST = 1e15


@dataclass(frozen=True, eq=False)
class TravelChange:
    """Multiplies a quantity by `factor` and adds `amount`, for the trips that it selects."""

    what: Literal["minutes", "cost", "charge", "parking"]
    modes: tuple[int, ...]
    # By zone.
    area: np.ndarray
    trips: Literal["from or to", "to", "into"]
    # Departures from the first minute up to the second.
    hours: tuple[tuple[int, int], ...] = ((DAY_START, DAY_END),)
    # The bit that marks the people it applies to, or 0 for everybody.
    group: int = 0
    factor: float = 1
    amount: float = 0

    def covers(self, origin: np.ndarray, destination: np.ndarray) -> np.ndarray:
        if self.trips == "from or to":
            return self.area[origin] | self.area[destination]
        return self.area[destination] & ~self.area[origin] if self.trips == "into" else self.area[destination]

    def is_in_force(self, minute: Any, groups: Any) -> Any:
        on_time = np.any([(begins <= minute) & (minute < ends) for begins, ends in self.hours], axis=0)
        return on_time & (groups & self.group == self.group)

    def applied(self, values: np.ndarray, selected: np.ndarray) -> np.ndarray:
        return np.where(selected, np.clip(values * self.factor + self.amount, 0, LARGEST), values)


def parking_costs(zones: pd.DataFrame) -> np.ndarray:
    return zones.reindex(columns=["parking_cost"])["parking_cost"].fillna(0).to_numpy()


@dataclass(frozen=True)
class Tariff:
    skims: Skims
    prices: Prices
    # By zone.
    parking: np.ndarray
    changes: Sequence[TravelChange] = ()

    def _matrix(self, values: np.ndarray, what: str, changes: Sequence[TravelChange]) -> np.ndarray:
        zones = np.arange(len(self.parking))
        for change in changes:
            if change.what == what:
                values = change.applied(values, change.covers(zones[:, None], zones))
        return values

    def _running_cost(self, mode: int, km: np.ndarray) -> np.ndarray:
        if mode == TRANSIT:
            return self.prices.transit_fare + self.prices.transit_per_km * km
        # Somebody drives each passenger, so a lift weighs as a drive does.
        return self.prices.car_per_km * km if mode in (CAR, PASSENGER) else np.zeros_like(km)

    def minutes(self, mode: int, period: int, changes: Sequence[TravelChange]) -> np.ndarray:
        usual = self.skims.minutes[mode][period]
        changed = self._matrix(usual, "minutes", changes)
        if changed is usual:
            return usual
        least = np.minimum(self.skims.km[mode] * np.float32(60 / TOP_KM_PER_HOUR[MODES[mode]]), usual).clip(1)
        return np.where(usual < UNREACHABLE, changed.clip(least, UNREACHABLE), usual)

    def _worth(self, money: np.ndarray) -> np.ndarray:
        """In minutes. A price that is worth more than any day puts a trip out of the question, however much more."""
        return np.minimum(self.prices.minutes_worth(money), UNREACHABLE)

    def money_minutes(self, mode: int, period: int, changes: Sequence[TravelChange]) -> np.ndarray:
        """The minutes that each trip's cost is worth, parking aside."""
        km = self.skims.km[CAR if mode == PASSENGER else mode]
        money = self._matrix(self._running_cost(mode, km), "cost", changes)
        if any(change.what == "charge" for change in changes):
            money = money + self._matrix(np.zeros_like(money), "charge", changes)
        if mode == CAR and self.skims.tolls:
            money = money + self.skims.tolls[period]
        return self._worth(money)

    def parking_minutes(self, changes: Sequence[TravelChange]) -> np.ndarray:
        money = self.parking
        for change in changes:
            money = change.applied(money, change.area) if change.what == "parking" else money
        return self._worth(money)

    def trip_costs(
        self,
        mode: np.ndarray,
        origin: np.ndarray,
        destination: np.ndarray,
        depart: np.ndarray,
        groups: np.ndarray,
        parks: np.ndarray,
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each trip's kilometres, its whole cost, and the charges among that. Passengers pay nothing."""
        km, drives = self.skims.trip_km(mode, origin, destination), mode == CAR
        money = {
            "cost": np.select([drives, mode == TRANSIT], [self._running_cost(m, km) for m in (CAR, TRANSIT)]),
            "parking": np.where(drives & parks, self.parking[destination], 0.0),
            "charge": np.zeros(len(km)),
        }
        for period, tolls in enumerate(self.skims.tolls):
            pays = drives & (period_of(depart) == period)
            money["charge"][pays] = tolls[origin[pays], destination[pays]]
        for change in self.changes:
            if change.what in money:
                selected = change.covers(origin, destination) & change.is_in_force(depart, groups)
                selected &= np.isin(mode, change.modes) & (mode != PASSENGER) & (parks | (change.what != "parking"))
                money[change.what] = change.applied(money[change.what], selected)
        return km, (money["cost"] + money["parking"] + money["charge"]).round(4), money["charge"].round(4)
