import os
import sys
from pathlib import Path

import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

import albatross_sim as albatross
from albatross_sim.cli import console
from albatross_sim.cli.app import main
from albatross_sim.scenario.demo import synthetic_survey

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("ALBATROSS_DATA", ROOT.parent / "shared" / "data"))


def pytest_configure():
    """Each core has a test process already, and threads of BLAS would only wait for each other."""
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    threadpool_limits(1)


@pytest.fixture(scope="session", autouse=True)
def own_model_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ALBATROSS_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def starter():
    return albatross.load_model("starter")


@pytest.fixture(scope="session")
def town():
    return albatross.synthetic_town(households=900, zones=30)


@pytest.fixture(scope="session")
def town_run(starter, town, tmp_path_factory):
    return albatross.simulate(starter, town, tmp_path_factory.mktemp("town") / "run", seed=99)


@pytest.fixture(scope="session")
def town_survey(town_run):
    return synthetic_survey(town_run)


@pytest.fixture(scope="session")
def town_split(town_survey):
    return albatross.split_survey(town_survey)


@pytest.fixture(scope="session")
def town_model(town_split):
    return albatross.train(town_split[0])


@pytest.fixture(scope="session")
def nantes_folder():
    if not (DATA / "nantes").is_dir():
        pytest.skip("The Nantes survey is absent. Set ALBATROSS_DATA to the folder that holds nantes/.")
    return DATA / "nantes"


@pytest.fixture(scope="session")
def nantes(nantes_folder):
    return albatross.import_edgt(nantes_folder, nantes_folder / "zones.csv")


@pytest.fixture
def cli(capsys, monkeypatch):
    """Runs the command, and gives its exit code, standard output and standard error."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["albatross", *map(str, arguments)])
        monkeypatch.setattr(console.out, "width", console.PIPE_WIDTH)
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, *capsys.readouterr()

    return run
