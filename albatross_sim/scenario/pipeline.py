"""Carrying out a scenario: scoring a model, or forecasting with it and comparing a policy with its base."""

from dataclasses import dataclass
from pathlib import Path

from albatross_sim.comparison import Comparison
from albatross_sim.outputs import new_folder, write_json
from albatross_sim.progress import Progress, silent
from albatross_sim.report.pages import write_evaluation_report
from albatross_sim.runs.run import REPORT_FILE, Run, read_run
from albatross_sim.scenario.comparing import compare_into
from albatross_sim.scenario.inputs import Inputs, open_inputs
from albatross_sim.scenario.settings import Scenario
from albatross_sim.schedule.model_file import save_model
from albatross_sim.scoring import Evaluation, evaluate
from albatross_sim.survey import summarise, write_folder

RUN, BASE = "run", "base"


@dataclass(frozen=True)
class Outcome:
    run: Run
    report: Path
    evaluation: Evaluation | None = None
    comparison: Comparison | None = None
    model_was_reused: bool = False


def write_evaluation(evaluation: Evaluation, run: Run, folder: Path | str) -> None:
    """Write `evaluation.json` and `report.html` into a folder that exists."""
    write_json(Path(folder) / "evaluation.json", evaluation.to_dict())
    write_evaluation_report(evaluation, run, Path(folder) / REPORT_FILE)


def score_into(folder: Path, inputs: Inputs, workers: int | None, progress: Progress) -> Evaluation:
    assert inputs.survey is not None
    write_folder(inputs.survey, folder / "survey")
    run = inputs.simulate(inputs.scenario.policy, folder / RUN, workers, progress)
    evaluation = evaluate(run, inputs.survey, progress=progress)
    evaluation.about["survey"] = summarise(inputs.survey)
    write_evaluation(evaluation, run, folder)
    return evaluation


def forecast_into(folder: Path, inputs: Inputs, workers: int | None, progress: Progress) -> Comparison | None:
    """A scenario with levers of its own is compared with the same settings without them."""
    scenario = inputs.scenario
    run = inputs.simulate(scenario.policy, folder / RUN, workers, progress)
    if not scenario.lever:
        return None
    base = inputs.simulate(scenario.base_policy, folder / BASE, workers, progress)
    replications = 1 if scenario.simulation.skeleton == "observed" else scenario.simulation.replications
    return compare_into(folder, base, {scenario.name: run}, replications, scenario.emissions, workers, progress)


def run_scenario(
    scenario: Scenario, folder: Path | str, *, workers: int | None = None, progress: Progress = silent
) -> Outcome:
    """Carry out a scenario, and write the model, the runs and the report to `folder`."""
    folder, evaluation, comparison = Path(folder), None, None
    with (
        new_folder(folder, "scenario output") as draft,
        open_inputs(scenario, progress, to_score=not scenario.is_forecast) as inputs,
    ):
        save_model(inputs.model, draft / "model.albatross")
        if scenario.is_forecast:
            comparison = forecast_into(draft, inputs, workers, progress)
        else:
            evaluation = score_into(draft, inputs, workers, progress)
    report = (folder if evaluation or comparison else folder / RUN) / REPORT_FILE
    return Outcome(read_run(folder / RUN), report, evaluation, comparison, inputs.model_was_reused)
