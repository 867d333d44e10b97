"""Reading numbers whose decimal mark may be a point or a comma."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api.types import is_numeric_dtype

from albatross_sim.tables.problems import Complain

PLAIN = r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?"
# Spaces of three widths and the Swiss apostrophes, none of which is ever a decimal mark.
SPACERS = "[ \u00a0\u202f'\u2019]"
STATED_MARKS = {",": ",", "point": "."}
OTHER_MARK = {".": ",", ",": "."}


def _floats(text: pd.Series) -> pd.Series:
    # Arrow reads back exactly the number that was written, where pandas can miss the last digit.
    plain = pa.array(text.where(text.str.fullmatch(PLAIN, na=False)))
    return pd.Series(pc.cast(plain, pa.float64()).to_numpy(zero_copy_only=False), text.index, name=text.name, copy=True)


def _is_grouped(text: pd.Series, group: str, decimal: str) -> pd.Series:
    return text.str.fullmatch(rf"[+-]?[1-9]\d{{0,2}}({group}\d{{3}})+([{decimal}]\d*)?", na=False)


def _is_two_ways(text: pd.Series) -> pd.Series:
    return text.str.fullmatch(r"[+-]?[1-9]\d{0,2}[.,]\d{3}", na=False)


def _has_decimals(text: pd.Series, mark: str) -> pd.Series:
    return text.str.fullmatch(rf"[+-]?\d*[{mark}]\d+", na=False)


def _without_spacers(text: pd.Series) -> pd.Series:
    text = text.str.replace("\u2212", "-")
    return text.mask(_is_grouped(text, SPACERS, ".,"), text.str.replace(SPACERS, "", regex=True))


def telling_cells(cells: pd.Series) -> tuple[dict[str, str], bool]:
    """A cell for each way in which these show what a mark means, and whether any of them needs such a cell.

    Beside the telling cells of the whole column, a batch reads as it would in the whole column.
    """
    text = cells.astype("str").str.strip()
    text = _without_spacers(text[text.str.contains("[.,]", na=False)].drop_duplicates())
    two_ways = _is_two_ways(text)
    text, found = text[~two_ways], {}
    for mark, other in OTHER_MARK.items():
        found[f"groups {mark}"] = text[_is_grouped(text, f"[{mark}]", other)]
        found[f"decimals {mark}"] = text[_has_decimals(text, mark)]
    return {way: telling.iloc[0] for way, telling in found.items() if len(telling)}, bool(two_ways.any())


def read_numbers(cells: pd.Series, decimal_mark: str | None, complain: Complain, *, small: bool = False) -> pd.Series:
    """The cells as floats, and NaN for what is no number. `small` says that none can reach a thousand."""
    if is_numeric_dtype(cells):
        return cells.astype(float)
    text = cells.astype("str")
    if not text.str.contains(
        f"[,\u2212]|{SPACERS}" + ("" if decimal_mark in (".", "point") else r"|\."), na=False
    ).any():
        return _floats(text)
    text = _without_spacers(text)

    # 1,234 is a thousand or about one, unless a setting, the range or another cell settles it.
    two_ways = _is_two_ways(text)
    grouped = {mark: _is_grouped(text, f"[{mark}]", other) & ~two_ways for mark, other in OTHER_MARK.items()}
    shown = {
        mark
        for mark, other in OTHER_MARK.items()
        if grouped[other].any() or (_has_decimals(text, mark) & ~two_ways).any()
    }
    unsure = pd.Series(False, text.index)
    for mark in OTHER_MARK:
        own = two_ways & text.str.contains(mark, regex=False, na=False)
        if small:
            continue
        if decimal_mark in STATED_MARKS:
            grouped[mark] |= own & (STATED_MARKS[decimal_mark] != mark)
        elif grouped[mark].any() and mark not in shown:
            grouped[mark] |= own
        elif grouped[mark].any() or not (mark in shown if shown else mark == decimal_mark):
            unsure |= own
    complain(
        unsure,
        "could have a decimal mark or a thousands separator",
        'Remove thousands separators, or state the mark: in a folder, write decimal_mark = "," or "." in input.toml.',
    )
    for mark, is_grouped in grouped.items():
        text = text.mask(is_grouped, text.str.replace(mark, "", regex=False))
    return _floats(text.str.replace(",", ".", regex=False))
