"""Discrete choice models for any table of choices: logit, nested logit, a neural hybrid, search and lack of fit."""

from importlib import import_module
from typing import Any

# Imported on first use, so that the scheduler pays only for the hybrid.
_PUBLIC = {
    "specification": "Specification read_specification write_specification",
    "columns": "read_data",
    "model": "ChoiceModel cross_validate fit",
    "hybrid_core": "HybridLogit",
    "searching": "SearchResult search",
    "misfit": "Grouping",
    "fit_testing": "LackOfFit lack_of_fit",
    "fractional": "FractionalPolynomialLogit",
    "comparison": "compare_classifiers",
}
_MODULE_OF = {name: module for module, names in _PUBLIC.items() for name in names.split()}
__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
