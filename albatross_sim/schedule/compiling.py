"""Telling the user about the wait on a first run."""

from albatross_sim.jit import cache_folder
from albatross_sim.progress import Progress


def announce_compilation(progress: Progress) -> None:
    if not any(cache_folder("schedule").rglob("kernels.advance*.nbi")):
        progress("Compiling, the first time only (under a minute)")
