"""The specification search on the talk's variables and split. The test rows play no part in the search."""

import time

import pandas as pd
from choice_data import specification, split_by_respondent, table
from common import print_markdown

from albatross_sim import choice

SEEDS = (0, 1, 2)
# Data set: its sample, and the talk's test log-likelihood.
STUDIES = {"swissmetro": ("CHOICE != 0", -1551.94), "optima": ("Choice != -1 and Gender != -1", -216.54)}


def main() -> None:
    results = {}
    for name, (sample, talk) in STUDIES.items():
        train, test = split_by_respondent(table(name).query(sample))
        for seed in SEEDS:
            started = time.process_time()
            found = choice.search(specification(f"{name}_search"), train, seed=seed)
            seconds, score = time.process_time() - started, found.model.score(test)["log_likelihood"]
            results[f"{name}, seed {seed}"] = {
                "coefficients": len(found.model.coefficients),
                "fitted": found.specifications_fitted,
                "folds": found.held_out_log_likelihood,
                "train": found.model.log_likelihood,
                "test": score,
                "% better than the talk": 100 * (1 - score / talk),
                "CPU s": seconds,
            }
    print_markdown("Log-likelihoods of the best specification", pd.DataFrame.from_dict(results, orient="index"), 2)


if __name__ == "__main__":
    main()
