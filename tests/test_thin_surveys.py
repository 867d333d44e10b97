"""A survey with few cases, or without an activity or a mode, gives a simpler model and says so."""

import pytest
from examples import survey_of

import albatross_sim as albatross

COMMUTE = "08:00 08:10 car work 002; 17:00 17:10 car home 001"
STROLL = "10:00 10:15 walk leisure 001; 11:00 11:15 walk home 001"
RIDE = "09:00 09:30 transit grocery 003; 09:30 10:00 transit home 001"
SURVEYS = {
    "one diary": [COMMUTE],
    "nothing fixed": [STROLL] * 4,
    "nearly all at home": ["", "", "", RIDE],
    "a few of each": [COMMUTE, STROLL, RIDE, ""] * 3,
}


@pytest.mark.parametrize(("name", "learner"), [*((name, "default") for name in SURVEYS), ("a few of each", "cart")])
def test_a_thin_survey_simulates_only_what_it_has_seen(town, tmp_path, name, learner):
    survey = survey_of(SURVEYS[name])
    model = albatross.train(survey, learner)
    run = albatross.simulate(model, survey, tmp_path / "run", households=300)
    assert len(run.trips) > 0
    assert not albatross.audit(run).any()
    assert set(run.trips["activity"]) <= set(survey.trips["activity"])
    assert (~run.trips["mode"].isin(survey.trips["mode"])).mean() < 0.02
    own = albatross.simulate(model, survey, tmp_path / "own")
    assert albatross.evaluate(own, survey).scores.loc["model", "udsam"] >= 0


def test_training_says_plainly_what_the_survey_lacks(cli, tmp_path):
    albatross.write_folder(survey_of([COMMUTE, STROLL] * 5), tmp_path / "survey")
    code, said, _ = cli("train", tmp_path / "survey", "-o", tmp_path / "model")
    assert code == 0
    assert "no education, escort, medical, other, grocery, service, shopping or social" in said
    assert "no trip by passenger, transit or bike" in said
    assert "do not answer to time and cost" in said
    assert "Fewer than 30 cases" in said


def test_a_real_survey_of_forty_households_is_scored_on_ten_others(nantes, tmp_path):
    survey = nantes.subset(nantes.households["household_id"][::250])
    training, test = albatross.split_survey(survey, 0.2)
    run = albatross.simulate(albatross.train(training), test, tmp_path / "run")
    assert not albatross.audit(run).any()
    assert 2 < albatross.evaluate(run, survey).scores.loc["model", "trips_per_person"] < 7
