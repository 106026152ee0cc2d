"""Every language on a small and a large input, by command and by API, beside a baseline."""

import json
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks import generated
from benchmarks.measure import CPMINE, measure, print_header, print_row
from benchmarks.sets import Query, SetBench

_PATIENCE_SECONDS = 10


class Case(NamedTuple):
    name: str
    query: Query
    peer: str = ""
    command: Sequence[Any] = ()
    """A whole process. With no peer, the baseline is cpmine with `--no-push`."""


def _query(data: Any, find: str, *where: str, keep: Any = None, **keys: Any) -> Query:
    return {"data": data, "find": find, "where": where, "keep": keep, **keys}


def _graph_cases(data: Path, scratch: Path, peers: Mapping[str, Any]) -> Iterator[Case]:
    command: Sequence[Any]
    for name, support in (("Chemical_340", 17), ("NCI1", 560)):
        path = data / "graphs" / f"{name}.gspan"
        command = peers["Gaston"], support, path, scratch / "theirs"
        yield Case(
            f"{name}, {support}",
            _query(path, "subgraph", f"support >= {support}"),
            "Gaston",
            command,
        )
    active = "count(g for g in cover if g.activity > 6) >= 100"
    smiles = generated.molecules(scratch, 10)
    yield Case(
        "50,000 SMILES, own constraint",
        _query(smiles, "subgraph", active, "size <= 14", keep="closed"),
    )
    for name, support, most in (("cora", 100, 4), ("yeast", 35, 5)):
        path = data / "networks" / f"{name}.lg"
        query = _query(path, "subgraph", f"mni >= {support}", f"len(vertices) <= {most}")
        command = peers["T-FSM"], "-file", path, "-freq", support, "-maxNodes", most
        yield Case(f"{name}, mni {support}", query, "T-FSM", command)
    for name, file in (("football", "football.csv"), ("twitch_de", "twitch_de/edges.csv")):
        path = data / "networks" / file
        query = _query(path, "vertex_set", "pseudo_clique(1)", "size >= 4", keep="maximal")
        yield Case(
            f"{name}, maximal cliques", query, "igraph", _library("cliques", path, scratch, 4)
        )


def _basket_cases(data: Path, scratch: Path, peers: Mapping[str, Any]) -> Iterator[Case]:
    for name, support in (("mushroom", 400), ("connect", 10_000)):
        path = data / "baskets" / f"{name}.dat"
        query = _query(path, "itemset", f"support >= {support}", keep="closed")
        command = peers["LCM"], "Cf", path, support, scratch / "theirs"
        yield Case(f"{name}, closed, {support:,}", query, "LCM", command)
    lines, prices = generated.invoices(scratch, 2_000_000)
    section = {"path": lines, "format": "long", "tables": {"items": prices}}
    query = _query(section, "itemset", "support >= 3", "avg(i.price for i in items) >= 12")
    yield Case("2M invoice lines, own constraint", query)
    for name, support in (("retail", 100), ("T10I4D100K", 10)):
        path = data / "baskets" / f"{name}.dat"
        query = _query(path, "rule", f"support >= {support}", "confidence >= 0.7", "len(head) == 1")
        yield Case(
            f"{name}, {support}", query, "pyfim", _library("rules", path, scratch, support, 70)
        )


def _sequence_cases(data: Path, scratch: Path, peers: Mapping[str, Any]) -> Iterator[Case]:
    command: Sequence[Any]
    for name, support in (("bike", 100), ("leviathan", 40)):
        path = data / "sequences" / f"{name}.spmf"
        share = (support - 0.5) / len(path.read_text().splitlines())
        jar = peers["SPMF"]
        command = jar and "java", "-jar", jar, "run", "PrefixSpan", path, scratch / "theirs", share
        yield Case(
            f"{name}, {support}", _query(path, "sequence", f"support >= {support}"), "SPMF", command
        )
    query = _query(
        generated.clicks(scratch, 1_000_000), "sequence", "support >= 5", "size <= 5", max_gap="7d"
    )
    yield Case("1M dated clicks", query)
    flights = data / "sequences" / "departures.spmf"
    yield Case("departures", _query(flights, "episode", "interest >= 0.03", "size <= 4"))
    query = _query(generated.log(scratch, 500_000), "episode", "interest >= 0.02", "size <= 3")
    yield Case("500,000 log lines", query)
    for name, path, columns in (
        ("umls, from 3", data / "relations" / "umls.tsv", ("subject", "relation", "object")),
        ("1M tags, from 3", generated.tags(scratch, 1_000_000), ("user", "tag", "page")),
    ):
        query = _query(
            path, "nset", "holes == 0", *(f"len({c}) >= 3" for c in columns), keep="maximal"
        )
        rows = dict.fromkeys(path.read_text().replace(",", " ").replace("\t", " ").splitlines()[1:])
        (tuples := scratch / "tuples.txt").write_text("".join(f"{row} 1\n" for row in rows))
        command = peers["multidupehack"], tuples, "--sizes", "3 3 3", "--out", scratch / "theirs"
        yield Case(name, query, "multidupehack", command)


def _dynamic_cases(data: Path, scratch: Path, peers: Mapping[str, Any]) -> Iterator[Case]:
    twitch = {"path": data / "networks" / "twitch_de", "topology": ["degree", "pagerank"]}
    yield Case("twitch_de", _query(twitch, "covariation", "frequency >= 0.2", "size <= 3"))
    table = generated.measurements(scratch, 50_000)
    yield Case("50,000 rows of 12", _query(table, "covariation", "frequency >= 0.45", "size <= 4"))
    large = generated.snapshots(scratch, 5_000, 20)
    for name, path, support in (
        ("katrina", data / "dynamic" / "katrina", 40),
        ("5,000 x 20", large, 3_000),
    ):
        yield Case(
            name,
            _query(
                path,
                "trend_subgraph",
                "connected",
                "len(vertices) >= 6",
                "len(times) >= 4",
                keep="maximal",
            ),
        )
        section = {"path": path, "topology": ["degree"]}
        yield Case(name, _query(section, "trigger", f"support >= {support}", "size <= 4"))
    contacts = {"path": generated.contacts(scratch, 1_000_000), "window": "1d"}
    for name, source in (
        ("high_school", data / "dynamic" / "high_school"),
        ("1M dated contacts", contacts),
    ):
        groups = _query(
            source, "vertex_set", "pseudo_clique(1)", "size >= 3", keep="maximal", per="time"
        )
        yield Case(name, {"data": {"query": groups}, "find": "evolution"})


def _library(name: str, path: Path, scratch: Path, *arguments: object) -> Sequence[object]:
    return (
        sys.executable,
        Path(__file__).with_name("library_peers.py"),
        name,
        path,
        scratch / "theirs",
        *arguments,
    )


def cases(bench: SetBench, peers: Mapping[str, Any]) -> Iterator[Case]:
    for some in (_graph_cases, _basket_cases, _sequence_cases, _dynamic_cases):
        yield from some(bench.data, bench.scratch, peers)


def survey(bench: SetBench, peers: Mapping[str, Any]) -> None:
    names = [
        "Language",
        "Input",
        "Patterns",
        "Read",
        "Search",
        "Command",
        "API read",
        "Search",
        "Write",
    ]
    print_header("Every language", [*names, "Baseline", "Its s", "Ratio"])
    if not (bench.data / "dynamic").exists():
        return
    path, output = bench.scratch / "case.yaml", bench.scratch / "output.csv"
    for case in cases(bench, peers):
        path.write_text(json.dumps(case.query, default=str))
        api = measure([sys.executable, "-m", "benchmarks.api_run", path, output])
        ours, peer = bench.cpmine(case.query, "-o", str(output)), case.peer
        if not (peer and case.command[0]):
            flags = "--no-push", "--timeout", _PATIENCE_SECONDS, "-o", output
            peer, case = "`--no-push`", case._replace(command=[*CPMINE, "run", path, *flags])
        # Some peers write into the current folder.
        command = list(map(str, case.command))
        theirs = measure(command, seconds=3 * _PATIENCE_SECONDS, folder=bench.scratch)
        over = "over " * ("PARTIAL" in theirs.printed or theirs.seconds >= 3 * _PATIENCE_SECONDS)
        row = [case.query["find"], case.name, ours.patterns_text, *ours.stages, ours.seconds]
        row += [*api.stages, api.phase("write"), peer, f"{over}{theirs.seconds:.2f}"]
        print_row([*row, f"{over}{theirs.seconds / ours.seconds:.1f}"])
