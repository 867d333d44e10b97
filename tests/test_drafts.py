import errno
import os
import subprocess
import sys

import pytest

from albatross_sim import InputError
from albatross_sim.storage.outputs import new_file, new_folder

HOLDER = """
import sys
from albatross_sim.storage.outputs import new_folder
with new_folder(sys.argv[1], "run"):
    print("writing", flush=True)
    sys.stdin.read()
"""

KILLED_BETWEEN_RENAMES = """
import os, pathlib, sys
from albatross_sim.storage.outputs import new_folder
rename = pathlib.Path.rename
pathlib.Path.rename = lambda path, to: os._exit(9) if path.suffix == ".partial" else rename(path, to)
with new_folder(sys.argv[1], "run") as draft:
    (draft / "result").write_text("later")
"""


def write(folder, text):
    with new_folder(folder, "run") as draft:
        (draft / "result").write_text(text)


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_a_folder_has_one_writer_until_that_one_dies(tmp_path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", HOLDER, tmp_path / "out"], **pipes) as holder:
        assert holder.stdout.readline() == "writing\n"
        held = names(tmp_path)
        for name in held:
            os.utime(tmp_path / name, (0, 0))
        with pytest.raises(InputError, match="Another command is writing"):
            write(tmp_path / "out", "second")
        write(tmp_path / "other", "beside it")
        assert names(tmp_path) == [*held, "other"]
        holder.kill()
    write(tmp_path / "out", "third")
    assert names(tmp_path) == ["other", "out"]


def test_an_output_is_recovered_after_a_kill_between_the_renames(tmp_path):
    write(tmp_path / "out", "earlier")
    assert subprocess.run([sys.executable, "-c", KILLED_BETWEEN_RENAMES, tmp_path / "out"]).returncode == 9
    assert not (tmp_path / "out").exists()
    with pytest.raises(InputError), new_folder(tmp_path / "out", "run"):
        raise InputError
    assert (tmp_path / "out" / "result").read_text() == "earlier" and names(tmp_path) == ["out"]


def test_only_old_leftovers_of_our_own_are_swept(tmp_path):
    (tmp_path / ".a.0123abcd.partial").mkdir()
    for name in (".b.0123abcd.partial", ".c.albatross-lock", ".notes.partial", ".mine.lock"):
        (tmp_path / name).touch()
    for path in tmp_path.iterdir():
        os.utime(path, (0, 0))
    (tmp_path / ".recent.0123abcd.partial").mkdir()
    with new_file(tmp_path / "file") as draft:
        draft.touch()
    assert names(tmp_path) == [".mine.lock", ".notes.partial", ".recent.0123abcd.partial", "file"]


def test_without_locks_other_drafts_are_left_alone(tmp_path, monkeypatch):
    def unsupported(descriptor, operation):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr("fcntl.flock", unsupported)
    with new_folder(tmp_path / "out", "run") as draft:
        write(tmp_path / "out", "quick")
        (draft / "result").write_text("slow")
    assert (tmp_path / "out" / "result").read_text() == "slow" and names(tmp_path) == ["out"]
