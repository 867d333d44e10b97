"""The labels and colours with which a page shows modes and activities."""

from collections import Counter
from collections.abc import Iterable
from typing import TypeVar

from albatross_sim.vocabulary import Activity, Mode, Terms
from albatross_sim.vocabulary.records import Term

V = TypeVar("V")

# By kind, since activities are more than colours can tell apart.
ACTIVITY_GROUPS = {
    "Work": ("work",),
    "Education": ("study",),
    "Shopping": ("shopping",),
    "Errands": ("escort", "appointment", "errand"),
    "Social and leisure": ("social", "leisure"),
    "Home": ("home",),
}


def labels_of(terms: Iterable[Term]) -> dict[str, str]:
    """By name. A chart tells its parts apart by their labels, so those that are shared get the name too."""
    labels = {term.name: term.label for term in terms}
    uses = Counter(labels.values())
    return {name: label if uses[label] == 1 else f"{label} ({name})" for name, label in labels.items()}


def labelled(by_name: dict[str, V], terms: Iterable[Term]) -> dict[str, V]:
    labels = labels_of(terms)
    return {labels[name]: value for name, value in by_name.items()}


def legend_of(terms: Terms[Mode] | Terms[Activity]) -> dict[str, str]:
    """Colours by label."""
    return labelled({term.name: term.colour for term in terms}, terms)


def activity_groups(activities: Terms[Activity]) -> dict[str, list[Activity]]:
    """The members of a group have one colour."""
    groups = {name: [each for each in activities if each.kind in kinds] for name, kinds in ACTIVITY_GROUPS.items()}
    return {name: members for name, members in groups.items() if members}


def group_legend(activities: Terms[Activity]) -> dict[str, str]:
    return {name: members[0].colour for name, members in activity_groups(activities).items()}


def in_a_sentence(label: str) -> str:
    """Without its capital, unless it has others."""
    return label.lower() if label[1:].islower() else label
