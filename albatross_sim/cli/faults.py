"""How a command ends when it cannot finish."""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from albatross_sim.cli.console import err
from albatross_sim.errors import InputError
from albatross_sim.parallel import has_busy_threads

INTERRUPTED = 130
# How Python, Arrow, the loader and joblib say it in words, which a reader may have passed on as a fault of its file.
NO_ROOM = (
    "can't start new thread",
    "Failed to launch worker thread",
    "failed to map segment",
    "SIGKILL(-9)",
    "alloc of size",
)
MEMORY_CURE = (
    "Earlier outputs are as they were. Close other programs or use a machine with more memory. "
    "Fewer --workers, a smaller --chunk-size or fewer zones need less."
)


def _say(headline: str, error: BaseException) -> None:
    for line in (headline, *getattr(error, "__notes__", ())):
        err.print(line, style="red", soft_wrap=True)


def _interruption_behind(error: BaseException | None) -> BaseException | None:
    """Typer turns Ctrl-C into an exit."""
    while error and not isinstance(error, KeyboardInterrupt):
        error = error.__context__
    return error


def _lack_of_memory_behind(error: BaseException | None) -> BaseException | None:
    while error:
        if isinstance(error, MemoryError) or (isinstance(error, OSError) and error.errno == errno.ENOMEM):
            return error
        if any(words in str(error) for words in NO_ROOM):
            return error
        error = error.__cause__
    return None


def _exit_interrupted(interruption: BaseException) -> NoReturn:
    _say("Interrupted.", interruption)
    if has_busy_threads():
        sys.stderr.flush()
        os._exit(INTERRUPTED)
    sys.exit(INTERRUPTED)


@contextmanager
def faults_explained() -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        if interruption := _interruption_behind(error):
            _exit_interrupted(interruption)
        if lack := _lack_of_memory_behind(error):
            detail = f" ({lack})" if isinstance(lack, MemoryError) and str(lack) else ""
            _say(f"Error: The machine ran out of memory{detail}. {MEMORY_CURE}", error)
            sys.exit(2)
        if not isinstance(error, InputError | OSError):
            raise
        is_full = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)
        _say(f"Error: The disk is full ({error}). Free some space." if is_full else f"Error: {error}", error)
        sys.exit(2)
