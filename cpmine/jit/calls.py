"""Calling a compiled kernel. Numba passes a tuple as its parts, and an array as its two words."""

import ctypes
from collections.abc import Callable
from typing import Any

import numpy as np

from cpmine.jit.machine_code import Entry, entry_of

_SCALARS: tuple[tuple[Any, type, Any], ...] = (
    (bool | np.bool_, bool, ctypes.c_bool),
    (int | np.integer, int, ctypes.c_int64),
    (float, float, ctypes.c_double),
)


class Call:
    """A kernel with its first arguments. One thread at a time may call it."""

    def __init__(self, function: Callable[..., Any], fixed: tuple[Any, ...]) -> None:
        self._function, self._fixed, self._words = function, fixed, list[Any]()
        self._kinds = tuple(_flatten(each, self._words) for each in fixed)
        self._entry: Entry | None = None
        self._result, self._exception = (ctypes.c_int64 * 8)(), (ctypes.c_void_p * 1)()

    def __call__(self, *others: Any) -> Any:
        words: list[Any] = []
        kinds = [_flatten(each, words) for each in others]
        self._entry = self._entry or entry_of(self._function, (*self._kinds, *kinds))
        # A kernel that returns nothing has the status -2.
        if self._entry.function(self._result, self._exception, *self._words, *words) not in (0, -2):
            raise IndexError(
                f"the kernel {self._function.__name__} failed, most likely outside an array"
            )
        values = self._entry.returns.unpack_from(self._result)
        return values[0] if len(values) == 1 else values or None


def _flatten(value: Any, words: list[Any]) -> Any:
    """Add the words of a value, and return its kind: a dtype, a type, or a tuple's with theirs."""
    if isinstance(value, np.ndarray):
        if value.ndim != 1 or not value.flags.c_contiguous:
            raise ValueError("kernels take flat, contiguous arrays")
        words += ctypes.c_void_p(value.ctypes.data), ctypes.c_int64(len(value))
        return value.dtype
    if isinstance(value, tuple):
        return type(value), *[_flatten(each, words) for each in value]
    for accepted, kind, as_word in _SCALARS:
        if isinstance(value, accepted):
            words.append(as_word(kind(value)))
            return kind
    raise TypeError(f"kernels take no {type(value).__name__}")
