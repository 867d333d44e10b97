"""How long jobs tell their caller what they are doing."""

from typing import Protocol


class Progress(Protocol):
    def __call__(self, task: str, done: int = 0, total: int = 0) -> None:
        """Called when `task` starts and, if it has a `total`, each time it advances."""


def silent(task: str, done: int = 0, total: int = 0) -> None:
    """The default: report nothing."""
