"""Which modes or activities a target counts, and which of them a model can only turn together."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from albatross_sim.vocabulary import Terms, first_among


def families(terms: Terms[Any], names: Collection[str]) -> dict[str, list[int]]:
    """The codes by name. A term counts for the nearest of the names, so `bike` beside `ebike` is the other bikes."""
    nearest = [first_among(term.lineage, names) for term in terms]
    return {name: [code for code, own in enumerate(nearest) if own == name] for name in names}


def entangled(terms: Terms[Any], learned: Sequence[int], names: Collection[str]) -> list[int]:
    """Terms that share their constants, but not their target. `learned` has the one that each stands for."""
    by_learned = defaultdict[int, list[int]](list)
    for code, own in enumerate(learned):
        by_learned[own].append(code)
    split = (kin for kin in by_learned.values() if len({first_among(terms[n].lineage, names) for n in kin}) > 1)
    return next(split, [])


def pooled(
    figures: Mapping[str, float], surveyed: Terms[Any], terms: Terms[Any], learned: Sequence[int]
) -> dict[str, float]:
    """A survey's figures, with each that the model cannot meet by itself added to that of the one it is like."""
    lineages = {name: term.lineage[step:] for term in surveyed for step, name in enumerate(term.lineage)}
    figures = dict(figures)
    while True:
        counted = families(terms, figures)
        figures = {name: figure for name, figure in figures.items() if figure or counted[name]}
        kin = entangled(terms, learned, figures)
        lacking = {name for name in figures if not counted[name]}
        faulty = [name for name in figures if lacking & {*lineages[name]} or {*kin} & {*counted[name]}]
        if not (movable := [name for name in faulty if lineages[name][1:]]):
            return figures
        name, parent = max((lineages[name] for name in movable), key=len)[:2]
        figures[parent] = figures.get(parent, 0) + figures.pop(name)
