"""Each query on each back end, and SAT against a plain CP-SAT model."""

import random
import re
import sys
from pathlib import Path

from benchmarks.measure import CPMINE, Run, measure, print_header, print_row
from benchmarks.sets import SetBench, first_count
from cpmine import CpmineError
from cpmine.backends import BACK_ENDS
from cpmine.parsing.load import load_query

CLOSED = (("chess", 2557), ("mushroom", 813))
_PATIENCE_SECONDS = 10
_PATIENCE_FOR_PLAIN_MODEL = 60


def compare_back_ends(bench: SetBench, folder: Path) -> None:
    names = ["Query", "Patterns", *(f"{name} s" for name in BACK_ENDS[1:])]
    print_header("Back ends", [*names, "auto", "auto s", "To best", "Answers"])
    paths = sorted(folder.glob("*.yaml"))
    for path in [*filter(_is_over_sets, paths), _random_clauses(bench.scratch)]:
        runs = {name: _run(bench, path, name) for name in BACK_ENDS}
        finished = {name: run for name, run in runs.items() if "search finished" in run.printed}
        counts = {first_count(run.printed) for run in finished.values()}
        cells = {
            name: run.seconds
            if name in finished
            else "stopped"
            if "PARTIAL" in run.printed
            else "refused"
            for name, run in runs.items()
        }
        best = min((run.seconds for name, run in finished.items() if name != "auto"), default=1.0)
        chosen = re.search(r" s on (\w+)", runs["auto"].printed)
        print_row([
            path.stem,
            " or ".join(f"{count:,}" for count in counts),
            *(cells[name] for name in BACK_ENDS[1:]),
            chosen[1] if chosen else "native",
            cells["auto"],
            runs["auto"].seconds / best,
            "agree" if len(counts) == 1 else "DIFFER",
        ])  # fmt: skip


def _run(bench: SetBench, path: Path, back_end: str) -> Run:
    flags = "--count", "--backend", back_end, "--timeout", str(_PATIENCE_SECONDS)
    first = measure(command := [*CPMINE, "run", str(path), *flags], 2, may_refuse=True)
    if "Compiling" in first.printed:
        first = measure(command, 2, may_refuse=True)
    return bench.typical(command, 2) if first.seconds < 5 and "finished" in first.printed else first


def _is_over_sets(path: Path) -> bool:
    try:
        return load_query(path, {}, {}).language.member_set is not None
    except CpmineError:
        return False


def _random_clauses(folder: Path, items: int = 100, clauses: int = 410) -> Path:
    """Itemsets that meet many conditions, each of which names three items."""
    rng = random.Random(1)
    (folder / "items.dat").write_text(" ".join(map(str, range(items))))
    where = (
        " or ".join(
            f'{rng.choice(["", "not "])}contains("{n}")' for n in rng.sample(range(items), 3)
        )
        for _ in range(clauses)
    )
    lines = "data: items.dat", "find: itemset", "where:", *(f"  - {each}" for each in where)
    (path := folder / "random_clauses.yaml").write_text("\n".join(lines))
    return path


def compare_with_plain_model(bench: SetBench) -> None:
    names = ["Closed itemsets", "Patterns", "Plain s", "sat s", "Ratio", "cpsat s", "Answers"]
    print_header("The solvers against a plain CP-SAT model", names)
    for name, support in CLOSED:
        if not (path := bench.data / "baskets" / f"{name}.dat").exists():
            continue
        query = {
            "data": path,
            "find": "itemset",
            "where": f"support >= {support}",
            "keep": "closed",
        }
        command = [sys.executable, "-m", "benchmarks.plain_cpsat_peer", str(support), str(path)]
        plain = measure(command, 2, seconds=_PATIENCE_FOR_PLAIN_MODEL)
        sat, cpsat = (bench.cpmine(query, "--count", "--backend", b) for b in ("sat", "cpsat"))
        counts = {first_count(run.printed) for run in (plain, sat, cpsat) if run.printed}
        times = plain.seconds, sat.seconds, plain.seconds / sat.seconds, cpsat.seconds
        verdict = "agree" if len(counts) == 1 else f"DIFFER: {counts}"
        verdict += "; the plain model was stopped" * (not plain.printed)
        print_row([f"{name}, {support}", f"{first_count(sat.printed):,}", *times, verdict])
