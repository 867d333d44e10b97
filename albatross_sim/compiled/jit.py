"""Numba decorators."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

import numba
from numba.core import types
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin

from albatross_sim.compiled.cache import KernelCache
from albatross_sim.compiled.libraries import KernelCompiler, compile_helper

F = TypeVar("F", bound=Callable[..., Any])


def _compiled(compiler: Callable[..., Any], function: F, **options: Any) -> F:
    # The cache's key covers these, for a kernel and for all that it calls.
    vars(function)["jit_options"] = options
    return cast(F, compiler(**options)(function))


def _cached(function: F, **options: bool) -> F:
    dispatcher: Any = _compiled(
        numba.njit, function, nogil=True, error_model="numpy", pipeline_class=KernelCompiler, **options
    )
    dispatcher._cache = KernelCache(function)
    return cast(F, dispatcher)


def _widened(kind: Any) -> Any:
    """Records have fields of several widths, and a helper would be compiled again for each mixture of them."""
    kind = types.unliteral(kind)
    return types.int64 if isinstance(kind, types.Integer) and kind.signed else kind


def _jitable(function: F, *, forceinline: bool = False) -> F:
    """Numba's `register_jitable` would also compile it again for each kind of caller."""
    options = {
        "nopython": True,
        "_nrt": False,
        "error_model": "numpy",
        "forceinline": forceinline,
    }
    vars(function)["jit_options"] = options | {"compiler": compile_helper}
    compiled_for = cache(lambda kinds: compile_helper(function, kinds, options))

    class Typing(AbstractTemplate):
        key = staticmethod(function)

        def generic(self, arguments: tuple[Any, ...], keywords: Any) -> Any:
            return compiled_for(tuple(map(_widened, arguments))).signature

    @lower_builtin(function, types.VarArg(types.Any))
    def call(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        compiled = compiled_for(signature.args)
        context.add_linking_libs([compiled.library])
        return context.call_internal(builder, compiled.fndesc, signature, values)

    infer_global(function, types.Function(Typing))
    return function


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


def inlined(function: F) -> F:
    """A helper that is pasted into its callers, as one that returns a tuple of records must be."""
    return _compiled(numba.njit, function, inline="always")
