"""What a trip takes and costs once a policy has changed it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any, Literal

import numpy as np
import pandas as pd

from albatross_sim.region.assumptions import Assumptions
from albatross_sim.region.incomes import value_of_time_factor
from albatross_sim.region.matrices import by_rows
from albatross_sim.region.money import Prices
from albatross_sim.region.outside import NO_GATEWAY, Outside
from albatross_sim.region.penalties import ZonePenalty
from albatross_sim.region.skims import UNREACHABLE, Skims
from albatross_sim.vocabulary import FIRST_MINUTE, HOME, LAST_MINUTE, Mode, Vocabulary

# Stacked levers take a time or a price no higher, so that sums and products of them stay finite in 32 bits.
LARGEST = 1e15


@dataclass(frozen=True, eq=False)
class TravelChange:
    """Multiplies a quantity by `factor` and adds `amount`, for the trips that it selects."""

    what: Literal["minutes", "cost", "charge", "parking"]
    # Their codes.
    modes: tuple[int, ...]
    # By zone.
    area: np.ndarray
    trips: Literal["from or to", "to", "into"]
    # Departures from the first minute up to the second.
    hours: tuple[tuple[int, int], ...] = ((FIRST_MINUTE, LAST_MINUTE),)
    # The bit that marks the people it applies to, or 0 for everybody.
    group: int = 0
    factor: float = 1
    amount: float = 0
    # By zone: where a trip's other end must be. None allows any.
    other_area: np.ndarray | None = None

    def _leads_to(self, origin: np.ndarray, destination: np.ndarray) -> np.ndarray:
        return self.area[destination] if self.other_area is None else self.area[destination] & self.other_area[origin]

    def covers(self, origin: np.ndarray, destination: np.ndarray) -> np.ndarray:
        arrives = self._leads_to(origin, destination)
        if self.trips == "from or to":
            return arrives | self._leads_to(destination, origin)
        return arrives & ~self.area[origin] if self.trips == "into" else arrives

    def is_in_force(self, minute: Any, groups: Any) -> Any:
        on_time = np.any([(begins <= minute) & (minute < ends) for begins, ends in self.hours], axis=0)
        return on_time & (groups & self.group == self.group)

    def applied(self, values: np.ndarray, selected: np.ndarray) -> np.ndarray:
        return np.where(selected, np.clip(values * self.factor + self.amount, 0, LARGEST), values)


def parking_costs(zones: pd.DataFrame) -> np.ndarray:
    return zones.reindex(columns=["parking_cost"])["parking_cost"].fillna(0).to_numpy()


@dataclass(frozen=True)
class Tariff:
    vocabulary: Vocabulary
    # These two, and the changes' areas, cover the places outside too.
    skims: Skims
    parking: np.ndarray
    prices: Prices
    outside: Outside
    changes: Sequence[TravelChange] = ()
    assumptions: Assumptions = field(default_factory=Assumptions)
    # Where links' levers or congestion change the skims' tolls: those without.
    usual_tolls: tuple[np.ndarray, ...] | None = None
    # Where levers add lines, by a mode's name: the chance that a trip uses one, as [period, origin, destination].
    on_new_lines: Mapping[str, np.ndarray] = field(default_factory=dict)
    penalties: list[ZonePenalty] = field(default_factory=list)

    def _matrix(self, values: np.ndarray, what: str, changes: Sequence[TravelChange], rows: slice) -> np.ndarray:
        zones = np.arange(len(self.parking))
        for change in changes:
            if change.what == what:
                values = change.applied(values, change.covers(zones[rows, None], zones))
        return values

    def rates(self, mode: Mode) -> tuple[float, float]:
        """Money a trip and a kilometre. A lift weighs as a drive does, since somebody drives it."""
        prices = self.prices
        driving, public = (0.0, prices.car_per_km), (prices.transit_fare, prices.transit_per_km)
        fare, per_km = driving if mode.is_in_traffic else public if mode.kind == "public" else (0.0, 0.0)
        return fare if mode.fare is None else mode.fare, per_km if mode.cost_per_km is None else mode.cost_per_km

    def _running_cost(self, mode: Mode, km: np.ndarray) -> np.ndarray:
        fare, per_km = self.rates(mode)
        return fare + per_km * km

    def minutes(self, mode: Mode, period: int, changes: Sequence[TravelChange]) -> np.ndarray:
        usual, km = self.skims.minutes[mode.name][period], self.skims.km[mode.name]

        def changed(rows: slice) -> np.ndarray:
            least = np.minimum(km[rows] * np.float32(60 / mode.top_km_per_hour), usual[rows]).clip(1)
            minutes = self._matrix(usual[rows], "minutes", changes, rows).clip(least, UNREACHABLE)
            return np.where(usual[rows] < UNREACHABLE, minutes, usual[rows])

        return by_rows(len(usual), changed) if any(change.what == "minutes" for change in changes) else usual

    def _worth(self, money: np.ndarray) -> np.ndarray:
        """In minutes. A price that is worth more than any day puts a trip out of the question, however much more."""
        return np.minimum(self.prices.minutes_worth(money), UNREACHABLE)

    def money_weight(self, groups: int) -> float:
        """What a change in money counts as for these people, beside the prices that the model learned with."""
        return 1 / float(value_of_time_factor(groups, self.assumptions))

    def _weighed(self, money: np.ndarray, usual: np.ndarray, weight: float) -> np.ndarray:
        return self._worth(money if weight == 1 else np.maximum(usual + weight * (money - usual), 0))

    def money_minutes(
        self, mode: Mode, period: int, changes: Sequence[TravelChange], weight: float, rows: slice
    ) -> np.ndarray:
        """The minutes that the cost of each trip from these origins is worth, parking aside."""
        km = self.skims.km[(self.vocabulary.main_mode("drive") if mode.rides_along else mode).name][rows]
        money = self._matrix(usual := self._running_cost(mode, km), "cost", changes, rows)
        if any(change.what == "charge" for change in changes):
            money = money + self._matrix(np.zeros_like(money), "charge", changes, rows)
        if mode.road_space or mode.rides_along:
            usual_tolls = self.skims.tolls if self.usual_tolls is None else self.usual_tolls
            money = money + self.skims.tolls[period][rows] if self.skims.tolls else money
            usual = usual + usual_tolls[period][rows] if usual_tolls else usual
        return self._weighed(money, usual, weight)

    def parking_minutes(self, changes: Sequence[TravelChange], weight: float = 1) -> np.ndarray:
        money = self.parking
        for change in changes:
            money = change.applied(money, change.area) if change.what == "parking" else money
        return self._weighed(money, self.parking, weight)

    def felt_minutes(
        self, mode: np.ndarray, origin: np.ndarray, destination: np.ndarray, depart: np.ndarray, groups: np.ndarray
    ) -> np.ndarray:
        """What each trip's time counts as. It is `UNREACHABLE` where the mode does not run."""
        minutes, strain, least = np.ones((3, len(mode)))
        periods = self.vocabulary.period_of(depart)
        for code, period in product(np.unique(mode), np.unique(periods)):
            own, each = np.flatnonzero((mode == code) & (periods == period)), self.vocabulary.modes[int(code)]
            pairs = origin[own], destination[own]
            minutes[own] = self.skims.minutes[each.name][period][pairs]
            strain[own] = self.skims.strain[each.name][period][pairs] if each.name in self.skims.strain else 1
            least[own] = self.skims.km[each.name][pairs] * 60 / each.top_km_per_hour
        changed = minutes
        for change in (change for change in self.changes if change.what == "minutes"):
            selected = change.covers(origin, destination) & change.is_in_force(depart, groups)
            changed = change.applied(changed, selected & np.isin(mode, change.modes))
        changed = changed.clip(np.minimum(least, minutes).clip(1), UNREACHABLE)
        return np.where(np.maximum(minutes, changed) < UNREACHABLE, changed * strain, UNREACHABLE)

    def trip_km(self, here: np.ndarray, there: np.ndarray) -> np.ndarray:
        """Between pairs of episodes. A loop goes at its mode's usual speed."""
        modes = self.vocabulary.modes
        km = self.skims.trip_km(modes, there["mode"], here["zone"], there["zone"])
        loops = np.flatnonzero((here["activity"] == HOME) & (there["activity"] == HOME))
        speeds = np.array([mode.km_per_hour or mode.usual_km_per_hour for mode in modes])
        km[loops] = (speeds[there["mode"][loops]] * (there["start"] - here["end"])[loops] / 60).round(3)
        return km

    def inside_km(self, here: np.ndarray, there: np.ndarray, km: np.ndarray) -> np.ndarray:
        """The part of each trip's `km` that lies in the area."""
        ends, zones = np.array([here["zone"], there["zone"]]), self.outside.zones
        gateway, inside = self.outside.gateway(*ends), np.where((ends < zones).all(axis=0), km, 0)
        crossing = np.flatnonzero(gateway != NO_GATEWAY)
        ends = np.where(ends[:, crossing] < zones, ends[:, crossing], gateway[crossing])
        inside[crossing] = self.skims.trip_km(self.vocabulary.modes, there["mode"][crossing], *ends)
        return inside

    def new_line_chances(self, here: np.ndarray, there: np.ndarray) -> np.ndarray:
        ends, chances = self.outside.inside(here["zone"], there["zone"]), np.zeros(len(here), np.float32)
        is_loop = (here["activity"] == HOME) & (there["activity"] == HOME)
        for mode, matrices in self.on_new_lines.items():
            own = (there["mode"] == self.vocabulary.modes.code(mode)) & (ends[0] != NO_GATEWAY) & ~is_loop
            chances[own] = matrices[self.vocabulary.period_of(here["end"][own]), *ends[:, own]]
        return chances

    def trip_costs(
        self,
        mode: np.ndarray,
        origin: np.ndarray,
        destination: np.ndarray,
        depart: np.ndarray,
        groups: np.ndarray,
        parks: np.ndarray,
        km: np.ndarray,
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each trip's kilometres, its whole cost, and the charges among that. Those who ride along pay nothing."""
        modes, pays = self.vocabulary.modes, ~self.vocabulary.modes.array("rides_along")[mode]
        fare, per_km = np.transpose([self.rates(each) for each in modes]).take(mode, axis=1)
        parks = parks & modes.array("parks")[mode]
        money = {
            "cost": (fare + per_km * km) * pays,
            "parking": np.where(parks, self.parking[destination], 0.0),
            "charge": np.zeros(len(km)),
        }
        if self.skims.tolls:
            is_tolled, periods = modes.array("road_space")[mode] > 0, self.vocabulary.period_of(depart)
            for period, tolls in enumerate(self.skims.tolls):
                own = is_tolled & (periods == period)
                money["charge"][own] = tolls[origin[own], destination[own]]
        for change in self.changes:
            if change.what in money:
                selected = change.covers(origin, destination) & change.is_in_force(depart, groups)
                selected &= np.isin(mode, change.modes) & pays & (parks | (change.what != "parking"))
                money[change.what] = change.applied(money[change.what], selected)
        return km, (money["cost"] + money["parking"] + money["charge"]).round(4), money["charge"].round(4)
