"""What a release stored still opens. Each archive has a synthetic survey, its model, two runs and a comparison."""

import zipfile
from pathlib import Path

import pandas as pd
import pytest

import albatross_sim as albatross
from albatross_sim.report.pages import write_run_report


@pytest.fixture(scope="module", params=sorted((Path(__file__).parent / "stored").glob("*.zip")), ids=lambda p: p.stem)
def stored(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("stored")
    with zipfile.ZipFile(request.param) as file:
        file.extractall(folder)
    return folder


def test_a_stored_survey_opens_whole(stored):
    survey = albatross.read_survey(stored / "survey")
    assert (len(survey.households), len(survey.persons), len(survey.trips)) == (200, 408, 1413)


def test_a_stored_model_simulates_feasible_days(stored, tmp_path):
    survey = albatross.read_survey(stored / "survey")
    run = albatross.simulate(albatross.load_model(stored / "model.albatross"), survey, tmp_path / "run")
    assert len(run.trips) == pytest.approx(len(survey.trips), rel=0.1)
    assert run.trips["joint_id"].isna().all() and "Train it again" in run.about["model_notes"][-1]
    assert not albatross.audit(run).any()


def test_a_stored_run_opens_whole_and_is_scored_and_exported(stored, tmp_path):
    run = albatross.read_run(stored / "run")
    assert len(run.trips) == run.about["counts"]["trips"] == 194
    assert not albatross.audit(run).any()
    assert albatross.evaluate(run, albatross.read_survey(stored / "survey")).about["households"] == 30
    albatross.export_matsim(run, tmp_path / "plans.xml")
    assert (tmp_path / "plans.xml").read_text().count("<leg ") == 194


def test_a_stored_run_is_shown_and_played_out(stored, tmp_path):
    run = albatross.read_run(stored / "run")
    lift = run.trips.query("mode == 'passenger'").iloc[0]
    assert "0 made with a member" in str(run.household(lift.household_id))
    assert "Car passenger" in str(run.day(lift.person_id)) and "outside" not in str(run.day(lift.person_id))
    write_run_report(run, tmp_path / "report.html")
    assert "People per car" in (tmp_path / "report.html").read_text(encoding="utf-8")
    calm = albatross.execute(run, tmp_path / "calm", settings=albatross.ExecutionSettings(delay=0, parking=False))
    ours, theirs = (each.trips.set_index(["person_id", "depart"])["arrive"].sort_index() for each in (calm, run))
    assert ours.equals(theirs) and not albatross.audit(calm).any()


def test_a_stored_comparison_opens_and_its_runs_still_give_it(stored, tmp_path):
    kept = albatross.read_comparison(stored / "comparison")
    base, charged = (albatross.read_run(stored / name) for name in ("run", "charged"))
    again = albatross.compare(base, [charged], tmp_path / "again")
    both = kept.differences.merge(again.differences, on=["scenario", "by", "group", "indicator"])
    assert len(both) == len(kept.differences) > 0
    pd.testing.assert_series_equal(both["change_x"], both["change_y"], check_names=False)


def test_stored_runs_are_replicated_by_this_release_alone(stored, tmp_path):
    comparison = albatross.compare(stored / "run", [stored / "charged"], tmp_path / "again", replications=2)
    assert comparison.about["replications"] == 2 and comparison.warnings == []
