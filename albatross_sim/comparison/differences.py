"""Changes in the indicators and their intervals, from sums that grow a bucket of households at a time."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy import sparse, special

from albatross_sim.comparison.groups import Groups
from albatross_sim.comparison.indicators import Indicator, measures_of
from albatross_sim.comparison.pairing import Pair

CONFIDENCE = 0.95


class Moments:
    """For each group, the totals of some values and their covariance, taking households to be independent.

    The values are those of `Pair.values`: each measure in the base, then each measure's change.
    """

    def __init__(self, groups: int, replications: int, indicators: Mapping[str, Indicator]) -> None:
        self._replications, self.measures = replications, measures_of(indicators)
        width = 2 * len(self.measures)
        # Of all products, which grow with the square of the vocabulary, only those within an indicator are kept.
        self._is_kept = np.zeros((width, width), bool)
        for columns in map(self.columns, indicators.values()):
            self._is_kept[np.ix_(columns, columns)] = True
        self._place = np.cumsum(self._is_kept).reshape(width, width) - 1
        self._households = 0
        self.totals = np.zeros((groups, width))
        self._products = np.zeros((groups, self._is_kept.sum()))
        self._squared_variances = np.zeros((groups, width))

    def columns(self, indicator: Indicator) -> list[int]:
        """Of its one or two measures, and then of their changes."""
        before = [self.measures.index(name) for name in (indicator.measure, indicator.per) if name]
        return [*before, *(len(self.measures) + column for column in before)]

    def add(self, values: np.ndarray, household: np.ndarray, replication: np.ndarray, group: np.ndarray) -> None:
        """Add whole households, numbered from 0. One that a replication lacks counts as 0 there."""
        households, rows = int(household.max()) + 1, len(values)
        self._households += households
        cells, cell = np.unique(group * households + household, return_inverse=True)
        summing = sparse.csc_array(
            (np.ones(rows), cell * self._replications + replication, np.arange(rows + 1)),
            shape=(len(cells) * self._replications, rows),
        )
        sums = (summing @ values).reshape(len(cells), self._replications, -1)
        first = np.searchsorted(cells, np.arange(len(self.totals) + 1) * households)
        for number in np.flatnonzero(np.diff(first)):
            own = sums[first[number] : first[number + 1]]
            if self._replications > 1:
                means = own.mean(axis=1)
                own -= means[:, None]
            else:
                means = own[:, 0]
            self.totals[number] += means.sum(axis=0)
            flat = own.reshape(-1, values.shape[1])
            self._products[number] += (flat.T @ flat)[self._is_kept]
            variances = np.einsum("hrk,hrk->hk", own, own)
            self._squared_variances[number] += np.einsum("hk,hk->k", variances, variances)

    def margin(self, columns: list[int], slopes: np.ndarray) -> np.ndarray:
        """Half the interval of a function of the totals, given its slope along these columns in each group."""
        products = self._products[:, self._place[np.ix_(columns, columns)]]
        variance = np.einsum("gi,gij,gj->g", slopes, products, slopes)
        if self._replications > 1:
            variance /= self._replications * (self._replications - 1)
        elif self._households > 1:
            total = (slopes * self.totals[:, columns]).sum(axis=1)
            variance = (variance - total**2 / self._households) * self._households / (self._households - 1)
        # Satterthwaite's degrees of freedom: about the number of households that the variance rests on.
        spread = np.einsum("gi,gii->g", slopes**2, products)
        unevenness = (slopes**4 * self._squared_variances[:, columns]).sum(axis=1)
        freedom = np.divide(spread**2, unevenness, out=np.ones_like(spread), where=unevenness > 0)
        return special.stdtrit(freedom, (1 + CONFIDENCE) / 2) * np.sqrt(np.maximum(variance, 0))


def _ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return top / np.where(bottom > 0, bottom, np.nan)


def estimate_change(indicator: Indicator, moments: Moments) -> dict[str, np.ndarray]:
    """The figures of `Comparison.differences`, each with an element for each group."""

    def totals(column: int) -> tuple[np.ndarray, np.ndarray]:
        before = moments.totals[:, column]
        return before, before + moments.totals[:, len(moments.measures) + column]

    columns = moments.columns(indicator)
    base, value = totals(columns[0])
    if indicator.per is None:
        change = moments.totals[:, columns[1]]
        margin = moments.margin(columns[1:], np.ones((len(base), 1)))
    else:
        scale = 100 if indicator.is_share else 1
        per_base, per_value = (_ratio(np.full(len(base), scale), total) for total in totals(columns[1]))
        base, value = base * per_base, value * per_value
        change = value - base
        # The delta method.
        fall_base, fall_value = base * per_base / scale, value * per_value / scale
        slopes = np.column_stack([per_value - per_base, fall_base - fall_value, per_value, -fall_value])
        margin = moments.margin(columns, slopes)
    percent = np.full(len(base), np.nan) if indicator.is_share else _ratio(100 * change, base)
    low, high = change - margin, change + margin
    return {"base": base, "value": value, "change": change, "low": low, "high": high, "percent": percent}


class Differences:
    def __init__(self, groups: Groups, replications: int, indicators: Mapping[str, Indicator]) -> None:
        self._labels, self._indicators = groups.labels, indicators
        self._moments = {by: Moments(len(labels), replications, indicators) for by, labels in groups.labels.items()}

    def add(self, pairs: Sequence[Pair]) -> None:
        """Add one bucket of households: a pair for each replication."""
        household, _ = pd.factorize(np.concatenate([pair.household for pair in pairs]))
        if not len(household):
            return
        values = np.concatenate([pair.values(measures_of(self._indicators)) for pair in pairs])
        replication = np.repeat(np.arange(len(pairs)), [len(pair.household) for pair in pairs])
        for by, moments in self._moments.items():
            moments.add(values, household, replication, np.concatenate([pair.groups[by] for pair in pairs]))

    def table(self) -> pd.DataFrame:
        """A row for each indicator in each group that has people in either run."""
        tables = []
        for by, moments in self._moments.items():
            indicators = {name: each for name, each in self._indicators.items() if each.is_by_group or by == "all"}
            has_people = moments.totals[:, moments.columns(indicators["people"])].any(axis=1)
            estimates = [estimate_change(indicator, moments) for indicator in indicators.values()]
            names = {
                "by": by,
                "group": np.repeat(np.array(self._labels[by])[has_people], len(indicators)),
                "indicator": np.tile(list(indicators), has_people.sum()),
            }
            figures = {
                name: np.column_stack([estimate[name] for estimate in estimates])[has_people].ravel()
                for name in estimates[0]
            }
            tables.append(pd.DataFrame(names | figures))
        return pd.concat(tables, ignore_index=True)
