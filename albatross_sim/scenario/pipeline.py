"""The main job in one step: import, split by household, train, simulate and evaluate."""

from pathlib import Path

from albatross_sim.errors import InputError
from albatross_sim.outputs import new_folder, write_json
from albatross_sim.progress import Progress, silent
from albatross_sim.scenario.settings import Experiment, Scenario
from albatross_sim.scenario.simulation import simulate
from albatross_sim.schedule.model_file import save_model
from albatross_sim.schedule.training import train
from albatross_sim.scoring import Evaluation, evaluate
from albatross_sim.survey import Survey, import_edgt, read_survey, split_survey, summarise, write_folder


def train_and_score(survey: Survey, settings: Experiment, folder: Path, progress: Progress) -> Evaluation:
    """Train on some households and score the others, writing each step's result into `folder`."""
    training, test = split_survey(survey, settings.split.test_share, settings.split.seed)
    write_folder(survey, folder / "survey")
    model = train(
        training, settings.model.learner, facet_learners=settings.model.facets, seed=settings.model.seed,
        prices=settings.prices, progress=progress,
    ).with_opening_hours(settings.opening_hours)  # fmt: skip
    save_model(model, folder / "model.albatross")
    seed, skeleton = settings.simulation.seed, settings.simulation.skeleton
    run = simulate(model, test, folder / "run", seed=seed, skeleton=skeleton, progress=progress)
    evaluation = evaluate(run, survey, progress=progress)
    evaluation.about["survey"] = summarise(survey)
    write_json(folder / "evaluation.json", evaluation.to_dict())
    return evaluation


def load_survey(scenario: Scenario) -> Survey:
    folder = scenario.data / scenario.survey.folder
    if not folder.is_dir():
        raise InputError(
            f"The survey folder {folder} does not exist. Put the survey there, or name the folder that holds "
            f"'{scenario.survey.folder}' with --data, ALBATROSS_DATA or the scenario's `data`."
        )
    if scenario.survey.format == "edgt":
        return import_edgt(folder, folder / scenario.survey.zones)
    return read_survey(folder)


def run_scenario(scenario: Scenario, folder: Path | str, *, progress: Progress = silent) -> Evaluation:
    """Carry out a scenario. `folder` gets the survey, the model, the held-out run and its scores."""
    with new_folder(folder, "scenario output") as draft:
        progress("Reading the survey")
        return train_and_score(load_survey(scenario), scenario, draft, progress)
