"""Folders on any file system that PyArrow supports."""

import posixpath
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeAlias

import pyarrow as pa
from pyarrow import fs

from albatross_sim.errors import InputError
from albatross_sim.storage.drafts import MANIFEST
from albatross_sim.storage.outputs import new_folder

Target: TypeAlias = "Path | str | Store | fs.SubTreeFileSystem"

# An object appears whole when its upload ends, and renaming one would copy it.
OBJECT_STORES = ("s3", "gcs", "abfs")
# These say that an output is complete, so they go last.
LAST_FILES = (MANIFEST, "evaluation.json", "comparison.json", "run.json")


@dataclass(frozen=True)
class Store:
    """A folder. Names within it are parted by slashes."""

    system: fs.FileSystem
    root: str
    # As the user knows it.
    label: str

    @classmethod
    def local(cls, folder: Path) -> "Store":
        return cls(fs.LocalFileSystem(), folder.resolve().as_posix(), str(folder))

    def path(self, name: str) -> str:
        return f"{self.root}/{name}" if name else self.root

    def within(self, name: str) -> "Store":
        return Store(self.system, self.path(name), f"{self.label}/{name}")

    def make_folder(self, name: str) -> None:
        if self.system.type_name not in OBJECT_STORES:
            self.system.create_dir(self.path(name))

    def files(self) -> list[str]:
        found = self.system.get_file_info(fs.FileSelector(self.root, allow_not_found=True, recursive=True))
        return sorted(info.path.removeprefix(self.root).lstrip("/") for info in found if info.is_file)

    def read(self, name: str) -> bytes | None:
        try:
            with self.system.open_input_stream(self.path(name), compression=None) as stream:
                return stream.read()
        except FileNotFoundError:
            return None

    def write(self, name: str, content: Any, scratch: str) -> None:
        """Whole or not at all, so that writing it twice is harmless. It starts in the folder `scratch`."""
        is_direct = self.system.type_name in OBJECT_STORES
        first = self.path(name if is_direct else posixpath.join(scratch, f"{uuid.uuid4().hex}.tmp"))
        with self.system.open_output_stream(first, compression=None) as stream:
            stream.write(content)
        if not is_direct:
            self.system.move(first, self.path(name))

    def upload(self, folder: Path) -> None:
        def turn(path: Path) -> tuple[int, int]:
            return (LAST_FILES.index(path.name) if path.name in LAST_FILES else -1), -len(path.parts)

        for path in sorted((path for path in folder.rglob("*") if path.is_file()), key=turn):
            name = path.relative_to(folder).as_posix()
            self.make_folder(posixpath.dirname(name))
            if path.name in LAST_FILES:
                self.write(name, path.read_bytes(), scratch=posixpath.dirname(name))
            else:
                _copy(Store.local(folder), self, name)

    def download(self, names: list[str], folder: Path) -> None:
        for name in names:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            _copy(self, Store.local(folder), name)

    def require_empty(self, kind: str) -> None:
        if self.system.get_file_info(self.root).is_file or self.files():
            raise InputError(
                f"{self.label} is not empty, and nothing on such a file system is ever replaced. "
                f"Delete it, or name a new folder for the {kind}."
            )


def _copy(source: Store, to: Store, name: str) -> None:
    fs.copy_files(source.path(name), to.path(name), source.system, to.system, use_threads=False)


def locate(target: Target) -> Path | Store:
    """A path if the folder is on this machine's file system."""
    if isinstance(target, Store):
        return target
    if isinstance(target, fs.SubTreeFileSystem):
        root = target.base_path.rstrip("/")
        return Store(target.base_fs, root, root)
    if isinstance(target, Path) and re.fullmatch(r"(s3|gs|gcs|hdfs|abfss?|file):", (*target.parts, "")[0]):
        raise InputError(f"{target} looks like a URI that Path() has changed. Give it as text.")
    # One letter is a Windows drive.
    if not isinstance(target, str) or not re.match(r"[A-Za-z][A-Za-z0-9+.-]+://", target):
        return Path(target)
    try:
        system, root = fs.FileSystem.from_uri(target)
    except (pa.ArrowException, OSError, ImportError, ValueError) as error:
        raise InputError(
            f"PyArrow cannot open {target} ({error}). Give a folder, or a URI such as file:///data/run or s3://bucket/run."
        ) from error
    return Path(root) if system.type_name == "local" else Store(system, root.rstrip("/"), target.rstrip("/"))


@contextmanager
def new_output(place: Path | Store, kind: str) -> Iterator[Path]:
    """A resumable `new_folder`. For a store it is a temporary folder on this machine, uploaded when complete."""
    if isinstance(place, Path):
        with new_folder(place, kind, resumable=True) as draft:
            yield draft
        return
    place.require_empty(kind)
    with TemporaryDirectory(prefix="albatross-") as scratch:
        with new_folder(Path(scratch, "output"), kind) as draft:
            yield draft
        place.require_empty(kind)
        place.upload(Path(scratch, "output"))
