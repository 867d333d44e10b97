import pytest

import albatross_sim as albatross
from albatross_sim.outputs import new_folder


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_run_appears_only_when_complete_and_a_failed_one_leaves_the_earlier_whole(starter, town, tmp_path):
    def watch(task, done=0, total=0):
        assert not (tmp_path / "run").exists()

    def interrupt(task, done=0, total=0):
        if done:
            raise KeyboardInterrupt

    albatross.simulate(starter, town, tmp_path / "run", chunk_size=100, progress=watch)
    before = contents(tmp_path / "run")
    with pytest.raises(KeyboardInterrupt):
        albatross.simulate(starter, town, tmp_path / "run", seed=1, chunk_size=100, progress=interrupt)
    assert contents(tmp_path / "run") == before
    assert [path.name for path in tmp_path.glob("[!.]*")] == ["run"] and not list(tmp_path.glob(".*/run.json"))


def test_a_new_run_leaves_no_part_of_the_earlier_one(starter, town, town_run, tmp_path):
    albatross.simulate(starter, town, tmp_path / "run", chunk_size=100)
    assert len(albatross.simulate(starter, town, tmp_path / "run", seed=99).trips) == len(town_run.trips)
    assert [path.name for path in tmp_path.iterdir()] == ["run"]


@pytest.mark.parametrize("earlier", [None, "run", "survey"])
def test_a_users_files_are_never_replaced(tmp_path, earlier):
    (tmp_path / "out").mkdir()
    if earlier:
        with new_folder(tmp_path / "out", earlier):
            pass
    (tmp_path / "out" / "notes.txt").write_text("mine")
    with pytest.raises(albatross.InputError, match="new folder"), new_folder(tmp_path / "out", "run"):
        pass
    assert (tmp_path / "out" / "notes.txt").read_text() == "mine"


def test_a_model_never_replaces_another_kind_of_file(starter, tmp_path):
    (tmp_path / "trips.csv").write_text("mine")
    with pytest.raises(albatross.InputError, match="not an earlier model"):
        albatross.save_model(starter, tmp_path / "trips.csv")
    assert (tmp_path / "trips.csv").read_text() == "mine"
