"""The tests behind CHAID, on a log scale because large samples give p-values below any float."""

import math

import numpy as np

from albatross_sim.compiled.jit import helper


@helper
def log_p_value(statistic: float, freedom: int) -> float:
    """The log of the chi-square tail, from the series and continued fraction of the incomplete gamma."""
    if statistic <= 0 or freedom <= 0:
        return 0.0
    a, x = freedom / 2, statistic / 2
    log_front = a * math.log(x) - x - math.lgamma(a)
    if x < a + 1:
        term = total = 1 / a
        n = a
        while term > total * 1e-12:
            n += 1
            term *= x / n
            total += term
        return math.log1p(-total * math.exp(log_front))
    tail = 0.0
    for k in range(40 + freedom, 0, -1):
        tail = k * (a - k) / (x + 2 * k + 1 - a + tail)
    return log_front - math.log(x + 1 - a + tail)


@helper
def homogeneity_log_p(observed: np.ndarray, expected: np.ndarray, groups: np.ndarray, count: int) -> float:
    """Test whether the first `count` of the rows named in `groups` choose their classes alike.

    `expected` is what the parent node predicts. Where every class is open to every case, it is
    proportional to the row totals, and this is Pearson's test of independence.
    """
    statistic, freedom = 0.0, 1 - count
    for k in range(observed.shape[1]):
        all_observed = all_expected = 0.0
        for g in range(count):
            all_observed += observed[groups[g], k]
            all_expected += expected[groups[g], k]
        if all_observed == 0:
            continue
        freedom -= 1
        for g in range(count):
            fitted = expected[groups[g], k] * all_observed / all_expected
            if fitted > 0:
                statistic += (observed[groups[g], k] - fitted) ** 2 / fitted
                freedom += 1
    return log_p_value(statistic, freedom)


def bonferroni_multiplier(categories: int, groups: int, nominal: bool, floating: bool) -> int:
    """The number of ways to merge the categories into that many groups (Kass, 1980).

    With `floating`, one of the categories is "missing", which may join any group of an ordered feature.
    """
    c, r = categories, groups
    if nominal:
        return sum((-1) ** i * math.comb(r, i) * (r - i) ** c for i in range(r)) // math.factorial(r)
    if floating:
        return math.comb(c - 2, r - 2) + r * math.comb(c - 2, r - 1)
    return math.comb(c - 1, r - 1)
