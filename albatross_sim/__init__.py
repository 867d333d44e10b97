"""An activity-based travel model learned from a household travel survey."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Imported on first use, so that `albatross --help` does not wait for pandas and Numba.
_PUBLIC = {
    "errors": "InputError",
    "survey": "Region Survey draw_households import_edgt make_region make_survey read_folder read_region "
    "read_survey split_survey summarise write_folder",
    "region.travel": "Prices",
    "learners.chaid": "Chaid",
    "schedule.model": "Model",
    "schedule.model_file": "load_model save_model",
    "schedule.training": "train",
    "runs.run": "Run read_run",
    "scoring": "Evaluation audit evaluate mdsam sam udsam",
    "scenario.simulation": "simulate trace",
    "scenario.settings": "read_scenario",
    "scenario.pipeline": "run_scenario",
    "scenario.study": "Study study",
    "report.rules": "explain overview",
    "report.tree_picture": "tree_svg",
    "report.study_page": "write_study",
    "scenario.town": "synthetic_town",
    "scenario.demo": "demo",
}
_MODULE_OF = {name: module for module, names in _PUBLIC.items() for name in names.split()}
__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
