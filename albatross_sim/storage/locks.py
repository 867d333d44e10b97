"""A lock on an output that the operating system drops when its process dies."""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from albatross_sim.errors import InputError

SUFFIX = "albatross-lock"
# What some network file systems answer.
UNSUPPORTED = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP)

if sys.platform == "win32":
    import msvcrt

    def _lock(descriptor: int) -> None:
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)

    def _release(descriptor: int, path: Path) -> None:
        os.close(descriptor)
        # Windows refuses while another process has it open, which is as it should be.
        with suppress(OSError):
            path.unlink()

else:
    import fcntl

    def _lock(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)

    def _release(descriptor: int, path: Path) -> None:
        with suppress(OSError):
            path.unlink()
        os.close(descriptor)


def _is_at(descriptor: int, path: Path) -> bool:
    try:
        return os.path.samestat(os.fstat(descriptor), path.stat())
    except FileNotFoundError:
        return False


def _acquire(path: Path, target: Path) -> tuple[int, bool]:
    while True:
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
        try:
            _lock(descriptor)
        except OSError as error:
            if error.errno in UNSUPPORTED:
                return descriptor, False
            os.close(descriptor)
            raise InputError(f"Another command is writing {target}. Wait for it, or name another folder.") from error
        # The last holder may have removed the file between our opening and our locking it.
        if _is_at(descriptor, path):
            return descriptor, True
        os.close(descriptor)


@contextmanager
def locked(target: Path) -> Iterator[bool]:
    """Refuses a target that another command holds. Gives False on a file system that has no locks."""
    path = target.with_name(f".{target.name}.{SUFFIX}")
    descriptor, is_held = _acquire(path, target)
    try:
        yield is_held
    finally:
        _release(descriptor, path)
