"""Growing a tree by C4.5's gain ratio, on binned features."""

import math

import numpy as np

from albatross_sim.compiled.jit import helper, kernel
from albatross_sim.learners.binning import MISSING, BinnedFeatures
from albatross_sim.learners.flat_tree import LEAF

# The code of the branch that takes all above a cut.
ABOVE = MISSING - 1
# Keeps rounding from deciding between splits that are alike.
MARGIN = 1e-9

# A node's cases are `rows[start:end]`. `code` is the category or highest bin that leads to it.
GROWN = np.dtype([(name, np.int64) for name in ("feature", "parent", "code", "depth", "start", "end")])
# A feature's best split. Gain is in nats a case.
CANDIDATE = np.dtype([("gain", np.float64), ("ratio", np.float64), ("cut", np.int64)])


@helper
def _x_log_x(x: float) -> float:
    return x * math.log(x) if x > 1e-12 else 0.0


@helper
def _entropy(counts: np.ndarray) -> float:
    """The entropy of the classes, times their weight."""
    total = parts = 0.0
    for count in counts:
        total += count
        parts += _x_log_x(count)
    return _x_log_x(total) - parts


@helper
def _by_category(table: np.ndarray, mass: np.ndarray, size: int, min_leaf: float) -> tuple[float, float, int]:
    """The entropy left by a branch for each category, the sum of w log w over them, and how many are large."""
    entropy, spread, large = 0.0, 0.0, 0
    for code in range(size):
        if mass[code] > 0:
            entropy += _entropy(table[code])
            spread += _x_log_x(mass[code])
            large += mass[code] >= min_leaf
    return entropy, spread, large


@helper
def _by_cut(
    table: np.ndarray, mass: np.ndarray, size: int, min_leaf: float, sides: np.ndarray
) -> tuple[float, float, int, int]:
    """The same for the best cut of an ordered feature, and the cut. With none possible, all go one way."""
    known, below, cuts = 0.0, 0.0, 0
    for k in range(table.shape[1]):
        sides[0, k] = sides[1, k] = 0.0
    for code in range(size):
        if mass[code] > 0:
            known += mass[code]
            for k in range(table.shape[1]):
                sides[1, k] += table[code, k]
    entropy, spread, cut = _entropy(sides[1]), _x_log_x(known), ABOVE
    for code in range(size):
        if mass[code] > 0:
            below += mass[code]
            for k in range(table.shape[1]):
                sides[0, k] += table[code, k]
                sides[1, k] -= table[code, k]
            if below >= min_leaf and known - below >= min_leaf:
                cuts += 1
                left_over = _entropy(sides[0]) + _entropy(sides[1])
                if left_over < entropy - MARGIN * known:
                    entropy, spread, cut = left_over, _x_log_x(below) + _x_log_x(known - below), code
    if cut == ABOVE:
        return entropy, spread, int(known >= min_leaf), cut
    # Naming one cut among many costs information, or ordered features would win by luck.
    return entropy + math.log(cuts), spread, 2, cut


@helper
def _best_feature(candidates: np.ndarray) -> int:
    """The best gain ratio among the splits with at least average gain."""
    total, count = 0.0, 0
    for f in range(len(candidates)):
        if candidates[f].gain > MARGIN:
            total, count = total + candidates[f].gain, count + 1
    best, best_ratio = LEAF, 0.0
    for f in range(len(candidates)):
        is_enough = candidates[f].gain > MARGIN and candidates[f].gain >= total / count - MARGIN
        if is_enough and candidates[f].ratio > best_ratio + MARGIN:
            best, best_ratio = f, candidates[f].ratio
    return best


@helper
def _branch(code: int, nominal: bool, cut: int) -> int:
    if nominal or code == MISSING:
        return int(code)
    return cut if code <= cut else ABOVE


@kernel
def _grow(
    codes: np.ndarray,
    nominal: np.ndarray,
    sizes: np.ndarray,
    y: np.ndarray,
    weight: np.ndarray,
    min_leaf: float,
    max_depth: int,
    rows: np.ndarray,
    nodes: np.ndarray,
    counts: np.ndarray,
    scratch: tuple[np.ndarray, ...],
) -> int:
    candidates, table, mass, sides, place, moved = scratch
    at, made = -1, 1
    while at + 1 < made:
        at += 1
        node, total = nodes[at], 0.0
        node.feature = LEAF
        for i in range(node.start, node.end):
            counts[at, y[rows[i]]] += weight[rows[i]]
            total += weight[rows[i]]
        entropy = _entropy(counts[at])
        if node.depth >= max_depth or total < 2 * min_leaf or entropy <= MARGIN * total:
            continue

        for f in range(len(codes)):
            for i in range(node.start, node.end):
                row = np.uint64(rows[i])
                table[codes[f, row], np.uint64(y[row])] += weight[row]
                mass[codes[f, row]] += weight[row]
            if nominal[f]:
                left_over, spread, large = _by_category(table, mass, sizes[f], min_leaf)
            else:
                left_over, spread, large, candidates[f].cut = _by_cut(table, mass, sizes[f], min_leaf, sides)
            can_split = large + (mass[MISSING] >= min_leaf) >= 2
            gain = entropy - left_over - _entropy(table[MISSING]) if can_split else 0.0
            candidates[f].gain = gain / total
            candidates[f].ratio = gain / (_x_log_x(total) - spread - _x_log_x(mass[MISSING]))
            # Counting from -1 takes in the last row, which is that of the missing values.
            for code in range(-1, sizes[f]):
                if mass[code] > 0:
                    mass[code] = 0.0
                    for k in range(table.shape[1]):
                        table[code, k] = 0.0
        best = _best_feature(candidates)
        if best == LEAF:
            continue

        node.feature, cut, end = best, candidates[best].cut, node.start
        for code in range(MISSING + 1):
            place[code] = 0
        for i in range(node.start, node.end):
            moved[i] = rows[i]
            place[_branch(codes[best, rows[i]], nominal[best], cut)] += 1
        for code in range(MISSING + 1):
            if place[code]:
                child = nodes[made]
                child.parent, child.code, child.depth = at, code, node.depth + 1
                child.start, child.end = end, end + place[code]
                place[code], end, made = child.start, child.end, made + 1
        for i in range(node.start, node.end):
            code = _branch(codes[best, moved[i]], nominal[best], cut)
            rows[place[code]] = moved[i]
            place[code] += 1
    return made


def grow_by_gain_ratio(
    binned: BinnedFeatures, y: np.ndarray, weight: np.ndarray, classes: int, min_leaf: float, max_depth: int
) -> tuple[np.ndarray, np.ndarray]:
    """The nodes of the unpruned tree in breadth-first order, and the weight of each class in each."""
    rows, sizes = np.flatnonzero(weight), np.array([len(values) for values in binned.lowest])
    nodes, counts = np.zeros(2 * len(rows), GROWN), np.zeros((2 * len(rows), classes))
    nodes["end"][0] = len(rows)
    scratch = (
        np.zeros(len(sizes), CANDIDATE), np.zeros((MISSING + 1, classes)), np.zeros(MISSING + 1),
        np.zeros((2, classes)), np.zeros(MISSING + 1, np.int64), np.empty_like(rows),
    )  # fmt: skip
    made = _grow(
        binned.codes, binned.nominal, sizes, y, weight, float(min_leaf), int(max_depth), rows, nodes, counts, scratch
    )
    return nodes[:made], counts[:made]
