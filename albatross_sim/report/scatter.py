"""The layout of a labelled scatter plot with a logarithmic x axis. A template draws it."""

from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

WIDTH, HEIGHT = 560, 400
LEFT, RIGHT, TOP, BOTTOM = 52, 548, 14, 356
LABEL_HEIGHT, CHARACTER_WIDTH = 13, 6.3

Box = tuple[float, float, float, float]


@dataclass(frozen=True)
class Scatter:
    title: str
    note: str
    points: list[dict[str, Any]]
    lines: list[tuple[str, float]]
    x_ticks: list[tuple[str, float]]
    y_ticks: list[tuple[str, float]]


def _round_values(low: float, high: float) -> np.ndarray:
    rough = (high - low) / 6
    step = min(s for s in 10 ** np.floor(np.log10(rough)) * np.array([1, 2, 5, 10]) if s >= rough)
    return np.arange(np.ceil(low / step), high / step) * step


def _overlap(a: Box, b: Box) -> float:
    return max(min(a[2], b[2]) - max(a[0], b[0]), 0) * max(min(a[3], b[3]) - max(a[1], b[1]), 0)


def _label_box(name: str, x: float, y: float, taken: list[Box]) -> Box:
    """The nearest place beside a point that covers least."""
    width, options = CHARACTER_WIDTH * len(name), []
    for rise, to_right in product((0, -1, 1, -2, 2, -3, 3), (True, False)):
        left, top = x + 7 if to_right else x - 7 - width, y + (rise - 0.5) * LABEL_HEIGHT
        if left >= LEFT and left + width <= WIDTH and TOP - 8 <= top <= BOTTOM - LABEL_HEIGHT:
            options.append((left, top, left + width, top + LABEL_HEIGHT))
    return min(options, key=lambda box: sum(_overlap(box, other) for other in taken), default=(x, y, x, y))


def scatter(title: str, note: str, points: pd.DataFrame, lines: dict[str, float]) -> Scatter:
    """`points` has `size`, `value`, `low`, `high` and `kind`, by name. `lines` are levels to compare with."""
    points = points.dropna(subset=["size", "value"])
    values = np.array([*points["value"], *points["low"], *points["high"], *lines.values()])
    margin = 0.05 * (np.ptp(values) or 1)
    low, high = values.min() - margin, values.max() + margin
    first, last = np.log10(points["size"].min()) - 0.2, np.log10(points["size"].max()) + 0.5

    def x_of(size: float) -> float:
        return round(float(np.interp(np.log10(size), (first, last), (LEFT, RIGHT))), 1)

    def y_of(value: float) -> float:
        return round(float(np.interp(value, (low, high), (BOTTOM, TOP))), 1)

    placed = [
        {"name": name, "x": x_of(p["size"]), "y": y_of(p["value"]), "y_low": y_of(p["low"]), "y_high": y_of(p["high"])}
        | p.to_dict()
        for name, p in points.iterrows()
    ]
    levels = [(name, y_of(value)) for name, value in lines.items()]
    taken: list[Box] = [(p["x"] - 5, p["y"] - 5, p["x"] + 5, p["y"] + 5) for p in placed]
    taken += [(LEFT, y - LABEL_HEIGHT, LEFT + 8 + CHARACTER_WIDTH * len(name), y) for name, y in levels]
    for point in placed:
        taken.append(box := _label_box(point["name"], point["x"], point["y"], taken))
        point["label_x"], point["label_y"] = round(box[0], 1), round(box[3] - 3, 1)
        point["joint_x"] = round(box[0] if box[0] > point["x"] else box[2], 1)
    x_ticks = [(f"{10**power:,}", x_of(10**power)) for power in range(max(int(np.ceil(first)), 0), int(last) + 1)]
    return Scatter(title, note, placed, levels, x_ticks, [(f"{v:.4g}", y_of(v)) for v in _round_values(low, high)])
