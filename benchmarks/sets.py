"""Itemsets and pseudo-cliques against the peers, each class of constraint, and SIFT."""

import json
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from benchmarks.measure import CPMINE, Bench, Run, print_header, print_ratios, print_row

ITEMSETS = (
    ("closed", "chess", 1279),
    ("closed", "connect", 20268),
    ("closed", "retail", 5),
    ("maximal", "chess", 959),
    ("all", "T10I4D100K", 10),
)
PSEUDO_CLIQUES = ((0.9, 10, False), (0.85, 16, True))
_PRICE = "i.price for i in items"
CLASSES = (
    ("anti-monotone", f"sum({_PRICE}) <= 8"),
    ("monotone", 'contains("whisky") and contains("beef")'),
    ("piecewise", "sum(i.price - 7 for i in items) >= 4"),
    ("convertible", f"avg({_PRICE}) >= 8"),
    ("loose anti-monotone", f"var({_PRICE}) <= 0.05"),
    ("sorted closure", "non_overlapping(0.1)"),
)
_PATIENCE_SECONDS = 10
_WRITING_PATIENCE_SECONDS = 60

Query = dict[str, Any]


@dataclass(frozen=True)
class SetBench(Bench):
    def cpmine(self, query: Mapping[str, Any], *flags: str, cores: int = 2) -> Run:
        (path := self.scratch / "query.yaml").write_text(json.dumps(query, default=str))
        command = [*CPMINE, "run", str(path), "--jobs", str(cores), "--stats", *flags]
        return self.typical(command, cores)


def write_patterns(bench: SetBench, query: Query) -> Run:
    flags = "-o", str(bench.scratch / "output.csv"), "--timeout", str(_WRITING_PATIENCE_SECONDS)
    return bench.cpmine(query, *flags)


def first_count(printed: str) -> int:
    return next(int(line) for line in printed.splitlines() if line.isdigit())


def compare_itemsets(bench: SetBench, lcm: str | None) -> None:
    """Searches count their patterns and write none. Commands read the file and write them all."""
    names = ["Task", "Patterns", "LCM s", "pyfim s", "Search s", "Ratio", "LCM command s"]
    print_header("Itemsets", [*names, "Command s", "MB", "Answers"])
    ratios, output = [], str(bench.scratch / "output.csv")
    for kind, name, support in ITEMSETS:
        if not (path := bench.data / "baskets" / f"{name}.dat").exists():
            continue
        keep = [] if kind == "all" else [kind]
        query = {"data": path, "find": "itemset", "where": f"support >= {support}", "keep": keep}
        ours, whole = bench.cpmine(query, "--count"), bench.cpmine(query, "-o", output)
        peer = [sys.executable, "-m", "benchmarks.pyfim_peer", kind[0], str(support), str(path)]
        pyfim = bench.typical(peer, 1)
        times, counts = [pyfim.phase("search")], {first_count(pyfim.printed)}
        cells: list[object] = ["", ""]
        if lcm:
            command = [
                lcm,
                {"all": "Ff", "closed": "Cf", "maximal": "Mf"}[kind],
                "-l",
                "1",
                str(path),
            ]
            run, reading = (bench.typical([*command, str(s)], 1) for s in (support, 10**9))
            times.append(run.seconds - reading.seconds)
            counts.add(first_count(run.printed))
            cells = [times[-1], bench.typical([*command, str(support), output], 1).seconds]
        ratios.append(min(times) / ours.phase("search"))
        verdict = "agree" if counts == {found := first_count(ours.printed)} else f"DIFFER: {counts}"
        row = [f"{kind}: {name}, {support}", f"{found:,}", cells[0], times[0], ours.phase("search")]
        print_row([*row, ratios[-1], cells[1], whole.seconds, round(whole.megabytes), verdict])
    print_ratios(ratios)


def compare_pseudo_cliques(bench: SetBench, fpce: str | None) -> None:
    if not (path := bench.data / "networks" / "biogrid.csv").exists() or not fpce:
        return
    print_header(
        "Pseudo-cliques",
        ["Task", "Patterns", "FPCE s", "Search s", "Ratio", "Command s", "Answers"],
    )
    edges = [sorted(map(int, line.split(","))) for line in path.read_text().split()[1:]]
    later: list[list[int]] = [[] for _ in range(1 + max(high for _, high in edges))]
    for low, high in sorted(edges):
        later[low].append(high)
    graph, output, theirs = (
        bench.scratch / name for name in ("graph.grh", "ours.csv", "theirs.txt")
    )
    graph.write_text("".join(" ".join(map(str, each)) + "\n" for each in later))
    for sigma, size, maximal in PSEUDO_CLIQUES:
        where = [f"pseudo_clique({sigma})", "connected", f"size >= {size}"]
        query = {
            "data": path,
            "find": "vertex_set",
            "where": where,
            "keep": ["locally_maximal"] * maximal,
        }
        ours = bench.cpmine(query, "-o", str(output))
        peer = bench.typical(
            [fpce, "CM"[maximal], "-l", str(size), str(graph), str(sigma), str(theirs)], 1
        )
        found = _as_sets(
            [row.split('"')[1].strip("{}") for row in output.read_text().splitlines()[1:]]
        )
        verdict = "agree" if found == _as_sets(theirs.read_text().splitlines()) else "DIFFER"
        task = f"biogrid, {sigma}, size {size}{', locally maximal' * maximal}"
        times = (
            peer.seconds,
            ours.phase("search"),
            peer.seconds / ours.phase("search"),
            ours.seconds,
        )
        print_row([task, f"{len(found):,}", *times, verdict])


def _as_sets(lines: Sequence[str]) -> list[list[str]]:
    return sorted(sorted(line.replace(",", " ").split()) for line in lines)


def compare_classes(bench: SetBench) -> None:
    if not (path := bench.data / "baskets" / "groceries.csv").exists():
        return
    names = ["Class", "Constraint", "Patterns", "Pushed s", "Filtered s", "Ratio", "Answers"]
    print_header("Classes of constraint, on groceries at support 1 and one thread", names)
    data = {
        "path": path,
        "format": "baskets",
        "tables": {"items": path.with_name("groceries_items.csv")},
    }
    for name, constraint in CLASSES:
        query = {"data": data, "find": "itemset", "where": ["support >= 1", constraint], "show": []}
        pushed = bench.cpmine(query, "--count", cores=1)
        flags = "--count", "--no-push", "--timeout", str(_PATIENCE_SECONDS)
        filtered, found = bench.cpmine(query, *flags, cores=1), first_count(pushed.printed)
        verdict = "agree" if found == first_count(filtered.printed) else "DIFFER"
        verdict = "filtering did not finish" if "PARTIAL" in filtered.printed else verdict
        times = pushed.phase("search"), filtered.phase("search")
        print_row([name, f"`{constraint}`", f"{found:,}", *times, times[1] / times[0], verdict])


def time_sift(bench: SetBench) -> None:
    if not (path := bench.data / "graphs" / "HIV.gspan").exists():
        return
    (doubled := bench.scratch / "twice.gspan").write_bytes(path.read_bytes() * 2)
    inner = {"data": doubled, "find": "subgraph", "where": "frequency >= 0.2"}
    print_header("Subgraph coverage patterns in HIV twice", ["Run", "Patterns", "Command s", "MB"])
    saved = {"query": inner, "save": bench.scratch / "inner.npz"}
    for title, data in (("Whole", {"query": inner}), ("", saved), ("Subgraphs reused", saved)):
        query = {
            "data": data,
            "find": "itemset",
            "where": ["coverage >= 0.7", "non_overlapping(0.5)"],
        }
        run = bench.cpmine(query, "-o", str(bench.scratch / "output.csv"))
        if title:
            print_row([title, run.patterns_text, run.seconds, round(run.megabytes)])
