"""How much memory a run may use, and whether it is about to use more."""

import math
import re
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil

from cpmine.errors import CpmineError

_UNITS = {"k": 2**10, "m": 2**20, "g": 2**30, "t": 2**40}
_SECONDS_BETWEEN_LOOKS = 0.02
_SHARE_TO_LEAVE = 0.1


def parse_size(size: int | str) -> int:
    """Bytes, or text with a unit."""
    if isinstance(size, int) and size >= _UNITS["m"]:
        return size
    if match := re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?([kmgt])(?:i?b)?", str(size).strip().lower()):
        return int(float(match[1]) * _UNITS[match[2]])
    raise CpmineError(f"memory must be a size with a unit, such as 500MB or 4GB, not {size!r}.")


class MemoryGuard:
    def __init__(self, limit: int | None) -> None:
        """Without a limit, it leaves a tenth of the machine, or of its container, free."""
        self._limit, self._process = (
            min(limit or math.inf, _container_limit() * (1 - _SHARE_TO_LEAVE)),
            psutil.Process(),
        )
        self._next_look = time.monotonic() + (0 if limit else _SECONDS_BETWEEN_LOOKS)

    def is_exceeded(self, reserve: int) -> bool:
        """`reserve` is what it will take to finish with the patterns that are held."""
        if time.monotonic() < self._next_look:
            return False
        self._next_look, machine = (
            time.monotonic() + _SECONDS_BETWEEN_LOOKS,
            psutil.virtual_memory(),
        )
        spare = min(_SHARE_TO_LEAVE * machine.total, 2**30)
        return bool(
            self._process.memory_info().rss + reserve > self._limit
            or machine.available - reserve < spare
        )


@cache
def _container_limit() -> float:
    """The least of the Linux control groups that hold this process, which psutil does not see."""
    limits, root = [math.inf], Path("/sys/fs/cgroup")
    with suppress(OSError):
        for line in Path("/proc/self/cgroup").read_text().splitlines():
            _, controller, group = line.split(":", 2)
            name = "memory.limit_in_bytes" if controller else "memory.max"
            for each in (Path(group), *Path(group).parents) if controller in ("", "memory") else ():
                with suppress(OSError, ValueError):
                    limits.append(
                        int((root / controller / each.relative_to("/") / name).read_text())
                    )
    return min(limits)
