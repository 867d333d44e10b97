"""What a facet's module gives the scheduler. Each function is compiled, and takes the world and the member's turn."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from albatross_sim.compiled.jit import helper
from albatross_sim.schedule.state import Answer, Turn, World


@helper
def always(world: World, turn: Turn) -> bool:
    return True


class Steps(NamedTuple):
    # Fills in the conditions and `plan.name`, and how strongly each alternative is on offer. The offers come as zeros.
    describe: Callable[[World, Turn, np.ndarray], None]
    # Carries out a choice with its minute or zone, which is NONE if it is to be drawn. False ends the stage's round.
    apply: Callable[[World, Turn, int, int], bool]
    # Reads the answer from a diary, given the offers.
    observe: Callable[[World, Turn, np.ndarray, np.ndarray], Answer]
    # Whether this round has the question at all.
    is_due: Callable[[World, Turn], bool] = always
