import subprocess
import sys
from pathlib import Path

import cpmine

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
