"""Each `answer` imports a small package afresh, as a new process would."""

import importlib
import itertools
import sys

import pytest

from albatross_sim import Prices
from albatross_sim.compiled.jit import is_cached
from albatross_sim.progress import silent
from albatross_sim.scenario.model_cache import trained_once
from albatross_sim.scenario.settings import ModelSettings

SOURCES = {
    "__init__": "",
    "limits": "MOST = 3\nUNUSED = 1\n",
    "tables": "import numpy as np\nfrom toy.limits import MOST\nSIZE = 2 * MOST\nSTEPS = np.arange(5000) + 0\n",
    "state": "from typing import NamedTuple\nclass Pair(NamedTuple):\n    a: int\n    b: int\n",
    "page": "TITLE = 'A report'\n",
    "helpers": """
from albatross_sim.compiled.jit import helper, inlined, pasted
from toy import tables
@helper
def outer(x):
    return inner(x) + tables.SIZE + tables.STEPS[2500]
@inlined
def inner(x, more=10):
    return x + more
""",
    "entry": """
from albatross_sim.compiled.jit import kernel
from toy import page
from toy.helpers import outer
@kernel
def total(pair):
    return outer(pair.a)
""",
}
RIGHT = 1 + 10 + 6 + 2500


def _forget():
    for name in [name for name in sys.modules if name.partition(".")[0] == "toy"]:
        del sys.modules[name]


@pytest.fixture
def answer(tmp_path, monkeypatch):
    """Gives the kernel's result after an edit, and whether it came from the cache."""
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    copies = itertools.count()

    def run(old="", new=""):
        folder = tmp_path / str(next(copies)) / "toy"
        folder.mkdir(parents=True)
        for name, text in SOURCES.items():
            (folder / f"{name}.py").write_text(text.replace(old, new))
        _forget()
        monkeypatch.syspath_prepend(folder.parent)
        total = importlib.import_module("toy.entry").total
        return total(importlib.import_module("toy.state").Pair(1, 2)), bool(total.stats.cache_hits)

    yield run
    _forget()


def test_only_an_edit_that_reaches_a_kernel_recompiles_it(answer):
    assert answer() == (RIGHT, False)
    assert is_cached(sys.modules["toy.entry"].total)
    for edit in ("", ""), ("A report", "A page"), ("UNUSED = 1", "UNUSED = 2"), ("@helper", "# Why.\n@helper"):
        assert answer(*edit) == (RIGHT, True)
    assert answer("MOST = 3", "MOST = 4") == (RIGHT + 2, False)
    assert answer("+ 0", "+ (np.arange(5000) == 2500)") == (RIGHT + 1, False)
    assert answer("x + more", "x - more") == (RIGHT - 20, False)
    assert answer("more=10", "more=20") == (RIGHT + 10, False)
    assert answer("a: int\n    b: int", "b: int\n    a: int") == (RIGHT + 1, False)
    assert answer("@helper", "@pasted") == (RIGHT, False)


def test_kernels_run_where_nothing_can_be_cached(answer, tmp_path):
    (tmp_path / "cache").write_text("A file stands where the folder would be, which stops even root.")
    assert answer() == answer() == (RIGHT, False)
    assert not is_cached(sys.modules["toy.entry"].total)
    assert not list(tmp_path.rglob("*.nbi"))


def test_a_user_with_no_home_can_compile_and_train(town_split, monkeypatch, request):
    def no_home(_):
        raise RuntimeError("could not determine the home directory")

    settings, survey = ModelSettings(learner="chaid"), town_split[1]
    usual = trained_once(survey, settings, Prices(), silent)[0]
    answer = request.getfixturevalue("answer")
    monkeypatch.setattr("albatross_sim.caches.user_cache_path", no_home)
    monkeypatch.delenv("NUMBA_CACHE_DIR")
    monkeypatch.delenv("ALBATROSS_CACHE")
    assert answer() == (RIGHT, False)
    model, is_reused = trained_once(survey, settings, Prices(), silent)
    assert (model.fingerprints.tolist(), is_reused) == (usual.fingerprints.tolist(), False)
