"""How well each facet predicts the decisions of households that the model has not seen."""

from typing import Any

import numpy as np
import pandas as pd

from albatross_sim.learners.flat_tree import LEAF, FlatTree
from albatross_sim.schedule.classifier import Cases, FacetClassifier
from albatross_sim.schedule.facets.catalogue import FACETS
from albatross_sim.schedule.model import Model
from albatross_sim.schedule.replay import Replay

COLUMNS = (
    "cases",
    "alternatives",
    "variables",
    "variables_used",
    "size",
    "hit_rate",
    "mean_probability",
    "log_loss",
)


def _size(classifier: FacetClassifier) -> dict[str, Any]:
    """Leaves, and the variables that the tree splits on. Unknown for other learners."""
    tree = classifier.learner
    if isinstance(tree, FlatTree):
        return {"size": tree.leaf_count, "variables_used": len(set(tree.nodes["feature"]) - {LEAF})}
    return {"size": 1, "variables_used": 0} if tree is None else {}


def _fit(classifier: FacetClassifier, cases: Cases, weighted: bool) -> dict[str, float]:
    if len(cases) == 0:
        return {}
    probabilities, weights = classifier.probabilities(cases), cases.weights if weighted else None
    chosen = probabilities[np.arange(len(cases)), cases.choices]
    return {
        "hit_rate": np.average(probabilities.argmax(axis=1) == cases.choices, weights=weights),
        "mean_probability": np.average(chosen, weights=weights),
        "log_loss": -np.average(np.log(chosen), weights=weights),
    }


def facet_scores(model: Model, replay: Replay, weighted: bool) -> pd.DataFrame:
    """A row a facet, from the replay of held-out households."""
    rows = {}
    for number, (facet, classifier) in enumerate(zip(FACETS, model.classifiers, strict=True)):
        cases = replay.cases(number)
        counts = {
            "cases": len(cases),
            "alternatives": len(facet.alternatives),
            "variables": len(facet.conditions),
        }
        rows[facet.name] = counts | _size(classifier) | _fit(classifier, cases, weighted)
    return pd.DataFrame.from_dict(rows, orient="index").reindex(columns=COLUMNS).rename_axis("facet")
