"""OMX exports, and the rule that every export follows."""

import gzip
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace

import h5py
import numpy as np
import openmatrix
import pandas as pd
import pytest
from openmatrix import validator

import albatross_sim as albatross
from albatross_sim.storage.omx import open_omx, write_omx
from albatross_sim.vocabulary import BUILT_IN

MODES, PERIODS = BUILT_IN.modes.names, BUILT_IN.periods.names

EXPORTS = [(albatross.export_omx, "trips.omx"), (albatross.export_matsim, "plans.xml.gz")]


def matrices_of(path):
    with openmatrix.open_file(path) as file:
        return {name: file[name][:] for name in file.list_matrices()}


@pytest.fixture
def run_copy(town_run, tmp_path):
    return replace(town_run, folder=shutil.copytree(town_run.folder, tmp_path / "run"))


def test_openmatrix_finds_every_trip_in_its_cell(town_run, tmp_path, cli):
    code, out, _ = cli("export", "omx", town_run.folder, "-o", tmp_path / "trips.omx")
    trips, matrices = town_run.trips, matrices_of(tmp_path / "trips.omx")
    assert code == 0 and f"{trips.loc[trips['mode'] == 'car', 'weight'].sum():,.0f}  car__daily" in out
    with openmatrix.open_file(tmp_path / "trips.omx") as file:
        row = {zone.decode(): at for zone, at in file.mapping("zone_id").items()}
        for required in range(1, 7):
            assert getattr(validator, f"check{required}")(file)[0]
    expected = {f"{mode}__{period}": np.zeros((30, 30)) for mode in MODES for period in (*PERIODS, "daily")}
    for trip in trips.itertuples():
        period = PERIODS[sum(trip.depart >= 60 * hour for hour in (7, 9, 16, 19))]
        for name in (period, "daily"):
            expected[f"{trip.mode}__{name}"][row[trip.origin], row[trip.destination]] += trip.weight
    assert matrices.keys() == expected.keys()
    for name, matrix in expected.items():
        np.testing.assert_allclose(matrices[name], matrix, rtol=1e-8)


def test_od_may_be_a_folder_of_parts_and_must_be_whole(town_run, run_copy, tmp_path):
    od, folder = town_run.od, run_copy.folder / "od.parquet"
    shutil.rmtree(folder) if folder.is_dir() else folder.unlink()
    folder.mkdir()
    od[::2].to_parquet(folder / "part-0.parquet")
    with pytest.raises(albatross.InputError, match=f"of the run's {len(town_run.trips):,} trips"):
        albatross.export_omx(run_copy, tmp_path / "trips.omx")
    od[1::2].to_parquet(folder / "part-1.parquet")
    totals = albatross.export_omx(run_copy, tmp_path / "trips.omx")
    for (mode, period), trips in od.groupby(["mode", "period"])["trips"].sum().items():
        assert totals[f"{mode}__{period}"] == pytest.approx(trips, rel=1e-12)


def test_rows_rise_by_zone_number(town_run, run_copy, tmp_path):
    numbers = {zone: str(30 - at) for at, zone in enumerate(town_run.zones["zone_id"])}
    run_copy.zones["zone_id"] = run_copy.zones["zone_id"].map(numbers)
    od = run_copy.folder / "od.parquet"
    for path in od.iterdir() if od.is_dir() else [od]:
        pd.read_parquet(path).replace({"origin": numbers, "destination": numbers}).to_parquet(path)
    albatross.export_omx(town_run, tmp_path / "text.omx")
    albatross.export_omx(run_copy, tmp_path / "numbers.omx")
    with openmatrix.open_file(tmp_path / "numbers.omx") as file:
        assert file.map_entries("zone") == list(range(1, 31))
        assert (file["car__daily"][:] == matrices_of(tmp_path / "text.omx")["car__daily"][::-1, ::-1]).all()


@pytest.mark.parametrize(
    ("ids", "numbers", "needs_text"),
    [
        (["0", "17"], [0, 17], False),
        (["001002", "002001"], [1002, 2001], True),
        (["Z001", "Île"], [1, 2], True),
        (["07", "7"], [1, 2], True),
        (["60750101001", "5"], [1, 2], True),
    ],
)
def test_zones_get_integers_and_keep_their_ids(ids, numbers, needs_text, tmp_path):
    write_omx(tmp_path / "m.omx", ids, [("m", np.eye(2))])
    with openmatrix.open_file(tmp_path / "m.omx") as file:
        assert file.list_mappings() == ["zone", "zone_id"][: 1 + needs_text]
        assert file.map_entries("zone") == numbers
    with open_omx(tmp_path / "m.omx") as file:
        assert ids in file.lookups(2).values()


def test_we_read_what_openmatrix_writes(tmp_path):
    with openmatrix.open_file(tmp_path / "m.omx", "w") as file:
        file["time"] = np.array([[1.0, 2], [3, 4]])
        file.create_mapping("taz", [5, 9])
    with open_omx(tmp_path / "m.omx") as file:
        assert file.lookups(2) == {"taz": ["5", "9"]} and file.matrix("time").tolist() == [[1, 2], [3, 4]]


@pytest.mark.parametrize(("export", "name"), EXPORTS)
def test_only_an_earlier_export_is_replaced(export, name, town_run, tmp_path):
    path = tmp_path / name
    assert export(town_run, path) == export(town_run, path)
    write_omx(path, ["1"], [("car__daily", np.eye(1))])
    for content in (path.read_bytes(), b"", b"<population/>", gzip.compress(b"<population/>"), b"\x1f\x8b cut"):
        path.write_bytes(content)
        with pytest.raises(albatross.InputError, match="is not an earlier export"):
            export(town_run, path)
        assert path.read_bytes() == content
    with pytest.raises(albatross.InputError, match="is a folder"):
        export(town_run, tmp_path)
    assert list(tmp_path.iterdir()) == [path]


def test_an_export_that_the_user_edited_is_kept(town_run, tmp_path):
    exports = {tmp_path / name: export for export, name in [*EXPORTS, (albatross.export_gpkg, "maps.gpkg")]}
    for path, export in exports.items():
        export(town_run, path)
        if path.suffix == ".omx":
            with h5py.File(path, "a") as file:
                file["data/car__daily"][0, 1] += 1
        elif path.suffix == ".gpkg":
            with closing(sqlite3.connect(path)) as database, database:
                database.execute("ALTER TABLE presence ADD COLUMN mine TEXT")
        else:
            path.write_bytes(gzip.compress(gzip.decompress(path.read_bytes()).replace(b'"walk"', b'"bike"', 1)))
        before = path.read_bytes()
        with pytest.raises(albatross.InputError, match="has been edited"):
            export(town_run, path)
        assert path.read_bytes() == before


def test_a_matrix_that_the_user_added_is_kept(town_run, tmp_path):
    albatross.export_omx(town_run, tmp_path / "trips.omx")
    with h5py.File(tmp_path / "trips.omx", "a") as file:
        file["data/lorries"] = np.eye(30)
    with pytest.raises(albatross.InputError, match="would delete its 'data/lorries'"):
        albatross.export_omx(town_run, tmp_path / "trips.omx")


@pytest.mark.parametrize(("export", "name"), EXPORTS)
def test_a_failure_leaves_the_earlier_export_whole(export, name, run_copy, tmp_path):
    path = tmp_path / "out" / name
    export(run_copy, path)
    earlier = path.read_bytes()
    for table in ("activities.parquet", "od.parquet"):
        (run_copy.folder / table).rename(tmp_path / table)
    with pytest.raises(albatross.InputError, match="Simulate again"):
        export(run_copy, path)
    assert list(path.parent.iterdir()) == [path] and path.read_bytes() == earlier
