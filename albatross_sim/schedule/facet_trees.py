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
    roots, constants = np.full(len(FACETS), NONE), np.zeros((len(FACETS), MOST_SEGMENTS, MOST_ALTERNATIVES))
    nodes, branches, rates = [np.empty(0, NODE)], [np.empty(0, BRANCH)], [np.empty((0, MOST_ALTERNATIVES))]
    alternatives = np.array([len(facet.alternatives) for facet in FACETS])
    for facet, classifier in classifiers.items():
        if not (isinstance(classifier.learner, FlatTree) and classifier.uses_exposure):
            continue
        roots[facet], constants[facet, :, : alternatives[facet]] = sum(map(len, nodes)), classifier.constants
        tree = classifier.learner.on_columns(classifier.columns).shifted(roots[facet], sum(map(len, branches)))
        nodes.append(tree.nodes)
        branches.append(tree.branches)
        rates.append(np.pad(classifier.rates(tree.values), ((0, 0), (0, MOST_ALTERNATIVES - alternatives[facet]))))
    segment_columns = np.array([COLUMN[facet.segment] for facet in FACETS])
    return FacetTrees(
        roots, alternatives, np.concatenate(nodes), np.concatenate(branches), np.concatenate(rates), segment_columns,
        constants,
    )  # fmt: skip


NO_TREES = pack_trees({})
