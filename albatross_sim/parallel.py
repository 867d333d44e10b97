"""Using all the cores."""

import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any, TypeVar

from albatross_sim.progress import Progress

T = TypeVar("T")

THREAD_NAME = "albatross-chunks"
# After Ctrl-C: long enough for a chunk, though not for compiling.
SECONDS_TO_FINISH = 2
SECONDS_BETWEEN_LOOKS = 0.2


def available_cores() -> int:
    """Within a container's quota too."""
    from joblib import cpu_count

    return cpu_count()


def _result(future: Future[T]) -> T:
    # A signal that comes just as an endless wait begins would go unheard until its end.
    while wait([future], SECONDS_BETWEEN_LOOKS).not_done:
        pass
    return future.result()


def in_threads(work: Callable[[Any], T], chunks: Iterable[Any], workers: int) -> Generator[T, None, None]:
    """Results in order, with only a few chunks under way, so that an error or Ctrl-C stops it soon."""
    pool, under_way = ThreadPoolExecutor(workers, THREAD_NAME), deque[Future[T]]()
    patience = None
    try:
        for chunk in chunks:
            under_way.append(pool.submit(work, chunk))
            if len(under_way) > workers:
                yield _result(under_way[0])
                under_way.popleft()
        for future in under_way:
            yield _result(future)
    except (KeyboardInterrupt, GeneratorExit) as stop:
        # Ctrl-C may as well reach the caller, who then closes this generator.
        if isinstance(stop, KeyboardInterrupt) or isinstance(stop.__context__, KeyboardInterrupt):
            patience = SECONDS_TO_FINISH
        raise
    finally:
        started = [future for future in under_way if not future.cancel()]
        pool.shutdown(wait=not wait(started, patience).not_done)


def has_busy_threads() -> bool:
    """Whether Ctrl-C left a thread at work. Python would wait for it before exiting."""
    return any(thread.name.startswith(THREAD_NAME) for thread in threading.enumerate())


def in_processes(
    work: Callable[..., T], jobs: Sequence[tuple[Any, ...]], workers: int, task: str, progress: Progress
) -> list[T]:
    """`work(*job)` for each job, for work that holds Python's lock. One worker needs no process."""
    from joblib import Parallel, delayed

    results = {}
    progress(task, 0, len(jobs))
    calls = (delayed(_numbered)(number, work, job) for number, job in enumerate(jobs))
    # Arrays that arrive as read-only maps would have every kernel compiled a second time.
    for number, result in Parallel(workers, return_as="generator_unordered", max_nbytes=None, batch_size=1)(calls):
        results[number] = result
        progress(task, len(results), len(jobs))
    return [results[number] for number in range(len(jobs))]


def _numbered(number: int, work: Callable[..., T], job: tuple[Any, ...]) -> tuple[int, T]:
    return number, work(*job)
