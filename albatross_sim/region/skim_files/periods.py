"""Which of a file's periods is which of ours."""

import re
from collections.abc import Collection, Mapping

from albatross_sim.errors import InputError
from albatross_sim.vocabulary import PERIODS

# The label of values that hold in every period.
ALL_DAY = ""
# What other models call each period, the closest first.
USUAL_LABELS = {
    "early": ("early", "ea", "earlyam", "earlymorning", "nt", "night", "op", "offpeak"),
    "am_peak": ("ampeak", "am", "ampk", "morningpeak", "morning", "pk", "peak"),
    "midday": ("midday", "md", "mid", "ip", "interpeak", "op", "offpeak"),
    "pm_peak": ("pmpeak", "pm", "pmpk", "eveningpeak", "afternoonpeak", "pk", "peak"),
    "evening": ("evening", "ev", "eve", "nt", "night", "op", "offpeak"),
}


def _key(label: str) -> str:
    return re.sub(r"[\W_]", "", label.lower())


def is_usual(label: str) -> bool:
    return any(_key(label) in usual for usual in USUAL_LABELS.values())


def with_label(name: str, label: str) -> str:
    """The matrix `T__{period}` is `T__AM` for a period, and `T` for the whole day."""
    return re.sub(r"_*\{period\}", "", name) if label == ALL_DAY else name.replace("{period}", label)


def labels_among(name: str, names: Collection[str]) -> list[str]:
    """The labels that make one of `names` when they stand for `{period}` in `name`."""
    pattern = re.escape(name).replace(re.escape("{period}"), "(.+)")
    found = [match[1] for other in names if "{period}" in name and (match := re.fullmatch(pattern, other))]
    return found + [ALL_DAY] * (with_label(name, ALL_DAY) in names)


def period_labels(where: str, stated: Mapping[str, str], known: Collection[str]) -> tuple[list[str], int]:
    """The file's label for each of our periods, and how many of them borrow midday's. `known` are all of its labels."""
    if list(known) == [ALL_DAY]:
        return [ALL_DAY] * len(PERIODS), 0
    spelt, found = {_key(label): label for label in known}, {}
    for period in PERIODS:
        if period not in stated:
            found[period] = next((spelt[usual] for usual in USUAL_LABELS[period] if usual in spelt), None)
        elif stated[period] in known or _key(stated[period]) not in spelt:
            # One that the file lacks is refused when it is read, unless the whole day's values stand in.
            found[period] = stated[period] if stated[period] in known or ALL_DAY not in known else None
        else:
            found[period] = spelt[_key(stated[period])]
    lacking = [period for period, label in found.items() if label is None]
    unused = [label for label in known if label not in (ALL_DAY, *found.values())]
    stand_in = ALL_DAY if ALL_DAY in known else found["midday"]
    if lacking and known and (unused or stand_in is None):
        raise InputError(
            f"{where} has the periods {', '.join(filter(None, known))}, and none is known to be "
            f"{' or '.join(lacking)}. Give a label to each of {', '.join(PERIODS)} in skims.toml, as in "
            f"periods = {{ {lacking[0]} = "
            f'"{(unused or list(known))[0]}", ... }}. Two periods may share a label.'
        )
    labels = [label or (period if stand_in is None else stand_in) for period, label in found.items()]
    return labels, len(lacking) if stand_in else 0
