"""Compiling the scheduler so that no index counts from the end.

Numba asks of every signed index whether it is negative, which takes a seventh of the scheduler's time. Here indices
are unsigned, so that a negative one is out of bounds. With `NUMBA_BOUNDSCHECK=1`, it raises an error.
"""

import operator
from typing import Any

from numba.core import types
from numba.core.cpu import CPUContext


def _unsigned(index: Any) -> Any:
    if isinstance(index, types.BaseTuple):
        return types.BaseTuple.from_types([_unsigned(each) for each in index])
    return types.uintp if isinstance(index, types.Integer) else index


class UnsignedIndices(CPUContext):
    def get_function(self, function: Any, signature: Any, _firstcall: bool = True) -> Any:
        plain = getattr(function, "typing_key", function)
        if plain not in (operator.getitem, operator.setitem) or not isinstance(signature.args[0], types.Array):
            return super().get_function(function, signature, _firstcall)
        array, index, *value = signature.args
        lowered = super().get_function(plain, signature.replace(args=(array, _unsigned(index), *value)), _firstcall)
        return lambda builder, values, loc=None: lowered(
            builder, (values[0], self.cast(builder, values[1], index, _unsigned(index)), *values[2:])
        )
