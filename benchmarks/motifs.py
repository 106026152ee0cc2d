"""Frequent subgraphs of one graph against the peers, and on generated graphs of growing size."""

import re
import shutil
import sys
from collections.abc import Iterator, Mapping
from importlib.util import find_spec
from pathlib import Path

lazy import numpy as np

from benchmarks.measure import measure, print_header, print_ratios, print_row
from benchmarks.sets import SetBench, first_count

# The data, the least support and the most vertices.
CASES = (
    ("citeseer", 30, 7),
    ("yeast", 50, 5),
    ("hprd", 50, 4),
    ("citeseer", 260, None),
    ("wcgoals", 1000, None),
    ("citeseer_dir", 100, None),
    ("wn18rr_dir", 9000, None),
)
_PATIENCE_SECONDS = 30
_COUNT = re.compile(r"(?:Patterns:|Size of answer set) (\d+)")


def compare_motifs(bench: SetBench, peers: Mapping[str, str | None]) -> None:
    names = ["Data, support, vertices", "Patterns", "Peers s", "Search s", "Ratio", "Command s"]
    print_header("One large graph", [*names, "Answers"])
    ratios = []
    for name, support, most in CASES:
        if not (path := bench.data / "networks" / f"{name}.lg").exists():
            continue
        where = [f"mni >= {support}", *[f"len(vertices) <= {most}"] * bool(most)]
        data = {"path": path, "directed": name.endswith("_dir")}
        ours = bench.cpmine({"data": data, "find": "subgraph", "where": where}, "--count")
        found, times, verdict = first_count(ours.printed), {}, "agree"
        for peer, command in _commands(peers, path, support, most, found, bench.scratch):
            run = measure(command, 1, seconds=_PATIENCE_SECONDS, folder=bench.scratch)
            times[peer] = run.seconds
            if peer == "Minting" and (own := re.search(r"Elapsed Time (\S+)", run.printed)):
                times[peer] = float(own[1])
            counts = _COUNT.findall(run.printed)
            if peer == "GraMi" and run.seconds < _PATIENCE_SECONDS:
                counts = (bench.scratch / "Output.txt").read_text().split()[1:2]
            if counts and int(counts[-1]) != found:
                verdict = f"DIFFER: {peer} has {counts[-1]}"
        ratios.append(min(times.values(), default=0) / ours.phase("search"))
        cells = (f"{p} {'over ' * (s >= _PATIENCE_SECONDS)}{s:.3g}" for p, s in times.items())
        task = ", ".join(map(str, filter(None, (name, support, most))))
        row = [task, f"{found:,}", ", ".join(cells), f"{ours.phase('search'):.3f}", ratios[-1]]
        print_row([*row, ours.seconds, verdict])
    print_ratios(ratios)


def _commands(
    peers: Mapping[str, str | None],
    path: Path,
    support: int,
    most: int | None,
    count: int,
    scratch: Path,
) -> Iterator[tuple[str, list[str]]]:
    """Minting finds a top k, so it is told how many patterns there are."""
    is_directed = path.stem.endswith("_dir")
    if (program := peers["T-FSM"]) and not is_directed:
        cap = ["-maxNodes", str(most)] * bool(most)
        yield "T-FSM", [program, "-file", str(path), "-freq", str(support), *cap]
    if (program := peers["Minting"]) and not is_directed and not most:
        lines = [line.split() for line in path.read_text().splitlines()]
        labels, edges = (
            [" ".join(w[start:]) for w in lines if w[:1] == [tag]]
            for tag, start in (("v", 2), ("e", 1))
        )
        (converted := scratch / "graph.gfu").write_text(
            "\n".join(map(str, ["#0", len(labels), *labels, len(edges), *edges, ""]))
        )
        yield "Minting", [program, "-d", str(converted), "-k", str(count)]
    if (classes := peers["GraMi"]) and is_directed and (java := shutil.which("java")):
        settings = f"freq={support} distance=1 type=1 mlabels=false maxLabelAppearance=-1"
        settings += " approximate=1 approxConst=0"
        where = f"filename={path.name}", f"datasetFolder={path.parent}/"
        yield "GraMi", [java, "-cp", classes, "Dijkstra.main", *settings.split(), *where]
    if not most and find_spec("submine"):
        arguments = map(str, (path, support, 100, int(is_directed)))
        yield (
            "submine",
            [sys.executable, str(Path(__file__).with_name("submine_peer.py")), *arguments],
        )


def time_power_law(bench: SetBench) -> None:
    names = ["Edges", "Labels", "Least mni", "Shown", "Patterns", "Search s", "Command s", "MB"]
    print_header("Power-law graphs, to four vertices", names)
    for edges, is_even, share in ((10**5, False, 1000), (10**6, False, 1000), (10**6, True, 2000)):
        _write_power_law(path := bench.scratch / "power.lg", edges, is_even)
        where = [f"mni >= {edges // share}", "len(vertices) <= 4"]
        for shown in ("mni", "size"):
            query = {"data": path, "find": "subgraph", "where": where, "show": shown}
            run = bench.cpmine(query, "-o", str(bench.scratch / "output.csv"), "--timeout", "60")
            row = [f"{edges:,}", "even" if is_even else "Zipf", f"{edges // share:,}", shown]
            print_row(
                [*row, run.patterns_text, run.phase("search"), run.seconds, round(run.megabytes)]
            )


def _write_power_law(path: Path, edges: int, is_even: bool) -> None:
    """A Chung-Lu graph with exponent 2.5, mean degree 10, and 30 labels."""
    rng, count = np.random.default_rng(1), edges // 5
    weights, shares = (
        np.arange(1, count + 1) ** (-2 / 3),
        np.arange(1, 31) ** (0.0 if is_even else -1.0),
    )
    ends = np.sort(rng.choice(count, (edges + edges // 10, 2), p=weights / weights.sum()))
    pairs = rng.permutation(np.unique(ends[ends[:, 0] != ends[:, 1]], axis=0))[:edges]
    labels = rng.choice(30, count, p=shares / shares.sum())
    with path.open("w") as file:
        file.writelines(f"v {vertex} L{label}\n" for vertex, label in enumerate(labels.tolist()))
        file.writelines(f"e {tail} {head}\n" for tail, head in pairs.tolist())
