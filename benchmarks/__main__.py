"""One command for all the benchmarks. It prints Markdown."""

import compileall
import sys
import tempfile
from collections.abc import Callable
from itertools import chain
from pathlib import Path

import click

from benchmarks.measure import measure

# A child starts with the peak memory of its parent, so this process stays small while it can.
lazy from benchmarks import (
    back_ends,
    dynamic,
    motifs,
    relations,
    scale,
    sets,
    start_up,
    subgraphs,
    survey,
    workflow,
)

_PARTS = (
    "subgraphs",
    "pushing",
    "itemsets",
    "pseudo-cliques",
    "classes",
    "sift",
    "back-ends",
    "plain-model",
    "motifs",
    "power-law",
    "sequences",
    "covariations",
    "dynamic",
    "relations",
    "reading",
    "writing",
    "reports",
    "significance",
    "throughput",
    "simulation",
    "memory",
    "estimates",
    "survey",
    "start-up",
)
_PROGRAM = click.Path(exists=True, dir_okay=False, resolve_path=True)
_SAMPLE_CASES = (("NCI_5K", 50), ("NCI_5K", 10))


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(_PARTS))
@click.option(
    "--data",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    help="A folder with graphs/, baskets/, networks/, sequences/, dynamic/ and relations/. "
    "Default: the molecules in RDKit.",
)
@click.option("--case", "chosen", multiple=True, type=(str, int), metavar="NAME SUPPORT")
@click.option(
    "--queries",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    default=Path(__file__).parents[1] / "specs",
    help="A folder of queries to run on each back end. Default: specs.",
)
@click.option("--gaston", type=_PROGRAM)
@click.option("--lcm", type=_PROGRAM)
@click.option("--fpce", type=_PROGRAM)
@click.option("--t-fsm", type=_PROGRAM)
@click.option("--minting", type=_PROGRAM)
@click.option(
    "--grami", type=click.Path(exists=True, resolve_path=True), help="Its directed classes."
)
@click.option("--spmf", type=_PROGRAM, help="Its jar.")
@click.option("--multidupehack", type=_PROGRAM)
@click.option("--desbordante", is_flag=True, help="Run it beside Gaston too; it is slow.")
@click.option("--repeats", type=click.IntRange(1), default=1, help="Report the median run.")
def main(
    parts: tuple[str, ...],
    data: Path | None,
    chosen: tuple[tuple[str, int], ...],
    queries: Path,
    gaston: str | None,
    lcm: str | None,
    fpce: str | None,
    t_fsm: str | None,
    minting: str | None,
    grami: str | None,
    spmf: str | None,
    multidupehack: str | None,
    desbordante: bool,
    repeats: int,
) -> None:
    """Time cpmine beside its peers, and compare their answers. Absent data sets are skipped."""
    peers = {"Gaston": [gaston]} if gaston else {}
    if desbordante or not gaston:
        peers["Desbordante"] = [sys.executable, "-m", "benchmarks.desbordante_peer"]
    programs = {"Gaston": gaston, "LCM": lcm, "T-FSM": t_fsm, "SPMF": spmf}
    programs["multidupehack"] = multidupehack
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        graphs = subgraphs.SubgraphBench(data / "graphs" if data else scratch, scratch, repeats)
        others = sets.SetBench(data or scratch, scratch, repeats)
        if data is None:
            measure([sys.executable, "-m", "benchmarks.sample", scratch / "NCI_5K.gspan"])
        wanted = chosen or (subgraphs.CASES if data else _SAMPLE_CASES)
        cases = [case for case in wanted if (graphs.data / f"{case[0]}.gspan").exists()]
        _fill_compile_cache(others)
        runners: dict[str, Callable[[], None]] = {
            "survey": lambda: survey.survey(others, programs),
            "subgraphs": lambda: subgraphs.compare_with_peers(graphs, cases, peers),
            "pushing": lambda: subgraphs.compare_with_filtering(graphs),
            "itemsets": lambda: sets.compare_itemsets(others, lcm),
            "pseudo-cliques": lambda: sets.compare_pseudo_cliques(others, fpce),
            "classes": lambda: sets.compare_classes(others),
            "sift": lambda: sets.time_sift(others),
            "back-ends": lambda: back_ends.compare_back_ends(others, queries),
            "plain-model": lambda: back_ends.compare_with_plain_model(others),
            "motifs": lambda: motifs.compare_motifs(
                others, {"T-FSM": t_fsm, "Minting": minting, "GraMi": grami}
            ),
            "power-law": lambda: motifs.time_power_law(others),
            "sequences": lambda: dynamic.compare_sequences(others, spmf),
            "covariations": lambda: dynamic.compare_covariations(others),
            "dynamic": lambda: dynamic.time_dynamic(others),
            "relations": lambda: relations.compare_relations(others, multidupehack),
            "reading": lambda: workflow.compare_reading(scratch),
            "writing": lambda: workflow.compare_writing(scratch),
            "reports": lambda: workflow.time_reports(scratch),
            "significance": lambda: workflow.measure_significance(),
            "throughput": lambda: scale.compare_throughput(others),
            "simulation": lambda: scale.simulate_cluster(others),
            "memory": lambda: scale.measure_memory(others),
            "estimates": lambda: scale.compare_estimates(others),
            "start-up": lambda: start_up.time_start_up(scratch),
        }
        for part in parts or _PARTS:
            for query in chain(dynamic.warm_ups(part, scratch), relations.warm_ups(part, scratch)):
                others.cpmine(query)
            runners[part]()


def _fill_compile_cache(bench: sets.SetBench) -> None:
    # As after an install, even where Python is told to write no bytecode.
    compileall.compile_dir(Path(__file__).parents[1] / "cpmine", quiet=1)
    (bench.scratch / "one.lg").write_text("v 0\nv 1\ne 0 1\n")
    bench.cpmine({"data": "one.lg", "find": "subgraph", "show": "mni"})
    for language, name, text in (
        ("subgraph", "one.gspan", "t # 0\nv 0 A\nv 1 B\ne 0 1 x\n"),
        ("itemset", "one.dat", "a b\n"),
        ("vertex_set", "one.txt", "a b\n"),
    ):
        (bench.scratch / name).write_text(text)
        for back_end in ("native",) if language == "subgraph" else ("native", "sat"):
            bench.cpmine({"data": name, "find": language}, "--backend", back_end)


if __name__ == "__main__":
    main()
