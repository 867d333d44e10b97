"""The record of who did what, when and where."""

from array import array

import numpy as np

EVENTS = (
    "departs", "arrives", "drops", "finds closed",
    "waits for car", "takes car", "returns car", "goes without car",
    "waits for bike", "takes bike", "returns bike", "goes without bike",
    "queues", "parks", "unparks", "turns away", "leaves car at home", "gives up",
)  # fmt: skip
(
    DEPARTS, ARRIVES, DROPS, FINDS_CLOSED,
    WAITS_FOR_CAR, TAKES_CAR, RETURNS_CAR, GOES_WITHOUT_CAR,
    WAITS_FOR_BIKE, TAKES_BIKE, RETURNS_BIKE, GOES_WITHOUT_BIKE,
    QUEUES, PARKS, UNPARKS, TURNS_AWAY, LEAVES_CAR_AT_HOME, GIVES_UP,
) = range(len(EVENTS))  # fmt: skip

EVENT = np.dtype([(name, np.intc) for name in ("time", "person", "event", "zone", "activity")])


class EventLog:
    def __init__(self) -> None:
        self._numbers = array("i")
        # Takes the fields of `EVENT` as a tuple.
        self.add = self._numbers.extend

    def in_order(self) -> np.ndarray:
        """By time. Within a minute, a person's own events keep their order, and so do those at a pool."""
        events = np.frombuffer(self._numbers, EVENT)
        return events[np.argsort(events["time"], kind="stable")]
