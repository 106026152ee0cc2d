"""Long and large runs: threads, a Dask cluster, memory, and estimates."""

import json
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

import cpmine
from benchmarks import sets, subgraphs
from benchmarks.measure import CPMINE, Run, measure, print_header, print_row
from benchmarks.sets import Query, SetBench
from benchmarks.simulation import simulate

_STREAMED = 50_000_000
_STRETCHES = (1, 30)


def _query(
    path: Path, find: str, support: int, keep: str | None = None, measure: str = "support"
) -> Query:
    return {"data": path, "find": find, "where": f"{measure} >= {support}", "keep": keep}


def long_cases(data: Path) -> Iterator[tuple[str, Query]]:
    cases = {
        "HIV, 250": _query(data / "graphs" / "HIV.gspan", "subgraph", 250),
        "Chemical_340, 4": _query(data / "graphs" / "Chemical_340.gspan", "subgraph", 4),
        "connect, closed, 3,500": _query(
            data / "baskets" / "connect.dat", "itemset", 3500, "closed"
        ),
        "leviathan, 5": _query(data / "sequences" / "leviathan.spmf", "sequence", 5),
    }
    return ((name, query) for name, query in cases.items() if query["data"].exists())


def compare_throughput(bench: SetBench) -> None:
    """Two processes that each run the whole search show what two cores can do."""
    from distributed import LocalCluster

    names = [
        "Case",
        "Patterns",
        "Two processes, s each",
        "Two threads s",
        "Share",
        "Two Dask workers s",
        "Share",
        "Answers",
    ]
    print_header("Threads and Dask", names)
    for name, query in long_cases(bench.data):
        (path := bench.scratch / "long.yaml").write_text(json.dumps(query, default=str))
        command = [*CPMINE, "run", str(path), "--count", "--stats"]
        with ThreadPoolExecutor() as pool:
            pair = list(pool.map(measure, [[*command, "--jobs", "1"]] * 2))
        apart = 2 / sum(1 / run.phase("search") for run in pair)
        runs = [measure([*command, "--jobs", "2"])]
        # A cluster leaves its workers' settings of malloc in this environment, and they are slow.
        with mock.patch.dict(os.environ):
            cluster = LocalCluster(
                n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
            )
        with cluster:
            remote = [*command, "--scheduler", cluster.scheduler_address]
            measure([*remote, "--timeout", "2"])
            runs.append(measure(remote))
        cells = [
            cell
            for run in runs
            for cell in (run.phase("search"), f"{apart / 2 / run.phase('search'):.0%}")
        ]
        agree = len({run.patterns for run in (*pair, *runs)}) == 1
        print_row([name, runs[0].patterns_text, apart, *cells, "agree" if agree else "DIFFER"])


def simulate_cluster(bench: SetBench) -> None:
    names = ["Case", "Stretch", "One thread s", "64 workers s", "Slices", "Efficiency", "Answers"]
    print_header("64 simulated workers", names)
    for name, query in long_cases(bench.data):
        alone = bench.cpmine(query, "--count", cores=1)
        for stretch in _STRETCHES:
            patterns, seconds, slices = simulate(query, 64, stretch)
            work = alone.phase("search") * stretch
            verdict = "agree" if patterns == alone.patterns else "DIFFER"
            print_row([name, stretch, work, seconds, slices, f"{work / 64 / seconds:.0%}", verdict])


def measure_memory(bench: SetBench) -> None:
    print_header("Large runs", ["Run", "Patterns", "Command s", "MB"])

    def show(name: str, run: Run) -> None:
        print_row([name, run.patterns_text, run.seconds, round(run.megabytes)])

    if (chess := bench.data / "baskets" / "chess.dat").exists():
        for suffix in ("csv", "parquet"):
            flags = "--limit", str(_STREAMED), "-o", str(output := bench.scratch / f"many.{suffix}")
            show(f"chess to {suffix}", bench.cpmine(_query(chess, "itemset", 800), *flags))
            output.unlink()
    if (hiv := bench.data / "graphs" / "HIV.gspan").exists():
        (tenfold := bench.scratch / "tenfold.gspan").write_text(
            hiv.read_text().replace("t # -1\n", "") * 10
        )
        for name, path, support in (
            ("HIV, 411", hiv, 411),
            ("Ten times HIV, 4,110", tenfold, 4110),
        ):
            show(
                name,
                bench.cpmine(
                    _query(path, "subgraph", support), "-o", str(bench.scratch / "out.csv")
                ),
            )


def compare_estimates(bench: SetBench) -> None:
    """Each estimate gets half the time of the search at most, so that it has to sample."""
    print_header(
        "Estimates",
        [
            "Case",
            "Patterns",
            "Estimate",
            "Ratio",
            "Search s",
            "Estimate s",
            "Sampled for s",
            "Verdict",
        ],
    )
    graphs, baskets = bench.data / "graphs", bench.data / "baskets"
    cases = {
        **{f"{n}, {s:,}": _query(graphs / f"{n}.gspan", "subgraph", s) for n, s in subgraphs.CASES},
        **{
            f"{n}, {k}, {s:,}": _query(
                baskets / f"{n}.dat", "itemset", s, k.replace("all", "") or None
            )
            for k, n, s in sets.ITEMSETS
        },
        **dict(long_cases(bench.data)),
    }
    for name, query in cases.items():
        if query["data"].exists():
            run = bench.cpmine(query, "--count")
            budget = min(5.0, max(0.5, run.phase("search") / 2))
            guess = cpmine.estimate(query, timeout=budget)
            count = guess.patterns or 0
            verdict = "exact" if guess.is_exact else "sure" if guess.is_sure else "unsure"
            print_row(
                [
                    name,
                    run.patterns_text,
                    f"{count:,.0f}",
                    count / run.patterns,
                    run.phase("search"),
                    guess.seconds or "",
                    budget,
                    verdict,
                ]
            )
