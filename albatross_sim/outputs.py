"""Outputs appear whole or not at all, and never take the place of a user's own files."""

import json
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from albatross_sim.errors import InputError

MANIFEST = ".albatross-output.json"


def write_json(path: Path, content: Any) -> None:
    path.write_text(json.dumps(content, indent=2, allow_nan=False) + "\n", encoding="utf-8")


def read_json(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(path.read_text(encoding="utf-8"))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is damaged ({error}). Write this folder again.") from error
    if not isinstance(content, dict):
        raise InputError(f"{path} is damaged (it holds no object). Write this folder again.")
    return content


def require_format(path: Path, content: dict[str, Any], newest: int) -> None:
    """Refuse what a later release stored."""
    version = content.get("format_version")
    if not isinstance(version, int) or not 1 <= version <= newest:
        raise InputError(
            f"{path} has format version {version}, and this release reads up to {newest}. Upgrade albatross-sim."
        )


def _files_in(folder: Path) -> set[Path]:
    return {path for path in folder.rglob("*") if not path.is_dir()}


def _require_replaceable(folder: Path, kind: str) -> None:
    if not folder.exists():
        return
    if not folder.is_dir():
        raise InputError(f"{folder} is a file. Name a folder for the {kind}.")
    if Path.cwd().is_relative_to(folder):
        raise InputError(f"{folder} holds the working folder. Name a new folder for the {kind}.")
    if not any(folder.iterdir()):
        return
    if not (folder / MANIFEST).exists() or read_json(folder / MANIFEST).get("kind") != kind:
        raise InputError(f"{folder} is not empty and is not an earlier {kind}. Name a new folder.")
    ours = set(folder.rglob(MANIFEST))
    ours |= {manifest.parent / name for manifest in ours for name in read_json(manifest).get("files", [])}
    if foreign := sorted(path for path in _files_in(folder) - ours if path.name != ".DS_Store"):
        raise InputError(
            f"Replacing {folder} would delete {foreign[0]}, which is not part of the {kind}. "
            "Move it out, or name a new folder."
        )


def _hidden_sibling(path: Path, suffix: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.{suffix}")


@contextmanager
def new_folder(target: Path | str, kind: str) -> Iterator[Path]:
    """A hidden folder to write in, which becomes `target` if the block ends without an error."""
    target = Path(target).resolve()
    _require_replaceable(target, kind)
    draft = _hidden_sibling(target, "partial")
    draft.mkdir()
    try:
        yield draft
        files = sorted(path.relative_to(draft).as_posix() for path in _files_in(draft))
        write_json(draft / MANIFEST, {"kind": kind, "files": files})
        _require_replaceable(target, kind)
        earlier = _hidden_sibling(target, "earlier")
        try:
            if target.exists():
                target.rename(earlier)
            draft.rename(target)
        except BaseException:
            if earlier.exists() and not target.exists():
                earlier.rename(target)
            raise
        shutil.rmtree(earlier, ignore_errors=True)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


@contextmanager
def new_file(target: Path | str) -> Iterator[Path]:
    """A hidden file to write, which becomes `target` if the block ends without an error."""
    draft = _hidden_sibling(Path(target), "partial")
    try:
        yield draft
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
