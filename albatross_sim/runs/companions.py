"""The columns of a run's tables that say who is with whom."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from albatross_sim.survey.diaries import UNSHARED, Diaries
from albatross_sim.vocabulary import ALONE, HOME, WITH_HOUSEHOLD, WITH_OTHERS, Vocabulary


def _nullable(codes: np.ndarray, labels: pa.Array) -> pa.DictionaryArray:
    return pa.DictionaryArray.from_arrays(pa.array(codes.astype(np.int32), mask=codes < 0), labels, safe=False)


def _joint_ids(days: Diaries, person_ids: pa.Array, firsts: np.ndarray, letter: str) -> pa.Array:
    """Each is named for the first member's episode, by its place in their day."""
    owner = days.owner[firsts]
    number = pc.cast(pa.array(firsts - days.first[owner]), pa.string())
    return pc.binary_join_element_wise(person_ids.take(owner), number, f"-{letter}")


def is_lift_by_member(days: Diaries, vocabulary: Vocabulary) -> np.ndarray:
    """By trip."""
    joint, mode = (days.episodes[name][days.arrivals] for name in ("joint", "mode"))
    is_driven = (vocabulary.modes.array("kind") == "drive")[mode]
    is_lift, shared = np.zeros(len(joint), bool), np.flatnonzero(joint != UNSHARED)
    joint, is_driven = joint[shared], is_driven[shared]
    is_lift[shared] = ~is_driven & np.isin(joint, joint[is_driven], kind="table")
    return is_lift


def trip_companions(days: Diaries, person_ids: pa.Array, vocabulary: Vocabulary) -> dict[str, pa.Array]:
    """`joint_id`, `driver_id` and `occupants`, by trip."""
    arrivals = days.arrivals
    joint, mode = days.episodes["joint"][arrivals], days.episodes["mode"][arrivals]
    is_driven, shared = (vocabulary.modes.array("kind") == "drive")[mode], np.flatnonzero(joint != UNSHARED)
    _, first, group, size = np.unique(joint[shared], return_index=True, return_inverse=True, return_counts=True)
    driver_of_group = np.full(len(first), -1)
    driver_of_group[group[is_driven[shared]]] = days.owner[arrivals[shared[is_driven[shared]]]]
    groups, driver, occupants = np.full(len(joint), -1), np.full(len(joint), -1), np.ones(len(joint), np.int32)
    groups[shared], driver[shared], occupants[shared] = group, driver_of_group[group], size[group]
    return {
        "joint_id": _nullable(groups, _joint_ids(days, person_ids, arrivals[shared[first]], "t")),
        "driver_id": _nullable(np.where(is_driven, -1, driver), person_ids),
        "occupants": pa.array(occupants, mask=~is_driven & (driver < 0)),
    }


def activity_joint_ids(days: Diaries, person_ids: pa.Array) -> pa.Array:
    """By episode. Members do an activity together if they come together and leave together."""
    joint, activity = days.episodes["joint"], days.episodes["activity"]
    stops = np.flatnonzero((joint[:-1] != UNSHARED) & (joint[1:] != UNSHARED) & (activity[:-1] != HOME))
    key = np.ravel_multi_index(
        (joint[stops], joint[stops + 1], activity[stops]),
        (joint.max(initial=0) + 1,) * 2 + (activity.max(initial=0) + 1,),
    )
    _, first, group, size = np.unique(key, return_index=True, return_inverse=True, return_counts=True)
    groups = np.full(len(joint), -1)
    groups[stops] = np.where(size > 1, np.cumsum(size > 1) - 1, -1)[group]
    return _nullable(groups, _joint_ids(days, person_ids, stops[first[size > 1]], "a"))


def trip_parties(here: np.ndarray, there: np.ndarray, vocabulary: Vocabulary) -> np.ndarray:
    """A trip has the party of the stop that it leads to, or of the one that it goes home from, as its links allow."""
    goes_home = there["activity"] == HOME
    party = np.where(goes_home, here["party"], there["party"])
    party[goes_home & (here["joint"] != UNSHARED)] = ALONE
    party[vocabulary.modes.array("rides_along")[there["mode"]]] = WITH_OTHERS
    return np.where(there["joint"] != UNSHARED, WITH_HOUSEHOLD, party)
