"""Fitting a mode hybrid, and saying how well the survey settles each of its time coefficients."""

from dataclasses import replace
from typing import Any, Literal, NamedTuple

import numpy as np
from pydantic import BaseModel

from albatross_sim.hashing import library_seed
from albatross_sim.schedule.mode_hybrid import LEAST_WEIGHT_OF_A_MINUTE, ModeHybrid
from albatross_sim.vocabulary import Mode, Terms

NETWORK: dict[str, Any] = {"hidden_units": 32, "dropout": 0, "learning_rate": 0.01, "lasso": 1.6}
# Transit's appeal may bend at each of these kilometres of a tour, so that distance is not taken for time.
BENDS_KM = (0, 4, 10, 20, 40, 80)
# Transit gets a coefficient of its own only if that is so many standard errors below 0.
LEAST_T = 2


class Coefficient(BaseModel):
    """The utility of a generalised minute by some modes."""

    modes: list[str]
    value: float
    source: Literal["estimated", "bound", "capped", "stated"]
    standard_error: float | None = None
    # Whether the survey's times were curves over distance, so that this cannot be told from a dislike of distance.
    follows_distance: bool = False

    def __str__(self) -> str:
        how = {
            "estimated": "estimated"
            + (f", with a standard error of {error:.4f}" if (error := self.standard_error) else ""),
            "bound": "assumed: the estimate rests on this bound",
            "capped": "assumed: the estimate is steeper, as it also stands for distance",
            "stated": "assumed, as stated",
        }
        return f"{', '.join(self.modes)} {self.value:.4f} ({how[self.source]})"


class ModeCases(NamedTuple):
    # A column for each of `categories`, which is 0 for a number, and then each mode's generalised time.
    X: np.ndarray
    categories: np.ndarray
    chosen: np.ndarray
    available: np.ndarray
    weights: np.ndarray
    households: np.ndarray


def _one_hot(X: np.ndarray, categories: np.ndarray) -> np.ndarray:
    return np.hstack([X[:, [j]] == np.arange(n) if n else X[:, [j]] for j, n in enumerate(categories)], dtype=float)


def _fit(
    cases: ModeCases, all_modes: Terms[Mode], km_column: int | None, seed: int
) -> tuple[ModeHybrid, list[Coefficient]]:
    """With `km_column`, public modes have their own coefficient, and that feature serves only their bends."""
    from albatross_sim.choice.cases import make_cases
    from albatross_sim.choice.hybrid_core import HybridLogit
    from albatross_sim.choice.logit import LogitLikelihood

    X, categories, (modes, classes) = cases.X, cases.categories, np.unique(cases.chosen, return_inverse=True)
    widths, kinds = np.maximum(categories, 1), all_modes.array("kind")[modes]
    inputs, first_inputs = _one_hot(X, categories), np.cumsum(widths) - widths
    is_apart = (kinds == "public") & (km_column is not None)
    # [class, coefficient]. Those of cycling and walking are added to the first.
    applies = np.column_stack([~is_apart, kinds == "cycle", kinds == "walk", is_apart]).astype(float)
    terms, bends = [X[:, len(categories) + modes, None] * applies], np.array(BENDS_KM if km_column is not None else ())
    if km_column is not None:
        terms.append(np.maximum(X[:, km_column, None, None] - bends, 0) * is_apart[:, None])
        inputs[:, first_inputs[km_column]] = 0
    # With constants among the terms, the logit that the network starts from is already sound.
    constants = np.eye(len(modes))[:, 1:]
    stacked = np.concatenate([*terms, np.broadcast_to(constants, (len(X), *constants.shape))], axis=2)
    highest = np.append([-LEAST_WEIGHT_OF_A_MINUTE, 0, 0, 0], np.full(stacked.shape[2] - 4, np.inf))
    given = stacked, inputs, classes, cases.available[:, modes], cases.weights, cases.households
    fitted = HybridLogit(**NETWORK, upper_bounds=highest, random_state=library_seed(seed)).fit(*given)
    slopes, at_bends, intercepts = np.split(fitted.coef_, [4, 4 + len(bends)])

    # Each bend is one more hidden unit. A category that never occurred still has its random first weights, which go.
    on_km = np.arange(inputs.shape[1])[:, None] == np.full(len(bends), first_inputs[km_column or 0])
    hybrid = ModeHybrid(
        first_inputs=first_inputs,
        categories=categories,
        lowest=X[:, : len(categories)].min(axis=0),
        highest=X[:, : len(categories)].max(axis=0),
        hidden_weights=np.hstack(
            [fitted.hidden_weights_ * np.reshape(inputs.any(axis=0), (-1, 1)), on_km], dtype=float
        ),
        hidden_biases=np.append(fitted.hidden_biases_, -bends).astype(float),
        output_weights=np.vstack([fitted.output_weights_, np.outer(at_bends, is_apart)], dtype=float),
        output_biases=fitted.output_biases_ + constants @ intercepts,
        coefficients=applies @ slopes,
        modes=modes,
    )

    # The errors take the network as given, and allow for a household's tours being alike.
    seen = make_cases(*given)
    likelihood = LogitLikelihood(replace(seen, offsets=fitted.weights_.network_utilities(seen.inputs)))
    is_free = fitted.coef_ < highest
    influence = np.zeros((seen.respondents.max() + 1, len(highest)))
    inverse = np.linalg.pinv(likelihood.slopes(fitted.coef_)[1] * np.outer(is_free, is_free), hermitian=True)
    np.add.at(influence, seen.respondents, likelihood.scores(fitted.coef_) @ inverse)
    coefficients = []
    for row in np.unique(applies, axis=0)[::-1]:
        names = [all_modes.names[mode] for mode in modes[(applies == row).all(axis=1)]]
        error = float(np.linalg.norm(influence[:, :4] @ row)) if (is_free[:4] * row).any() else None
        source: Literal["estimated", "bound"] = "bound" if error is None else "estimated"
        coefficients.append(Coefficient(modes=names, value=row @ slopes, source=source, standard_error=error))
    return hybrid, coefficients


def fit_mode_hybrid(cases: ModeCases, modes: Terms[Mode], seed: int) -> tuple[ModeHybrid, list[Coefficient]]:
    return _fit(cases, modes, None, seed)


def fit_with_transit_apart(
    cases: ModeCases, modes: Terms[Mode], km_column: int, seed: int
) -> tuple[ModeHybrid, list[Coefficient]] | None:
    """None where the survey does not show how transit's minutes count, beside the distance."""
    hybrid, coefficients = _fit(cases, modes, km_column, seed)
    own = next((each for each in coefficients if modes[each.modes[0]].kind == "public"), None)
    return (hybrid, coefficients) if own and own.standard_error and own.value < -LEAST_T * own.standard_error else None
