"""Lack-of-fit statistics for a yes-or-no outcome: Hosmer-Lemeshow, and Moons's three on the leaves of a tree."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import xlogy
from sklearn import config_context
from sklearn.tree import DecisionTreeRegressor

from albatross_sim.errors import InputError

STATISTICS = ("HL", "T", "T_W", "T_CR")
TINY = 1e-12


@dataclass(frozen=True)
class Grouping:
    """How `lack_of_fit` groups the cases.

    Parameters
    ----------
    leaves
        The most leaves in a tree.
    min_leaf
        The fewest cases in a leaf.
    risk_groups
        The number of groups of fitted probability in Hosmer and Lemeshow's test.
    power
        The lambda of Cressie and Read's statistic.
    """

    leaves: int = 7
    min_leaf: int = 5
    risk_groups: int = 10
    power: float = 2 / 3

    def __post_init__(self) -> None:
        if self.leaves < 2 or self.min_leaf < 1 or self.risk_groups < 3 or not np.isfinite(self.power):
            raise InputError("Ask for 2 leaves or more of 1 case or more, 3 risk groups or more, and a finite lambda.")


@dataclass(frozen=True)
class Groups:
    cases: np.ndarray
    observed: np.ndarray
    expected: np.ndarray

    @property
    def residuals(self) -> np.ndarray:
        return (self.observed - self.expected) / np.sqrt(self.expected * (1 - self.expected / self.cases))

    def cressie_read(self, power: float) -> float:
        observed = np.concatenate([self.observed, self.cases - self.observed])
        expected = np.concatenate([self.expected, self.cases - self.expected])
        if power <= -1 and not observed.all():
            return np.inf
        if power == 0:
            return float(2 * xlogy(observed, observed / expected).sum())
        if power == -1:
            return float(2 * xlogy(expected, expected / observed).sum())
        return float(2 / (power * (power + 1)) * (observed ** (power + 1) / expected**power - observed).sum())


def count_groups(group: np.ndarray, outcome: np.ndarray, probability: np.ndarray) -> Groups:
    """The groups that have cases, in the order of their numbers."""
    cases = np.bincount(group)
    observed, expected = np.bincount(group, outcome), np.bincount(group, probability.clip(TINY, 1 - TINY))
    return Groups(cases[cases > 0], observed[cases > 0], expected[cases > 0])


def grow_tree(variables: np.ndarray, outcome: np.ndarray, grouping: Grouping) -> Any:
    """CART, best split first. On a 0-or-1 outcome, squared error ranks splits as Gini's index does."""
    tree = DecisionTreeRegressor(max_leaf_nodes=grouping.leaves, min_samples_leaf=grouping.min_leaf, random_state=0)
    # A bootstrap grows thousands of small trees, and the checks would take longer than the growing.
    with config_context(skip_parameter_validation=True):
        return tree.fit(variables.astype(np.float32), outcome.astype(float), check_input=False).tree_


def leaf_rules(tree: Any, names: list[str]) -> list[str]:
    """The conditions that lead to each leaf, in the order of the leaves' numbers."""
    limits: dict[int, dict[str, tuple[float, float]]] = {0: {}}
    for node in np.flatnonzero(tree.children_left >= 0).tolist():
        above, name, cut = limits.pop(node), names[tree.feature[node]], tree.threshold[node]
        low, high = above.get(name, (-np.inf, np.inf))
        limits[tree.children_left[node]] = above | {name: (low, cut)}
        limits[tree.children_right[node]] = above | {name: (cut, high)}

    def condition(name: str, low: float, high: float) -> str:
        if np.isinf(high):
            return f"{name} > {low:.5g}"
        return f"{name} <= {high:.5g}" if np.isinf(low) else f"{low:.5g} < {name} <= {high:.5g}"

    rules = (" and ".join(condition(name, *ends) for name, ends in limits[leaf].items()) for leaf in sorted(limits))
    return [rule or "all rows" for rule in rules]


@dataclass(frozen=True)
class Misfit:
    tree: Any
    leaves: Groups
    risk_groups: Groups
    # In the order of STATISTICS.
    statistics: np.ndarray


def measure_misfit(variables: np.ndarray, outcome: np.ndarray, probability: np.ndarray, grouping: Grouping) -> Misfit:
    """How far fitted probabilities are from the outcomes, by groups of equal risk and by the leaves of a tree."""
    # Rows of equal probability share a group, so that the order of the rows does not matter.
    rank = np.searchsorted(np.sort(probability), probability)
    by_risk = count_groups(rank * grouping.risk_groups // len(rank), outcome, probability)
    tree = grow_tree(variables, outcome, grouping)
    leaves = count_groups(tree.apply(variables.astype(np.float32)), outcome, probability)
    squares = leaves.residuals**2
    weighted = squares @ leaves.cases / leaves.cases.mean()
    statistics = [(by_risk.residuals**2).sum(), squares.sum(), weighted, leaves.cressie_read(grouping.power)]
    return Misfit(tree, leaves, by_risk, np.array(statistics))
