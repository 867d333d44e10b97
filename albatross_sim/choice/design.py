"""From a specification and a table to the arrays of a model."""

import numpy as np
import pandas as pd

from albatross_sim.choice.cases import Observations, make_cases
from albatross_sim.choice.choice_table import ChoiceTable
from albatross_sim.choice.long_tables import LONG_CURE, choices_made
from albatross_sim.errors import InputError
from albatross_sim.tables.expressions import columns_in

MOST_LABELS = 200
FILTER_CURE = "or leave such rows out with `filter`."

# Categorical column: its labels, in the order of their inputs.
Labels = dict[str, list[str]]


def _availability(table: ChoiceTable) -> np.ndarray:
    available = table.has_row
    for position, (name, one) in enumerate(table.specification.alternatives.items()):
        offered = table.has_row[:, position]
        available[offered, position] = table.of(position, offered).flags(one.available, f"the availability of {name}")
    return available


def _chosen_codes(table: ChoiceTable) -> np.ndarray:
    columns, choice = table.columns, table.specification.choice
    codes = [one.code for one in table.specification.alternatives.values()]
    if all(isinstance(code, int) for code in codes):
        matches = columns.numbers(choice)[:, None] == np.array(codes, float)
    else:
        labels = columns.labels(choice)
        matches = np.column_stack([labels == str(code) for code in codes])
    cure = f"Use one of {', '.join(map(str, codes))}, {FILTER_CURE}"
    cure += f" {LONG_CURE}" if matches.any(axis=1).mean() <= 0.5 else ""
    columns.refuse(~matches.any(axis=1), choice, "is not the code of an alternative", cure)
    return matches


def _chosen_rows(table: ChoiceTable) -> np.ndarray:
    columns, choice = table.columns, table.specification.choice
    _, is_chosen = choices_made(table.specification, columns.at(np.arange(len(columns.table.frame))))
    rows, fault = table.rows[table.has_row], "does not say which alternative is chosen"
    cure = "Write 1 in the chosen row and 0 in the others, or the chosen alternative's code in all of them."
    columns.at(rows).refuse(np.isnan(is_chosen[rows]), choice, fault, cure)
    matches = table.has_row & (is_chosen[table.rows] == 1)
    for fault, bad in (("no chosen row", ~matches.any(axis=1)), ("several chosen rows", matches.sum(axis=1) > 1)):
        columns.refuse(bad, table.specification.case[-1], f"is a choice with {fault}", f"Mark one, {FILTER_CURE}")
    return matches


def _chosen(table: ChoiceTable, available: np.ndarray) -> np.ndarray:
    specification = table.specification
    matches = _chosen_rows(table) if specification.case else _chosen_codes(table)
    for position, (name, alternative) in enumerate(specification.alternatives.items()):
        fault, chose = f"chooses {name}, which `{alternative.available}` makes unavailable", matches[:, position]
        cure = f"Mend the row, {FILTER_CURE}"
        table.of(position, chose).refuse(~available[chose, position], specification.choice, fault, cure)
    return matches.argmax(axis=1)


def _terms(table: ChoiceTable, available: np.ndarray) -> np.ndarray:
    names = table.specification.terms
    terms = np.zeros((*available.shape, len(names)))
    for position, (name, alternative) in enumerate(table.specification.alternatives.items()):
        offered = available[:, position]
        columns = table.of(position, offered)
        for term, expression in alternative.utility.items():
            terms[offered, position, names.index(term)] = table.quantity(columns, expression, f"term {term} of {name}")
    return terms


def choice_values(table: ChoiceTable, expression: str, purpose: str) -> np.ndarray:
    """Of an expression that describes each choice as a whole."""
    return table.quantity(table.per_choice(*columns_in(expression)), expression, purpose)


def choice_weights(table: ChoiceTable) -> np.ndarray:
    expression, columns = table.specification.weight, table.columns
    not_positive = columns.finite(expression, "the weight") <= 0
    for name in columns_in(expression):
        columns.refuse(not_positive, name, "gives a weight that is not above zero", f"Mend it, {FILTER_CURE}")
    return choice_values(table, expression, "the weight")


def _filled_labels(table: ChoiceTable, name: str) -> pd.Series:
    columns = table.per_choice(name)
    labels = columns.labels(name)
    columns.refuse(labels.isna(), name, "is not a label", f"Fill it in, {FILTER_CURE}")
    return labels


def labels_in(table: ChoiceTable) -> Labels:
    names = table.specification.network.categorical if table.specification.network else []
    labels = {name: sorted(_filled_labels(table, name).unique()) for name in names}
    for name, found in labels.items():
        if len(found) > MOST_LABELS:
            raise InputError(
                f"{table.columns.table.source}, column {name}: {len(found):,} labels are more than the limit of "
                f"{MOST_LABELS}. Group them, or list the column under `inputs` if it is a number."
            )
    return labels


def _inputs(table: ChoiceTable, labels: Labels) -> np.ndarray | None:
    if (network := table.specification.network) is None:
        return None
    inputs = [choice_values(table, expression, "an input of the network") for expression in network.inputs]
    for name, known in labels.items():
        inputs.append(pd.Index(known).get_indexer(_filled_labels(table, name))[:, None] == np.arange(len(known)))
    return np.column_stack(inputs)


def situations(table: ChoiceTable, labels: Labels) -> Observations:
    """The cases to predict, which need no choice."""
    available, columns = _availability(table), table.columns
    if not available.any(axis=1).all():
        row = columns.row_numbers[available.any(axis=1).argmin()]
        raise InputError(f"{columns.table.source}, row {row}: nothing is available. Mend the row, {FILTER_CURE}")
    return make_cases(_terms(table, available), _inputs(table, labels), available=available)


def observed_cases(table: ChoiceTable, labels: Labels) -> Observations:
    available = _availability(table)
    chosen = _chosen(table, available)
    terms, inputs = _terms(table, available), _inputs(table, labels)
    respondent = table.specification.respondent
    respondents = None if respondent is None else pd.factorize(_filled_labels(table, respondent), sort=True)[0]
    return make_cases(terms, inputs, chosen, available, choice_weights(table), respondents)
