"""Stopping a run half-way, and checking that two runs are the same."""

import json

import pandas as pd
import pytest

import albatross_sim as albatross

TABLES = ("trips", "activities", "tours", "od", "zones", "flows", "presence", "inputs/households", "inputs/persons")
CHUNK, CHUNKS = 100, 9


def assert_same_run(folder, expected):
    for name in TABLES:
        tables = (pd.read_parquet(each / f"{name}.parquet") for each in (folder, expected))
        pd.testing.assert_frame_equal(*tables, check_exact=True)
    for name in ("run.json", "summary.json", ".albatross-output.json"):
        assert json.loads((folder / name).read_text()) == json.loads((expected / name).read_text())
    assert names_in(folder) == names_in(expected)


def names_in(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*"))


def stop_after(chunks, error=KeyboardInterrupt):
    """Progress that raises once so many chunks are done."""
    seen = []

    def progress(task, done=0, total=0):
        if task == "Simulating households" and done:
            seen.append(done)
            if len(seen) == chunks:
                raise error

    return progress


def interrupt(model, region, folder, **settings):
    with pytest.raises(KeyboardInterrupt):
        albatross.simulate(model, region, folder, **{"chunk_size": CHUNK} | settings, workers=1, progress=stop_after(3))


def receipts(parent):
    return sorted(parent.glob(".*.partial/.albatross-journal/part-*.json"))
