"""The hybrids against the logit on Swissmetro: on the talk's split by row, and on folds of respondents."""

import pandas as pd
from choice_data import specification, split_by_row, table
from common import print_markdown

from albatross_sim import choice

SEEDS = (0, 1, 2)


def main() -> None:
    rows = table("swissmetro").query("CHOICE != 0 and CAR_AV == 1")
    train, test = split_by_row(rows)
    hybrid = specification("swissmetro_hybrid")
    logit = hybrid.model_copy(update={"network": None})
    hybrids = {"hybrid": hybrid, "simple hybrid": specification("swissmetro_simple_hybrid")}
    # The test rows come from the training respondents, so stopping by row is the like of the talk's setting.
    stopped_by_row = {
        f"{name} stopped by row": one.model_copy(update={"respondent": None}) for name, one in hybrids.items()
    }
    by_row = {}
    for name, spec in ({"logit": logit} | hybrids | stopped_by_row).items():
        for seed in SEEDS if spec.network else SEEDS[:1]:
            model = choice.fit(spec, train, seed)
            by_row[f"{name}, seed {seed}"] = {
                "train": model.log_likelihood,
                "test": model.score(test)["log_likelihood"],
                "francs an hour": model.value_of_time("time", "cost", 60)["estimate"],
                "epochs": model.about.get("epochs"),
            }
    print_markdown("Log-likelihood on the talk's split by row", pd.DataFrame(by_row).T, decimals=1)

    def held_out(spec: choice.Specification, seed: int) -> float:
        return choice.cross_validate(spec, rows, seed=seed)["log_likelihood"].sum()

    gains = {
        name: {f"seed {seed}": held_out(spec, seed) - held_out(logit, seed) for seed in SEEDS}
        for name, spec in hybrids.items()
    }
    print_markdown(f"Gain over the logit, five folds of respondents, {len(rows):,} rows", pd.DataFrame(gains).T, 1)


if __name__ == "__main__":
    main()
