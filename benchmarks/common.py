"""What the benchmarks share: the Nantes survey and Markdown tables."""

import os
import sys
from pathlib import Path

import pandas as pd

import albatross_sim as albatross

ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("ALBATROSS_DATA", ROOT.parent / "shared" / "data"))
SPLIT_SEEDS = (0, 1)


def nantes() -> albatross.Survey:
    if not (DATA / "nantes").is_dir():
        sys.exit("Set ALBATROSS_DATA to the folder that holds nantes/. docs/nantes.md says where to get it.")
    return albatross.import_edgt(DATA / "nantes", DATA / "nantes" / "zones.csv")


def print_markdown(title: str, table: pd.DataFrame, decimals: int = 3) -> None:
    def cell(value: object) -> str:
        if pd.isna(value):
            return ""
        return f"{value:,.{decimals}f}" if isinstance(value, float) else str(value)

    print(f"\n{title}\n")
    print("| | " + " | ".join(map(str, table.columns)) + " |")
    print("|---" * (len(table.columns) + 1) + "|")
    for label, *values in table.itertuples():
        print(f"| {label} | " + " | ".join(map(cell, values)) + " |", flush=True)
