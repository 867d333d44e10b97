import errno

import numpy as np
import pyarrow as pa
import pytest

import albatross_sim as albatross
from albatross_sim.model.simulator import Simulator


def _raising(error):
    def fail():
        raise error

    return fail


def _taken_for_damage():
    raise albatross.InputError("zones.parquet is damaged.") from pa.ArrowMemoryError("malloc of size 64 failed")


@pytest.mark.parametrize(
    "exhaust",
    [
        lambda: np.empty(2**62, np.int8),
        _raising(OSError(errno.ENOMEM, "Cannot allocate memory")),
        _raising(RuntimeError("can't start new thread")),
        _taken_for_damage,
    ],
)
def test_running_out_of_memory_is_explained_and_spares_the_earlier_run(cli, monkeypatch, tmp_path, exhaust):
    def files():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    albatross.write_folder(albatross.synthetic_town(20, 5), tmp_path / "town")
    arguments = ("simulate", "starter", tmp_path / "town", "-o", tmp_path / "run")
    assert cli(*arguments)[0] == 0
    earlier = files()
    monkeypatch.setattr(Simulator, "days", lambda *_: exhaust())
    code, _, err = cli(*arguments, "--seed", 1)
    assert code == 2
    assert "ran out of memory" in err
    assert files() == earlier
