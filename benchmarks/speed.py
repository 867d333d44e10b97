"""Times the `albatross` command on Nantes from a cold cache, then audits over a million simulated days."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
from common import nantes, print_markdown

import albatross_sim as albatross

# Loire-Atlantique has about this many.
HOUSEHOLDS = 600_000
# ActivitySim 1.6.0 without sharrow, on its own 25-zone example, on 2 cores. Stated, not measured here.
BASELINE_DAYS_PER_CPU_SECOND = 570


def timed(cache: Path, *arguments: object) -> dict[str, float]:
    started = time.perf_counter()
    command = [sys.executable, "-m", "albatross_sim", *map(str, arguments)]
    process = subprocess.Popen(command, env=os.environ | {"NUMBA_CACHE_DIR": str(cache)}, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed")
    wall, cpu = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
    return {"wall s": wall, "CPU s": cpu, "peak GB": usage.ru_maxrss / 1e6}


def main(folder: Path) -> None:
    cache, survey, model, run = (folder / name for name in ("cache", "survey", "model", "run"))
    albatross.write_folder(nantes(), survey)
    rows = {name: timed(cache, "train", survey, "-o", model) for name in ("train, compiling", "train")}
    for workers in (1, 2):
        row = timed(cache, "simulate", model, survey, "-o", run, "--households", HOUSEHOLDS, "--workers", workers)
        days = albatross.read_run(run).about["counts"]["modelled"]
        rate = days / row["CPU s"]
        rows[f"simulate {days:,} days, --workers {workers}"] = row | {
            "days per CPU s": rate,
            "times the baseline": rate / BASELINE_DAYS_PER_CPU_SECOND,
        }
    print_markdown("Whole commands, start-up and Parquet included", pd.DataFrame(rows).T, decimals=1)
    faults = albatross.audit(albatross.read_run(run))
    print_markdown(f"Faults in {days:,} days", faults.to_frame())
    sys.exit(int(faults.any()))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
