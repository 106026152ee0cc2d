"""The decorators that compile kernels, and the cache that keeps them.

Kernels allocate nothing: Python hands them flat arrays, alone or in named tuples.
"""

import hashlib
import inspect
import logging
import time
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba import extending
from numba.core import caching, event

from cpmine.caches import cache_folder
from cpmine.jit.buffers import as_buffers
from cpmine.jit.buffers import copy_items as copy_items
from cpmine.stopwatch import Stopwatch

Array = Any
Record = Any
Function = TypeVar("Function", bound=Callable[..., Any])

# A function is compiled anew for each integer width and each literal that it is called with.
int64 = cast(Callable[[Any], int], np.int64)
boolean = cast(Callable[[Any], bool], np.bool_)

# Reference counting makes calls that pass arrays ten times slower.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_log = logging.getLogger("cpmine")


def record(**fields: Any) -> np.dtype[Any]:
    """The element type of an array whose fields kernels read by name."""
    return np.dtype(list(fields.items()), align=True)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It is cached on disk and releases the GIL."""
    folder = _cache_folder()
    # Numba reads this setting as it decorates, so the caller's own functions are not affected.
    users_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    try:
        compiled = numba.njit(nogil=True, **_OPTIONS)(function)
        if folder is not None:
            compiled._cache = _QuickCache(function)
    finally:
        numba.config.CACHE_DIR = users_folder

    compile_or_load = compiled._compile_for_args

    def timed(*arguments: Any) -> Any:
        started = time.perf_counter()
        try:
            return compile_or_load(*arguments)
        finally:
            Stopwatch.kernel_seconds += time.perf_counter() - started

    compiled._compile_for_args = timed

    @wraps(function)
    def call(*arguments: Any) -> Any:
        return compiled(*map(as_buffers, arguments))

    call.compiled = compiled  # type: ignore[attr-defined]
    return cast(Function, call)


def with_arguments(function: Callable[..., Any], *fixed: Any) -> Callable[..., Any]:
    """A kernel with its first arguments given, for very many calls that all have the same types.

    Working out the types takes a hundred times as long as a short kernel does.
    """
    marked, entry = tuple(map(as_buffers, fixed)), None

    def call(*others: Any) -> Any:
        nonlocal entry
        arguments = *marked, *map(as_buffers, others)
        entry = entry or cast(Any, function).compiled._compile_for_args(*arguments)
        return entry(*arguments)

    return call


class _QuickCache(caching.FunctionCache):  # type: ignore[misc]
    """Loads a kernel without first loading the compiler, which takes longer than most searches."""

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, target_context)


def inlined(function: Function) -> Function:
    """Compile a function that only kernels call, into each of its callers."""
    compiled = numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function)
    return cast(Function, compiled)


def spliced(function: Function) -> Function:
    """Paste a function into its callers uncompiled, which saves a pass over its large callees."""
    return cast(Function, numba.njit(inline="always", **_OPTIONS)(function))


def subroutine(function: Function) -> Function:
    """Compile a function that only kernels call, and that is too large to copy into each."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function))


def implements(hook: Callable[..., Any], owner: type) -> Callable[[Function], Function]:
    """Make a function the body of `hook` in kernels whose first argument is an `owner` tuple.

    A kernel that calls hooks is compiled once for each owner, with no cost at run time.
    """

    def register(function: Function) -> Function:
        def choose(*arguments: Any) -> Function | None:
            return function if arguments[0].instance_class is owner else None

        choose.__signature__ = inspect.signature(function)  # type: ignore[attr-defined]
        options = {**_OPTIONS, "no_cpython_wrapper": True, "forceinline": True}
        extending.overload(hook, jit_options=options, strict=False)(choose)
        return function

    return register


@cache
def source_digest() -> str:
    """Of all the files with kernels."""
    digest = hashlib.sha256()
    for path in sorted(Path(__file__).parents[1].rglob("*.py")):
        source = path.read_bytes()
        if path.parent.name == "jit" or b"from cpmine.jit" in source:
            digest.update(source)
    return digest.hexdigest()


@cache
def _cache_folder() -> Path | None:
    """A folder named by all kernel sources: Numba misses a change in a callee's file."""
    key = f"{numba.__version__} {numba.config.BOUNDSCHECK} {source_digest()}"
    return cache_folder(hashlib.sha256(key.encode()).hexdigest()[:16])


@cache
def _announce_compilation() -> None:
    if _cache_folder() is None:
        _log.warning(
            "Compiling the kernels. No cache folder is writable, so every run will do this; "
            "set CPMINE_CACHE to a folder that is."
        )
    else:
        _log.warning(
            "Compiling the kernels for this kind of data, once. It takes up to half a minute."
        )


def has_compiled() -> bool:
    """Whether this process had to compile a kernel that later ones will find in the cache."""
    return _announce_compilation.cache_info().currsize > 0 and _cache_folder() is not None


class _CompilationListener(event.Listener):  # type: ignore[misc]
    def on_start(self, started: Any) -> None:
        if started.data["dispatcher"].py_func.__module__.startswith("cpmine."):
            _announce_compilation()

    def on_end(self, ended: Any) -> None:
        """Only the start is worth a message."""


event.register("numba:compile", _CompilationListener())
