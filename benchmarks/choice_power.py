"""Moons's simulation study: the power of the lack-of-fit tests, and the size of the default test."""

import numpy as np
import pandas as pd
from common import print_markdown
from scipy.special import expit

from albatross_sim import choice

CASES, REPLICATES, LEVEL = 100, 1000, 0.05
NULL_MODEL = choice.Specification(
    choice="y", alternatives={"yes": {"code": 1, "utility": {"constant": "1", "x": "x", "z": "z"}}, "no": {"code": 0}}
)
# The coefficients of xz and of x squared, which the null model leaves out.
DEPARTURES = {"xz 0.1": (0.1, 0), "xz 0.2": (0.2, 0), "x² 0.1": (0, 0.1), "x² 0.2": (0, 0.2)}


def simulate(seed: int, method: str, product: float = 0, square: float = 0) -> pd.DataFrame:
    """The tests of each replicate, one under the other."""
    random, results = np.random.default_rng(seed), []
    for replicate in range(REPLICATES):
        x, z = random.uniform(-6, 6, (2, CASES))
        y = random.random(CASES) < expit(0.8 * x + 0.3 * z + product * x * z + square * x**2)
        sample = pd.DataFrame({"x": x, "z": z, "y": y})
        results.append(choice.lack_of_fit(NULL_MODEL, sample, method, seed=replicate).tests.loc["yes"])
    return pd.concat(results)


def percent(rejected: pd.Series) -> pd.Series:
    return 100 * rejected.groupby("test").mean()


def main() -> None:
    null = simulate(0, "chi-square")
    critical = null["statistic"].groupby("test").quantile(1 - LEVEL)
    power = {}
    for seed, (name, departure) in enumerate(DEPARTURES.items(), start=1):
        statistics = simulate(seed, "chi-square", *departure)["statistic"]
        power[name] = percent(statistics > critical.loc[statistics.index])
    title = f"Power at 5% with simulated critical values, percent of {REPLICATES:,} replicates"
    print_markdown(title, pd.DataFrame({"critical value": critical} | power), decimals=1)
    size = {"chi-square": null, "bootstrap (default)": simulate(0, "bootstrap")}
    rejections = pd.DataFrame({method: percent(tests["p_value"] <= LEVEL) for method, tests in size.items()})
    print_markdown("True models rejected at 5%, percent", rejections, decimals=1)


if __name__ == "__main__":
    main()
