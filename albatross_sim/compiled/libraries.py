"""Having LLVM see a kernel and all its helpers at once, and only once.

Numba would optimise each helper together with all that it calls, and turn that into machine code which nothing runs.
Leaving both to the kernel halves the wait.
"""

import hashlib
from collections.abc import Callable
from typing import Any

from llvmlite.binding import Linkage
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, CompileResult, Flags, compile_extra
from numba.core.itanium_mangler import mangle
from numba.core.registry import cpu_target

from albatross_sim.compiled.indexing import UnsignedIndices
from albatross_sim.compiled.references import mark_references
from albatross_sim.garbage import without_garbage_collection

SCHEDULER = "albatross_sim.schedule."


class _HelperLibrary(JITCodeLibrary):
    def add_ir_module(self, module: Any) -> None:
        for function in (function for function in module.functions if function.blocks):
            mark_references(function, self._codegen.target_data)
            if "alwaysinline" not in function.attributes:
                function.attributes.add("inlinehint")
        super().add_ir_module(module)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _KernelLibrary(JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        # LLVM draws no conclusions from the body of a function that another module could replace.
        for function in self._final_module.functions:
            if function.linkage == Linkage.linkonce_odr:
                function.linkage = Linkage.internal
        super()._optimize_final_module()


class KernelCompiler(Compiler):
    def compile_extra(self, function: Callable[..., Any]) -> CompileResult:
        self.state.library = _KernelLibrary(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        with without_garbage_collection():
            return super().compile_extra(function)


def _short_symbol(name: str, kinds: Any, *, abi_tags: Any = (), uid: int | None = None) -> str:
    """Numba would spell out every field of every argument, which is 25 kB a helper and 30 MB in a stored kernel."""
    return mangle(name, (), abi_tags=(*abi_tags, hashlib.sha256(repr(kinds).encode()).hexdigest()[:16]), uid=uid)


def compile_helper(function: Callable[..., Any], kinds: tuple[Any, ...], options: dict[str, Any]) -> CompileResult:
    flags, target = Flags(), cpu_target.target_context.subtarget(mangler=_short_symbol)
    if function.__module__.startswith(SCHEDULER):
        target.__class__ = UnsignedIndices
    cpu_target.options.parse_as_flags(flags, options | {"no_cpython_wrapper": True, "no_cfunc_wrapper": True})
    flags.no_compile = True
    library = _HelperLibrary(target.codegen(), function.__qualname__)
    return compile_extra(cpu_target.typing_context, target, function, kinds, None, flags, {}, library)
