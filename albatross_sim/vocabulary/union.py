"""Setting the terms of several vocabularies side by side."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from albatross_sim.vocabulary.records import Term
from albatross_sim.vocabulary.vocabulary import Terms, Vocabulary

T = TypeVar("T", bound=Term)


def names_among(own: Terms[T], others: Iterable[T]) -> dict[str, str]:
    """The name that each term has among the others. It is its own, unless one has replaced the other."""
    others = list(others)
    names = {term.name for term in others}
    renamed = {term.stream: term.name for term in reversed(others) if term.name not in own.names}
    return {term.name: term.name if term.name in names else renamed.get(term.stream, term.name) for term in own}


def _united(sides: Iterable[Terms[T]]) -> list[T]:
    terms: dict[str, T] = {}
    for side in sides:
        for term, name in zip(side, names_among(side, terms.values()).values(), strict=True):
            terms.setdefault(name, term)
    return list(terms.values())


def union(vocabularies: Sequence[Vocabulary]) -> Vocabulary:
    """Every mode and activity of any, as the first to have it names it, with the periods of the first."""
    modes, activities = (each.modes for each in vocabularies), (each.activities for each in vocabularies)
    return Vocabulary(_united(modes), _united(activities), vocabularies[0].periods)
