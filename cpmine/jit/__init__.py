"""The decorators that mark kernels.

Kernels allocate nothing: Python hands them flat arrays, alone or in named tuples. Only a run that
has to compile one imports Numba, which takes longer than most searches.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any, cast

import numpy as np

from cpmine.jit.calls import Call
from cpmine.jit.marks import MARKS, Mark

Array = Any
Record = Any

# A function is compiled anew for each integer width and each literal that it is called with.
int64 = cast(Callable[[Any], int], np.int64)
boolean = cast(Callable[[Any], bool], np.bool_)


def record(**fields: Any) -> np.dtype[Any]:
    """The element type of an array whose fields kernels read by name."""
    return np.dtype(list(fields.items()), align=True)


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that Python calls. It is cached on disk and releases the GIL."""

    @wraps(function)
    def call(*arguments: Any) -> Any:
        return Call(function, arguments)()

    return cast(Function, call)


def with_arguments(function: Callable[..., Any], *fixed: Any) -> Callable[..., Any]:
    """A kernel with its first arguments given, for very many calls that all have the same types.

    Working out the types takes a hundred times as long as a short kernel does.
    """
    return Call(cast(Any, function).__wrapped__, fixed)


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function into each kernel that calls it. Python can still call it as it is."""
    MARKS.append(Mark(function, {"forceinline": True}))
    return function


def spliced[Function: Callable[..., Any]](function: Function) -> Function:
    """Paste a function into its callers uncompiled, which saves a pass over its large callees."""
    MARKS.append(Mark(function, {"inline": "always"}))
    return function


def subroutine[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that kernels call, and that is too large to copy into each."""
    MARKS.append(Mark(function, {}))
    return function


def implements[Function: Callable[..., Any]](
    hook: Callable[..., Any], owner: type
) -> Callable[[Function], Function]:
    """Make a function the body of `hook` in kernels whose first argument is an `owner` tuple.

    A kernel that calls hooks is compiled once for each owner, with no cost at run time.
    """

    def register(function: Function) -> Function:
        MARKS.append(Mark(function, {"forceinline": True}, hook, owner))
        return function

    return register
