"""Outputs appear whole or not at all, and never take the place of a user's own files."""

import json
import shutil
from collections.abc import Container, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from albatross_sim.errors import InputError
from albatross_sim.storage import drafts
from albatross_sim.storage.checksums import file_checksum
from albatross_sim.storage.drafts import MANIFEST
from albatross_sim.storage.locks import locked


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


def _files_in(folder: Path) -> list[str]:
    """But for the folder's own manifest, and what macOS leaves in any folder that it shows."""
    paths = (path for path in folder.rglob("*") if path.is_symlink() or not path.is_dir())
    names = (path.relative_to(folder).as_posix() for path in paths if path.name != ".DS_Store")
    return sorted(name for name in names if name != MANIFEST)


def checksums_in(folder: Path, but: Container[str] = ()) -> dict[str, str]:
    """By name within the folder, leaving out what only serves to resume."""
    names = (name for name in _files_in(folder) if {drafts.JOURNAL, drafts.SPARES}.isdisjoint(name.split("/")))
    return {name: file_checksum(folder / name) for name in names if name not in but}


def require_outside(folder: Path, inputs: Iterable[Path]) -> None:
    """A command must not replace what it reads."""
    for path in inputs:
        if path.resolve().is_relative_to(folder.resolve()):
            raise InputError(f"Writing to {folder} would replace {path}, which is an input. Name another folder.")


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
    # Only this manifest counts: one further in may be that of another command's output.
    manifest = read_json(folder / MANIFEST)
    ours, checksums = set(manifest.get("files", [])), manifest.get("checksums", {})
    for name in _files_in(folder):
        path = folder / name
        if name not in ours or path.is_symlink():
            fault = f"is not part of the {kind}"
        elif name in checksums and file_checksum(path) != checksums[name]:
            fault = f"has changed since the {kind} was written"
        else:
            continue
        lost = path.parent if path.name == MANIFEST else path
        raise InputError(f"Replacing {folder} would delete {lost}, which {fault}. Move it out, or name a new folder.")


def write_manifest(folder: Path, kind: str, elsewhere: Mapping[str, str] | None = None) -> None:
    """`elsewhere` has the checksums of files of the output that are not in `folder`."""
    checksums = dict(sorted({**(elsewhere or {}), **checksums_in(folder)}.items()))
    write_json(folder / MANIFEST, {"kind": kind, "files": list(checksums), "checksums": checksums})


def _publish(draft: Path, target: Path, kind: str, is_outermost: bool) -> None:
    _require_replaceable(target, kind)
    # A run within a larger output keeps its journal until all of that is finished.
    if is_outermost:
        drafts.remove_journals(draft, target)
    write_manifest(draft, kind)
    earlier = drafts.hidden_sibling(target, "earlier")
    try:
        if target.exists():
            target.rename(earlier)
        draft.rename(target)
    except BaseException:
        if earlier.exists() and not target.exists():
            earlier.rename(target)
        raise
    drafts.discard_earlier(earlier)


def _is_worth_keeping(draft: Path, error: BaseException) -> bool:
    """Bad input would only fail again, but a slip in the command must not cost an earlier attempt's work."""
    return drafts.finished_chunks(draft / drafts.SPARES if isinstance(error, InputError) else draft) > 0


@contextmanager
def new_folder(target: Path | str, kind: str, *, resumable: bool = False) -> Iterator[Path]:
    """A hidden folder to write in, which becomes `target` if the block ends without an error.

    A `resumable` one outlasts an interruption if it has finished chunks, and inherits those of earlier attempts.
    """
    target = Path(target).resolve()
    _require_replaceable(target, kind)
    target.parent.mkdir(parents=True, exist_ok=True)
    is_outermost = drafts.outermost_draft(target) is None
    with locked(target) as is_alone:
        draft = drafts.hidden_sibling(target, "partial")
        try:
            draft.mkdir()
            if is_alone:
                drafts.recover_earlier(target)
                drafts.clear_attempts(target, draft, keep_runs=resumable)
                drafts.sweep(target.parent)
            yield draft
            _publish(draft, target, kind, is_outermost)
        except BaseException as error:
            if not (resumable and is_alone and _is_worth_keeping(draft, error)):
                shutil.rmtree(draft, ignore_errors=True)
            elif is_outermost:
                error.add_note(f"Give the same command again to resume. The finished chunks are kept in {draft}")
            raise


@contextmanager
def new_file(target: Path | str) -> Iterator[Path]:
    """A hidden file to write, which becomes `target` if the block ends without an error."""
    draft = drafts.hidden_sibling(Path(target), "partial")
    draft.parent.mkdir(parents=True, exist_ok=True)
    drafts.sweep(draft.parent)
    try:
        yield draft
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
