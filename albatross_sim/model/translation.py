"""Putting a question in one vocabulary to a classifier that learned in another. Terms are matched by name."""

from dataclasses import dataclass

import numpy as np

from albatross_sim.schedule.conditions import COLUMN, generalised_columns, generalised_times, mode_conditions
from albatross_sim.schedule.facet import Facet, facets_in
from albatross_sim.schedule.facets.table import NUMBER
from albatross_sim.schedule.mode_hybrid import LEAST_WEIGHT_OF_A_MINUTE
from albatross_sim.vocabulary import Vocabulary


@dataclass(frozen=True)
class Translation:
    # The facet as it is asked.
    asked: Facet
    # The column of the asked table for each condition, by the classifier's name for it.
    columns: dict[str, int]
    # For each of the classifier's conditions whose codes differ: its code by the asked one, with -1 last.
    codes: dict[str, np.ndarray]
    # The classifier's alternative by the asked one. Several modes may share one.
    alternatives: np.ndarray

    @classmethod
    def of(cls, learned: Facet, conditions: tuple[str, ...], vocabulary: Vocabulary) -> "Translation":
        asked, own = facets_in(vocabulary)[NUMBER[learned.name]], learned.vocabulary
        columns = COLUMN | {
            name: column
            for mode, code in zip(own.modes, vocabulary.modes.codes_of(own.modes), strict=True)
            for name, column in mode_conditions(mode.name, code).items()
        }
        by_terms = {
            "modes": own.modes.codes_of(vocabulary.modes),
            "activities": own.activities.codes_of(vocabulary.activities),
        }
        codes = {
            name: np.append(by_terms[terms], -1)
            for name in (*conditions, *learned.segments)
            if (terms := learned.meanings[name].terms) and not _is_identity(by_terms[terms])
        }
        # Apart from modes, an alternative keeps its stream under any name.
        alternatives = by_terms["modes"] if learned.is_of_modes else [*map(learned.streams.index, asked.streams)]
        return cls(asked, columns, codes, np.array(alternatives))

    @property
    def is_needed(self) -> bool:
        return bool(self.codes) or not _is_identity(self.alternatives)

    def values(self, table: np.ndarray, rows: np.ndarray, names: tuple[str, ...]) -> np.ndarray:
        """These conditions in the classifier's codes, [row, condition]."""
        values = table.take(rows, axis=0).take([self.columns[name] for name in names], axis=1)
        for position, name in enumerate(names):
            if name in self.codes:
                values[:, position] = self.codes[name][values[:, position].astype(int)]
        return values

    def _kin(self) -> list[np.ndarray]:
        return [np.flatnonzero(self.alternatives == each) for each in range(self.alternatives.max() + 1)]

    def offers(self, asked: np.ndarray) -> np.ndarray:
        """By the classifier's alternative: the best offer of those that it stands for."""
        return np.column_stack([asked[:, kin].max(axis=1) for kin in self._kin()]) if self.is_needed else asked

    def among_kin(self, conditions: np.ndarray, offers: np.ndarray, learned: Vocabulary) -> np.ndarray:
        """By asked mode, for a learner that is blind to cost: 1 for the best of those that it takes for one mode.

        The others have less by their generalised time, and nothing on a tour that one of them has begun.
        """
        minutes, factors = conditions[:, generalised_columns(self.asked.vocabulary)], np.ones(offers.shape)
        for kin, seen in zip(self._kin(), generalised_times(learned), strict=False):
            if len(kin) < 2:
                continue
            is_offered = offers[:, kin] > 0
            best = np.where(is_offered, minutes[:, kin], np.inf).min(axis=1).clip(max=conditions[:, self.columns[seen]])
            factors[:, kin] = np.exp(LEAST_WEIGHT_OF_A_MINUTE * np.minimum(best[:, None] - minutes[:, kin], 0))
            if "tour_mode" in self.asked.conditions:
                is_kept = is_offered & (conditions[:, [COLUMN["tour_mode"]]] == kin)
                factors[:, kin] = np.where(is_kept.any(axis=1, keepdims=True), is_kept, factors[:, kin])
        return factors

    def shared(self, weights: np.ndarray) -> np.ndarray:
        """Modes that stand for one learned mode weigh together as the best of them, or a copy would add riders."""
        for kin in (kin for kin in self._kin() if len(kin) > 1) if self.is_needed else ():
            total = weights[:, kin].sum(axis=1)
            weights[:, kin] *= (weights[:, kin].max(axis=1) / np.where(total > 0, total, 1))[:, None]
        return weights


def _is_identity(codes: np.ndarray) -> bool:
    return np.array_equal(codes, np.arange(len(codes)))
