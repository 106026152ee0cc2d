"""Closed n-sets against multidupehack, a large sparse relation, noisy concepts and episodes."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

lazy import numpy as np

from benchmarks.measure import COSTS, compare_counts, costs, print_header, print_ratios, print_row
from benchmarks.sets import Query, SetBench, write_patterns

_TRIPLE = ("subject", "relation", "object")
_LEAST_SIZE = 2
_LEAST_INTEREST = 0.2
_SPARSE_SHAPE = (10_000, 10_000, 100)
_SPARSE_TUPLES = 1_000_000
_BLOCK_SHAPE = (5, 5, 3)
_BLOCKS = 300


def compare_relations(bench: SetBench, multidupehack: str | None) -> None:
    """The peer's time is its whole process. The ratio sets that against cpmine's search."""
    print_header("Relations and episodes", ["Task", *COSTS, "multidupehack s", "Ratio", "Answers"])
    ratios, folder, no_peer = [], bench.data / "relations", ("", "", "")
    for name in ("umls", "nations"):
        if not (path := folder / f"{name}.tsv").exists():
            continue
        ours = write_patterns(bench, _closed_triples(path))
        cells: Sequence[object] = no_peer
        if multidupehack:
            count, seconds = _run_multidupehack(bench, multidupehack, path)
            ratios.append(seconds / ours.phase("search"))
            cells = seconds, ratios[-1], compare_counts(ours.patterns, {"multidupehack": count})
        print_row([f"{name}: closed 3-sets, sizes from {_LEAST_SIZE}", *costs(ours), *cells])
    _write_sparse_relation(sparse := bench.scratch / "sparse.csv")
    paths = sparse, folder / "southern_women.csv", bench.data / "sequences" / "departures.spmf"
    for task, query in _tasks_without_peer(*paths):
        if (path := query["data"]).exists():
            print_row([f"{path.stem}: {task}", *costs(write_patterns(bench, query)), *no_peer])
    print_ratios(ratios)


def _run_multidupehack(bench: SetBench, program: str, path: Path) -> tuple[int, float]:
    """Its count and seconds. It reads no header, and wants a membership after each tuple."""
    tuples, output = bench.scratch / "tuples.txt", bench.scratch / "theirs.txt"
    rows = path.read_text().splitlines()[1:]
    tuples.write_text("".join(" ".join(row.split("\t")) + " 1\n" for row in rows))
    sizes = " ".join([str(_LEAST_SIZE)] * len(_TRIPLE))
    run = bench.typical([program, tuples, "--sizes", sizes, "--out", output], 1)
    return output.read_bytes().count(b"\n"), run.seconds


def _write_sparse_relation(path: Path) -> None:
    """Blocks with each side within 1 of `_BLOCK_SHAPE`, and uniform noise to make up the count."""
    rng, blocks = np.random.default_rng(1), []
    for _ in range(_BLOCKS):
        sides = (
            rng.choice(count, side + rng.integers(-1, 2), replace=False)
            for count, side in zip(_SPARSE_SHAPE, _BLOCK_SHAPE, strict=True)
        )
        blocks.append(np.ravel_multi_index(np.ix_(*sides), _SPARSE_SHAPE).ravel())
    planted = np.unique(np.concatenate(blocks))
    noise = rng.choice(math.prod(_SPARSE_SHAPE), _SPARSE_TUPLES, replace=False)
    cells = np.concatenate([planted, noise[~np.isin(noise, planted)]])[:_SPARSE_TUPLES]
    rows = np.column_stack(np.unravel_index(rng.permutation(cells), _SPARSE_SHAPE))
    np.savetxt(path, rows, "%d", ",", header=",".join(_TRIPLE), comments="")


def _tasks_without_peer(sparse: Path, events: Path, flights: Path) -> Iterator[tuple[str, Query]]:
    yield f"{_SPARSE_TUPLES:,} tuples, {_BLOCKS} blocks", _closed_triples(sparse)
    noisy = "max_holes <= 1"
    yield f"concepts, `{noisy}`", _maximal_nsets(events, noisy, ("woman", "event"), 3)
    where = [f"coverage * cohesion >= {_LEAST_INTEREST}", "size >= 2"]
    yield f"episodes, {_LEAST_INTEREST}", {"data": flights, "find": "episode", "where": where}


def warm_ups(part: str, scratch: Path) -> Iterator[Query]:
    """The queries of the part, on data so small that they only compile its kernels."""
    if part == "relations":
        files = {
            scratch / "triples.csv": ",".join(_TRIPLE) + "\na,a,a\nb,b,b\n",
            scratch / "pairs.csv": "woman,event\na,a\nb,b\nc,c\n",
            scratch / "one.spmf": "1 -1 2 -1 -2\n",
        }
        for path, text in files.items():
            path.write_text(text)
        yield from (query for _, query in _tasks_without_peer(*files))


def _closed_triples(path: Path) -> Query:
    return _maximal_nsets(path, "holes == 0", _TRIPLE, _LEAST_SIZE)


def _maximal_nsets(path: Path, tolerance: str, columns: Sequence[str], least: int) -> Query:
    where = [tolerance, *(f"len({column}) >= {least}" for column in columns)]
    return {"data": path, "find": "nset", "where": where, "keep": "maximal"}
