"""Finding the columns by which the rows of one table belong to the rows of another."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from albatross_sim.survey.importers.mapping.hints import ID_HINT, fits
from albatross_sim.survey.importers.mapping.profiles import Profiles, is_in, share, spread
from albatross_sim.survey.importers.mapping.trials import FEWEST_CASES, NEARLY_ALL
from albatross_sim.tables.grid import header_key

# The parent's header and the child's.
Pair = tuple[str, str]
MOST_PARTS = 6
ROWS_PROBED = 400
# Any small numbers are among ids that count from 1, so a join must also reach this share of the parent's rows.
LEAST_REACHED = 0.2
NEARLY_UNIQUE = 0.98
MIXER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Join:
    pairs: list[Pair]
    # For each row of the child, the parent's row or -1.
    rows: np.ndarray
    reached: float
    unique: float

    @property
    def matched(self) -> float:
        return share(self.rows >= 0)

    @property
    def holds(self) -> bool:
        return self.matched >= NEARLY_ALL and self.reached >= LEAST_REACHED and self.unique >= NEARLY_UNIQUE


def _keys(table: Profiles, headers: list[str]) -> np.ndarray:
    keys = table[headers[0]].keys
    for header in headers[1:]:
        keys = keys * MIXER + table[header].keys
    return keys


def join_on(parent: Profiles, child: Profiles, pairs: list[Pair]) -> Join:
    ours = pd.Series(_keys(parent, [pair[0] for pair in pairs])).drop_duplicates()
    found = pd.Index(ours).get_indexer(pd.Index(_keys(child, [pair[1] for pair in pairs])))
    rows = np.append(ours.index, -1)[found]
    return Join(pairs, rows, len(pd.unique(rows[rows >= 0])) / len(ours), len(ours) / len(parent.frame))


def _alike(pair: Pair) -> bool:
    return header_key(pair[0]) == header_key(pair[1])


def _id_like(table: Profiles) -> list[str]:
    """A weight is often unique and repeated in the next table, but it is no id."""
    filled = [header for header in table.frame if share(table[header].filled) >= NEARLY_ALL]
    return [header for header in filled if not table[header].has_fractions or fits(ID_HINT, header)]


class _Search:
    """Builds a key part by part, and tries each part on a few rows of the child."""

    def __init__(self, parent: Profiles, child: Profiles) -> None:
        self.parent, self.child = parent, child
        self.ours, self.theirs = _id_like(parent), _id_like(child)
        self.probed = spread(len(child.frame), ROWS_PROBED)
        # [column, row]
        self.probes = np.array([child[header].keys[self.probed] for header in self.theirs], np.uint64)

    def _twins(self, header: str, matched: np.ndarray, least: float) -> list[Pair]:
        fewest = LEAST_REACHED * self.parent[header].distinct
        likely = [self.theirs[at] for at in np.flatnonzero(matched.mean(axis=1) >= least)]
        return [(header, twin) for twin in likely if self.child[twin].distinct >= fewest]

    def _size(self, pair: Pair) -> int:
        return min(self.parent[pair[0]].distinct, self.child[pair[1]].distinct)

    def starts(self) -> list[Pair]:
        pairs = []
        for header in self.ours if self.theirs else []:
            if self.parent[header].distinct >= len(self.parent.frame) ** (1 / 3):
                pairs += self._twins(header, is_in(self.probes, self.parent[header].keys), NEARLY_ALL)
        pairs.sort(key=lambda pair: -self._size(pair))
        return list(dict.fromkeys(pairs[:4] + [pair for pair in pairs if _alike(pair)][:2]))

    def _next_part(self, pairs: list[Pair]) -> Pair | None:
        ours, theirs = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
        keys, probes = _keys(self.parent, ours), _keys(self.child, theirs)[self.probed]
        repeated = np.flatnonzero(is_in(keys, keys[pd.Series(keys).duplicated().to_numpy()][:2000]))[:20_000]
        near = np.flatnonzero(is_in(keys, probes))
        # A true part of the key loses no row that matched without it.
        least = share(is_in(probes, keys[near])) - 0.01

        def longer(header: str, rows: np.ndarray) -> np.ndarray:
            return keys[rows] * MIXER + self.parent[header].keys[rows]

        told_apart = {header: len(pd.unique(longer(header, repeated))) for header in self.ours}
        so_far = len(pd.unique(keys[repeated]))
        for header in sorted(
            (header for header in self.ours if told_apart[header] > so_far), key=lambda h: -told_apart[h]
        ):
            twins = self._twins(header, is_in(probes * MIXER + self.probes, longer(header, near)), least)
            if twins := [pair for pair in twins if pair[1] not in theirs]:
                return max(twins, key=lambda pair: (_alike(pair), self._size(pair)))
        return None

    def grown(self, start: Pair) -> Join:
        pairs = [start]
        while len(pairs) < MOST_PARTS and (part := self._next_part(pairs)):
            pairs.append(part)

        def told_apart(pairs: list[Pair]) -> int:
            return len(pd.unique(_keys(self.parent, [pair[0] for pair in pairs])))

        for pair in list(pairs):
            if (rest := [other for other in pairs if other != pair]) and told_apart(rest) == told_apart(pairs):
                pairs = rest
        return join_on(self.parent, self.child, sorted(pairs, key=lambda pair: self.ours.index(pair[0])))


def find_join(parent: Profiles, child: Profiles) -> Join | None:
    """The best key that tells the parent's rows apart and that the child repeats, whatever its names."""

    def is_telling(join: Join) -> bool:
        # Two columns that only number the rows of their files match by chance, and so do a handful of rows.
        repeats = len(pd.unique(join.rows)) < NEARLY_ALL * len(join.rows)
        return all(map(_alike, join.pairs)) or (repeats and len(parent.frame) >= FEWEST_CASES)

    def merit(join: Join) -> tuple[float, int]:
        return join.unique * join.matched * join.reached + 0.1 * all(map(_alike, join.pairs)), -len(join.pairs)

    search = _Search(parent, child)
    joins = map(search.grown, search.starts())
    return max((join for join in joins if join.holds and is_telling(join)), key=merit, default=None)
