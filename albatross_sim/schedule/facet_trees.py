"""Packing trees for the kernel, which then takes a household through its day without a pause."""

from collections.abc import Mapping

import numpy as np

from albatross_sim.learners.flat_tree import BRANCH, NODE, FlatTree
from albatross_sim.schedule.classifier import FacetClassifier
from albatross_sim.schedule.facets.catalogue import FACETS
from albatross_sim.schedule.state import MOST_ALTERNATIVES, NONE, FacetTrees


def pack_trees(classifiers: Mapping[int, FacetClassifier]) -> FacetTrees:
    """The single trees among these facets' classifiers. Every other facet is left to the driver."""
    roots, uses_exposure = np.full(len(FACETS), NONE), np.zeros(len(FACETS), bool)
    nodes, branches, rates = [np.empty(0, NODE)], [np.empty(0, BRANCH)], [np.empty((0, MOST_ALTERNATIVES))]
    for facet, classifier in classifiers.items():
        if not isinstance(classifier.learner, FlatTree):
            continue
        roots[facet], uses_exposure[facet] = sum(map(len, nodes)), classifier.uses_exposure
        tree = classifier.learner.on_columns(classifier.columns).shifted(roots[facet], sum(map(len, branches)))
        nodes.append(tree.nodes)
        branches.append(tree.branches)
        node_rates = classifier.rates(tree.values)
        rates.append(np.pad(node_rates, ((0, 0), (0, MOST_ALTERNATIVES - node_rates.shape[1]))))
    alternatives = np.array([len(facet.alternatives) for facet in FACETS])
    return FacetTrees(
        roots, alternatives, uses_exposure, np.concatenate(nodes), np.concatenate(branches), np.concatenate(rates)
    )


NO_TREES = pack_trees({})
