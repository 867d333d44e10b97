"""The whole chain on a synthetic town, with no data to supply."""

from dataclasses import replace
from pathlib import Path

from albatross_sim.outputs import new_folder
from albatross_sim.progress import Progress, silent
from albatross_sim.runs.run import Run
from albatross_sim.scenario.pipeline import train_and_score
from albatross_sim.scenario.settings import Experiment
from albatross_sim.scenario.simulation import simulate
from albatross_sim.scenario.town import synthetic_town
from albatross_sim.schedule.model_file import load_model
from albatross_sim.scoring import Evaluation
from albatross_sim.survey import Survey, make_survey, write_folder


def synthetic_survey(run: Run) -> Survey:
    """A run's days as diaries."""
    region = run.region
    persons = region.persons.assign(has_diary=region.persons["age"] >= run.about["youngest_age_modelled"])
    trips = run.trips.drop(columns=["household_id", "tour_id", "day", "cost", "weight"])
    survey = make_survey(region.zones, region.households, persons, trips)
    return replace(survey, synthetic=True, credit=f"Synthetic diaries, from a model of: {run.about['model_credit']}")


def demo(folder: Path | str, *, households: int = 8000, progress: Progress = silent) -> Evaluation:
    """Simulate a synthetic town with `starter`, then train on and score its synthetic diaries."""
    with new_folder(folder, "demo output") as draft:
        town = synthetic_town(households)
        write_folder(town, draft / "town")
        # Another seed than the run that is scored, which would otherwise share the diaries' random numbers.
        run = simulate(load_model("starter"), town, draft / "starter_run", seed=2015, progress=progress)
        return train_and_score(synthetic_survey(run), Experiment(), draft, progress)
