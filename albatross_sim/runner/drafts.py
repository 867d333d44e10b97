"""Where a run is written until it is complete, and what it takes over from an earlier attempt."""

import logging
import shutil
import uuid
from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from albatross_sim.errors import InputError
from albatross_sim.runner.chunks import Fate
from albatross_sim.runner.origins import changes
from albatross_sim.runs.completeness import PART_FOLDERS
from albatross_sim.runs.journal import Journal, origins_in
from albatross_sim.runs.run import ABOUT_FILE
from albatross_sim.runs.writing import part_files
from albatross_sim.storage import drafts
from albatross_sim.storage.outputs import new_folder, read_json, write_manifest
from albatross_sim.storage.stores import Store

log = logging.getLogger("albatross_sim")


@dataclass(frozen=True)
class LocalDraft:
    # Where the files that cover the whole run are written.
    folder: Path
    journal: Journal

    def begin(self, origins: dict[str, str]) -> None:
        self.journal.begin(origins)

    def inherit(self, origins: dict[str, str]) -> None:
        spares = {spare: changes(origins_in(Store.local(spare)), origins) for spare in drafts.spares_for(self.folder)}
        if not spares:
            return
        nearest = min(spares, key=lambda spare: (len(spares[spare]), -drafts.finished_chunks(spare)))
        is_whole_command = drafts.outermost_draft(self.folder) == self.folder
        if not spares[nearest]:
            self._take_chunks(nearest)
        # In a scenario, a spare with another seed or policy may be that of a run which is still to come.
        elif is_whole_command or not {"seed", "policy"}.intersection(spares[nearest]):
            log.warning(f"Starting afresh, as the unfinished run differs in its {_listed(spares[nearest])}.")
        if is_whole_command:
            shutil.rmtree(self.folder / drafts.SPARES, ignore_errors=True)

    def _take_chunks(self, spare: Path) -> None:
        for name in (*PART_FOLDERS.values(), drafts.JOURNAL):
            for path in sorted((spare / name).glob("part-*")):
                path.replace(self.folder / name / path.name)
        shutil.rmtree(spare, ignore_errors=True)

    def fetch_sample(self) -> None:
        """Make sure that the folder has a part for the report to show."""


class StoredDraft(LocalDraft):
    """Workers write their parts in place, and the rest is uploaded from a temporary folder."""

    def begin(self, origins: dict[str, str]) -> None:
        store = self.journal.store
        if (earlier := origins_in(store)) and store.read(ABOUT_FILE) is None:
            # With no lock, the other command may still be running, so its files are not ours to delete.
            if changed := changes(earlier, origins):
                raise InputError(
                    f"{store.label} holds an unfinished run that differs in its {_listed(changed)}. "
                    "Give the same command as before to resume it, delete it, or name a new folder."
                )
        else:
            store.require_empty("run")
        self.journal.begin(origins)
        for name in PART_FOLDERS.values():
            store.make_folder(name)

    def inherit(self, origins: dict[str, str]) -> None:
        """The chunks are in place already."""

    def fetch_sample(self) -> None:
        self.journal.store.download(list(part_files(0).values()), self.folder)

    def upload(self) -> None:
        store = self.journal.store
        self.journal.require_current()
        for name in PART_FOLDERS.values():
            shutil.rmtree(self.folder / name)
        write_manifest(self.folder, "run", read_json(self.folder / ABOUT_FILE)["files"])
        store.upload(self.folder)
        self.remove(drafts.JOURNAL)

    def remove(self, *folders: str) -> None:
        for name in folders:
            with suppress(OSError):
                self.journal.store.system.delete_dir(self.journal.store.path(name))


@contextmanager
def _local_draft(target: Path) -> Iterator[LocalDraft]:
    with new_folder(target, "run", resumable=True) as folder:
        yield LocalDraft(folder, Journal(Store.local(folder), uuid.uuid4().hex))


@contextmanager
def _stored_draft(store: Store) -> Iterator[LocalDraft]:
    with TemporaryDirectory(prefix="albatross-") as scratch:
        draft = StoredDraft(Path(scratch), Journal(store, uuid.uuid4().hex))
        is_new = not origins_in(store)
        try:
            yield draft
            draft.upload()
        except InputError:
            if is_new and draft.journal.is_current():
                draft.remove(*PART_FOLDERS.values(), drafts.JOURNAL)
            raise
        except (KeyboardInterrupt, OSError) as error:
            error.add_note(f"Give the same command again to resume. Any finished chunks are kept in {store.label}")
            raise


def new_run(place: Path | Store) -> AbstractContextManager[LocalDraft]:
    return _local_draft(place) if isinstance(place, Path) else _stored_draft(place)


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def report_reuse(fates: Counter[Fate]) -> None:
    if fates.total() == fates[Fate.NEW]:
        return
    reasons = {Fate.CHANGED: "their people had changed", Fate.DAMAGED: "their files were damaged"}
    again = [f" Simulated {fates[fate]:,} again, as {why}." for fate, why in reasons.items() if fates[fate]]
    log.warning(f"Reused {fates[Fate.REUSED]:,} of {fates.total():,} chunks from an unfinished run.{''.join(again)}")
