"""Numba decorators, and the disk cache that they share."""

import hashlib
import os
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.extending import register_jitable
from platformdirs import user_cache_path

F = TypeVar("F", bound=Callable[..., Any])

PACKAGE = Path(__file__).parent


@cache
def cache_folder(subpackage: str) -> Path:
    """Where the kernels of a subpackage are cached, named for the sources that they are built from.

    Numba only notices edits to a kernel's own file, so it would keep running stale helpers.
    """
    digest = hashlib.sha256(f"{numba.__version__} {sys.version} {PACKAGE}".encode())
    for source in sorted(PACKAGE.rglob("*.py")):
        text = source.read_bytes()
        is_shared = source.parent == PACKAGE or source.stem == "flat_tree"
        is_compiled = source.stem in ("vocabulary", "state", "ids", "references") or b"albatross_sim.jit" in text
        if is_compiled and (is_shared or source.is_relative_to(PACKAGE / subpackage)):
            digest.update(text + str(source.stat().st_mtime).encode())
    root = os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("albatross-sim")
    return Path(root) / f"{subpackage}-{digest.hexdigest()[:16]}"


def _cached(function: F, **options: bool) -> F:
    users_folder = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(cache_folder(function.__module__.split(".")[1]))
    try:
        return cast(F, numba.njit(cache=True, nogil=True, error_model="numpy", **options)(function))
    finally:
        numba.config.CACHE_DIR = users_folder


def kernel(function: F) -> F:
    """Compiled code that Python calls. It cannot allocate, which spares it all reference counting."""
    return _cached(function, _nrt=False)


def allocating_kernel(function: F) -> F:
    """Compiled code that Python calls and that may create arrays."""
    return _cached(function)


def helper(function: F) -> F:
    """Compiled into the kernels that call it, and plain Python elsewhere. It cannot allocate."""
    return cast(F, register_jitable(_nrt=False, error_model="numpy", no_cfunc_wrapper=True)(function))


def pasted(function: F) -> F:
    """A helper that the compiler always copies into its callers, so that their loops can be vectorised."""
    options = {"forceinline": True, "no_cfunc_wrapper": True}
    return cast(F, register_jitable(_nrt=False, error_model="numpy", **options)(function))


def vectorised(function: F) -> F:
    """A helper whose sums may be taken in any order, which lets the compiler take eight terms at once."""
    options = {"fastmath": {"reassoc", "nsz"}, "no_cfunc_wrapper": True}
    return cast(F, register_jitable(_nrt=False, error_model="numpy", **options)(function))


def inlined(function: F) -> F:
    """A helper that is pasted into its callers, as one that returns a tuple of records must be."""
    return cast(F, numba.njit(inline="always")(function))
