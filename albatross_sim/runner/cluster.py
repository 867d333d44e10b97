"""Mapping tasks that share one large object over a Dask cluster."""

import pickle
import threading
import time
import warnings
from collections import Counter, deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from importlib import import_module
from typing import Any, TypeVar

from albatross_sim.errors import InputError
from albatross_sim.runner.origins import code_versions
from albatross_sim.runs.journal import Journal

T = TypeVar("T")

TASKS_A_THREAD = 2
SECONDS_BETWEEN_LOOKS = 1
# Long enough for a lost worker to be started again.
SECONDS_WITHOUT_WORKERS = 120


def require_same_code(worker: str, theirs: dict[str, str], ours: dict[str, str]) -> None:
    for name, version in ours.items():
        if theirs.get(name) != version:
            has = f"{name} {theirs[name]}" if name in theirs else f"no working {name}"
            raise InputError(f"{worker} has {has}, and this machine has {version}. Install the same on both.")


class _Sealed:
    """Travels as plain bytes, and is opened once in each process.

    Dask's own transport can make arrays read-only, and would copy the world's caches while kernels fill them.
    """

    _opening = threading.Lock()

    def __init__(self, content: bytes, versions: dict[str, str]) -> None:
        self._content, self._versions, self._opened = content, versions, None

    def __reduce__(self) -> tuple[Any, ...]:
        return _Sealed, (self._content, self._versions)

    def opened(self) -> Any:
        with self._opening:
            if self._opened is None:
                require_same_code("A worker that joined the cluster", code_versions(), self._versions)
                self._opened = pickle.loads(self._content)
        return self._opened


def _pickled(shared: Any) -> bytes:
    """Dask's own pickler, which also takes a learner that a script defines."""
    return import_module("cloudpickle").dumps(shared)


def simulate_chunk(shared: _Sealed, task: bytes) -> bytes:
    backdrop = shared.opened()
    return pickle.dumps(pickle.loads(task)(backdrop))


@contextmanager
def _losses_explained() -> Iterator[None]:
    from distributed import KilledWorker
    from distributed.client import ClosedClientError
    from distributed.comm import CommClosedError

    try:
        yield
    except KilledWorker as error:
        raise ConnectionError(
            "Several workers died on the same chunk. Give them more memory, or use a smaller --chunk-size."
        ) from error
    except (CancelledError, CommClosedError, ClosedClientError) as error:
        raise ConnectionError("The connection to the cluster's scheduler was lost.") from error


class Cluster:
    def __init__(self, client: Any, *, sends_files_back: bool = False) -> None:
        self._client, self._sent = client, (None, None)
        # For an output that is put together in a temporary folder, which no worker can see.
        self.sends_files_back = sends_files_back

    def require_sight_of(self, journal: Journal) -> None:
        with _losses_explained():
            answers = self._client.run(journal.is_current, on_error="return")
        for worker, answer in answers.items():
            # A worker that has just died says nothing about the folder.
            if answer is not True and worker in self._client.nthreads():
                cause = f" ({answer})" if answer else ""
                raise InputError(
                    f"The worker {worker} cannot see {journal.store.label}{cause}. "
                    "Write to a folder that every worker has at the same path, or to a URI that all can reach."
                )

    def _send(self, shared: Any, identity: Any) -> Any:
        """As the result of a task, which the scheduler can make again if every worker that has it dies."""
        if self._sent[0] is not identity:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                future = self._client.submit(_Sealed, _pickled(shared), code_versions(), pure=False)
            self._sent = identity, future
        return self._sent[1]

    def _threads(self) -> dict[str, int]:
        """By worker, once there is one."""
        deadline = time.monotonic() + SECONDS_WITHOUT_WORKERS
        while True:
            if self._client.status != "running":
                raise CancelledError
            if threads := self._client.nthreads():
                return threads
            if time.monotonic() > deadline:
                raise ConnectionError("The cluster has lost all its workers.")
            time.sleep(SECONDS_BETWEEN_LOOKS)

    def _result(self, future: Any) -> Any:
        """Every wait is limited, as the last worker may die with a result that is done and not yet fetched."""
        fetching = SECONDS_BETWEEN_LOOKS
        while True:
            # A large result may take long to fetch.
            fetching *= 1 + future.done()
            try:
                return pickle.loads(future.result(fetching if future.done() else SECONDS_BETWEEN_LOOKS))
            except TimeoutError:
                if future.status == "error":
                    raise
                self._threads()

    def map(self, tasks: Iterable[Callable[[Any], T]], shared: Any, identity: Any) -> Generator[T, None, None]:
        """`task(shared)` for each, in order, with a few under way. `shared` is sent once for each `identity`."""
        under_way = deque[tuple[str, Any]]()
        try:
            with _losses_explained():
                sealed = self._send(shared, identity)
                for task in tasks:
                    threads, load = self._threads(), Counter(worker for worker, _ in under_way)
                    # Left to itself, Dask would queue everything on the first worker to hold `shared`.
                    idlest = min(threads, key=lambda worker: load[worker] / threads[worker])
                    where = {"workers": [idlest], "allow_other_workers": True}
                    future = self._client.submit(simulate_chunk, sealed, pickle.dumps(task), pure=False, **where)
                    under_way.append((idlest, future))
                    while len(under_way) >= TASKS_A_THREAD * sum(threads.values()):
                        yield self._result(under_way[0][1])
                        under_way.popleft()[1].release()
                for _, future in under_way:
                    yield self._result(future)
        finally:
            for _, future in under_way:
                future.release()


# A number of threads, all cores, or a cluster.
Workers = int | Cluster | None
