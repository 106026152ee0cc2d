"""A Python function that a kernel can call."""

import ctypes
import math
from collections.abc import Callable
from typing import Any
from weakref import WeakMethod

_SIGNATURE = ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_int64)


class Questions:
    """An exception cannot pass through the kernel, so it halts that and waits here."""

    def __init__(self, answer: Callable[[int], float], halt: Callable[[], None]) -> None:
        """Both are methods of the worker, whose arrays would outlive it in a reference cycle."""
        self._answer: Any = WeakMethod(answer)
        self._halt: Any = WeakMethod(halt)
        self._function = _SIGNATURE(self._ask)
        self._failure: BaseException | None = None
        self.address = ctypes.cast(self._function, ctypes.c_void_p).value

    def raise_failure(self) -> None:
        if self._failure:
            raise self._failure

    def _ask(self, question: int) -> float:
        try:
            return math.nan if self._failure else self._answer()(question)
        except BaseException as failure:
            self._failure = failure
            self._halt()()
            return math.nan
