"""What the benchmarks share: the Nantes survey, timing and Markdown tables."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import albatross_sim as albatross
from albatross_sim.model.simulator import make_simulator
from albatross_sim.scoring.yardsticks import DRAWS
from albatross_sim.survey.diaries import Diaries

ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("ALBATROSS_DATA", ROOT.parent / "shared" / "data"))
SPLIT_SEEDS = (0, 1)


def nantes() -> albatross.Survey:
    if not (DATA / "nantes").is_dir():
        sys.exit("Set ALBATROSS_DATA to the folder that holds nantes/. docs/explanation/nantes.md has the source.")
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


def timed(command: list[object], **environment: str) -> dict[str, float]:
    """Run a command to its end, and measure it."""
    started = time.perf_counter()
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(list(map(str, command)), env=os.environ | environment, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            log.seek(0)
            sys.exit(f"{command} failed:\n{log.read()[-3000:].decode(errors='replace')}")
    wall, cpu = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
    return {"wall s": wall, "CPU s": cpu, "peak GB": usage.ru_maxrss / 1e6}


def timed_albatross(*arguments: object, **environment: str) -> dict[str, float]:
    return timed([sys.executable, "-m", "albatross_sim", *arguments], **environment)


def simulated_days(
    model: albatross.Model, people: albatross.Region, rows: np.ndarray, draws: int = DRAWS
) -> list[Diaries]:
    """Of some of the persons, under so many seeds."""
    world = model.world(people)
    return [make_simulator(model, world, people, seed, False).all_days().take(rows) for seed in range(draws)]


def with_cars(survey: albatross.Survey) -> pd.DataFrame:
    return survey.diarists.merge(survey.households[["household_id", "cars"]])
