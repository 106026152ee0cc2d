"""What a run costs before it searches: with the kernels cached, and without."""

import sys
from pathlib import Path
from statistics import median

from benchmarks.measure import CPMINE, measure, print_header, print_row

_SPECS = Path(__file__).parents[1] / "specs"
_SEARCHES = {
    "A database of graphs": "directed",
    "One graph": "motifs",
    "Itemsets and rules": "rules",
    "Vertex sets": "communities",
    "Covariations": "covariations",
    "Trends and n-sets": "trends",
    "Sequences and triggers": "sequences",
    "Episodes": "episodes",
}


def time_start_up(scratch: Path) -> None:
    print_header("Start-up", ["Search", "First run s", "Of that, compiling", "Later runs s"])
    for title, name in _SEARCHES.items():
        command = ["env", f"CPMINE_CACHE={scratch / name}", *CPMINE, "run", f"{_SPECS / name}.yaml"]
        first = measure([*command, "--stats"])
        print_row([title, first.seconds, first.phase("kernels"), _typical(command)])
    print_row(["`--help`", "", "", _typical([*CPMINE, "--help"])])
    print_row(
        [
            "Python importing Numba, and no more",
            "",
            "",
            _typical([sys.executable, "-c", "import numba"]),
        ]
    )


def _typical(command: list[str]) -> float:
    return median(measure(command).seconds for _ in range(5))
