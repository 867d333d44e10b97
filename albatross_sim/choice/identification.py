"""Finding out, and saying, why a logit has no single finite estimate."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import linprog

from albatross_sim.choice.logit import LogitLikelihood
from albatross_sim.choice.long_tables import LONG_CURE
from albatross_sim.choice.newton import Bounds, Optimum, at_bound, maximise
from albatross_sim.errors import InputError
from albatross_sim.tables.problems import ROWS_SHOWN

COLLINEAR = 1e-11
# Under separation the information in one direction falls to about the tolerance of the fit.
VANISHED = 1e-6


def unidentified_terms(likelihood: LogitLikelihood) -> np.ndarray:
    """A mask of the terms that are in some combination which never differs between alternatives."""
    squares = likelihood.flat_gaps @ likelihood.flat_gaps.T
    scale = np.sqrt(squares.diagonal())
    scale[scale == 0] = 1
    sizes, axes = np.linalg.eigh(squares / scale / scale[:, None])
    return (axes[:, sizes < COLLINEAR] ** 2).sum(axis=1) > 1e-8


def may_be_separated(likelihood: LogitLikelihood, optimum: Optimum, bounds: Bounds | None = None) -> bool:
    """Whether the fit has almost no information, in some direction, of what the terms' spread could give."""
    free = ~at_bound(optimum.point, bounds)
    gaps = likelihood.flat_gaps[free]
    whitening = np.linalg.inv(np.linalg.cholesky(gaps @ gaps.T))
    information = whitening @ likelihood.slopes(optimum.point)[1][np.ix_(free, free)] @ whitening.T
    return not optimum.converged or bool(np.linalg.eigvalsh(information).min(initial=1) < VANISHED)


def _separation(likelihood: LogitLikelihood, bounds: Bounds) -> tuple[np.ndarray, np.ndarray] | None:
    """Masks of the terms and rows of the sparsest direction that helps some choices and harms none."""
    gaps = likelihood.flat_gaps.T / np.abs(likelihood.flat_gaps).max(axis=1)
    distinct = np.unique(gaps, axis=0)
    constraints = np.vstack([distinct, distinct.sum(axis=0)])
    limits = np.append(np.zeros(len(distinct)), -1)
    # The direction is its upward part less its downward part, and a bound forbids one of them.
    ranges = [(0, None if np.isinf(bound) else 0) for bound in (*bounds[1], *bounds[0])]
    found = linprog(np.ones(len(ranges)), np.hstack([constraints, -constraints]), limits, bounds=ranges)
    if not found.success:
        return None
    upward, downward = np.split(found.x, 2)
    direction = (upward - downward) / np.abs(upward - downward).max()
    return np.abs(direction) > 1e-6, (gaps @ direction < -1e-6).reshape(likelihood.offsets.shape).any(axis=0)


def checked_logit(
    likelihood: LogitLikelihood, terms: Sequence[str], bounds: Bounds, source: str, row_numbers: np.ndarray
) -> Optimum:
    """The estimate, or an error that names the terms and rows which prevent one."""
    names = np.array(terms)
    if (lost := unidentified_terms(likelihood)).any():
        why = (
            "it never differs between a row's available alternatives. Remove it, or leave it out of one alternative"
            if lost.sum() == 1
            else "a combination of them never differs between a row's available alternatives. Remove one. "
            "A constant, or a trait of the person, must be left out of one alternative"
        )
        hint = "" if likelihood.flat_gaps[lost].any() else f" {LONG_CURE}"
        raise InputError(f"{source} does not identify {', '.join(names[lost])}: {why}.{hint}")
    optimum = maximise(likelihood, np.zeros(len(terms)), bounds)
    if may_be_separated(likelihood, optimum, bounds) and (separation := _separation(likelihood, bounds)):
        rows = row_numbers[separation[1]]
        shown = ", ".join(map(str, rows[:ROWS_SHOWN])) + (", ..." if len(rows) > ROWS_SHOWN else "")
        raise InputError(
            f"{source} has perfect separation: {', '.join(names[separation[0]])} can rule out an alternative without "
            f"fail in {len(rows):,} rows ({shown}), so the estimate is infinite. Remove or coarsen a term, or "
            "mark the alternative as unavailable there."
        )
    if not optimum.converged:
        raise InputError(f"The fit to {source} did not converge. Look for extreme values in: {', '.join(terms)}.")
    return optimum
