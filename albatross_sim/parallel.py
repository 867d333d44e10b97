"""Using all the cores."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from albatross_sim.progress import Progress

T = TypeVar("T")


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_threads(work: Callable[[Any], T], chunks: Iterable[Any], workers: int) -> Iterator[T]:
    """Results in order, with only a few chunks under way, so that an error or Ctrl-C stops it soon."""
    with ThreadPoolExecutor(workers) as pool:
        under_way: deque[Future[T]] = deque()
        for chunk in chunks:
            under_way.append(pool.submit(work, chunk))
            if len(under_way) > workers:
                yield under_way.popleft().result()
        for future in under_way:
            yield future.result()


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
