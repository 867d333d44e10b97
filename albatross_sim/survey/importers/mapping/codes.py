"""Matching cells with the codes that a mapping lists."""

import re
from collections.abc import Iterable, Mapping

import pandas as pd

# More than any code list has. Beyond it, the wrong column was named.
MOST_LISTED = 300


def plain_code(text: str) -> str:
    """A code without regard to case and spacing, with 01, 1 and 1.0 alike, and 9,5 like 9.5."""
    text = " ".join(text.casefold().replace("\u2212", "-").split())
    if whole := re.fullmatch(r"(-?)0*(\d+)(?:[.,]0+)?", text):
        return whole[1] + whole[2]
    return text.replace(",", ".") if re.fullmatch(r"-?\d+,\d+", text) else text


def is_among(cells: pd.Series, codes: Iterable[str]) -> pd.Series:
    wanted = set(map(plain_code, codes))
    return cells.isin([cell for cell in cells.dropna().unique() if plain_code(str(cell)) in wanted])


def decoded(cells: pd.Series, code_list: Mapping[str, str]) -> pd.Series:
    """Each cell's label, or NaN. A code that is spelled otherwise than listed must have one meaning."""
    meanings: dict[str, set[str]] = {}
    for code, label in code_list.items():
        meanings.setdefault(plain_code(code), set()).add(label)
    plain = {code: labels.pop() for code, labels in meanings.items() if len(labels) == 1}
    return cells.map({cell: code_list.get(cell, plain.get(plain_code(cell))) for cell in cells.dropna().unique()})


def in_order(codes: Iterable[str]) -> list[str]:
    """Whole numbers by value, and then the rest by spelling."""
    return sorted(codes, key=lambda code: (0, int(code), code) if re.fullmatch(r"-?\d{1,18}", code) else (1, 0, code))


def rows_text(count: int) -> str:
    return "1 row" if count == 1 else f"{count:,} rows"


def tally(cells: pd.Series) -> str:
    """Every distinct value with its count and its first row."""
    counts, first = cells.value_counts(), cells.drop_duplicates()
    first_row = dict(zip(first, first.index, strict=True))
    listed = [
        f"{code[:60]!r} ({rows_text(counts[code])}, first in row {first_row[code]})"
        for code in in_order(counts.index[:MOST_LISTED])
    ]
    rarer = f", and {len(counts) - MOST_LISTED:,} rarer ones" if len(counts) > MOST_LISTED else ""
    return ", ".join(listed) + rarer
