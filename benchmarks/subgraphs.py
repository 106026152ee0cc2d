"""Frequent subgraphs against the peers, what pushing gains, and start-up."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from benchmarks.measure import CPMINE, Bench, Run, print_header, print_row

CASES = (
    ("Chemical_340", 5),
    ("Compound_422", 25),
    ("Compound_422", 22),
    ("NCI1", 822),
    ("NCI1", 411),
    ("HIV", 2056),
    ("Mutagenicity", 300),
    ("PROTEINS", 668),
    ("DD", 353),
)
_SMALL_RINGS = [
    "size <= 12",
    "len(edges) >= len(vertices)",
    "count(v for v in vertices if v.label == 1) >= 2",
]
PUSHED: tuple[tuple[str, str, int, list[str], list[Any]], ...] = (
    ("small rings", "Compound_422", 25, _SMALL_RINGS, []),
    ("closed", "Compound_422", 22, [], ["closed"]),
    ("maximal", "Compound_422", 25, [], ["maximal"]),
    ("top 50 large", "Chemical_340", 5, ["size >= 8"], [{"top": 50, "by": "support"}]),
)


@dataclass(frozen=True)
class SubgraphBench(Bench):
    def cpmine(self, name: str, where: list[str], keep: list[Any], cores: int, *flags: str) -> Run:
        query, output = self.scratch / "query.yaml", self.scratch / "cpmine.csv"
        data = str((self.data / f"{name}.gspan").resolve())
        keys = {"data": data, "find": "subgraph", "where": where, "keep": keep}
        query.write_text(json.dumps(keys | {"show": ["size", "support"]}))
        command = [
            *CPMINE,
            "run",
            str(query),
            "-o",
            str(output),
            "--jobs",
            str(cores),
            "--stats",
            *flags,
        ]
        return self.typical(command, cores)

    def peer(self, command: Sequence[str], name: str, support: int) -> Run:
        output = self.scratch / "peer.txt"
        arguments = [*command, str(support), str(self.data / f"{name}.gspan"), str(output)]
        return self.typical(arguments, 1)

    def our_supports(self) -> Counter[int]:
        rows = _lines(self.scratch / "cpmine.csv")
        next(rows)
        return Counter(int(row.rpartition(b",")[2]) for row in rows)

    def their_supports(self) -> Counter[int]:
        rows = _lines(self.scratch / "peer.txt")
        return Counter(int(row[1:]) for row in rows if row.startswith(b"#"))


def _lines(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from file


def compare_with_peers(
    bench: SubgraphBench, cases: Sequence[tuple[str, int]], peers: Mapping[str, Sequence[str]]
) -> None:
    names = ["Data, support", "Patterns", "Peer", "Peer s", "Command s", "Ratio", "Search s"]
    print_header("Frequent subgraphs", [*names, "Ratio", "Peer MB", "cpmine MB", "Answers"])
    ratios: dict[str, list[tuple[float, float]]] = {peer: [] for peer in peers}
    for name, support in cases:
        where = [f"support >= {support}"]
        search = bench.cpmine(name, where, [], 1).phase("search")
        whole, ours = bench.cpmine(name, where, [], 2), bench.our_supports()
        for peer, command in peers.items():
            run, theirs = bench.peer(command, name, support), bench.their_supports()
            answers = "agree"
            if ours != theirs:
                extra, lacking = (ours - theirs).total(), (theirs - ours).total()
                answers = f"DIFFER: {extra} only ours, {lacking} only theirs"
            ratios[peer].append(pair := (run.seconds / whole.seconds, run.seconds / search))
            times = run.seconds, whole.seconds, pair[0], search, pair[1]
            memory = round(run.megabytes), round(whole.megabytes)
            print_row([f"{name}, {support}", f"{ours.total():,}", peer, *times, *memory, answers])
    for peer, pairs in ratios.items() if cases else ():
        command_ratios, search_ratios = zip(*pairs, strict=True)
        print(
            f"\n{peer}, geometric mean: whole command on two threads "
            f"{geometric_mean(command_ratios):.1f}x (least {min(command_ratios):.1f}x), "
            f"search on one thread {geometric_mean(search_ratios):.1f}x."
        )


def compare_with_filtering(bench: SubgraphBench) -> None:
    names = ["Query", "Data, support", "Patterns", "Pushed s", "Filtered s", "Ratio", "Answers"]
    print_header("Pushing, on one thread", names)
    for title, name, support, where, keep in PUSHED:
        if not (bench.data / f"{name}.gspan").exists():
            continue
        seconds, answers = [], []
        for flags in ((), ("--no-push",)):
            run = bench.cpmine(name, [f"support >= {support}", *where], keep, 1, *flags)
            seconds.append(run.phase("search"))
            answers.append(sorted(_lines(bench.scratch / "cpmine.csv")))
        verdict = "agree" if answers[0] == answers[1] else "DIFFER"
        patterns = f"{len(answers[0]) - 1:,}"
        print_row(
            [title, f"{name}, {support}", patterns, *seconds, seconds[1] / seconds[0], verdict]
        )
