"""A user's column in the forms in which a draft's trials read it."""

from functools import cached_property

import numpy as np
import pandas as pd

# More rows than this make a trial slower and no surer.
MOST_ROWS_TRIED = 30_000


def spread(count: int, most: int) -> np.ndarray:
    """Positions from all over a file, in its order and the same every time."""
    return np.arange(count) if count <= most else np.sort(np.random.default_rng(0).choice(count, most, replace=False))


def share(flags: np.ndarray) -> float:
    return float(flags.mean()) if len(flags) else 0.0


def is_in(keys: np.ndarray, others: np.ndarray) -> np.ndarray:
    return pd.Series(keys.ravel()).isin(others).to_numpy().reshape(keys.shape)


class Profile:
    """All that is slow is done once for each distinct value."""

    def __init__(self, text: pd.Series) -> None:
        self.text = text
        self.codes, values = pd.factorize(text)
        self.values = pd.Series(values, dtype="str")
        self.distinct = len(values)
        self.filled = self.codes >= 0

    def at(self, rows: np.ndarray) -> "Profile":
        """Row -1 is an empty cell."""
        return Profile(pd.Series(self.text.array.take(rows, allow_fill=True)))

    def by_row(self, of_values: pd.Series) -> np.ndarray:
        return np.append(of_values.to_numpy(float, na_value=np.nan), np.nan)[self.codes]

    @cached_property
    def keys(self) -> np.ndarray:
        """Equal, in any column, for cells that differ only in leading zeros. An empty cell has 0."""
        hashes = pd.util.hash_array(self.values.str.lstrip("0").to_numpy(object), categorize=False)
        return np.append(hashes | np.uint64(1), np.uint64(0))[self.codes]

    @cached_property
    def numbers(self) -> np.ndarray:
        is_number = self.values.str.fullmatch(r"-?\d*[.,]?\d+([eE][-+]?\d\d?)?")
        return self.by_row(pd.to_numeric(self.values.where(is_number).str.replace(",", "."), errors="coerce"))

    @cached_property
    def answered(self) -> np.ndarray:
        """Of a column of codes, in which a negative one stands for no answer."""
        return self.filled & ~(self.numbers < 0)

    @cached_property
    def shares(self) -> np.ndarray:
        """Of each answer among all answers, the commonest first."""
        counts = np.bincount(self.codes[self.answered])
        return np.sort(counts[counts > 0])[::-1] / max(counts.sum(), 1)

    @cached_property
    def has_fractions(self) -> bool:
        return share(self.values[:200].str.fullmatch(r"-?\d*[.,]\d*[1-9]\d*").to_numpy(bool)) > 0.3

    def commonest(self, rows: np.ndarray) -> int:
        return int(np.bincount(self.codes[rows & self.filled], minlength=1).argmax())

    def explains(self, numbers: np.ndarray) -> float:
        """The share of the numbers' variance that lies between this column's values."""
        known = pd.Series(numbers).dropna()
        return float(known.groupby(self.codes[known.index]).transform("mean").var() / known.var()) if known.var() else 0


class Profiles(dict[str, Profile]):
    """A table's columns, each profiled when it is first asked for."""

    def __init__(self, frame: pd.DataFrame) -> None:
        self.frame = frame.reset_index(drop=True)

    def __missing__(self, header: str) -> Profile:
        self[header] = Profile(self.frame[header])
        return self[header]

    def joined(self, headers: tuple[str, ...]) -> Profile:
        """The columns written one after the other."""
        if len(headers) == 1:
            return self[headers[0]]
        return Profile(self.frame[headers[0]].str.cat(self.frame[list(headers[1:])]))
