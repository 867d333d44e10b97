"""Discrete choice models for any table of choices: logit, nested logit, a neural hybrid, search and lack of fit."""

from albatross_sim.lazy import lazy_names

# Imported on first use, so that the scheduler pays only for the hybrid.
_PUBLIC = {
    "specification": "Specification read_specification write_specification",
    "choice_table": "read_data",
    "model": "ChoiceModel cross_validate fit",
    "hybrid_core": "HybridLogit",
    "annealing": "SearchResult search",
    "misfit": "Grouping",
    "lack_of_fit_test": "LackOfFit lack_of_fit",
    "fractional": "FractionalPolynomialLogit",
    "comparison": "compare_classifiers",
}
__all__, __getattr__ = lazy_names(__name__, _PUBLIC)
