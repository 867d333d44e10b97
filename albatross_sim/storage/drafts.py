"""The hidden siblings in which outputs are written, and what killed commands leave of them.

Each attempt has a draft of a new name, so that a worker which outlives its command can write nothing into the next.
"""

import re
import shutil
import time
import uuid
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from albatross_sim.errors import InputError
from albatross_sim.storage import locks

MANIFEST = ".albatross-output.json"
# In an unfinished run: what it is made from, and a receipt for each finished chunk.
JOURNAL = ".albatross-journal"
RECEIPTS = "part-*.json"
# In a draft: the unfinished runs of earlier attempts.
SPARES = ".albatross-spares"
DAYS_KEPT = 14

_HIDDEN = re.compile(rf"\.(?P<target>.+)\.(?:[0-9a-f]{{8}}\.(?P<role>partial|earlier)|{locks.SUFFIX})")


def hidden_sibling(path: Path, role: str) -> Path:
    return path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.{role}")


def _leftovers(parent: Path) -> Iterator[tuple[Path, str, str | None]]:
    """Each with the name of its target, and its role."""
    for path in sorted(parent.glob(".*")):
        if match := _HIDDEN.fullmatch(path.name):
            yield path, match["target"], match["role"]


def _siblings(target: Path, role: str) -> list[Path]:
    return [path for path, *whose in _leftovers(target.parent) if whose == [target.name, role] and path.is_dir()]


def outermost_draft(path: Path) -> Path | None:
    """The draft of the whole command, if `path` is one or lies in one."""
    return next((each for each in (*reversed(path.parents), path) if _HIDDEN.fullmatch(each.name)), None)


def discard_earlier(earlier: Path) -> None:
    """Renamed first, so that a half-deleted output is never brought back."""
    with suppress(OSError):
        shutil.rmtree(earlier.rename(earlier.with_suffix(".partial")))


def recover_earlier(target: Path) -> None:
    """Undo a replacement that was killed between its two renames. The caller holds the lock."""
    for earlier in _siblings(target, "earlier"):
        if (target / MANIFEST).exists():
            discard_earlier(earlier)
            continue
        with suppress(OSError):
            target.rmdir()
        if not target.exists():
            earlier.rename(target)


def finished_chunks(folder: Path) -> int:
    return sum(1 for _ in folder.rglob(f"{JOURNAL}/{RECEIPTS}"))


def clear_attempts(target: Path, draft: Path, *, keep_runs: bool) -> None:
    """Remove the target's other drafts, and perhaps keep their runs as spares in this one. Needs the lock."""
    for attempt in _siblings(target, "partial"):
        if attempt == draft:
            continue
        # The deepest first, as a run may hold spares of its own.
        for journal in sorted(attempt.rglob(JOURNAL), key=lambda path: -len(path.parts)):
            if keep_runs and any(journal.glob(RECEIPTS)):
                (draft / SPARES).mkdir(exist_ok=True)
                journal.parent.rename(draft / SPARES / uuid.uuid4().hex[:8])
        shutil.rmtree(attempt, ignore_errors=True)


def spares_for(draft: Path) -> list[Path]:
    return sorted(((outermost_draft(draft) or draft) / SPARES).glob("*"))


def remove_journals(draft: Path, target: Path) -> None:
    for name in (SPARES, JOURNAL):
        for folder in list(draft.rglob(name)):
            # A worker that was presumed dead may still be writing in it.
            shutil.rmtree(folder.rename(hidden_sibling(target, "partial")), ignore_errors=True)


def sweep(parent: Path) -> None:
    """Remove what commands that were never given again left in this folder long ago."""
    for path, name, role in _leftovers(parent):
        with suppress(OSError, InputError):
            if time.time() - path.stat().st_mtime < DAYS_KEPT * 24 * 3600:
                continue
            with locks.locked(parent / name) as is_held:
                if role == "earlier" and is_held:
                    recover_earlier(parent / name)
                elif role == "partial" and path.is_file():
                    path.unlink()
                elif role == "partial" and is_held:
                    shutil.rmtree(path)
