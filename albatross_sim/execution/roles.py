"""The part that each mode plays when days are played out."""

from typing import NamedTuple

from albatross_sim.schedule.state import NONE
from albatross_sim.vocabulary import Vocabulary


class Ways(NamedTuple):
    """The modes that are left without a vehicle, with walking first."""

    own: list[int]
    lifts: list[int]


class Roles:
    """In plain lists by mode, as every step of every person asks."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.modes = modes = vocabulary.modes
        # The position of its vehicles among the vocabulary's columns. Modes that share vehicles have the same.
        self.vehicle = [vocabulary.vehicle_columns.index(mode.vehicles) if mode.vehicles else NONE for mode in modes]
        # A vehicle that is not the household's is no longer their concern once they step out.
        self.needs_space = [mode.parks and mode.vehicles is not None for mode in modes]
        # Walkers and cyclists keep their own pace.
        self.is_delayed = [not mode.is_active for mode in modes]
        self.precedence = [mode.precedence for mode in modes]
        self.is_driven = [mode.kind == "drive" for mode in modes]
        self.is_escort = [activity.kind == "escort" for activity in vocabulary.activities]
        left = [code for code, mode in enumerate(modes) if mode.is_open_to_all]
        left.sort(key=self.precedence.__getitem__, reverse=True)
        self.alone = self._ways(left)
        # Members do not share a mode such as a taxi, whose every trip is a vehicle with a price.
        shared = [code for code in left if modes[code].rides_along or not modes[code].is_in_traffic]
        self.together = self._ways(shared or left)

    def _ways(self, codes: list[int]) -> Ways:
        lifts = [code for code in codes if self.modes[code].kind == "lift"]
        return Ways([code for code in codes if code not in lifts] or codes, lifts or codes)

    def has_vehicle(self, mode: int) -> bool:
        return self.vehicle[mode] != NONE
