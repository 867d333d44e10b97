"""How often trips get the driver or the adult that they lack, and the choices that would mend a shortfall."""

import numpy as np

from albatross_sim.schedule.conditions import ACCOMPANIED_UNDER, ADULT_AGE, LACKS_ADULT, LACKS_DRIVER
from albatross_sim.survey.diaries import UNSHARED, Diaries
from albatross_sim.vocabulary import Vocabulary

# A kind of trip is what it lacks while nobody has joined it.
KINDS = (0, LACKS_DRIVER, LACKS_ADULT, LACKS_DRIVER | LACKS_ADULT)


def odds_of_sharing(days: Diaries, age: np.ndarray, weight: np.ndarray, vocabulary: Vocabulary) -> np.ndarray:
    """By kind of trip: the odds that a member is on it, who is a driver or an adult if it lacks one."""
    trips, person = days.episodes[days.arrivals], days.owner[days.arrivals]
    _, joint = np.unique(trips["joint"], return_inverse=True)
    is_shared = (trips["joint"] != UNSHARED) & (np.bincount(joint)[joint] > 1)
    has_driver = np.bincount(joint, vocabulary.modes.array("kind")[trips["mode"]] == "drive")[joint] > 0
    has_adult = np.bincount(joint, age[person] >= ADULT_AGE)[joint] > 0
    rides, is_child = vocabulary.modes.array("rides_along")[trips["mode"]], age[person] < ACCOMPANIED_UNDER
    is_met = is_shared & (has_driver | ~rides) & (has_adult | ~is_child)
    kind, slack = LACKS_DRIVER * rides + LACKS_ADULT * is_child, weight.max(initial=0) or 1
    met, unmet = (np.array([weight[person] @ (own & (kind == k)) for k in KINDS]) for own in (is_met, ~is_met))
    return (met + slack) / (unmet + slack)
