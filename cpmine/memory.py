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
_HARMLESS_GROWTH = 100 << 20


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
        self._limit, self._process = limit, psutil.Process()
        self._at_start = self._process.memory_info().rss
        self._next_look = time.monotonic() + (0 if limit else _SECONDS_BETWEEN_LOOKS)

    def lack(self, reserve: int) -> str | None:
        """Why to stop, if it will take `reserve` more to finish with the patterns that are held."""
        if time.monotonic() < self._next_look:
            return None
        self._next_look = time.monotonic() + _SECONDS_BETWEEN_LOOKS
        needed = self._process.memory_info().rss + reserve
        if self._limit:
            is_over = needed > self._limit
            return f"It would have needed over {self._limit / 2**20:,.0f} MB." if is_over else None
        # Stopping a run that has hardly grown would not help a machine that others have filled.
        if needed - self._at_start < _HARMLESS_GROWTH:
            return None
        machine = psutil.virtual_memory()
        is_short = machine.available - reserve < min(_SHARE_TO_LEAVE * machine.total, 2**30)
        if is_short or needed > _container_limit() * (1 - _SHARE_TO_LEAVE):
            return "The machine was running out of memory. `--memory` sets a limit of your own."
        return None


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
