"""Packing trees for the kernel, which then takes a household through its day without a pause."""

from collections.abc import Mapping

import numpy as np

from albatross_sim.learners.flat_tree import FlatTree
from albatross_sim.model.classifier import FacetClassifier
from albatross_sim.schedule.conditions import COLUMN
from albatross_sim.schedule.facets import ids
from albatross_sim.schedule.facets.catalogue import FACETS
from albatross_sim.schedule.mode_hybrid import ModeHybrid
from albatross_sim.schedule.quick_trees import QUICK_NODE, add_quick_nodes, fits_quick_nodes
from albatross_sim.schedule.state import A_TREE, MOST_ALTERNATIVES, MOST_SEGMENTS, NONE, FacetTrees

HYBRID_FACETS = (ids.WORK_MODE, ids.OTHER_MODE)
_WHOLE, _ROW, _TABLE = np.empty(0, np.int64), np.empty(0), np.empty((0, 0))
NO_HYBRID = ModeHybrid(_WHOLE, _WHOLE, _ROW, _ROW, _TABLE, _ROW, _TABLE, _ROW, _ROW, _WHOLE)


def pack_trees(classifiers: Mapping[int, FacetClassifier]) -> FacetTrees:
    """The hybrids, and the single trees that take the offers as exposure. Every other facet is left to the driver."""
    first_sets = np.cumsum([0, *(len(facet.segments) for facet in FACETS)])
    constants = np.zeros((first_sets[-1], MOST_SEGMENTS, MOST_ALTERNATIVES))
    alternatives = np.array([len(facet.alternatives) for facet in FACETS])
    answerers, roots = np.full(len(FACETS), NONE), np.zeros(len(FACETS), np.int64)
    nodes, rates = list[tuple](), [np.empty((0, MOST_ALTERNATIVES))]
    hybrids, hybrid_columns = [NO_HYBRID] * len(HYBRID_FACETS), [_WHOLE] * len(HYBRID_FACETS)
    for facet, classifier in classifiers.items():
        learner = classifier.learner if classifier.uses_exposure else None
        constants[first_sets[facet] : first_sets[facet + 1], :, : alternatives[facet]] = classifier.constants
        if isinstance(learner, ModeHybrid) and facet in HYBRID_FACETS:
            number = answerers[facet] = HYBRID_FACETS.index(facet)
            # Arrays of other types would have the kernel compiled again.
            arrays = zip(learner, NO_HYBRID, strict=True)
            hybrids[number] = ModeHybrid(*(np.ascontiguousarray(array, like.dtype) for array, like in arrays))
            hybrid_columns[number] = classifier.columns
        elif isinstance(learner, FlatTree) and fits_quick_nodes(learner):
            answerers[facet] = A_TREE
            roots[facet] = add_quick_nodes(nodes, learner.on_columns(classifier.columns), sum(map(len, rates)))
            rates.append(
                np.pad(classifier.rates(learner.values), ((0, 0), (0, MOST_ALTERNATIVES - alternatives[facet])))
            )
    segment_columns = np.array([COLUMN[name] for facet in FACETS for name in facet.segments])
    return FacetTrees(
        answerers, alternatives, roots, np.array(nodes, QUICK_NODE), np.concatenate(rates),
        first_sets, segment_columns, constants, tuple(hybrids), tuple(hybrid_columns),
    )  # fmt: skip


NO_TREES = pack_trees({})
