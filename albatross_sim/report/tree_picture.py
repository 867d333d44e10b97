"""A facet's tree as an SVG picture, growing from left to right."""

import textwrap
from itertools import accumulate, cycle
from typing import Any

from albatross_sim.report.rendering import render
from albatross_sim.report.rules import Explained, Node

COLOURS = (
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#777777",
    "#332288", "#88ccaa", "#882255", "#999933", "#ddcc77", "#117733", "#aa4499", "#222222",
)  # fmt: skip
BOX_WIDTH, BOX_HEIGHT, COLUMN, ROW, MARGIN = 290, 68, 330, 76, 16
LINE_CHARACTERS, LEGEND_LINE, CHARACTER_WIDTH = 46, 20, 6.6


def _place(node: Node, level: int, depth: int, boxes: list[dict[str, Any]], row: int) -> int:
    """Add the boxes of a subtree, level with its first child. Returns the first row that is still free."""
    child_rows, free_row = [], row
    for child in node.children if level < depth else []:
        child_rows.append(free_row)
        free_row = _place(child, level + 1, depth, boxes, free_row)
    likeliest = max(node.probabilities, key=node.probabilities.__getitem__)
    shares = list(node.probabilities.values())
    boxes.append(
        {
            "x": MARGIN + level * COLUMN,
            "y": row * ROW,
            "test": node.test,
            "lines": textwrap.wrap(node.test, LINE_CHARACTERS, max_lines=2, placeholder=" ..."),
            "summary": f"{node.share:.1%} of cases; {node.probabilities[likeliest]:.0%} {likeliest}",
            "bars": list(zip(node.probabilities, shares, accumulate([0, *shares]), cycle(COLOURS), strict=False)),
            "child_ys": [child_row * ROW for child_row in child_rows],
        }
    )
    return max(free_row, row + 1)


def tree_svg(explained: Explained, depth: int = 3) -> str:
    """Draw the top of a facet's tree, with a bar of the alternatives' probabilities in each box.

    Parameters
    ----------
    explained
        What `explain` gave.
    depth
        How many splits to draw, from the top.

    Returns
    -------
    str
        The text of an SVG picture.

    Examples
    --------
    >>> "<svg" in albatross.tree_svg(albatross.explain(model, "work_mode"), depth=2)
    True
    """
    boxes: list[dict[str, Any]] = []
    rows = _place(explained.root, 0, depth, boxes, 0)
    width = max(2 * COLUMN, *(box["x"] + BOX_WIDTH + MARGIN for box in boxes))
    legend, x, line = [], float(MARGIN), 0
    for alternative, colour in zip(explained.facet.alternatives, cycle(COLOURS), strict=False):
        length = 32 + CHARACTER_WIDTH * len(alternative)
        if x + length > width:
            x, line = MARGIN, line + 1
        legend.append((alternative, colour, round(x), line * LEGEND_LINE))
        x += length
    top = 84 + line * LEGEND_LINE
    return render(
        "tree.svg", explained=explained, boxes=boxes, legend=legend, width=width, top=top, height=top + rows * ROW + 8,
        box_width=BOX_WIDTH, box_height=BOX_HEIGHT, column=COLUMN,
    )  # fmt: skip
