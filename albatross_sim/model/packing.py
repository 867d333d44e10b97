"""Packing classifiers for the kernel, which then takes a household through its day without a pause."""

from collections.abc import Mapping
from itertools import chain

import numpy as np

from albatross_sim.compiled.lanes import aligned
from albatross_sim.learners.building import single_leaf
from albatross_sim.learners.flat_ensemble import FlatEnsemble
from albatross_sim.learners.flat_tree import FlatTree
from albatross_sim.model.classifier import FacetClassifier
from albatross_sim.schedule.conditions import COLUMN
from albatross_sim.schedule.facets.table import MODE_FACETS, NUMBER, ROWS
from albatross_sim.schedule.mode_hybrid import ModeHybrid
from albatross_sim.schedule.neural import LARGEST_SCORE, NO_NEURAL, Neural, Span
from albatross_sim.schedule.quick_trees import QUICK_NODE, add_quick_nodes
from albatross_sim.schedule.state import A_NEURAL, A_TREE, LEAST_RATE, MOST_SEGMENTS, NONE, Packed

HYBRID_FACETS = tuple(NUMBER[name] for name in MODE_FACETS)
_WHOLE, _ROW, _TABLE = np.empty(0, np.int64), np.empty(0), np.empty((0, 0))
NO_HYBRID = ModeHybrid(_WHOLE, _WHOLE, _ROW, _ROW, _TABLE, _ROW, _TABLE, _ROW, _ROW, _WHOLE)


def _as_rates(classifier: FacetClassifier) -> tuple[FlatTree, np.ndarray, np.ndarray] | None:
    """Its nodes, its roots, and the rates by node and alternative, if it is trees that multiply the offers."""
    learner, is_class = classifier.learner, classifier.rates(np.ones((1, len(classifier.classes)))) > 0
    if learner is None:
        alike = np.ones(len(classifier.classes))
        learner = single_leaf(alike)._replace(values=alike[None])
    if isinstance(learner, FlatTree):
        return learner, np.zeros(1, np.int64), classifier.rates(learner.values) + LEAST_RATE
    if not (isinstance(learner, FlatEnsemble) and learner.softmax[0] and learner.values.shape[1] == is_class.sum()):
        return None
    is_first = np.arange(len(learner.nodes))[:, None] < [*learner.roots, len(learner.nodes)][1]
    logs = learner.values + is_first * learner.offsets
    rates = classifier.rates(np.exp(logs - logs.mean(axis=1, keepdims=True)))
    return FlatTree(*learner[:4]), learner.roots, np.where(is_class, rates, np.where(is_first, LEAST_RATE, 1))


def _packed_networks(classifiers: Mapping[int, FacetClassifier]) -> tuple[Neural, np.ndarray]:
    parts, spans = [NO_NEURAL], np.zeros((len(ROWS), len(Span._fields)), np.int64)
    for facet, classifier in classifiers.items():
        net, (inputs, _, _, levels, slopes, outputs, _) = (
            classifier.learner,
            (sum(map(len, each)) for each in zip(*parts, strict=True)),
        )
        spans[facet] = Span(inputs, inputs + net.sloped_inputs, inputs + len(net.features), levels, slopes, outputs)
        biases = np.full(len(classifier.facet.alternatives), -LARGEST_SCORE, np.float32)
        biases[classifier.classes] = net.output_biases
        by_alternative = classifier.rates(net.outputs.T).T.astype(np.float32)
        parts.append(
            net._replace(features=classifier.columns[net.features], outputs=by_alternative, output_biases=biases)
        )
    return Neural(*(aligned(np.concatenate(arrays)) for arrays in zip(*parts, strict=True))), spans


def pack(classifiers: Mapping[int, FacetClassifier]) -> Packed:
    """The hybrids, the neural networks, and the trees that take the offers as exposure.

    The driver answers any other facet, and one whose questions must be translated.
    """
    packed = {facet: each for facet, each in classifiers.items() if not each.translation.is_needed}
    widest = max((len(each.facet.alternatives) for each in packed.values()), default=0)
    first_sets = np.cumsum([0, *(len(row.segments) for row in ROWS)])
    constants = np.zeros((first_sets[-1], MOST_SEGMENTS, widest))
    answerers, roots = np.full(len(ROWS), NONE), [list[int]() for _ in ROWS]
    nodes, rates = list[tuple](), [np.empty((0, widest))]
    hybrids, hybrid_columns = [NO_HYBRID] * len(HYBRID_FACETS), [_WHOLE] * len(HYBRID_FACETS)
    for facet, classifier in packed.items():
        learner, alternatives = classifier.learner if classifier.uses_exposure else None, classifier.constants.shape[2]
        constants[first_sets[facet] : first_sets[facet + 1], :, :alternatives] = classifier.constants
        if isinstance(learner, ModeHybrid) and facet in HYBRID_FACETS:
            number = answerers[facet] = HYBRID_FACETS.index(facet)
            # Arrays of other types would have the kernel compiled again.
            arrays = zip(learner, NO_HYBRID, strict=True)
            hybrids[number] = ModeHybrid(*(np.ascontiguousarray(array, like.dtype) for array, like in arrays))
            hybrid_columns[number] = classifier.columns
        elif isinstance(learner, Neural):
            answerers[facet] = A_NEURAL
        elif classifier.uses_exposure and (found := _as_rates(classifier)):
            answerers[facet], (tree, own_roots, own_rates) = A_TREE, found
            places = add_quick_nodes(nodes, tree.on_columns(classifier.columns), sum(map(len, rates)))
            roots[facet] = [places[root] for root in own_roots]
            rates.append(np.pad(own_rates, ((0, 0), (0, widest - alternatives))))
    segment_columns = np.array([COLUMN[name] for row in ROWS for name in row.segments])
    return Packed(
        answerers, np.cumsum([0, *map(len, roots)]), np.array(list(chain(*roots)), np.int64),
        np.array(nodes, QUICK_NODE), np.concatenate(rates), first_sets, segment_columns, constants, tuple(hybrids),
        tuple(hybrid_columns), *_packed_networks({f: c for f, c in packed.items() if answerers[f] == A_NEURAL}),
    )  # fmt: skip


NOTHING_PACKED = pack({})
