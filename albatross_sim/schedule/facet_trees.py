"""Packing trees for the kernel, which then takes a household through its day without a pause."""

from collections.abc import Mapping

import numpy as np

from albatross_sim.learners.flat_tree import BRANCH, NODE, FlatTree
from albatross_sim.schedule.classifier import FacetClassifier
from albatross_sim.schedule.conditions import COLUMN
from albatross_sim.schedule.facets import ids
from albatross_sim.schedule.facets.catalogue import FACETS
from albatross_sim.schedule.mode_hybrid import ModeHybrid
from albatross_sim.schedule.state import MOST_ALTERNATIVES, MOST_SEGMENTS, NONE, FacetTrees

HYBRID_FACETS = (ids.WORK_MODE, ids.OTHER_MODE)
_WHOLE, _ROW, _TABLE = np.empty(0, np.int64), np.empty(0), np.empty((0, 0))
NO_HYBRID = ModeHybrid(_WHOLE, _WHOLE, _ROW, _ROW, _TABLE, _ROW, _TABLE, _ROW, _ROW, _WHOLE)


def pack_trees(classifiers: Mapping[int, FacetClassifier]) -> FacetTrees:
    """The hybrids, and the single trees that take the offers as exposure. Every other facet is left to the driver."""
    roots, first_sets = np.full(len(FACETS), NONE), np.cumsum([0, *(len(facet.segments) for facet in FACETS)])
    constants = np.zeros((first_sets[-1], MOST_SEGMENTS, MOST_ALTERNATIVES))
    nodes, branches, rates = [np.empty(0, NODE)], [np.empty(0, BRANCH)], [np.empty((0, MOST_ALTERNATIVES))]
    alternatives = np.array([len(facet.alternatives) for facet in FACETS])
    hybrid_of, hybrids, hybrid_columns = np.full(len(FACETS), NONE), [NO_HYBRID] * 2, [np.empty(0, np.int64)] * 2
    for facet, classifier in classifiers.items():
        constants[first_sets[facet] : first_sets[facet + 1], :, : alternatives[facet]] = classifier.constants
        if isinstance(classifier.learner, ModeHybrid) and facet in HYBRID_FACETS and classifier.uses_exposure:
            number = hybrid_of[facet] = HYBRID_FACETS.index(facet)
            # Arrays of other types would have the kernel compiled again.
            arrays = zip(classifier.learner, NO_HYBRID, strict=True)
            hybrids[number] = ModeHybrid(*(np.ascontiguousarray(array, like.dtype) for array, like in arrays))
            hybrid_columns[number] = classifier.columns
        if not (isinstance(classifier.learner, FlatTree) and classifier.uses_exposure):
            continue
        roots[facet] = sum(map(len, nodes))
        tree = classifier.learner.on_columns(classifier.columns).shifted(roots[facet], sum(map(len, branches)))
        nodes.append(tree.nodes)
        branches.append(tree.branches)
        rates.append(np.pad(classifier.rates(tree.values), ((0, 0), (0, MOST_ALTERNATIVES - alternatives[facet]))))
    segment_columns = np.array([COLUMN[name] for facet in FACETS for name in facet.segments])
    return FacetTrees(
        roots, alternatives, np.concatenate(nodes), np.concatenate(branches), np.concatenate(rates),
        first_sets, segment_columns, constants, hybrid_of, tuple(hybrids), tuple(hybrid_columns),
    )  # fmt: skip


NO_TREES = pack_trees({})
