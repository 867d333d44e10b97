"""Travel times by the minute of departure, one trip at a time."""

import math
from collections.abc import Mapping

import numpy as np

from albatross_sim.schedule.state import MINUTES, World
from albatross_sim.vocabulary import DAY_END, MODES, PASSENGER, TOP_KM_PER_HOUR, TRANSIT, WALK


class TravelTimes:
    """Those of one market: the people to whom the same levers apply."""

    def __init__(self, world: World, km: Mapping[str, np.ndarray], market: int, lift_saves: int) -> None:
        self._matrices, self._km, self._lift_saves = world.matrices, km, lift_saves
        self._column_of: list[int] = world.column_of.tolist()
        by_regime = world.layers[:, :, MINUTES].tolist()
        # By minute and mode.
        self._layers: list[list[int]] = [by_regime[regime] for regime in world.regimes["regime"][market].tolist()]

    def minutes(self, mode: int, origin: int, destination: int, depart: int) -> int:
        return max(int(self._matrices.item(self._layers[depart][mode], origin, self._column_of[destination]) + 0.5), 1)

    def least(self, mode: int, origin: int, destination: int) -> int:
        """At the mode's top speed."""
        return math.ceil(60 * self._km[MODES[mode]].item(origin, destination) / TOP_KM_PER_HOUR[MODES[mode]])

    def slipped(self, planned: int, mode: int, origin: int, destination: int, timed_for: int, depart: int) -> int:
        """A trip's planned minutes, rescaled to another departure. They stand where either time has no service."""
        then, now = self._layers[timed_for][mode], self._layers[depart][mode]
        if then == now:
            return planned
        before, after = (self._matrices.item(layer, origin, self._column_of[destination]) for layer in (then, now))
        return max(round(planned * after / before), 1) if 0 < before < DAY_END and after < DAY_END else planned

    def without_vehicle(self, origin: int, destination: int, depart: int) -> tuple[int, int]:
        """The minutes and mode of somebody who has no car or bike at hand."""
        walk, transit, lift = (self.minutes(mode, origin, destination, depart) for mode in (WALK, TRANSIT, PASSENGER))
        if min(walk, transit) > lift + self._lift_saves:
            return lift, PASSENGER
        return (walk, WALK) if walk <= transit else (transit, TRANSIT)
