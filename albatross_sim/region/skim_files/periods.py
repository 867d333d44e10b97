"""Which of a file's periods is which of ours."""

import re
from collections.abc import Collection, Mapping

from albatross_sim.errors import InputError
from albatross_sim.vocabulary import NOON, Period, Terms
from albatross_sim.vocabulary.vocabulary import first_among, period_of

# The label of values that hold in every period.
ALL_DAY = ""
# What other models call each period, the closest first.
USUAL_LABELS = {
    "early": ("early", "ea", "earlyam", "earlymorning", "nt", "night", "op", "offpeak"),
    "am_peak": ("ampeak", "am", "ampk", "morningpeak", "morning", "pk", "peak"),
    "midday": ("midday", "md", "mid", "ip", "interpeak", "op", "offpeak"),
    "pm_peak": ("pmpeak", "pm", "pmpk", "eveningpeak", "afternoonpeak", "pk", "peak"),
    "evening": ("evening", "ev", "eve", "nt", "night", "op", "offpeak"),
    "night": ("night", "nt"),
}


def _key(label: str) -> str:
    return re.sub(r"[\W_]", "", label.lower())


def _usual(name: str) -> tuple[str, ...]:
    return USUAL_LABELS.get(name, (_key(name),))


def is_usual(label: str, periods: Terms[Period]) -> bool:
    return any(_key(label) in _usual(name) for name in periods.known_names)


def with_label(name: str, label: str) -> str:
    """The matrix `T__{period}` is `T__AM` for a period, and `T` for the whole day."""
    return re.sub(r"_*\{period\}", "", name) if label == ALL_DAY else name.replace("{period}", label)


def labels_among(name: str, names: Collection[str]) -> list[str]:
    """The labels that make one of `names` when they stand for `{period}` in `name`."""
    pattern = re.escape(name).replace(re.escape("{period}"), "(.+)")
    found = [match[1] for other in names if "{period}" in name and (match := re.fullmatch(pattern, other))]
    return found + [ALL_DAY] * (with_label(name, ALL_DAY) in names)


def _label_of(name: str, stated: Mapping[str, str], known: Collection[str]) -> str | None:
    spelt = {_key(label): label for label in known}
    if name not in stated:
        return next((spelt[usual] for usual in _usual(name) if usual in spelt), None)
    if stated[name] in known:
        return stated[name]
    # One that the file lacks is refused when it is read, unless the whole day's values stand in.
    return spelt.get(_key(stated[name]), None if ALL_DAY in known else stated[name])


def period_labels(
    where: str, stated: Mapping[str, str], known: Collection[str], periods: Terms[Period]
) -> tuple[list[str], int]:
    """The file's label for each of our periods, and how many of them borrow midday's. `known` are all of its labels.

    A period with no label of its own takes that of the period that it is like.
    """
    if list(known) == [ALL_DAY]:
        return [ALL_DAY] * len(periods), 0
    own = {name: label for name in periods.known_names if (label := _label_of(name, stated, known)) is not None}
    found = {period.name: own.get(first_among(period.lineage, own) or "") for period in periods}
    lacking = [name for name, label in found.items() if label is None]
    unused = [label for label in known if label not in (ALL_DAY, *found.values())]
    # A label that no period has may be meant for one that would borrow.
    borrowing = [each.name for each in periods if each.name not in own and not first_among(each.lineage, stated)]
    stand_in = ALL_DAY if ALL_DAY in known else found[periods[period_of(periods, NOON)].name]
    if known and (unsure := (lacking or borrowing) if unused else lacking if stand_in is None else []):
        raise InputError(
            f"{where} has the periods {', '.join(filter(None, known))}, and none is known to be "
            f"{' or '.join(unsure)}. Give a label to each of {', '.join(periods.names)} in skims.toml, as in "
            f"periods = {{ {unsure[0]} = "
            f'"{(unused or list(known))[0]}", ... }}. Two periods may share a label.'
        )
    labels = [label or (name if stand_in is None else stand_in) for name, label in found.items()]
    return labels, len(lacking) if stand_in else 0
