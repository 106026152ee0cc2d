"""Machine operations that Numba does not offer."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types


def _type_popcount(context: Any, word: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, signature, values: builder.ctpop(
        *values
    )


def _type_lowest_bit(context: Any, word: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], ir.IntType(1)(1))

    return types.int64(types.int64), lower


def _type_call_back(context: Any, address: Any, question: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        function = ir.FunctionType(ir.DoubleType(), [ir.IntType(64)])
        return builder.call(builder.inttoptr(values[0], function.as_pointer()), [values[1]])

    return types.float64(types.int64, types.int64), lower


popcount: Callable[[int], int] = extending.intrinsic(_type_popcount)
lowest_bit: Callable[[int], int] = extending.intrinsic(_type_lowest_bit)
"""The position of the lowest bit of a word that is not 0."""
call_back: Callable[[int, int], float] = extending.intrinsic(_type_call_back)
"""Call the C function `double f(int64_t)` at an address."""

HASH_FACTOR = 0x2545F4914F6CDD1D
"""Multiplying by it spreads a word's bits."""
