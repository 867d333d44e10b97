"""The two-level nested logit. A point holds the coefficients, then each nest's scale mu."""

from collections.abc import Sequence

import numpy as np

from albatross_sim.choice.cases import Observations
from albatross_sim.choice.logit import log_probabilities

RELATIVE_STEP = 1e-5

# The positions of each nest's alternatives.
Nests = Sequence[Sequence[int]]


class _Levels:
    """The probabilities within nests and of nests. An alternative in no nest is a nest of its own, with mu 1."""

    def __init__(self, cases: Observations, nests: Nests, point: np.ndarray) -> None:
        _, alternatives, terms = cases.terms.shape
        alone = sorted(set(range(alternatives)).difference(*nests))
        self.members = [*map(list, nests), *([position] for position in alone)]
        self.scales = np.concatenate([point[terms:], np.ones(len(alone))])
        self.utilities = cases.terms @ point[:terms] + cases.offsets
        self.nest_of = np.empty(alternatives, int)
        for nest, members in enumerate(self.members):
            self.nest_of[members] = nest
        scaled = np.where(cases.available, self.utilities * self.scales[self.nest_of], -np.inf)
        log_sums = np.column_stack([np.logaddexp.reduce(scaled[:, members], axis=1) for members in self.members])
        is_open = np.isfinite(log_sums)
        log_sums[~is_open] = 0
        self.inclusive = log_sums / self.scales
        self.log_within = scaled - log_sums[:, self.nest_of]
        self.log_nest = log_probabilities(self.inclusive, is_open)

    def log_probabilities(self) -> np.ndarray:
        return self.log_within + self.log_nest[:, self.nest_of]


def nested_log_probabilities(cases: Observations, nests: Nests, point: np.ndarray) -> np.ndarray:
    return _Levels(cases, nests, point).log_probabilities()


class NestedLikelihood:
    def __init__(self, cases: Observations, nests: Nests) -> None:
        self.cases, self.nests, self.rows = cases, nests, np.arange(len(cases))
        centred = cases.terms - cases.terms[self.rows, cases.chosen][:, None]
        spread = np.sqrt((centred**2).mean(axis=(0, 1)))
        self.steps = RELATIVE_STEP / np.concatenate([np.where(spread > 0, spread, 1), np.ones(len(nests))])

    def value(self, point: np.ndarray) -> float:
        by_row = nested_log_probabilities(self.cases, self.nests, point)[self.rows, self.cases.chosen]
        return float(self.cases.weights @ by_row)

    def scores(self, point: np.ndarray) -> np.ndarray:
        cases, levels = self.cases, _Levels(self.cases, self.nests, point)
        within, of_nest = np.exp(levels.log_within), np.exp(levels.log_nest)
        own_nest = levels.nest_of[cases.chosen]
        own_scale = levels.scales[own_nest]
        by_utility = within * (levels.nest_of == own_nest[:, None]) * (1 - own_scale[:, None])
        by_utility -= within * of_nest[:, levels.nest_of]
        by_utility[self.rows, cases.chosen] += own_scale
        scores = [np.einsum("na,nat->nt", by_utility, cases.terms)]
        for nest, members in enumerate(levels.members[: len(self.nests)]):
            mean_utility = (within * levels.utilities)[:, members].sum(axis=1)
            by_inclusive = (mean_utility - levels.inclusive[:, nest]) / levels.scales[nest]
            inside = levels.utilities[self.rows, cases.chosen] - mean_utility + by_inclusive
            scores.append((own_nest == nest) * inside - of_nest[:, nest] * by_inclusive)
        return np.column_stack(scores) * cases.weights[:, None]

    def slopes(self, point: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The information is the central difference of the exact gradient."""
        changes = [(self.scores(point - step) - self.scores(point + step)).sum(axis=0) for step in np.diag(self.steps)]
        information = np.array(changes) / (2 * self.steps[:, None])
        return self.scores(point).sum(axis=0), (information + information.T) / 2
