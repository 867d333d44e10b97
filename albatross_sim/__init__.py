"""An activity-based travel model learned from a household travel survey."""

from albatross_sim.lazy import lazy_names

__version__ = "0.1.0"

# Imported on first use, so that `albatross --help` does not wait for pandas and Numba.
_PUBLIC = {
    "errors": "InputError",
    "survey.data": "Region Survey",
    "survey.folders": "make_region make_survey read_folder read_region read_survey write_folder",
    "survey.importers.edgt": "import_edgt",
    "survey.splits": "split_survey",
    "survey.summary": "summarise",
    "population.draws": "draw_households",
    "region.money": "Prices",
    "region.skims": "Skims",
    "learners.chaid": "Chaid",
    "model.model": "Model",
    "model.file": "load_model save_model",
    "training.train": "train",
    "policy.files": "Policy make_policy read_policy",
    "runs.run": "Run read_run",
    "scoring": "Evaluation audit evaluate mdsam sam udsam",
    "comparison": "Comparison Emissions compare_runs read_comparison write_comparison",
    "export.matsim": "export_matsim",
    "export.omx": "export_omx",
    "survey.importers.activitysim": "import_activitysim",
    "survey.importers.mapping": "draft_mapping import_table",
    "survey.checks.check": "check",
    "network": "Assignment Network assign attach_zones check_network network_from_graph network_skims "
    "read_demand read_network",
    "report.assignment_page": "write_assignment",
    "runner.executed_runs": "execute",
    "population.large_regions": "open_region",
    "execution.settings": "ExecutionSettings",
    "export.gpkg": "export_gpkg",
    "calibration.calibrate": "Calibration calibrate",
    "calibration.targets": "Targets read_targets",
    "runner.simulation": "simulate trace",
    "scenario.settings": "read_scenario",
    "scenario.pipeline": "Outcome run_scenario write_evaluation",
    "scenario.replications": "compare",
    "scoring.study": "Study study",
    "report.rules": "explain overview",
    "report.tree_picture": "tree_svg",
    "report.study_page": "write_study",
    "datasets.town": "synthetic_town",
    "scenario.demo": "demo",
}
__all__, __getattr__ = lazy_names(__name__, _PUBLIC)
