"""Sequences and covariations against the peers, and the languages of dynamic graphs."""

import re
import sys
from collections.abc import Iterator
from itertools import combinations, pairwise
from pathlib import Path

lazy import numpy as np

from benchmarks.measure import (
    COSTS,
    Run,
    compare_counts,
    costs,
    print_header,
    print_ratios,
    print_row,
)
from benchmarks.sets import Query, SetBench, first_count, write_patterns

SEQUENCES = (("sign", 146), ("bms1", 48), ("leviathan", 292))
_ATTRIBUTES = ("days", "views")
_TOPOLOGY = (
    "degree", "coreness", "clustering", "pagerank", "eigenvector", "closeness", "betweenness"
)  # fmt: skip
_TWITCH_FREQUENCY = 0.3
_TABLE_FREQUENCY = 0.51
_TRIGGER_SUPPORT = 30


def compare_sequences(bench: SetBench, spmf: str | None) -> None:
    """Searches count their patterns and write none, except SPMF's, which reads and writes too."""
    names = ["Data, support", "Patterns", "Peers s", "Search s", "Ratio", "Command s", "MB"]
    print_header("Sequences", [*names, "Answers"])
    ratios = []
    for name, support in SEQUENCES:
        if not (path := bench.data / "sequences" / f"{name}.spmf").exists():
            continue
        query = _sequences(path, support)
        ours, whole = bench.cpmine(query, "--count"), write_patterns(bench, query)
        peers = {p: _run_peer(bench, p, path, support) for p in ("effspm", "prefixspan")}
        answers = {p: (first_count(run.printed), run.phase("search")) for p, run in peers.items()}
        if spmf:
            answers["SPMF"] = _run_spmf(bench, spmf, path, support)
        found, search = first_count(ours.printed), ours.phase("search")
        ratios.append(min(seconds for _, seconds in answers.values()) / search)
        times = ", ".join(f"{peer} {seconds:.3g}" for peer, (_, seconds) in answers.items())
        verdict = compare_counts(found, {peer: count for peer, (count, _) in answers.items()})
        row = [f"{name}, {support}", f"{found:,}", times, f"{search:.3f}", ratios[-1]]
        print_row([*row, whole.seconds, round(whole.megabytes), verdict])
    print_ratios(ratios)


def _run_spmf(bench: SetBench, jar: str, path: Path, support: int) -> tuple[int, float]:
    """The count and the seconds that it reports. It takes a frequency, and rounds up."""
    frequency = f"{(support - 0.5) / len(path.read_text().splitlines()):.12f}"
    files = path, bench.scratch / "theirs.txt"
    printed = bench.typical(
        ["java", "-jar", jar, "run", "PrefixSpan", *files, frequency], 2
    ).printed
    milliseconds, count = map(int, re.findall(r"(?:Total time ~|Pattern count :) (\d+)", printed))
    return count, milliseconds / 1000


def compare_covariations(bench: SetBench) -> None:
    """Reading includes computing the topology, which is left out of the peer's time."""
    print_header("Covariations", ["Task", *COSTS, "gradual-mining s", "Ratio", "Answers"])
    if (path := bench.data / "networks" / "twitch_ptbr").exists():
        ours = write_patterns(bench, _covariations(_with_topology(path), _TWITCH_FREQUENCY))
        peer = _run_peer(bench, "gradual", path, _TWITCH_FREQUENCY, *_ATTRIBUTES, *_TOPOLOGY)
        times = peer.phase("search"), peer.phase("search") / ours.phase("search")
        verdict = compare_counts(ours.patterns, {"gradual-mining": first_count(peer.printed)})
        print_row([f"{path.name}, {_TWITCH_FREQUENCY}", *costs(ours), *times, verdict])
    _write_table(path := bench.scratch / "table.csv", rows := 42_000, columns := 38)
    ours = write_patterns(bench, _covariations(path, _TABLE_FREQUENCY))
    print_row([f"{rows:,} rows, {columns} columns, {_TABLE_FREQUENCY}", *costs(ours), "", "", ""])


def _write_table(path: Path, rows: int, columns: int) -> None:
    """Four latent factors with heavy-tailed loadings, plus noise. Every third column has ties."""
    rng = np.random.default_rng(1)
    loadings = rng.normal(size=(4, columns)) ** 3
    values = rng.normal(size=(rows, len(loadings))) @ loadings + rng.normal(size=(rows, columns))
    values[:, ::3] = values[:, ::3].round()
    header = ",".join(["id", *(f"a{column}" for column in range(columns))])
    table = np.column_stack([np.arange(rows), values.round(4) + 0.0])  # Adding 0 turns -0 into 0.
    np.savetxt(path, table, "%.10g", ",", header=header, comments="")


def time_dynamic(bench: SetBench) -> None:
    """The search for evolutions leaves out that for their communities; the command has both."""
    print_header("Dynamic graphs", ["Task", *COSTS])
    paths = (bench.data / "dynamic" / name for name in ("katrina", "dblp", "high_school"))
    for task, path, query in _dynamic_tasks(_TRIGGER_SUPPORT, *paths):
        if path.exists():
            print_row([f"{path.name}: {task}", *costs(write_patterns(bench, query))])


def _dynamic_tasks(
    support: int, flights: Path, authors: Path, contacts: Path
) -> Iterator[tuple[str, Path, Query]]:
    for shape in ("diameter <= 1", "diameter <= 2", "diameter <= 3", "connected"):
        where = [shape, "len(vertices) >= 5", "len(times) >= 3"]
        trends = {"data": flights, "find": "trend_subgraph", "where": where, "keep": "maximal"}
        yield f"trends, {shape}", flights, trends
    triggers = {
        "data": {"path": authors, "topology": ["degree"], "changes": {"at_least": 2}},
        "find": "trigger",
        "where": [
            f"support >= {support}",
            "growth_rate >= 2",
            'effect.attribute == "degree" and effect.sign == "+"',
            "not any(c.topological for c in causes)",
        ],
    }
    yield f"triggers, {support}", authors, triggers
    communities = {
        "data": contacts,
        "find": "vertex_set",
        "per": "time",
        "where": ["pseudo_clique(0.8)", "connected", "size >= 3"],
        "keep": ["locally_maximal", "isolation <= 2"],
    }
    yield "communities", contacts, communities
    yield "evolution", contacts, {"data": {"query": communities}, "find": "evolution"}


def warm_ups(part: str, scratch: Path) -> Iterator[Query]:
    """The queries of a part, on data so small that they only compile its kernels."""
    if part == "sequences":
        (path := scratch / "one.spmf").write_text("1 -1 2 -1 -2\n")
        yield _sequences(path, 1)
    elif part == "covariations":
        yield _covariations(_with_topology(_write_tiny_graph(scratch, 1)), _TWITCH_FREQUENCY)
        _write_table(path := scratch / "table.csv", 10, 3)
        yield _covariations(path, _TABLE_FREQUENCY)
    elif part == "dynamic":
        path = _write_tiny_graph(scratch, 5)
        yield from (query for _, _, query in _dynamic_tasks(1, path, path, path))


def _write_tiny_graph(scratch: Path, snapshots: int) -> Path:
    """A path that becomes a clique in the third snapshot, while its attributes rise."""
    (folder := scratch / "tiny").mkdir(exist_ok=True)
    nodes: list[tuple[object, ...]] = [("time", "id", *_ATTRIBUTES)]
    edges: list[tuple[object, ...]] = [("time", "source", "target")]
    for time in range(snapshots):
        nodes += ((time, v, *[v + 2 * time] * len(_ATTRIBUTES)) for v in range(6))
        pairs = pairwise(range(6)) if time < 2 else combinations(range(6), 2)
        edges += ((time, *pair) for pair in pairs)
    for name, rows in (("nodes", nodes), ("edges", edges)):
        lines = (",".join(map(str, row[1:] + row[:1] * (snapshots > 1))) for row in rows)
        (folder / f"{name}.csv").write_text("\n".join(lines))
    return folder


def _sequences(path: Path, support: int) -> Query:
    return {"data": path, "find": "sequence", "where": f"support >= {support}"}


def _covariations(data: object, least: float) -> Query:
    return {"data": data, "find": "covariation", "where": [f"frequency >= {least}", "size >= 2"]}


def _with_topology(path: Path) -> dict[str, object]:
    return {"path": path, "attributes": _ATTRIBUTES, "topology": _TOPOLOGY}


def _run_peer(bench: SetBench, name: str, *arguments: object) -> Run:
    return bench.typical([sys.executable, "-m", f"benchmarks.{name}_peer", *map(str, arguments)], 1)
