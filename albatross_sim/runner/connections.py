"""Starting or joining a Dask cluster, and checking that it can do the work."""

import logging
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, TypeAlias

from albatross_sim.errors import InputError
from albatross_sim.parallel import available_cores
from albatross_sim.progress import Progress
from albatross_sim.runner.cluster import Cluster, Workers, require_same_code
from albatross_sim.runner.origins import code_versions

if TYPE_CHECKING:
    from distributed import Client

# A scheduler's address, "local", or a client of the caller's.
ClusterChoice: TypeAlias = "str | Client | None"

LOOPBACK = "127.0.0.1"
SECONDS_TO_CONNECT = 5
SECONDS_FOR_A_WORKER = 10


@contextmanager
def _children_deaf_to_ctrl_c() -> Iterator[None]:
    """A terminal signals every process, and each would print a traceback. They inherit this mask, and we stop them."""
    if sys.platform == "win32":
        yield
        return
    from multiprocessing import resource_tracker

    # Starting it later would lift the mask.
    resource_tracker.ensure_running()
    usual = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, usual)


@_children_deaf_to_ctrl_c()
def _local_cluster(processes: int) -> Any:
    from distributed import LocalCluster

    return LocalCluster(
        n_workers=processes,
        threads_per_worker=1,
        host=LOOPBACK,
        scheduler_port=0,
        dashboard_address=None,
        # Even with no dashboard, the scheduler serves a health page.
        scheduler_kwargs={"dashboard_address": f"{LOOPBACK}:0"},
        worker_dashboard_address=None,
        memory_limit=0,
        silence_logs=logging.CRITICAL,
    )


def _connect(address: Any) -> Any:
    from distributed import Client

    try:
        return Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at '{address}' ({error}). Give one such as tcp://HOST:8786, or local."
        ) from error


def _require_fit(client: Any) -> None:
    # Nested, so that it is sent whole and runs on a worker that lacks this package.
    def versions_there() -> dict[str, str]:
        try:
            from albatross_sim.runner import origins
        except ImportError:
            return {}
        return origins.code_versions()

    try:
        client.wait_for_workers(1, timeout=SECONDS_FOR_A_WORKER)
    except TimeoutError as error:
        address = client.scheduler.address
        raise InputError(f"The cluster has no workers. Start some with: dask worker {address}") from error
    for worker, answer in client.run(versions_there, on_error="return").items():
        if worker in client.nthreads():
            require_same_code(f"The worker {worker}", answer if isinstance(answer, dict) else {}, code_versions())


@contextmanager
def workers_for(
    cluster: ClusterChoice, count: int | None, progress: Progress, *, sends_files_back: bool = False
) -> Iterator[Workers]:
    """`count` is that of the threads, or of a local cluster's processes. A caller's client is left open."""
    if count is not None and count < 1:
        raise InputError("The number of workers must be 1 or more.")
    if cluster is None:
        yield count
        return
    if find_spec("distributed") is None:
        raise InputError("A cluster needs Dask, the `cluster` extra. Run: pip install distributed")
    if count is not None and cluster != "local":
        raise InputError("A cluster has its own workers. Leave out --workers, or use --cluster local.")
    progress("Starting the cluster" if cluster == "local" else "Joining the cluster")
    with ExitStack() as stack:
        client: Any = cluster
        if cluster == "local":
            client = stack.enter_context(_local_cluster(count or available_cores()))
        if isinstance(cluster, str):
            client = _connect(client)
            stack.callback(client.close)
        _require_fit(client)
        yield Cluster(client, sends_files_back=sends_files_back)
