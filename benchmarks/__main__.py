"""One command for all the benchmarks. It prints Markdown."""

import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

import click

from benchmarks import subgraphs
from benchmarks.measure import measure

_PARTS = ("peers", "pushing", "start-up")


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(_PARTS))
@click.option(
    "--data",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder of NAME.gspan files. Default: the NCI molecules that RDKit ships.",
)
@click.option("--case", "chosen", multiple=True, type=(str, int), metavar="NAME SUPPORT")
@click.option("--gaston", type=click.Path(exists=True, dir_okay=False, resolve_path=True))
@click.option("--desbordante", is_flag=True, help="Run it beside Gaston too; it is slow.")
@click.option("--repeats", type=click.IntRange(1), default=1, help="Report the median run.")
def main(
    parts: tuple[str, ...],
    data: Path | None,
    chosen: tuple[tuple[str, int], ...],
    gaston: str | None,
    desbordante: bool,
    repeats: int,
) -> None:
    """Time cpmine beside its peers, and compare their answers."""
    parts = parts or _PARTS
    peers = {"Gaston": [gaston]} if gaston else {}
    if "peers" in parts and (desbordante or not gaston):
        if not find_spec("desbordante"):
            raise click.UsageError('Give --gaston, or install ".[benchmarks]" for Desbordante.')
        peers["Desbordante"] = [sys.executable, "-m", "benchmarks.desbordante_peer"]
    with tempfile.TemporaryDirectory() as folder:
        bench = subgraphs.Bench(data or Path(folder), Path(folder), repeats)
        if data is None:
            measure([sys.executable, "-m", "benchmarks.sample", bench.data / "NCI_5K.gspan"])
        wanted = chosen or (subgraphs.CASES if data else (("NCI_5K", 50), ("NCI_5K", 10)))
        cases = [case for case in wanted if (bench.data / f"{case[0]}.gspan").exists()]
        if not cases:
            raise click.UsageError(f"{bench.data} holds none of: {', '.join(dict(wanted))}.")
        # Fill the compile cache.
        bench.cpmine(cases[0][0], ["size <= 1"], ["minimal"], 1)
        if "peers" in parts:
            subgraphs.compare_with_peers(bench, cases, peers)
        if "pushing" in parts:
            subgraphs.compare_with_filtering(bench)
        if "start-up" in parts:
            subgraphs.time_start_up(bench)


main()
