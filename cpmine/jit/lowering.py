"""What the compiler must be taught: the intrinsics, and arrays as a pointer and a length.

A Numba array has seven fields and tests the sign of every index. Kernels pass dozens of arrays
around, so the plain type is slower to run and much slower to compile.
"""

import operator
from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.core.typing import templates

from cpmine.jit import intrinsics

Lowering = Callable[[Any, Any, Any, Any], Any]


class BufferType(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(name=f"Buffer({dtype})")

    @property
    def mangling_args(self) -> tuple[str, list[Any]]:
        return "Buffer", [self.dtype]


class BufferModel(extending.models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, buffer: BufferType) -> None:
        fields = [("data", types.CPointer(buffer.dtype)), ("length", types.intp)]
        super().__init__(manager, buffer, fields)


extending.register_model(BufferType)(BufferModel)


def _address(builder: Any, buffer: Any, index: Any, *, checked_by: Any = None) -> Any:
    if checked_by and numba.config.BOUNDSCHECK:
        outside = builder.icmp_unsigned(">=", index, builder.extract_value(buffer, 1))
        with cgutils.if_unlikely(builder, outside):
            checked_by.call_conv.return_user_exc(builder, IndexError, ())
    return builder.gep(builder.extract_value(buffer, 0), [index], inbounds=bool(checked_by))


def _length(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.extract_value(arguments[0], 1)


def _load(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    address = _address(builder, *arguments, checked_by=context)
    return context.unpack_value(builder, signature.args[0].dtype, address)


def _store(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    dtype = signature.args[0].dtype
    value = context.cast(builder, arguments[2], signature.args[2], dtype)
    context.pack_value(builder, dtype, value, _address(builder, *arguments[:2], checked_by=context))
    return context.get_dummy_value()


def _copy(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    target, source = (
        _address(builder, *arguments[at : at + 2], checked_by=context) for at in (0, 2)
    )
    width = context.get_abi_sizeof(context.get_data_type(signature.args[0].dtype))
    cgutils.raw_memcpy(builder, target, source, arguments[4], width)
    return context.get_dummy_value()


def _prefetch(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    word, pointer = ir.IntType(32), cgutils.voidptr_t
    kind = ir.FunctionType(ir.VoidType(), [pointer, word, word, word])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    address = builder.bitcast(_address(builder, *arguments), pointer)
    # For reading, into every level of the cache, as data.
    builder.call(function, [address, word(0), word(3), word(1)])
    return context.get_dummy_value()


def _popcount(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.ctpop(*arguments)


def _lowest_bit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.cttz(*arguments, ir.IntType(1)(1))


def _call_back(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    function = ir.FunctionType(ir.DoubleType(), [ir.IntType(64)])
    return builder.call(builder.inttoptr(arguments[0], function.as_pointer()), arguments[1:])


def _define(operation: Any, lower: Lowering, returns: Any, *kinds: type) -> None:
    """With `returns` None, it returns an entry of the buffer. Integers are widened to int64."""

    class Template(templates.AbstractTemplate):  # type: ignore[misc]
        def generic(self, given: Any, keywords: Any) -> Any:
            if len(given) != len(kinds) or not all(map(isinstance, given, kinds, strict=True)):
                return None
            pairs = zip(given, kinds, strict=True)
            widened = (types.int64 if kind is types.Integer else each for each, kind in pairs)
            return templates.signature(returns or given[0].dtype, *widened)

    templates.infer_global(operation)(Template)
    extending.lower_builtin(operation, *kinds)(lower)


_ENTRY = BufferType, types.Integer
_define(len, _length, types.intp, BufferType)
_define(operator.getitem, _load, None, *_ENTRY)
_define(operator.setitem, _store, types.none, *_ENTRY, types.Type)
_define(intrinsics.copy_items, _copy, types.none, *_ENTRY, *_ENTRY, types.Integer)
_define(intrinsics.prefetch, _prefetch, types.none, *_ENTRY)
_define(intrinsics.popcount, _popcount, types.int64, types.Integer)
_define(intrinsics.lowest_bit, _lowest_bit, types.int64, types.Integer)
_define(intrinsics.call_back, _call_back, types.float64, types.Integer, types.Integer)
