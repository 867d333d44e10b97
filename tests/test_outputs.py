import pytest

import albatross_sim as albatross
from albatross_sim.storage.outputs import new_folder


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


def write(folder, kind="run", inner=()):
    with new_folder(folder, kind) as draft:
        (draft / "table").write_text("ours")
        for name in inner:
            write(draft / name)


def test_a_run_kept_inside_an_earlier_run_is_never_deleted(starter, town, tmp_path):
    albatross.simulate(starter, town, tmp_path / "run")
    albatross.simulate(starter, town, tmp_path / "run" / "seed7", seed=7)
    before = contents(tmp_path)
    for target in (tmp_path / "run", (tmp_path / "run").as_uri()):
        with pytest.raises(albatross.InputError, match="seed7, which is not part of the run"):
            albatross.simulate(starter, town, target)
    assert contents(tmp_path) == before


def rewritten(folder):
    with new_folder(folder, "run") as draft:
        (draft / "table").write_text("mine")


@pytest.mark.parametrize(
    "change",
    [
        lambda out: write(out / "kept"),
        lambda out: write(out / "run" / "kept", "evaluation"),
        lambda out: rewritten(out / "run"),
        lambda out: (out / "table").write_text("mine"),
        lambda out: (out / "run" / "notes.txt").write_text("mine"),
    ],
)
def test_nothing_that_a_user_put_or_wrote_in_an_output_is_replaced(tmp_path, change):
    for _ in range(2):
        write(tmp_path / "out", "scenario output", ["run"])
    change(tmp_path / "out")
    before = contents(tmp_path)
    with pytest.raises(albatross.InputError, match="would delete"):
        write(tmp_path / "out", "scenario output", ["run"])
    assert contents(tmp_path) == before


def test_an_output_whose_manifest_has_no_checksums_is_replaced(tmp_path):
    write(tmp_path / "out")
    (tmp_path / "out" / ".albatross-output.json").write_text('{"kind": "run", "files": ["table"]}')
    rewritten(tmp_path / "out")
    assert (tmp_path / "out" / "table").read_text() == "mine"


def test_a_command_never_replaces_what_it_reads(starter, town, town_run, tmp_path):
    with new_folder(tmp_path / "out", "comparison") as draft:
        albatross.simulate(starter, town, draft / "runs" / "base")
    with pytest.raises(albatross.InputError, match="base, which is an input"):
        albatross.compare(tmp_path / "out" / "runs" / "base", [town_run], tmp_path / "out")
    (tmp_path / "s.toml").write_text('[survey]\nfolder = "out/survey"\n')
    with pytest.raises(albatross.InputError, match="survey, which is an input"):
        albatross.run_scenario(albatross.read_scenario(tmp_path / "s.toml"), tmp_path / "out")
