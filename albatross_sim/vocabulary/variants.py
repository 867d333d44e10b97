"""Making one vocabulary from others: a new term that is like a known one, a model's own, and a model's in a region."""

import zlib
from collections.abc import Collection
from dataclasses import replace
from typing import Any, TypeVar

from albatross_sim.errors import InputError
from albatross_sim.vocabulary.built_in import BUILT_IN
from albatross_sim.vocabulary.records import Mode, Term
from albatross_sim.vocabulary.vocabulary import MOST_MODES, MOST_VEHICLE_COLUMNS, Terms, Vocabulary

T = TypeVar("T", bound=Term)

# The streams below this are the built-in terms' and the scheduler's own. All must leave room for an ordinal.
FIRST_OWN_STREAM, OWN_STREAMS = 1024, 2**20


def like(parent: T, name: str, *, replaces: bool = False, **own: Any) -> T:
    """A term with the parent's properties and its `own`. One that replaces it also keeps its random numbers."""
    stream = parent.stream if replaces else FIRST_OWN_STREAM + zlib.crc32(name.encode()) % OWN_STREAMS
    named = replace(parent, name=name, label=name.replace("_", " ").capitalize(), ancestors=parent.lineage)
    return replace(named, stream=stream, **own)


def _learnable(terms: Terms[T], used: Collection[str]) -> list[T]:
    def heirs(term: T) -> list[T]:
        return [each for each in terms if each.name in used and term.name in each.ancestors]

    # A built-in term that nobody used stays, as a last resort, unless others have taken its place.
    kept = {term.name: term for term in terms if term.name in used or (term.stream == term.rank and not heirs(term))}
    for term in terms:
        if term.name not in kept and term.stream == term.rank and len(own := heirs(term)) == 1:
            kept[own[0].name] = replace(own[0], stream=term.stream)
    return sorted(kept.values(), key=lambda term: term.order)


def learnable(vocabulary: Vocabulary, modes: Collection[str], activities: Collection[str]) -> Vocabulary:
    """What a model learns from a survey that uses these names, in an order that does not depend on the survey's."""
    return Vocabulary(
        _learnable(vocabulary.modes, modes), _learnable(vocabulary.activities, activities), vocabulary.periods
    )


def _joined(learned: Terms[T], given: Terms[T], built_in: Terms[T], *, adds_unseen: bool) -> list[T]:
    terms = []
    for term in given:
        if term.name in learned.names:
            own = learned[term.name]
            terms.append(own if term in built_in else replace(term, stream=own.stream))
            continue
        kin = [each for each in learned if each.stream == term.stream and each.name not in given.names]
        if term.name in built_in.names or (not kin and not adds_unseen):
            continue
        terms.append(term)
    streams = {term.stream for term in terms}
    terms += [term for term in learned if term.name not in given.names and term.stream not in streams]
    # Where nothing is new, the model's own order spares translating its codes.
    is_same = {term.name for term in terms} == set(learned.names)
    return sorted(terms, key=lambda term: learned.code(term.name)) if is_same else terms


def joined(learned: Vocabulary, given: Vocabulary) -> Vocabulary:
    """What a model simulates in a region: its own terms under the region's names, and the region's new modes.

    A built-in term that the model has split into others is left out, and so is an activity that it never saw.
    """
    vocabulary = Vocabulary(
        _joined(learned.modes, given.modes, BUILT_IN.modes, adds_unseen=True),
        _joined(learned.activities, given.activities, BUILT_IN.activities, adds_unseen=False),
        given.periods,
    )
    if len(vocabulary.modes) > MOST_MODES or len(vocabulary.vehicle_columns) > MOST_VEHICLE_COLUMNS:
        raise InputError(
            f"The model and the region together have the modes {', '.join(vocabulary.modes.names)}, and the limits are "
            f"{MOST_MODES} modes and {MOST_VEHICLE_COLUMNS} kinds of vehicle. Use the model's names for the same modes."
        )
    return vocabulary


def stand_ins(modes: Terms[Mode], learned: Terms[Mode]) -> list[int]:
    """For each mode, the code of the one that a model takes it for. That is its own, unless the model never saw it."""
    return modes.codes_of(learned)[learned.codes_of(modes)].tolist()
