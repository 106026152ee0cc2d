import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import cpmine
from cpmine.backends.native.output import new_output
from cpmine.backends.native.worker import Worker

ROOT = Path(__file__).parents[1]
NCI = ROOT / "specs" / "data" / "nci.csv"
CPMINE = [sys.executable, "-m", "cpmine"]
TWO_GRAPHS = "t # a\nv 0 C\nv 1 O\nv 2 N\ne 0 1 x\ne 0 2 y\nt # b\nv 5 O\nv 7 C\ne 5 7 x\n"


def write(folder, name, text):
    (path := folder / name).parent.mkdir(exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def subgraphs(source, *where, objects=None, **keys):
    return cpmine.mine({"data": source, "find": "subgraph", "where": where, **keys}, objects)


def supports(result):
    return {each.text: each["support"] for each in result}


def run_cli(*arguments, **options):
    command = [*CPMINE, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


def itemsets(source, *where, objects=None, plugins=(), **keys):
    query = {"data": source, "find": "itemset", "where": ["support >= 1", *where], **keys}
    return cpmine.mine(query, objects, plugins=plugins)


def one_row_outputs():
    """A search then reports after each pattern, as a long one does now and then."""

    def one_row(worker, patterns, longest_code, largest_cover):
        return new_output(1, len(worker.plan.measures), longest_code, largest_cover)

    return mock.patch.object(Worker, "new_output", one_row)


@contextmanager
def tasks_given_away(rng):
    """After each pattern, even with one thread."""
    report = Worker.report

    def report_and_give(worker, again, parts, lists_rest):
        return report(worker, again, rng.randint(0, 3), lists_rest)

    with one_row_outputs(), mock.patch.object(Worker, "report", report_and_give):
        yield
