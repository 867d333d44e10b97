"""Every reader refuses a run that is incomplete or mixed."""

import shutil
import zipfile
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from pyarrow import fs

import albatross_sim as albatross

PART = "part-000000001.parquet"
READERS = {
    "trips": lambda run, **_: run.trips,
    "audit": lambda run, **_: albatross.audit(run),
    "evaluate": lambda run, survey, **_: albatross.evaluate(run, survey),
    "compare": lambda run, whole, out, **_: albatross.compare(whole, [run], out),
    "execute": lambda run, out, **_: albatross.execute(run, out),
    "matsim": lambda run, out, **_: albatross.export_matsim(run, out),
    "omx": lambda run, out, **_: albatross.export_omx(run, out),
    "gpkg": lambda run, out, **_: albatross.export_gpkg(run, out),
}


@pytest.fixture(scope="module")
def two_runs(starter, town, tmp_path_factory):
    folder = tmp_path_factory.mktemp("two")
    return [albatross.simulate(starter, town, folder / str(seed), seed=seed, chunk_size=300) for seed in (0, 1)]


@pytest.fixture
def copy(two_runs, tmp_path):
    return replace(two_runs[0], folder=shutil.copytree(two_runs[0].folder, tmp_path / "run"))


@pytest.mark.parametrize("reader", READERS)
@pytest.mark.parametrize("table", ["trips", "inputs/persons"])
def test_every_reader_refuses_a_run_that_has_lost_a_part(copy, two_runs, town_survey, tmp_path, reader, table):
    (copy.folder / f"{table}.parquet" / PART).unlink()
    with pytest.raises(albatross.InputError, match=f"incomplete or mixed: {table}.parquet holds"):
        READERS[reader](copy, survey=town_survey, whole=two_runs[1], out=tmp_path / "out")
    assert [path.name for path in tmp_path.iterdir()] == ["run"]


def test_any_file_that_is_missing_cut_short_or_another_runs_is_named(copy, two_runs):
    assert len(copy.about["files"]) == 3 * 5 + 8
    for name in copy.about["files"]:
        path, own, others = copy.folder / name, *((run.folder / name).read_bytes() for run in two_runs)
        for content in {None, own[:-1], others} - {own}:
            path.unlink() if content is None else path.write_bytes(content)
            with pytest.raises(albatross.InputError, match=f"incomplete or mixed: (it has no )?{name}"):
                albatross.read_run(copy.folder)
            path.write_bytes(own)
    assert albatross.read_run(copy.folder).trips.equals(two_runs[0].trips)


def test_a_part_too_many_is_refused(copy, cli, tmp_path):
    shutil.copy(copy.folder / "trips.parquet" / PART, copy.folder / "trips.parquet" / "part-000000001 copy.parquet")
    code, _, error = cli("export", "gpkg", copy.folder, "-o", tmp_path / "maps.gpkg")
    assert code == 2 and "trips.parquet holds" in error


def test_a_run_whose_folder_was_replaced_is_not_read_as_the_new_one(starter, town, copy):
    albatross.simulate(starter, town, copy.folder, seed=2)
    with pytest.raises(albatross.InputError, match="Another run has since been written"):
        copy.table("trips")


def test_a_run_on_a_store_is_checked_too(starter, town):
    folder = fs.SubTreeFileSystem("bucket/run", fs._MockFileSystem())
    run = albatross.simulate(starter, town, folder, chunk_size=300)
    folder.delete_file(f"trips.parquet/{PART}")
    for read in (lambda: run.trips, lambda: albatross.audit(run)):
        with pytest.raises(albatross.InputError, match="incomplete or mixed"):
            read()


def test_a_run_of_format_2_has_its_rows_counted(tmp_path):
    with zipfile.ZipFile(Path(__file__).parent / "stored" / "first_release.zip") as file:
        file.extractall(tmp_path)
    part = next((tmp_path / "run" / "trips.parquet").iterdir())
    pd.read_parquet(part).iloc[1:].to_parquet(part)
    with pytest.raises(albatross.InputError, match="holds 193 rows, and the run wrote 194"):
        albatross.read_run(tmp_path / "run")
