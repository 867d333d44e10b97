"""The one error that users are meant to see."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The message says where the fault is and how to cure it. It is a kind of `ValueError`.

    Examples
    --------
    >>> try:
    ...     albatross.load_model("lost.albatross")
    ... except albatross.InputError as error:
    ...     print(error)
    lost.albatross is not a file. Name a model that `albatross train` wrote, or `starter`.
    """


def suggestion(wrong: str, valid: Iterable[str]) -> str:
    """The cure for a name that is not among the valid ones."""
    names = list(valid)
    close = get_close_matches(wrong.lower(), names, n=1)
    guess = f"Did you mean '{close[0]}'? " if close else ""
    return f"{guess}Use one of: {', '.join(names)}."
