"""Packing trees for the kernel, which then takes a household through its day without a pause."""

from collections.abc import Mapping

import numpy as np

from albatross_sim.learners.flat_tree import BRANCH, NODE, FlatTree
from albatross_sim.schedule.classifier import FacetClassifier
from albatross_sim.schedule.conditions import COLUMN
from albatross_sim.schedule.facets.catalogue import FACETS
from albatross_sim.schedule.state import MOST_ALTERNATIVES, MOST_SEGMENTS, NONE, FacetTrees


def pack_trees(classifiers: Mapping[int, FacetClassifier]) -> FacetTrees:
    """The single trees that take the offers as exposure. Every other facet is left to the driver."""
    roots, first_sets = np.full(len(FACETS), NONE), np.cumsum([0, *(len(facet.segments) for facet in FACETS)])
    constants = np.zeros((first_sets[-1], MOST_SEGMENTS, MOST_ALTERNATIVES))
    nodes, branches, rates = [np.empty(0, NODE)], [np.empty(0, BRANCH)], [np.empty((0, MOST_ALTERNATIVES))]
    alternatives = np.array([len(facet.alternatives) for facet in FACETS])
    for facet, classifier in classifiers.items():
        if not (isinstance(classifier.learner, FlatTree) and classifier.uses_exposure):
            continue
        roots[facet] = sum(map(len, nodes))
        constants[first_sets[facet] : first_sets[facet + 1], :, : alternatives[facet]] = classifier.constants
        tree = classifier.learner.on_columns(classifier.columns).shifted(roots[facet], sum(map(len, branches)))
        nodes.append(tree.nodes)
        branches.append(tree.branches)
        rates.append(np.pad(classifier.rates(tree.values), ((0, 0), (0, MOST_ALTERNATIVES - alternatives[facet]))))
    segment_columns = np.array([COLUMN[name] for facet in FACETS for name in facet.segments])
    return FacetTrees(
        roots, alternatives, np.concatenate(nodes), np.concatenate(branches), np.concatenate(rates),
        first_sets, segment_columns, constants,
    )  # fmt: skip


NO_TREES = pack_trees({})
