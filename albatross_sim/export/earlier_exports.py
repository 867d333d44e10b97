"""An export never takes the place of a file that is not an earlier export."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from albatross_sim.errors import InputError
from albatross_sim.storage.outputs import new_file

# By this an earlier export is told from a user's own work.
MARK = "Exported by albatross-sim"


@contextmanager
def new_export(path: Path, example_name: str, is_earlier_export: Callable[[Path], bool]) -> Iterator[Path]:
    """As `new_file`. What stands at `path` is checked before the work, and again after it."""

    def require_replaceable() -> None:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name a file, such as {path / example_name}.")
        if path.exists() and not (path.is_file() and is_earlier_export(path)):
            raise InputError(f"{path} exists and is not an earlier export. Name a new file.")

    require_replaceable()
    with new_file(path) as draft:
        yield draft
        require_replaceable()


def edited(path: Path) -> InputError:
    """For an export that no longer has the content of which it holds a checksum."""
    return InputError(f"{path} has been edited since it was exported. Move it, or name a new file.")


def in_use(path: Path) -> InputError:
    return InputError(f"{path} is open in another program. Close it there, or name a new file.")
