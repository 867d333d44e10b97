"""A quantity as a function of distance."""

from typing import Self

import numpy as np
from pydantic import BaseModel, model_validator

from albatross_sim.compiled.jit import kernel


@kernel
def _interpolate(xs: np.ndarray, ys: np.ndarray, slopes: np.ndarray, at: np.ndarray, out: np.ndarray) -> None:
    """A pass for each knot can be vectorised, and so is several times as fast as the search in `np.interp`."""
    for row in range(at.shape[0]):
        for column in range(at.shape[1]):
            out[row, column] = ys[0]
        for knot in range(len(xs)):
            x, y, slope = xs[knot], ys[knot], slopes[knot]
            for column in range(at.shape[1]):
                beyond = at[row, column] - x
                out[row, column] = out[row, column] if beyond < 0 else np.float32(slope * beyond + y)


class Curve(BaseModel):
    """Straight lines through rising knots, level before the first and at `slope` after the last."""

    x: list[float]
    y: list[float]
    slope: float

    @model_validator(mode="after")
    def _is_sound(self) -> Self:
        """The kernel checks no bounds."""
        if not 0 < len(self.x) == len(self.y):
            raise ValueError("a curve needs a knot, and a y for each x")
        return self

    def __call__(self, x: np.ndarray) -> np.ndarray:
        """In 32 bits."""
        xs, ys, values = np.array(self.x), np.array(self.y), np.empty(x.shape, np.float32)
        slopes = np.divide(np.diff(ys), np.diff(xs), out=np.zeros(len(xs) - 1), where=np.diff(xs) > 0)
        at = np.require(np.atleast_2d(x), float, ["C", "W"])
        _interpolate(xs, ys, np.append(slopes, self.slope), at, np.atleast_2d(values))
        return values
