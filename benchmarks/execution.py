"""Times the `albatross execute` command on ever larger draws from the synthetic town."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
from common import print_markdown

import albatross_sim as albatross

PERSON_DAYS = (25_000, 50_000, 100_000, 200_000)
HALVED_PARKING = '[[lever]]\nkind = "parking_spaces"\ndistricts = "centre"\nfactor = 0.5\n'


def timed(*arguments: object) -> dict[str, float]:
    started = time.perf_counter()
    command = [sys.executable, "-m", "albatross_sim", *map(str, arguments)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed")
    wall, cpu = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
    return {"wall s": wall, "CPU s": cpu, "peak GB": usage.ru_maxrss / 1e6}


def main(folder: Path) -> None:
    town, region, plan, policy = albatross.synthetic_town(), folder / "town", folder / "plan", folder / "halved.toml"
    albatross.write_folder(town, region)
    policy.write_text(HALVED_PARKING)
    youngest = albatross.load_model("starter").typical.youngest_age
    days_a_household, rows = (town.persons["age"] >= youngest).sum() / len(town.households), {}
    for wanted in PERSON_DAYS:
        timed("simulate", "starter", region, "-o", plan, "--households", round(wanted / days_a_household))
        days = albatross.read_run(plan).about["counts"]["modelled"]
        for name, options in (("", ()), (", centre parking halved", ("--policy", policy))):
            row = timed("execute", plan, "-o", folder / "executed", *options)
            rows[f"{days:,} days{name}"] = row | {"CPU s per 100,000": row["CPU s"] / days * 100_000}
    print_markdown("Whole commands, with start-up, Parquet and the report", pd.DataFrame(rows).T, decimals=1)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
