"""The disk cache of compiled code, keyed by everything that the code is compiled from.

Numba's own cache only notices edits to a kernel's own file, so it would keep running stale helpers and constants.
"""

import hashlib
import inspect
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.core.caching import IndexDataCacheFile, NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys

from albatross_sim.caches import cache_root

_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")


def cache_folder() -> Path:
    return cache_root("NUMBA_CACHE_DIR") / "kernels"


def _digest(*facts: Any) -> str:
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:20]


def _names(code: CodeType) -> list[str]:
    inner = [name for each in code.co_consts if isinstance(each, CodeType) for name in _names(each)]
    return [*code.co_names, *inner]


def _members(owner: type | ModuleType) -> dict[str, Any]:
    """Without what Python notes there for itself, such as the path of the file."""
    return {name: each for name, each in vars(owner).items() if not name.startswith("__") or inspect.isfunction(each)}


class _Reach:
    """Follows the names in a function to the code and values that they stand for, as the compiler will.

    It reads what is loaded and not the sources, which may have been edited since.
    """

    def __init__(self, package: str) -> None:
        self.prefix = f"{package}."
        self.seen: set[Any] = set()

    def _is_new(self, module: str, thing: Any) -> bool:
        is_new = f"{module}.".startswith(self.prefix) and thing not in self.seen
        self.seen.add(thing)
        return is_new

    def _named(self, namespace: dict[str, Any], names: tuple[str, ...]) -> Iterator[Any]:
        for name in names:
            if name in namespace:
                yield name
                yield from self.facts(value := namespace[name])
                if isinstance(value, ModuleType) and self._is_new(value.__name__, (value, names)):
                    yield from self._named(vars(value), names)

    def _function(self, function: FunctionType) -> Iterator[Any]:
        cells = [cell.cell_contents for cell in function.__closure__ or ()]
        yield from self.facts((function.__code__, function.__defaults__, function.__kwdefaults__, cells))
        yield from self._named(function.__globals__, tuple(dict.fromkeys(_names(function.__code__))))
        # With no options, it extends the compiler, and so may all that its module registers there.
        yield from self.facts(getattr(function, "jit_options", None) or _members(sys.modules[function.__module__]))

    def facts(self, value: Any) -> Iterator[Any]:
        if callable(value):
            value = inspect.unwrap(value)
        if isinstance(value, FunctionType | type):
            yield value.__module__, value.__qualname__
            if self._is_new(value.__module__, value):
                yield from self.facts(_members(value)) if isinstance(value, type) else self._function(value)
        elif isinstance(value, ModuleType):
            yield value.__name__
        elif isinstance(value, CodeType):
            yield value.co_code, value.co_exceptiontable, value.co_names, value.co_varnames
            yield from self.facts(value.co_consts)
        elif isinstance(value, np.ndarray | np.generic):
            yield value.dtype, value.shape, value.tobytes()
        elif isinstance(value, dict):
            yield from self.facts(list(value.items()))
        elif isinstance(value, set | frozenset):
            yield sorted(map(repr, value))
        elif isinstance(value, tuple | list):
            yield len(value), getattr(value, "_fields", None)
            for each in value:
                yield from self.facts(each)
        else:
            yield value if isinstance(value, str | int | float) else _ADDRESS.sub("", repr(value))


def _layout(kind: Any) -> Any:
    """Numba's name for a named tuple leaves out the names of its fields."""
    if isinstance(kind, numba.types.BaseTuple):
        return repr(getattr(kind, "instance_class", None)), getattr(kind, "fields", None), [*map(_layout, kind)]
    return str(kind)


class KernelCache(NullCache):
    """One kernel's compiled forms. A folder that cannot be read or written only costs time."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function

    @cached_property
    def _stem(self) -> str:
        """Worked out at the first call, when all the names in the kernel are defined."""
        compiler = sys.version, numba.__version__, np.__version__, numba.config.BOUNDSCHECK
        facts = _Reach(self.function.__module__.partition(".")[0]).facts(self.function)
        return f"{self.function.__name__}-{_digest(compiler, *facts)}"

    def is_filled(self) -> bool:
        with suppress(OSError):
            return any(cache_folder().glob(f"{self._stem}-*.nbc"))
        return False

    def _file(self, signature: Any, codegen: Any) -> IndexDataCacheFile:
        name = f"{self._stem}-{_digest(codegen.magic_tuple(), *map(_layout, signature))}"
        return IndexDataCacheFile(str(cache_folder()), name, source_stamp=None)

    def load_overload(self, signature: Any, context: Any) -> CompileResult | None:
        # All that stored code needs. Numba's own cache loads the whole compiler, which takes a third of a second.
        rtsys.initialize(context)
        with suppress(OSError):
            if stored := self._file(signature, context.codegen()).load(signature):
                return CompileResult._rebuild(context, *stored)
        return None

    def save_overload(self, signature: Any, compiled: CompileResult) -> None:
        # Such code holds addresses that mean nothing in another process.
        if compiled.library.has_dynamic_globals:
            return
        with suppress(OSError):
            cache_folder().mkdir(parents=True, exist_ok=True)
            self._file(signature, compiled.codegen).save(signature, compiled._reduce())
