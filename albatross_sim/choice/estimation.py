"""Estimating whichever model a specification describes: logit, nested logit or hybrid."""

from dataclasses import dataclass, replace

import numpy as np

from albatross_sim.choice.cases import Observations
from albatross_sim.choice.identification import checked_logit
from albatross_sim.choice.logit import LogitLikelihood, log_probabilities
from albatross_sim.choice.nested import NestedLikelihood, nested_log_probabilities
from albatross_sim.choice.network import Weights
from albatross_sim.choice.newton import RowLikelihood, maximise
from albatross_sim.choice.specification import Specification
from albatross_sim.errors import InputError

# Beyond this, alternatives in a nest are as one, and the likelihood has no peak.
LARGEST_SCALE = 1000
FLAT_PEAK = 1e-7


def nest_positions(specification: Specification) -> list[list[int]]:
    names = list(specification.alternatives)
    return [[names.index(name) for name in members] for members in specification.nests.values()]


@dataclass(frozen=True)
class Estimate:
    # The coefficients, then the nest parameters.
    point: np.ndarray
    nests: list[list[int]]
    network: Weights | None = None
    epochs: int = 0

    def _given_network(self, cases: Observations) -> Observations:
        if self.network is None:
            return cases
        return replace(cases, offsets=cases.offsets + self.network.network_utilities(cases.inputs))

    def likelihood(self, cases: Observations) -> RowLikelihood:
        """As a function of `point`, with the network held as it is."""
        return NestedLikelihood(cases, self.nests) if self.nests else LogitLikelihood(self._given_network(cases))

    def log_probabilities(self, cases: Observations) -> np.ndarray:
        if self.nests:
            return nested_log_probabilities(cases, self.nests, self.point)
        return log_probabilities(cases.terms @ self.point + self._given_network(cases).offsets, cases.available)

    def scores(self, cases: Observations) -> dict[str, float]:
        logs = self.log_probabilities(cases)
        of_chosen = logs[np.arange(len(cases)), cases.chosen]
        return {
            "observations": len(cases),
            "log_likelihood": float(cases.weights @ of_chosen),
            "equal_shares_log_likelihood": float(-cases.weights @ np.log(cases.available.sum(axis=1))),
            "mean_probability": float(np.average(np.exp(of_chosen), weights=cases.weights)),
            "hit_rate": float(np.average(logs.argmax(axis=1) == cases.chosen, weights=cases.weights)),
        }


def _nested(specification: Specification, cases: Observations, coefficients: np.ndarray, source: str) -> Estimate:
    nests, names = nest_positions(specification), np.array(specification.terms + specification.nest_parameters)
    for name, members in zip(specification.nest_parameters, nests, strict=True):
        inside = cases.available[:, members].sum(axis=1)
        if inside.max() < 2:
            raise InputError(f"{source} does not identify {name}: no row offers two of its members. Remove the nest.")
    likelihood = NestedLikelihood(cases, nests)
    optimum = maximise(likelihood, np.append(coefficients, np.ones(len(nests))), specification.bounds)
    scales = optimum.point[len(coefficients) :]
    if not optimum.converged or scales.max() > LARGEST_SCALE:
        name = specification.nest_parameters[scales.argmax()]
        raise InputError(f"{source} gives no finite estimate of {name}. Remove or regroup that nest.")
    # The scores of an unidentified model are collinear even where the information, a difference, is blurred.
    scores = likelihood.scores(optimum.point)
    _, sizes, axes = np.linalg.svd(scores / np.linalg.norm(scores, axis=0).clip(1e-300), full_matrices=False)
    if (lost := (axes[sizes < FLAT_PEAK] ** 2).sum(axis=0) > 1e-6).any():
        raise InputError(
            f"{source} does not identify {', '.join(names[lost])}: they can change together and fit as well. "
            "Remove the nest, or add a term that varies within it."
        )
    return Estimate(optimum.point, nests)


def estimate(
    specification: Specification, cases: Observations, source: str, row_numbers: np.ndarray, seed: int
) -> Estimate:
    lowest, highest = (bound[: len(specification.terms)] for bound in specification.bounds)
    logit = checked_logit(LogitLikelihood(cases), specification.terms, (lowest, highest), source, row_numbers)
    if specification.nests:
        return _nested(specification, cases, logit.point, source)
    if specification.network is None:
        return Estimate(logit.point, [])
    # Only a hybrid waits for scikit-learn to load.
    from albatross_sim.choice.hybrid_core import HybridLogit

    settings = specification.network.model_dump(include={"hidden_units", "dropout", "max_epochs", "early_stopping"})
    hybrid = HybridLogit(**settings, lower_bounds=lowest, upper_bounds=highest, random_state=seed)
    hybrid.fit(cases.terms, cases.inputs, cases.chosen, cases.available, cases.weights, cases.respondents)
    return Estimate(hybrid.coef_, [], hybrid.weights_, hybrid.epochs_)
