"""From a specification and a table to the arrays of a model."""

import numpy as np
import pandas as pd

from albatross_sim.choice.cases import Cases, make_cases
from albatross_sim.choice.columns import Columns
from albatross_sim.choice.expressions import columns_in
from albatross_sim.choice.specification import Specification
from albatross_sim.errors import InputError

MOST_LABELS = 200
FILTER_CURE = "or leave such rows out with `filter`."

# Categorical column: its labels, in the order of their inputs.
Labels = dict[str, list[str]]


def _availability(specification: Specification, columns: Columns) -> np.ndarray:
    alternatives = specification.alternatives.items()
    return np.column_stack([columns.flags(one.available, f"the availability of {name}") for name, one in alternatives])


def _chosen(specification: Specification, columns: Columns, available: np.ndarray) -> np.ndarray:
    choice, codes = specification.choice, [one.code for one in specification.alternatives.values()]
    if all(isinstance(code, int) for code in codes):
        matches = columns.numbers(choice)[:, None] == np.array(codes, float)
    else:
        labels = columns.labels(choice)
        matches = np.column_stack([labels == str(code) for code in codes])
    cure = f"Use one of {', '.join(map(str, codes))}, {FILTER_CURE}"
    columns.refuse(~matches.any(axis=1), choice, "is not the code of an alternative", cure)
    for position, (name, alternative) in enumerate(specification.alternatives.items()):
        fault = f"chooses {name}, which `{alternative.available}` makes unavailable"
        columns.refuse(matches[:, position] & ~available[:, position], choice, fault, f"Mend the row, {FILTER_CURE}")
    return matches.argmax(axis=1)


def _terms(specification: Specification, columns: Columns, available: np.ndarray) -> np.ndarray:
    names = specification.terms
    terms = np.zeros((*available.shape, len(names)))
    for position, (name, alternative) in enumerate(specification.alternatives.items()):
        for term, expression in alternative.utility.items():
            values = columns.finite(expression, f"term {term} of {name}", available[:, position])
            terms[:, position, names.index(term)] = values
    return terms


def _weights(specification: Specification, columns: Columns) -> np.ndarray:
    weights = columns.finite(specification.weight, "the weight")
    for name in columns_in(specification.weight):
        columns.refuse(weights <= 0, name, "gives a weight that is not above zero", f"Mend it, {FILTER_CURE}")
    return weights


def _filled_labels(columns: Columns, name: str) -> pd.Series:
    labels = columns.labels(name)
    columns.refuse(labels.isna(), name, "is not a label", f"Fill it in, {FILTER_CURE}")
    return labels


def labels_in(specification: Specification, columns: Columns) -> Labels:
    names = specification.network.categorical if specification.network else []
    labels = {name: sorted(_filled_labels(columns, name).unique()) for name in names}
    for name, found in labels.items():
        if len(found) > MOST_LABELS:
            raise InputError(
                f"{columns.table.source}, column {name}: {len(found):,} labels are more than the limit of "
                f"{MOST_LABELS}. Group them, or list the column under `inputs` if it is a number."
            )
    return labels


def _inputs(specification: Specification, columns: Columns, labels: Labels) -> np.ndarray | None:
    if specification.network is None:
        return None
    inputs = [columns.finite(expression, "an input of the network") for expression in specification.network.inputs]
    for name, known in labels.items():
        inputs.append(pd.Index(known).get_indexer(_filled_labels(columns, name))[:, None] == np.arange(len(known)))
    return np.column_stack(inputs)


def situations(specification: Specification, columns: Columns, labels: Labels) -> Cases:
    """The cases to predict, which need no choice."""
    available = _availability(specification, columns)
    if not available.any(axis=1).all():
        row = columns.row_numbers[available.any(axis=1).argmin()]
        raise InputError(f"{columns.table.source}, row {row}: nothing is available. Mend the row, {FILTER_CURE}")
    terms, inputs = _terms(specification, columns, available), _inputs(specification, columns, labels)
    return make_cases(terms, inputs, available=available)


def observed_cases(specification: Specification, columns: Columns, labels: Labels) -> Cases:
    available = _availability(specification, columns)
    chosen = _chosen(specification, columns, available)
    terms, inputs = _terms(specification, columns, available), _inputs(specification, columns, labels)
    respondent = specification.respondent
    respondents = None if respondent is None else pd.factorize(_filled_labels(columns, respondent), sort=True)[0]
    return make_cases(terms, inputs, chosen, available, _weights(specification, columns), respondents)
