"""The textbook logit beside xlogit: from a table in memory to estimates with classical and robust errors."""

import sys
import time

import numpy as np
import pandas as pd
from choice_data import specification, table
from common import print_markdown
from xlogit import MultinomialLogit

from albatross_sim import choice

ROUNDS = 15
MODES = ("TRAIN", "SM", "CAR")


def long_arrays(rows: pd.DataFrame) -> dict[str, object]:
    """xlogit's input. Making it is not timed, though our own time includes evaluating the expressions."""
    time, cost, available = (rows[[f"{mode}_{what}" for mode in MODES]].to_numpy(float) for what in ("TT", "CO", "AV"))
    cost[rows["GA"] == 1, :2] = 0
    codes = np.tile([1, 2, 3], len(rows))
    return {
        "X": np.column_stack([codes == 1, codes == 3, time.ravel() / 100, cost.ravel() / 100]),
        "y": codes == rows["CHOICE"].to_numpy().repeat(3),
        "varnames": ["asc_train", "asc_car", "time", "cost"],
        "alts": codes,
        "ids": np.arange(len(rows)).repeat(3),
        "avail": available.ravel(),
    }


def race(rows: pd.DataFrame) -> dict[str, float]:
    spec, arrays = specification("swissmetro_logit").model_copy(update={"respondent": None}), long_arrays(rows)
    seconds = []
    for _ in range(ROUNDS):
        started = time.process_time()
        ours = choice.fit(spec, rows)
        between, theirs = time.process_time(), MultinomialLogit()
        theirs.fit(**arrays, robust=True, verbose=0)
        seconds.append((between - started, time.process_time() - between))
    if abs(ours.log_likelihood - theirs.loglikelihood) > 0.01:
        sys.exit(f"The two disagree: {ours.log_likelihood} and {theirs.loglikelihood}.")
    our_time, their_time = 1000 * np.median(seconds, axis=0)
    return {"albatross, ms": our_time, "xlogit, ms": their_time, "times as fast": their_time / our_time}


def main() -> None:
    rows = table("swissmetro").query("PURPOSE in (1, 3) and CHOICE != 0")
    results = {f"{len(rows) * copies:,} rows": race(pd.concat([rows] * copies)) for copies in (1, 20)}
    print_markdown(f"Median CPU time of {ROUNDS} fits, taken in turn", pd.DataFrame(results).T, decimals=1)


if __name__ == "__main__":
    main()
