"""ActivitySim and albatross on ActivitySim's own 25-zone example, at 1 and 10 times its population.

The argument is a folder to work in. ActivitySim is installed there from PyPI, and its measurements are kept
there, so delete the folder to take them again.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
from common import ROOT, print_markdown, timed, timed_albatross

import albatross_sim as albatross

REQUIREMENTS = ("activitysim==1.6.0", "openmatrix==0.3.5.0")
# Ours is run at 100 times as well, because at 10 times it ends too soon for a steady rate.
THEIR_SIZES, OUR_SIZES, OUR_REPEATS = (1, 10), (1, 10, 100), 5
ID_STEP = 10**7
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS"), "1")


def installed_example(environment: Path) -> Path:
    if not (environment / "bin" / "activitysim").exists():
        subprocess.run([sys.executable, "-m", "venv", environment], check=True)
        subprocess.run([environment / "bin" / "pip", "install", "--quiet", *REQUIREMENTS], check=True)
    return next(environment.glob("lib/*/site-packages/activitysim/examples/prototype_mtc"))


def enlarged(data: Path, times: int, folder: Path) -> Path:
    """The example's data, with so many copies of each household."""
    shutil.copytree(data, folder, dirs_exist_ok=True)
    for name, ids in (("households", ["HHID"]), ("persons", ["PERID", "household_id"])):
        table = pd.read_csv(data / f"{name}.csv")
        copies = (table.assign(**{column: table[column] + copy * ID_STEP for column in ids}) for copy in range(times))
        pd.concat(copies).to_csv(folder / f"{name}.csv", index=False)
    return folder


def theirs(work: Path, example: Path, times: int) -> dict[str, float]:
    kept, output = work / f"activitysim-{times}.json", work / f"activitysim-{times}"
    if not kept.exists():
        output.mkdir(exist_ok=True)
        data = enlarged(example / "data", times, work / f"data-{times}")
        command = [
            work / "environment" / "bin" / "activitysim",
            "run",
            "-c",
            example / "configs",
            "-d",
            data,
            "-o",
            output,
        ]
        measured = timed(command, **ONE_THREAD)
        kept.write_text(json.dumps({"days": len(pd.read_csv(output / "final_persons.csv"))} | measured))
    return json.loads(kept.read_text())


def ours(work: Path, example: Path, times: int) -> dict[str, float]:
    """The medians of `simulate`. The import, which is done once for all runs, is beside them."""
    region, run = work / f"region-{times}", work / f"albatross-{times}"
    data = enlarged(example / "data", times, work / f"data-{times}")
    imported = timed_albatross("import", "activitysim", data, "-o", region, **ONE_THREAD)
    arguments = ("simulate", "starter", region, "-o", run, "--workers", 1)
    medians = pd.DataFrame([timed_albatross(*arguments, **ONE_THREAD) for _ in range(OUR_REPEATS)]).median()
    days = albatross.read_run(run).about["counts"]["modelled"]
    return {"days": days} | medians.to_dict() | {"import CPU s": imported["CPU s"]}


def main(work: Path) -> None:
    work.mkdir(parents=True, exist_ok=True)
    example = installed_example(work / "environment")
    rows = {f"ActivitySim, {times} times": theirs(work, example, times) for times in THEIR_SIZES}
    rows |= {f"albatross, {times} times": ours(work, example, times) for times in OUR_SIZES}
    table = pd.DataFrame(rows).T
    added = table - table.groupby(table.index.str.split(",").str[0]).transform("first")
    table["marginal days per CPU s"] = rate = added["days"] / added["CPU s"]
    table["times ActivitySim's"] = rate / rate.iloc[len(THEIR_SIZES) - 1]
    print_markdown("One thread each, from files to files", table, decimals=1)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve() if sys.argv[1:] else ROOT / "outputs" / "activitysim")
