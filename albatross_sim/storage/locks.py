"""A lock on an output that the operating system drops when its process dies."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from albatross_sim.errors import InputError

SUFFIX = "albatross-lock"
# What some network file systems answer.
UNSUPPORTED = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP)


@contextmanager
def locked(target: Path) -> Iterator[bool]:
    """Refuses a target that another command holds. Gives False on a file system that has no locks."""
    path = target.with_name(f".{target.name}.{SUFFIX}")
    # A soft lock would outlive a command that is killed.
    lock = FileLock(path, blocking=False, thread_local=False, fallback_to_soft=False)
    try:
        lock.acquire()
    except Timeout as error:
        raise InputError(f"Another command is writing {target}. Wait for it, or name another folder.") from error
    except OSError as error:
        if error.errno not in UNSUPPORTED:
            raise
    try:
        yield lock.is_locked
    finally:
        # While it is held, so that nobody locks a file that is about to go. filelock removes it itself on Windows.
        with suppress(OSError):
            path.unlink()
        lock.release()
