"""What earlier format versions stored still opens. Each archive holds a tiny synthetic survey and its run."""

import zipfile
from pathlib import Path

import pytest

import albatross_sim as albatross
from albatross_sim.scenario.job import job_of
from albatross_sim.scenario.simulation import carry_out


@pytest.mark.parametrize(
    "archive", sorted((Path(__file__).parent / "stored").glob("*.zip")), ids=lambda path: path.stem
)
def test_a_stored_survey_model_and_run_open_whole(archive, tmp_path):
    with zipfile.ZipFile(archive) as file:
        file.extractall(tmp_path)
    survey, run = albatross.read_survey(tmp_path / "survey"), albatross.read_run(tmp_path / "run")
    assert (len(survey.persons), len(survey.trips)) == (12, 18)
    assert len(run.trips) == run.about["counts"]["trips"] > 0
    assert not albatross.audit(run).any()
    assert albatross.evaluate(run, survey).about["persons"] == 12
    again = albatross.simulate(run.model, survey, tmp_path / "again")
    assert again.trips[run.trips.columns].equals(run.trips)
    assert carry_out(job_of(run), tmp_path / "repeated").trips.equals(again.trips)
