"""The receipts by which a finished chunk is known, and told from a stale or damaged one."""

import json
from collections import Counter
from dataclasses import dataclass

from albatross_sim.errors import InputError
from albatross_sim.runs.writing import Files, Tally, checksums_of, part_files
from albatross_sim.storage.checksums import checksum
from albatross_sim.storage.drafts import JOURNAL
from albatross_sim.storage.stores import Store

ORIGINS_FILE = f"{JOURNAL}/origins.json"
ATTEMPT_FILE = f"{JOURNAL}/attempt"


def _receipt_file(number: int) -> str:
    return f"{JOURNAL}/part-{number:09d}.json"


def receipt(number: int, source: str, tally: Tally) -> Files:
    """`source` is a hash of all that the chunk was made from."""
    facts = json.dumps({"source": source, "files": tally.checksums, "counts": tally.counts, "assumed": tally.assumed})
    return {_receipt_file(number): f"{facts}\n{checksum([facts.encode()])}".encode()}


@dataclass(frozen=True)
class Kept:
    """A chunk that an earlier attempt finished."""

    source: str
    files: Files
    checksums: dict[str, str]
    counts: Counter[str]
    assumed: Counter[str]


@dataclass(frozen=True)
class Journal:
    """An unfinished run, as its workers see it."""

    store: Store
    # Names the command that may write. Where there are no locks, a later one takes over by changing it.
    attempt: str

    def begin(self, origins: dict[str, str]) -> None:
        self.store.make_folder(JOURNAL)
        self.store.write(ATTEMPT_FILE, self.attempt.encode(), JOURNAL)
        self.store.write(ORIGINS_FILE, json.dumps(origins).encode(), JOURNAL)

    def is_current(self) -> bool:
        return self.store.read(ATTEMPT_FILE) == self.attempt.encode()

    def require_current(self) -> None:
        if not self.is_current():
            raise InputError(
                f"{self.store.label} is no longer this command's to write: another took it over, it was deleted, "
                "or a worker cannot see it. Give each command its own folder, on a file system that all workers share."
            )

    def numbers(self) -> set[int]:
        """Of the chunks that have a receipt."""
        names = self.store.within(JOURNAL).files()
        return {int(name.removeprefix("part-").removesuffix(".json")) for name in names if name.startswith("part-")}

    def record(self, files: Files) -> None:
        self.require_current()
        for name, content in files.items():
            self.store.write(name, content, JOURNAL)

    def recall(self, number: int) -> Kept | None:
        """The chunk, if its receipt and all its files are whole."""
        text, _, written = (self.store.read(_receipt_file(number)) or b"").partition(b"\n")
        if checksum([text]).encode() != written:
            return None
        facts, files = json.loads(text), {name: self.store.read(name) or b"" for name in part_files(number).values()}
        if facts["files"] != checksums_of(files):
            return None
        return Kept(facts["source"], files, facts["files"], Counter(facts["counts"]), Counter(facts["assumed"]))


def origins_in(store: Store) -> dict[str, str]:
    """What an unfinished run was made from. Empty if that is lost."""
    try:
        return json.loads(store.read(ORIGINS_FILE) or b"")
    except ValueError:
        return {}
