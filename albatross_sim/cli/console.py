"""The terminal. Results go to standard output; progress and errors go to standard error."""

import json
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from rich import progress as bars
from rich.console import Console

from albatross_sim.progress import Progress

# Wide enough that a pipe or a log file never gets a table cut short.
PIPE_WIDTH = 120
SECONDS_BETWEEN_LINES = 15


def _console(stderr: bool) -> Console:
    width = None if (sys.stderr if stderr else sys.stdout).isatty() else PIPE_WIDTH
    # Without markup, square brackets in a user's ids stay text.
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False, width=width)


out, err = _console(stderr=False), _console(stderr=True)


def say(text: str, style: str = "") -> None:
    """A line that is never wrapped, so that paths can be copied."""
    out.print(text, style=style, soft_wrap=True)


def print_counts(counts: Mapping[str, int]) -> None:
    for name, count in counts.items():
        say(f"{count:>11,}  {name.replace('_', ' ')}")


def print_json(content: Any) -> None:
    print(json.dumps(content, indent=2, allow_nan=False))


@contextmanager
def showing_progress() -> Iterator[Progress]:
    """A bar for the current task on a terminal, and a line now and then elsewhere."""
    columns = bars.TextColumn("{task.description}", markup=False), bars.BarColumn(), bars.TaskProgressColumn()
    with bars.Progress(
        *columns, bars.TimeElapsedColumn(), console=err, transient=True, disable=not err.is_terminal
    ) as display:
        bar, last_line = display.add_task("", total=None), 0.0

        def show(task: str, done: int = 0, total: int = 0) -> None:
            nonlocal bar, last_line
            if is_new := task != display.tasks[0].description:
                display.remove_task(bar)
                bar = display.add_task(task, total=total or None)
            if not err.is_terminal and (is_new or time.monotonic() - last_line > SECONDS_BETWEEN_LINES):
                err.print(f"{task}... {done:,} of {total:,}" if done else f"{task}...", soft_wrap=True)
                last_line = time.monotonic()
            display.update(bar, completed=done)

        yield show


def say_written(output: str, report: object = None) -> None:
    say(f"Wrote {output}. The report is {report or output.rstrip('/') + '/report.html'}")
