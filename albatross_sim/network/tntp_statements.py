"""What a TNTP network states about itself: its columns, its units and its cost weights."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from albatross_sim.errors import InputError
from albatross_sim.network.units import KM_PER_UNIT, MINUTES_PER_UNIT, known_unit

# In the standard order. The words of a name may also be joined by underscores.
SPELLINGS = {
    "init_node": "(init|tail|from)( ?node)?( id)?|a node",
    "term_node": "(term|head|to)( ?node)?( id)?|b node",
    "capacity": "(total )?capacity|cap",
    "length": "length|distance",
    "free_flow_time": "free ?flow( travel)? time|ff?time|fftt?|time",
    "b": "b|alpha",
    "power": "power|beta",
    "speed": "((ff|free|free flow) )?speed( limit)?",
    "toll": "toll",
    "link_type": "(link )?type",
    "lanes": "lanes",
}
STANDARD = tuple(SPELLINGS)[: list(SPELLINGS).index("toll") + 1]
REQUIRED = STANDARD[: STANDARD.index("power") + 1]
# Where only spaces part the names, the known ones show which words belong together.
SPACED_NAME = re.compile(rf"(?:(?:critical speed|{'|'.join(SPELLINGS.values())})(?![^\s(])|[^\s(]+)(?:\s*\(.*?\))?")
FIGURE = r"(\d*\.?\d+(?:e-?\d+)?)"


@dataclass(frozen=True)
class Statements:
    # The position of each field that the file has.
    columns: dict[str, int]
    is_capacity_per_lane: bool
    length_unit: str | None
    time_unit: str | None
    # The cost weights of the README.
    minutes_per_money: float
    minutes_per_km: float


def _fields(comment: str) -> dict[str, tuple[int, str]]:
    """The position and the bracketed remark of each field, if the comment is a header."""
    text = comment.lower().replace(";", " ").strip()
    names = re.split(r"\s*\t\s*|\s{2,}", text) if "\t" in text else [one[0] for one in SPACED_NAME.finditer(text)]
    fields = {}
    for position, name in enumerate(names):
        words, _, remark = name.replace("_", " ").partition("(")
        for field, spellings in SPELLINGS.items():
            if re.fullmatch(spellings, words.strip()):
                fields[field] = position, remark.strip(") ")
    # A sentence may name a field or two. A header names little else.
    return fields if len(fields) >= max(4, len(names) / 2) else {}


def _columns(path: Path, header: dict[str, tuple[int, str]]) -> dict[str, int]:
    if not header:
        return {field: position for position, field in enumerate(STANDARD)}
    columns = {field: position for field, (position, _) in header.items()}
    for position, field in enumerate(REQUIRED):
        # A name that is not known stands for the field that is usual in its place.
        if field not in columns and position in columns.values():
            raise InputError(f"{path}: the header names no column {field}. Add it, or rename the one that is it.")
        columns.setdefault(field, position)
    return columns


def _readme(path: Path, is_alone: bool) -> str:
    """The collection gives each network's units and weights only in the README beside it."""
    readme = path.with_name("README.md")
    text = readme.read_text(encoding="utf-8-sig", errors="replace").lower() if readme.is_file() else ""
    return text if is_alone or path.name.lower() in text else ""


def _line(readme: str, pattern: str) -> re.Match[str] | None:
    return re.search(rf"^[ \t*-]*{pattern}", readme, re.MULTILINE)


def read_statements(path: Path, comments: Sequence[str], is_alone: bool) -> Statements:
    """`comments` are those above the links. The last header gives the columns, and any may give units."""
    headers, readme = list(filter(None, map(_fields, comments))), _readme(path, is_alone)

    def remarks(field: str) -> list[str]:
        return [header[field][1] for header in reversed(headers) if field in header]

    def unit(field: str, label: str, units: dict[str, float]) -> str | None:
        line = _line(readme, rf"{label}: *([a-z]+)")
        named = (known_unit(text, units) for text in [*remarks(field), line[1] if line else ""])
        return next(filter(None, named), None)

    toll = _line(readme, rf"toll: *{FIGURE} *min\w*(?:/| per )")
    distance = _line(readme, rf"distance: *{FIGURE} *min\w*(?:/| per )([a-z]+)")
    per = distance and known_unit(distance[2], KM_PER_UNIT)
    return Statements(
        _columns(path, headers[-1] if headers else {}),
        is_capacity_per_lane=any("lane" in remark and "lanes" not in remark for remark in remarks("capacity")),
        length_unit=unit("length", "distance", KM_PER_UNIT),
        time_unit=unit("free_flow_time", "time", MINUTES_PER_UNIT),
        minutes_per_money=float(toll[1]) if toll else 0.0,
        minutes_per_km=float(distance[1]) / KM_PER_UNIT[per] if distance and per else 0.0,
    )
