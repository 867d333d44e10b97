"""What the choice benchmarks share: EPFL's Swissmetro and Optima tables, and the talk's splits of them."""

import sys

import numpy as np
import pandas as pd
from common import DATA, ROOT

from albatross_sim import choice


def table(name: str) -> pd.DataFrame:
    if not (DATA / "choice").is_dir():
        sys.exit("Set ALBATROSS_DATA to the folder that holds choice/. docs/reference/choice.md says where to get it.")
    return pd.read_csv(DATA / "choice" / f"{name}.dat", sep="\t")


def specification(name: str) -> choice.Specification:
    return choice.read_specification(ROOT / "scenarios" / "choice" / f"{name}.toml")


def split_by_row(rows: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The test rows are listed by their place in the whole file."""
    is_test = rows.index.isin(np.loadtxt(DATA / "choice" / "sifringer_test_rows.txt", dtype=int))
    return rows[~is_test], rows[is_test]


def split_by_respondent(rows: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    is_test = pd.factorize(rows["ID"])[0] % 5 == 0
    return rows[~is_test], rows[is_test]
