"""The part that each mode plays when days are played out."""

from albatross_sim.schedule.state import NONE
from albatross_sim.vocabulary import Vocabulary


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
        # What is left without a vehicle, with walking first.
        left = [code for code, mode in enumerate(modes) if mode.is_open_to_all]
        left.sort(key=self.precedence.__getitem__, reverse=True)
        self.lifts = [code for code in left if modes[code].kind == "lift"] or left
        self.own_ways = [code for code in left if modes[code].kind != "lift"] or left

    def has_vehicle(self, mode: int) -> bool:
        return self.vehicle[mode] != NONE
