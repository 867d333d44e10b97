"""Finding the trips that are close in time, without pairing every trip with every other."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

# Two members who travel together seldom report the same minute.
SAME_TIME_MINUTES = 5


def near_pairs(trips: pd.DataFrame, alike: list[str], minutes: float) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The positions of two persons' trips that agree in the columns `alike` and leave within `minutes`.

    Each pair comes once, in batches that are no longer than the table, so memory stays linear.
    """
    group = trips.groupby(alike, dropna=False, sort=False).ngroup().to_numpy()
    order = np.lexsort((trips["depart"], group))
    group, person, depart = group[order], trips["person_id"].factorize()[0][order], trips["depart"].to_numpy()[order]
    one, gap = np.arange(len(trips)), 0
    while len(one):
        gap += 1
        one = one[one + gap < len(trips)]
        one = one[(group[one] == group[one + gap]) & (depart[one + gap] - depart[one] <= minutes)]
        of_two = one[person[one] != person[one + gap]]
        yield order[of_two], order[of_two + gap]
