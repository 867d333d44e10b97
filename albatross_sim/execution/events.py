"""The record of who did what, when and where."""

from array import array

import numpy as np

from albatross_sim.vocabulary import Vocabulary

EVENTS = (
    "departs", "arrives", "drops", "finds closed", "waits for member", "goes apart",
    "queues", "parks", "unparks", "turns away", "leaves car at home", "gives up", "stops without a space",
)  # fmt: skip
(
    DEPARTS, ARRIVES, DROPS, FINDS_CLOSED, WAITS_FOR_MEMBER, GOES_APART,
    QUEUES, PARKS, UNPARKS, TURNS_AWAY, LEAVES_CAR_AT_HOME, GIVES_UP, STOPS_WITHOUT_A_SPACE,
) = range(len(EVENTS))  # fmt: skip
# These come once for each mode, after the others.
VEHICLE_EVENTS = ("waits for", "takes", "returns", "goes without")
WAITS_FOR, TAKES, RETURNS, GOES_WITHOUT = range(len(EVENTS), len(EVENTS) + len(VEHICLE_EVENTS))

EVENT = np.dtype([(name, np.intc) for name in ("time", "person", "event", "zone", "activity")])


def of_mode(event: int, mode: int) -> int:
    return event + mode * len(VEHICLE_EVENTS)


def event_names(vocabulary: Vocabulary) -> tuple[str, ...]:
    """By code."""
    return (*EVENTS, *(f"{event} {mode}" for mode in vocabulary.modes.names for event in VEHICLE_EVENTS))


class EventLog:
    def __init__(self) -> None:
        self._numbers = array("i")
        # Takes the fields of `EVENT` as a tuple.
        self.add = self._numbers.extend

    def in_order(self) -> np.ndarray:
        """By time. Within a minute, a person's own events keep their order, and so do those at a pool."""
        events = np.frombuffer(self._numbers, EVENT)
        return events[np.argsort(events["time"], kind="stable")]
