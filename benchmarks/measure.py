"""Running one program and noting its time and memory."""

import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

CPMINE = (sys.executable, "-m", "cpmine")
COSTS = ("Patterns", "Read s", "Search s", "Command s", "MB")


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float
    printed: str

    def phase(self, name: str) -> float:
        """The seconds that `cpmine run --stats` reported for one phase."""
        return float(self.printed.partition(f"  {name}: ")[2].split()[0])

    @property
    def stages(self) -> tuple[float, float]:
        """Reading and planning, and searching, which includes a nested query."""
        nested = self.phase("nested query") if "nested query: " in self.printed else 0
        return self.phase("read") + self.phase("plan"), self.phase("search") + nested

    @property
    def patterns(self) -> int:
        """The count in cpmine's summary."""
        return int(re.findall(r"([\d,]+) patterns? from", self.printed)[0].replace(",", ""))

    @property
    def patterns_text(self) -> str:
        return f"{self.patterns:,}" + " (partial)" * ("PARTIAL" in self.printed)


def measure(
    command: Sequence[str | Path],
    cores: int | None = None,
    may_refuse: bool = False,
    seconds: int = 0,
    folder: Path | None = None,
) -> Run:
    """With `cores`, the program is held to that many. After `seconds`, if given, it is ended."""

    def pin() -> None:
        signal.alarm(seconds)
        if cores and hasattr(os, "sched_setaffinity"):
            os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:cores])

    with tempfile.TemporaryFile("w+") as log:
        started = time.perf_counter()
        process = subprocess.Popen(command, stdout=log, stderr=log, preexec_fn=pin, cwd=folder)
        _, status, usage = os.wait4(process.pid, 0)
        took = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        log.seek(0)
        printed = log.read()
    is_expected = "PARTIAL" in printed or (may_refuse and process.returncode == 2)
    if process.returncode not in (0, -signal.SIGALRM) and not is_expected:
        raise SystemExit(f"{' '.join(map(str, command))} failed:\n{printed[-2000:]}")
    return Run(took, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10), printed)


@dataclass(frozen=True)
class Bench:
    data: Path
    scratch: Path
    repeats: int

    def typical(self, command: Sequence[str | Path], cores: int) -> Run:
        runs = sorted(
            (measure(command, cores) for _ in range(self.repeats)), key=lambda r: r.seconds
        )
        return runs[len(runs) // 2]


def costs(run: Run) -> list[object]:
    phases = run.phase("read"), f"{run.phase('search'):.3f}"
    return [run.patterns_text, *phases, run.seconds, round(run.megabytes)]


def compare_counts(found: int, counts: Mapping[str, int]) -> str:
    others = ", ".join(f"{peer} has {count}" for peer, count in counts.items() if count != found)
    return f"DIFFER: {others}" if others else "agree"


def print_row(cells: Iterable[object]) -> None:
    texts = (f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print(f"| {' | '.join(texts)} |", flush=True)


def print_header(title: str, names: Sequence[str]) -> None:
    print(f"\n## {title}\n")
    print_row(names)
    print("|---" * len(names) + "|")


def print_ratios(ratios: Sequence[float]) -> None:
    if ratios and all(ratios):
        mean = geometric_mean(ratios)
        print(f"\nAgainst the fastest peer: {mean:.1f}x (least {min(ratios):.1f}x).")
