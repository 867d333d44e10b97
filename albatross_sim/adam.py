"""The Adam optimiser (Kingma and Ba, 2015), for weights that are laid out as one vector."""

import numpy as np

MOMENTUM, SQUARES_MOMENTUM, SMALLEST_SPREAD = 0.9, 0.999, 1e-7


class Adam:
    """Fill in `gradient`, and then take a step. It changes `weights` in place."""

    def __init__(self, weights: np.ndarray) -> None:
        self.weights, self._steps = weights, 0
        self.gradient, self._mean, self._squares = np.zeros((3, len(weights)), weights.dtype)

    def step(self, rate: float, decay: np.ndarray | float = 0) -> None:
        self._steps += 1
        self._mean += (1 - MOMENTUM) * (self.gradient - self._mean)
        self._squares += (1 - SQUARES_MOMENTUM) * (self.gradient**2 - self._squares)
        spread = np.sqrt(self._squares / (1 - SQUARES_MOMENTUM**self._steps)) + SMALLEST_SPREAD
        self.weights -= rate * (self._mean / (1 - MOMENTUM**self._steps) / spread + decay * self.weights)
