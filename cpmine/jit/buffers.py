"""How kernels see an array: a pointer and a length, with no negative indices.

A Numba array has seven fields and tests the sign of every index. Kernels pass dozens of arrays
around, so the plain type is slower to run and much slower to compile.
"""

import operator
from collections.abc import Callable
from functools import cache
from typing import Any

import numba
import numpy as np
from numba import extending, types
from numba.core import cgutils


class Buffer(np.ndarray[Any, Any]):
    """A flat, contiguous array on its way into a kernel."""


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


def as_buffers(value: Any) -> Any:
    """Mark every array in an argument, which may be a named tuple of them."""
    if isinstance(value, np.ndarray):
        if value.ndim != 1 or not value.flags.c_contiguous:
            raise ValueError("kernels take flat, contiguous arrays")
        return value.view(Buffer)
    if isinstance(value, tuple):
        return type(value)(*map(as_buffers, value))
    return value


@cache
def _type_of(dtype: np.dtype[Any]) -> BufferType:
    return BufferType(numba.from_dtype(dtype))


def _unbox(buffer: BufferType, python_object: Any, unboxer: Any) -> Any:
    context, builder = unboxer.context, unboxer.builder
    array_type = types.Array(buffer.dtype, 1, "C")
    array = context.make_array(array_type)(context, builder)
    target = builder.bitcast(array._getpointer(), cgutils.voidptr_t)
    failed = unboxer.pyapi.numba_array_adaptor(python_object, target)
    native = context.make_helper(builder, buffer)
    native.data, native.length = array.data, array.nitems
    return extending.NativeValue(native._getvalue(), cgutils.is_not_null(builder, failed))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    index = context.cast(builder, arguments[1], signature.args[1], types.intp)
    if numba.config.BOUNDSCHECK:
        outside = builder.icmp_unsigned(">=", index, builder.extract_value(arguments[0], 1))
        with cgutils.if_unlikely(builder, outside):
            context.call_conv.return_user_exc(builder, IndexError, ("index out of bounds",))
    return builder.gep(builder.extract_value(arguments[0], 0), [index], inbounds=True)


def _load(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    address = _address(context, builder, signature, arguments)
    return context.unpack_value(builder, signature.args[0].dtype, address)


def _store(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    dtype = signature.args[0].dtype
    value = context.cast(builder, arguments[2], signature.args[2], dtype)
    context.pack_value(builder, dtype, value, _address(context, builder, signature, arguments))
    return context.get_dummy_value()


def _length(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.extract_value(arguments[0], 1)


def _define(operation: Any, typer: Callable[..., Any], lower: Any, *others: Any) -> None:
    extending.type_callable(operation)(lambda context: typer)
    extending.lower_builtin(operation, BufferType, *others)(lower)


def _indexes(buffer: Any, index: Any) -> bool:
    return isinstance(buffer, BufferType) and isinstance(index, types.Integer)


extending.register_model(BufferType)(BufferModel)
extending.typeof_impl.register(Buffer)(lambda array, context: _type_of(array.dtype))
extending.unbox(BufferType)(_unbox)
_define(len, lambda buffer: types.intp if isinstance(buffer, BufferType) else None, _length)
_define(
    operator.getitem,
    lambda buffer, index: buffer.dtype if _indexes(buffer, index) else None,
    _load,
    types.Integer,
)
_define(
    operator.setitem,
    lambda buffer, index, value: types.none if _indexes(buffer, index) else None,
    _store,
    types.Integer,
    types.Any,
)


def _copy(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    target, source = (
        _address(context, builder, types.none(*signature.args[at : at + 2]), arguments[at:])
        for at in (0, 2)
    )
    count = context.cast(builder, arguments[4], signature.args[4], types.intp)
    width = context.get_abi_sizeof(context.get_data_type(signature.args[0].dtype))
    cgutils.raw_memcpy(builder, target, source, count, width)
    return context.get_dummy_value()


def _type_copy(context: Any, target: Any, at: Any, source: Any, start: Any, count: Any) -> Any:
    return types.none(target, at, source, start, count), _copy


copy_items = extending.intrinsic(_type_copy)
"""In a kernel, `target[at:at + count] = source[start:start + count]`, with no overlap."""
