"""Numba decorators."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.extending import register_jitable

from albatross_sim.compiled.cache import KernelCache

F = TypeVar("F", bound=Callable[..., Any])


def _compiled(compiler: Callable[..., Any], function: F, **options: Any) -> F:
    # The cache's key covers these, for a kernel and for all that it calls.
    vars(function)["jit_options"] = options
    return cast(F, compiler(**options)(function))


def _cached(function: F, **options: bool) -> F:
    dispatcher: Any = _compiled(numba.njit, function, nogil=True, error_model="numpy", **options)
    dispatcher._cache = KernelCache(function)
    return cast(F, dispatcher)


def _jitable(function: F, **options: Any) -> F:
    return _compiled(register_jitable, function, _nrt=False, error_model="numpy", no_cfunc_wrapper=True, **options)


def is_cached(kernel: Any) -> bool:
    return kernel._cache.is_filled()


def kernel(function: F) -> F:
    """Compiled code that Python calls. It cannot allocate, which spares it all reference counting."""
    return _cached(function, _nrt=False)


def allocating_kernel(function: F) -> F:
    """Compiled code that Python calls and that may create arrays."""
    return _cached(function)


def helper(function: F) -> F:
    """Compiled into the kernels that call it, and plain Python elsewhere. It cannot allocate."""
    return _jitable(function)


def pasted(function: F) -> F:
    """A helper that the compiler always copies into its callers, so that their loops can be vectorised."""
    return _jitable(function, forceinline=True)


def vectorised(function: F) -> F:
    """A helper whose sums may be taken in any order, which lets the compiler take eight terms at once."""
    return _jitable(function, fastmath={"reassoc", "nsz"})


def inlined(function: F) -> F:
    """A helper that is pasted into its callers, as one that returns a tuple of records must be."""
    return _compiled(numba.njit, function, inline="always")
