"""Short reprs for results, whose tables and arrays would otherwise fill the screen."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

# The longest value that is shown as it is.
MOST_LETTERS = 60


def counted(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'' if number == 1 else 's'}"


def _brief(value: Any) -> str:
    if hasattr(value, "shape") and value.shape:
        return f"<{counted(len(value), 'row')}>"
    if isinstance(value, Mapping | list | tuple):
        return f"<{counted(len(value), 'item')}>"
    text = f"{value:.6g}" if isinstance(value, float) else repr(value)
    return text if len(text) <= MOST_LETTERS else f"<{type(value).__name__}>"


def outline(result: Any) -> str:
    """A dataclass's fields by name and size, which tells what there is to look at. Empty ones are left out."""
    values = {field.name: getattr(result, field.name) for field in fields(result) if field.repr}
    shown = (
        f"{name}={_brief(value)}"
        for name, value in values.items()
        if value is not None and not (isinstance(value, Mapping | list | tuple) and not value)
    )
    return f"{type(result).__name__}({', '.join(shown)})"
