"""Reading and writing at two sizes, opening a report, and the error rate of significance."""

import shutil
import time
from collections.abc import Callable
from functools import partial
from itertools import combinations
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

import cpmine
from benchmarks.measure import print_header, print_row

_LINES, _ITEMS_IN_THE_BASKET = 100_000, 20
_SEEDS, _RUNS = 400, 99


def _seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def compare_reading(scratch: Path) -> None:
    import pandas

    print_header(
        "Reading invoice lines",
        ["Format", "100,000 s", "1,000,000 s", "Growth", "pandas s", "Ratio"],
    )
    rng, readers = (
        np.random.default_rng(0),
        {"xlsx": partial(pandas.read_excel, engine="calamine"), "parquet": pandas.read_parquet},
    )
    for suffix in ("csv", "csv.gz", "xlsx", "parquet"):
        times = []
        for count in (100, _LINES, 10 * _LINES):
            items = np.char.add("item ", rng.zipf(1.3, count).clip(max=5000).astype(str))
            frame = pandas.DataFrame(
                {
                    "id": np.arange(count) // 10,
                    "item": items,
                    "price": rng.integers(999, size=count) / 10,
                }
            )
            write = {"xlsx": frame.to_excel, "parquet": frame.to_parquet}.get(suffix, frame.to_csv)
            write(path := scratch / f"lines.{suffix}", index=False)
            query = {
                "data": {"path": path, "format": "long"},
                "find": "itemset",
                "where": "frequency >= 0.5",
            }
            times.append(median(cpmine.mine(query).summary.seconds["read"] for _ in range(3)))
        peer = _seconds(partial(readers.get(suffix, pandas.read_csv), path))
        print_row([suffix, *times[1:], times[2] / times[1], peer, peer / times[2]])


def compare_writing(scratch: Path) -> None:
    print_header(
        "Writing itemsets",
        ["Format", "Patterns", "s", "Ten times as many, s", "Growth", "pandas s", "Ratio"],
    )
    for suffix, count in (
        ("csv", 10**5),
        ("jsonl", 10**5),
        ("parquet", 10**5),
        ("html", 10**4),
        ("graphml", 10**3),
    ):
        path, times = scratch / f"patterns.{suffix}", []
        for limit in (10, count, 10 * count):
            result = cpmine.mine({"find": "itemset"}, [range(_ITEMS_IN_THE_BASKET)], limit=limit)
            times.append(median(_seconds(partial(result.write, path)) for _ in range(3)))
        frame = result.to_pandas()
        peers = {
            "csv": frame.to_csv,
            "jsonl": partial(frame.to_json, orient="records", lines=True),
            "parquet": frame.to_parquet,
            "html": frame.to_html,
        }
        peer = _seconds(partial(peers[suffix], path)) if suffix in peers else None
        print_row(
            [
                suffix,
                f"{count:,}",
                f"{times[1]:.3f}",
                times[2],
                times[2] / times[1],
                *((peer, peer / times[2]) if peer else ("", "")),
            ]
        )


def time_reports(scratch: Path) -> None:
    from playwright.sync_api import sync_playwright

    print_header(
        "Reports of 100,000 patterns", ["Patterns", "Write s", "MB", "Open s", "Sort s", "Search s"]
    )
    molecules = Path(__file__).parents[1] / "specs" / "data" / "nci.csv"
    results = {
        "itemsets": cpmine.mine({"find": "itemset"}, [range(_ITEMS_IN_THE_BASKET)], limit=10**5),
        "fragments": cpmine.mine(
            {"data": molecules, "find": "subgraph", "where": ["support >= 3", "size <= 14"]},
            limit=10**5,
        ),
    }
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        for name, result in results.items():
            path, page = scratch / f"{name}.html", browser.new_page()
            written = _seconds(partial(result.write, path))
            opened = _seconds(partial(page.goto, path.as_uri())) + _seconds(page.screenshot)
            steps = partial(page.click, "th >> text=pattern"), partial(page.fill, "#search", "1")
            print_row(
                [
                    f"{len(result):,} {name}",
                    written,
                    path.stat().st_size / 1e6,
                    opened,
                    *map(_seconds, steps),
                ]
            )


def measure_significance() -> None:
    print_header(
        f"Significance at 0.05, with {_RUNS} runs",
        ["Against", f"Reports in noise, of {_SEEDS}", "Planted found, of 50", "s a test"],
    )
    for against in ("swap", "shuffle", "rewire"):
        started = time.perf_counter()
        false = sum(bool(_tested(against, seed, False)) for seed in range(_SEEDS))
        found = sum(
            any(each.text.startswith("{0, 1") for each in _tested(against, seed, True))
            for seed in range(50)
        )
        print_row(
            [
                against,
                f"{false} ({false / _SEEDS:.1%})",
                found,
                (time.perf_counter() - started) / (_SEEDS + 50),
            ]
        )


def _tested(against: str, seed: int, is_planted: bool) -> Any:
    import networkx as nx
    import pandas

    rng, step = (
        np.random.default_rng([1, seed]),
        {"significant": 0.05, "against": against, "runs": _RUNS, "seed": seed},
    )
    if against == "rewire":
        graph = nx.gnm_random_graph(60, 180, seed=seed)
        graph.add_edges_from(combinations(range(6 * is_planted), 2))
        keep = ["maximal", step | {"by": "len(edges)"}]
        return cpmine.mine(
            {"find": "vertex_set", "where": ["density == 1", "size >= 3"], "keep": keep}, graph
        )
    matrix = rng.random((300, 15)) < np.linspace(0.1, 0.4, 15)
    matrix[: 25 * is_planted, :2] = True
    labels = (rng.random(300) < 0.3) | (np.arange(300) < 25 * is_planted)
    where, by = (
        ("support >= 8", "support")
        if against == "swap"
        else ("positives(label) >= 5", "chi_square(label)")
    )
    query = {
        "data": {"metadata": "label"},
        "find": "itemset",
        "where": where,
        "keep": step | {"by": by},
    }
    return cpmine.mine(query, pandas.DataFrame(matrix).assign(label=labels))
