"""CHAID's category merging, for one feature at one node."""

import math

import numpy as np

from albatross_sim.compiled.jit import allocating_kernel, helper
from albatross_sim.learners.binning import MISSING
from albatross_sim.learners.chi_square import homogeneity_log_p

ABSENT = -1


@helper
def _first_categories(mass: np.ndarray, nominal: bool, most: int, group: np.ndarray) -> int:
    """Number the categories that occur. An ordered feature with more than `most` is cut into quantiles."""
    present, total = 0, 0.0
    for code in range(MISSING):
        present += mass[code] > 0
        total += mass[code]
    count, before, last_quantile = 0, 0.0, -1
    for code in range(MISSING + 1):
        group[code] = ABSENT
        if mass[code] > 0:
            quantile = int((before + mass[code] / 2) / total * most) if code != MISSING else most
            count += nominal or present <= most or quantile != last_quantile
            group[code], last_quantile = count - 1, quantile
            before += mass[code]
    return count


@allocating_kernel
def merge_categories(
    codes: np.ndarray,
    rows: np.ndarray,
    y: np.ndarray,
    weight: np.ndarray,
    predicted: np.ndarray,
    nominal: bool,
    max_categories: int,
    alpha_merge: float,
    min_leaf: float,
    group: np.ndarray,
) -> tuple[float, int, int]:
    """Merge the two most alike groups until all differ and none is too small.

    `y`, `weight` and `predicted` (weighted class probabilities) follow `rows`. Fills `group` with each
    code's group. Returns the split's log p-value and the numbers of categories and groups.
    """
    mass = np.zeros(MISSING + 1)
    for i in range(len(rows)):
        mass[codes[rows[i]]] += weight[i]
    categories = _first_categories(mass, nominal, max_categories, group)
    if categories < 2:
        return 0.0, categories, categories

    classes = predicted.shape[1]
    observed, expected = np.zeros((categories, classes)), np.zeros((categories, classes))
    size = np.zeros(categories)
    for i in range(len(rows)):
        g = group[codes[rows[i]]]
        observed[g, y[i]] += weight[i]
        size[g] += weight[i]
        for k in range(classes):
            expected[g, k] += predicted[i, k]

    floating = group[MISSING]
    alive, count, pair = np.arange(categories), categories, np.zeros(2, np.int64)
    while count > 1:
        alike_log_p, alike = -np.inf, (0, 0)
        small_log_p, small = -np.inf, (0, 0)
        for a in range(count):
            for b in range(a + 1, count):
                if nominal or b == a + 1 or alive[b] == floating:
                    pair[0], pair[1] = alive[a], alive[b]
                    log_p = homogeneity_log_p(observed, expected, pair, 2)
                    if log_p > alike_log_p:
                        alike_log_p, alike = log_p, (a, b)
                    if log_p > small_log_p and min(size[alive[a]], size[alive[b]]) < min_leaf:
                        small_log_p, small = log_p, (a, b)
        if count > 2 and alike_log_p > math.log(alpha_merge):
            a, b = alike
        elif small_log_p > -np.inf:
            a, b = small
        else:
            break
        kept, gone = alive[a], alive[b]
        size[kept] += size[gone]
        for k in range(classes):
            observed[kept, k] += observed[gone, k]
            expected[kept, k] += expected[gone, k]
        for code in range(MISSING + 1):
            if group[code] == gone:
                group[code] = kept
        count -= 1
        for g in range(b, count):
            alive[g] = alive[g + 1]
    return homogeneity_log_p(observed, expected, alive, count), categories, count
