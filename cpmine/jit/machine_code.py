"""The machine code of each kernel: from the cache if it is there, or else from the compiler."""

import ctypes
import hashlib
import logging
import os
import struct
import threading
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

lazy from llvmlite import binding

from cpmine.caches import cache_folder, store
from cpmine.stopwatch import Stopwatch
lazy from cpmine.jit.compiler import compile_kernel

_NUMBA_SETTINGS = ("BOUNDSCHECK", "CPU_NAME", "CPU_FEATURES", "OPT")
_log = logging.getLogger("cpmine")
_lock = threading.Lock()


class Entry(NamedTuple):
    function: Any
    returns: struct.Struct
    engine: Any
    """Owns the memory that the function is in."""


_entries: dict[tuple[Any, ...], Entry] = {}


def entry_of(function: Callable[..., Any], kinds: tuple[Any, ...]) -> Entry:
    if (key := (function, kinds)) not in _entries:
        with _lock:
            started = time.perf_counter()
            try:
                _entries[key] = _entries.get(key) or _linked(*_code_of(function, kinds))
            finally:
                Stopwatch.kernel_seconds += time.perf_counter() - started
    return _entries[key]


def _code_of(function: Callable[..., Any], kinds: tuple[Any, ...]) -> list[bytes]:
    """Its symbol, the format of what it returns, and an object file."""
    folder, name = _cache_folder(), f"{function.__module__}.{function.__name__}"
    path = folder and folder / f"{name}-{_digest(kinds)}"
    with suppress(OSError, zlib.error):
        if path:
            return zlib.decompress(path.read_bytes()).split(b"\n", 2)
    _announce_compilation()
    parts = compile_kernel(function, kinds)
    if path:
        store(path, zlib.compress(b"\n".join(parts)))
    return parts


def _linked(symbol: bytes, returns: bytes, object_file: bytes) -> Entry:
    llvm = _llvm()
    machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(jit=True)
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
    engine.add_object_file(llvm.ObjectFileRef.from_data(object_file))
    engine.finalize_object()
    function = ctypes.CFUNCTYPE(ctypes.c_int32)(engine.get_function_address(symbol.decode()))
    return Entry(function, struct.Struct(returns), engine)


@cache
def _llvm() -> Any:
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    return binding


def _digest(value: Any) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]


@cache
def source_digest(only_kernels: bool = False) -> str:
    digest = hashlib.sha256()
    for path in sorted(Path(__file__).parents[1].rglob("*.py")):
        source = path.read_bytes()
        if not only_kernels or path.parent.name == "jit" or b"from cpmine.jit" in source:
            digest.update(source)
    return digest.hexdigest()


@cache
def _cache_folder() -> Path | None:
    """Named by all that the code depends on: the sources, the compiler and the processor."""
    numba, llvm = find_spec("numba"), _llvm()
    assert numba and numba.origin
    version = Path(numba.origin).with_name("_version.py").read_bytes()
    settings = [os.environ.get(f"NUMBA_{name}") for name in _NUMBA_SETTINGS]
    processor = llvm.get_process_triple(), llvm.get_host_cpu_features().flatten()
    return cache_folder(_digest((source_digest(only_kernels=True), version, settings, processor)))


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
