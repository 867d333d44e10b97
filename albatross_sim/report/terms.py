"""The labels and colours with which a page shows modes and activities."""

from typing import TypeVar

from albatross_sim.vocabulary import Activity, Mode, Terms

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


def labelled(by_name: dict[str, V], terms: Terms[Mode] | Terms[Activity]) -> dict[str, V]:
    labels = terms.labels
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
