"""Carrying out a scenario: scoring a model, or simulating with it and comparing a policy with its base."""

from dataclasses import dataclass, replace
from pathlib import Path

from albatross_sim.comparison import Comparison
from albatross_sim.model.file import save_model
from albatross_sim.progress import Progress, silent
from albatross_sim.report.pages import write_evaluation_report
from albatross_sim.reprs import outline
from albatross_sim.runner.cluster import Workers
from albatross_sim.runner.connections import ClusterChoice, workers_for
from albatross_sim.runs.run import REPORT_FILE, Run, read_run
from albatross_sim.runs.stored import StoredRun
from albatross_sim.scenario.comparing import SCRATCH, Extras, compare_into, folders_read
from albatross_sim.scenario.inputs import Inputs, open_inputs
from albatross_sim.scenario.refits import refitted_runs, require_refits
from albatross_sim.scenario.replications import Terms
from albatross_sim.scenario.settings import Scenario
from albatross_sim.scoring import Evaluation, evaluate
from albatross_sim.storage.outputs import require_outside, write_json
from albatross_sim.storage.stores import Store, Target, locate, new_output
from albatross_sim.survey.summary import summarise
from albatross_sim.synthesis.synthesize import FIT_FILE, Synthesis

RUN, BASE, ALONE = "run", "base", "population"
POPULATION_ALONE = "The population alone"


@dataclass(frozen=True)
class Outcome:
    """What `run_scenario` or `demo` made.

    Attributes
    ----------
    run
        The scenario's own run.
    report
        The path of the page to open. It is text where the output is on another file system.
    evaluation
        The scores, if the model was scored against a survey.
    comparison
        The changes from the base, if the scenario has levers of its own.
    model_was_reused
        Whether the model came from the cache, and did not have to be trained.
    synthesis
        How well its population meets the controls, if it has any.
    """

    run: Run
    report: Path | str
    evaluation: Evaluation | None = None
    comparison: Comparison | None = None
    model_was_reused: bool = False
    synthesis: Synthesis | None = None

    __repr__ = outline


def write_evaluation(evaluation: Evaluation, run: Run, folder: Path | str) -> None:
    """Write a run's scores as `evaluation.json` and `report.html`.

    Parameters
    ----------
    evaluation
        What `evaluate` gave.
    run
        The run that was scored.
    folder
        A folder that exists.
    """
    write_json(Path(folder) / "evaluation.json", evaluation.to_dict())
    write_evaluation_report(evaluation, run, Path(folder) / REPORT_FILE)


def score_into(folder: Path, inputs: Inputs, workers: Workers, progress: Progress) -> Evaluation:
    assert inputs.survey is not None
    run = inputs.simulate(inputs.scenario.policy, folder / RUN, workers, progress)
    evaluation = evaluate(run, inputs.survey, progress=progress)
    evaluation.about["survey"] = summarise(inputs.survey)
    write_evaluation(evaluation, run, folder)
    return evaluation


def simulate_into(folder: Path, inputs: Inputs, workers: Workers, progress: Progress) -> Comparison | None:
    """A scenario with levers of its own is compared with the same settings without them."""
    scenario = inputs.scenario
    if scenario.lever:
        scenario.emissions.require_known([inputs.model.vocabulary])
    run = inputs.simulate(scenario.policy, folder / RUN, workers, progress)
    if not scenario.lever:
        return None
    base = inputs.simulate(scenario.base_policy, folder / BASE, workers, progress)
    replications = 1 if scenario.simulation.skeleton == "observed" else scenario.simulation.replications
    terms = Terms(replications, scenario.emissions, scenario.breakdown, workers, progress)
    policies, refits = [scenario.base_policy, scenario.policy], scenario.simulation.refits
    refitted = refitted_runs(inputs, policies, refits, folder / SCRATCH / "refits", terms)
    return compare_into(
        folder,
        base,
        {scenario.name: run},
        terms,
        Extras(refitted, (scenario.sweep, inputs) if scenario.sweep else None, warnings=inputs.warnings),
    )


def forecast_into(
    folder: Path, scenario: Scenario, base: Inputs, workers: Workers, progress: Progress
) -> tuple[Comparison, Inputs]:
    """The scenario is compared with its base year, and so are its people without its policy."""
    assert scenario.forecast
    alone = scenario.without_its_policy()
    sides = {scenario.name: (scenario, RUN)} | ({POPULATION_ALONE: (alone, ALONE)} if alone != scenario else {})
    scenario.emissions.require_known([base.model.vocabulary])
    runs, later = {}, []
    for name, (side, place) in sides.items():
        with open_inputs(side, progress, to_score=False, earlier=base) as inputs:
            runs[name] = inputs.simulate(side.policy, folder / place, workers, progress)
            later.append(inputs)
    base_run = base.simulate(scenario.base_policy, folder / BASE, workers, progress)
    terms = Terms(scenario.simulation.replications, scenario.emissions, scenario.breakdown, workers, progress)
    extras = Extras(forecast=scenario.forecast, warnings=later[0].warnings)
    return compare_into(folder, base_run, runs, terms, extras), later[0]


def run_scenario(
    scenario: Scenario,
    folder: Target,
    *,
    workers: int | None = None,
    cluster: ClusterChoice = None,
    progress: Progress = silent,
) -> Outcome:
    """Carry out a scenario, and write its model, its runs and its report.

    Parameters
    ----------
    scenario
        What `read_scenario` gave.
    folder
        A new folder, or that of an earlier scenario's output. It may be a URI, as for `simulate`.
    workers
        How many cores to use. The default is all of them.
    cluster
        A Dask cluster to do the work, as the address of its scheduler, a client, or "local" to start one on this
        machine.
    progress
        A function that is called with the name of each task, how much of it is done and its total.

    Returns
    -------
    Outcome
        The run, with its scores or its comparison.

    Examples
    --------
    >>> albatross.write_folder(town, "town")
    >>> _ = Path("study.toml").write_text('''
    ... model.file = "starter"
    ... region.folder = "town"
    ... ''')
    >>> albatross.run_scenario(albatross.read_scenario("study.toml"), "study").report.as_posix()
    'study/run/report.html'
    """
    place, evaluation, comparison = locate(folder), None, None
    require_refits(scenario.simulation.refits, [scenario])
    first = scenario.in_the_base_year() if scenario.forecast else scenario
    if isinstance(place, Path):
        require_outside(place, folders_read(scenario))
    with (
        workers_for(cluster, workers, progress, sends_files_back=isinstance(place, Store)) as team,
        new_output(place, "scenario output") as draft,
        open_inputs(first, progress, to_score=scenario.is_scored) as inputs,
    ):
        save_model(inputs.model, draft / "model.albatross")
        was_reused = inputs.model_was_reused
        if scenario.forecast:
            comparison, inputs = forecast_into(draft, scenario, inputs, team, progress)
        elif scenario.is_scored:
            evaluation = score_into(draft, inputs, team, progress)
        else:
            comparison = simulate_into(draft, inputs, team, progress)
        if inputs.synthesis:
            inputs.synthesis.fit.to_parquet(draft / FIT_FILE, index=False)
        run = read_run(draft / RUN)
    page = REPORT_FILE if evaluation or comparison else f"{RUN}/{REPORT_FILE}"
    results = evaluation, comparison, was_reused, inputs.synthesis
    if isinstance(place, Store):
        return Outcome(StoredRun(place.within(RUN), run.about, run.model), place.within(page).label, *results)
    return Outcome(replace(run, folder=place / RUN), place / page, *results)
