"""Compiling a kernel with Numba, to an object file that needs no Numba to run."""

import inspect
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba import extending, types

from cpmine.jit.lowering import BufferType
from cpmine.jit.marks import MARKS, Mark

# Reference counting makes calls that pass arrays ten times slower.
_OPTIONS = {
    "_nrt": False,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "no_cpython_wrapper": True,
}
_SCALARS = {bool: types.boolean, int: types.int64, float: types.float64}
_FORMATS = {types.none: "", types.boolean: "?", types.int64: "q", types.float64: "d"}


def compile_kernel(function: Callable[..., Any], kinds: tuple[Any, ...]) -> list[bytes]:
    """Its symbol, the `struct` format of what it returns, and the object file."""
    while MARKS:
        _register(MARKS.pop())
    dispatcher, signature = numba.njit(**_OPTIONS)(function), tuple(map(_type_of, kinds))
    dispatcher.compile(signature)
    compiled = dispatcher.overloads[signature]
    assert not compiled.library.has_dynamic_globals
    returned = compiled.signature.return_type
    parts = returned if isinstance(returned, types.BaseTuple) else [returned]
    returns = "".join(_FORMATS[types.unliteral(each)] for each in parts)
    _, _, (object_file, _) = compiled.library.serialize_using_object_code()
    return [compiled.fndesc.llvm_func_name.encode(), returns.encode(), object_file]


def _type_of(kind: Any) -> Any:
    if isinstance(kind, np.dtype):
        return BufferType(numba.from_dtype(kind))
    if isinstance(kind, tuple):
        return types.BaseTuple.from_types(list(map(_type_of, kind[1:])), kind[0])
    return _SCALARS[kind]


def _register(mark: Mark) -> None:
    function, options = mark.function, _OPTIONS | mark.options
    if mark.hook is None:
        # With these attributes, Numba takes the plain function for its compiled form.
        function.dispatcher = dispatcher = numba.njit(**options)(function)
        function._numba_type_ = types.Dispatcher(dispatcher)
        function.targetoptions, function.py_func = dispatcher.targetoptions, function
        return

    def choose(*arguments: Any) -> Any:
        return function if arguments[0].instance_class is mark.owner else None

    choose.__signature__ = inspect.signature(function)  # type: ignore[attr-defined]
    extending.overload(mark.hook, jit_options=options, strict=False)(choose)
