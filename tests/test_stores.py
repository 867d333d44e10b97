import pytest
from faults import CHUNK, assert_same_run, interrupt, names_in
from pyarrow import fs

import albatross_sim as albatross
from albatross_sim.storage import stores


@pytest.fixture(scope="module")
def whole(starter, town, tmp_path_factory):
    return albatross.simulate(starter, town, tmp_path_factory.mktemp("whole") / "run", chunk_size=CHUNK)


def mock_folder():
    return fs.SubTreeFileSystem("bucket/run", fs._MockFileSystem())


def test_a_file_uri_is_a_local_folder(cli, town, whole, tmp_path):
    albatross.write_folder(town, tmp_path / "town")
    uri = (tmp_path / "a run").as_uri()
    code, out, _ = cli("simulate", "starter", tmp_path / "town", "--chunk-size", CHUNK, "-o", uri)
    assert code == 0 and f"{uri}/report.html" in out
    assert_same_run(tmp_path / "a run", whole.folder)


def test_a_uri_that_cannot_be_used_is_refused(starter, town, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(albatross.InputError, match="PyArrow cannot open"):
        albatross.simulate(starter, town, "nosuch://bucket/run")
    with pytest.raises(albatross.InputError, match="Give it as text"):
        albatross.simulate(starter, town, type(tmp_path)(tmp_path.as_uri()))
    assert names_in(tmp_path) == []


def test_a_stored_run_resumes_ends_with_its_description_and_is_never_replaced(
    starter, town, whole, caplog, monkeypatch
):
    folder, written = mock_folder(), []
    interrupt(starter, town, folder)
    assert "run.json" not in stores.locate(folder).files()
    with pytest.raises(albatross.InputError, match="unfinished run that differs in its seed"):
        albatross.simulate(starter, town, folder, chunk_size=CHUNK, seed=1)

    write, copy = stores.Store.write, stores._copy
    monkeypatch.setattr(stores.Store, "write", lambda *a, **k: written.append(a[1]) or write(*a, **k))
    monkeypatch.setattr(stores, "_copy", lambda *a: written.append(a[2]) or copy(*a))
    run = albatross.simulate(starter, town, folder, chunk_size=CHUNK, workers=1)
    assert written[-1] == "run.json" and "report.html" in written and "Reused" in caplog.text

    with pytest.raises(albatross.InputError, match="is not empty"):
        albatross.simulate(starter, town, folder, chunk_size=CHUNK)
    assert run.trips.equals(whole.trips)
    assert_same_run(run.folder, whole.folder)


def test_a_later_command_takes_a_store_over_and_the_earlier_one_stops(starter, town, whole, tmp_path):
    folder, later = fs.SubTreeFileSystem((tmp_path / "run").as_posix(), fs.LocalFileSystem()), []

    def start_another(task, done=0, total=0):
        if total and not later:
            later.append(albatross.simulate(starter, town, folder, chunk_size=CHUNK))

    with pytest.raises(albatross.InputError, match="another took it over"):
        albatross.simulate(starter, town, folder, chunk_size=CHUNK, progress=start_another)
    assert_same_run(tmp_path / "run", whole.folder)


def test_a_comparison_is_uploaded_whole(whole, town_run, tmp_path):
    folder = fs.SubTreeFileSystem((tmp_path / "stored").as_posix(), fs.LocalFileSystem())
    for place in (folder, tmp_path / "local"):
        albatross.compare(whole, [town_run], place)
    assert names_in(tmp_path / "stored") == names_in(tmp_path / "local")
    with pytest.raises(albatross.InputError, match="is not empty"):
        albatross.compare(whole, [town_run], folder)
