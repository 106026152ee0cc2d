"""Imports run one way, wherever in a file they stand."""

import ast
import re
import subprocess
import sys

import networkx as nx

from tests.helpers import ROOT, write

# Each may import only from the lines above it.
LAYERS = """
errors stopwatch caches
text_files jit memory
query patterns
data
languages
parsing planning plug_ins
results catalogue
backends report writing
result checkpoints measuring
options significance
stopping resources
execution
claims conflicts nesting per_time
preparation
checking estimating explaining exporting matching starter
api
cli sklearn __init__
__main__
"""
LAYER_OF = {name: at for at, line in enumerate(LAYERS.splitlines()) for name in line.split()}


def module_graph():
    paths = {
        ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
        for path in (ROOT / "cpmine").rglob("*.py")
    }
    graph = nx.DiGraph()
    for module, path in paths.items():
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom):
                assert node.level == 0, path
                named = (f"{node.module}.{each.name}" for each in node.names)
                targets = [name if name in paths else node.module for name in named]
            else:
                targets = [each.name for each in node.names] if isinstance(node, ast.Import) else []
            graph.add_edges_from((module, target) for target in targets if target in paths)
    return graph


def part_of(module):
    return f"{module}.__init__".split(".")[1]


def test_each_part_imports_only_from_lower_layers():
    parts = {(part_of(importer), part_of(imported)) for importer, imported in module_graph().edges}
    assert [(a, b) for a, b in parts if a != b and LAYER_OF[a] <= LAYER_OF[b]] == []


def test_no_modules_import_each_other():
    assert [c for c in nx.strongly_connected_components(module_graph()) if len(c) > 1] == []


def test_a_native_run_imports_no_heavy_library(tmp_path):
    """Annotations of a dataclass are evaluated, which is enough to set off a lazy import."""
    query = write(tmp_path, "q.yaml", "data: b.dat\nfind: itemset\nwhere: support >= 1")
    write(tmp_path, "b.dat", "a b")
    command = [sys.executable, "-X", "importtime", "-m", "cpmine", "run", query]
    runs = [subprocess.run(command, capture_output=True, text=True, check=True) for _ in range(2)]
    imported = set(re.findall(r"\| +(\w+)", runs[-1].stderr))
    heavy = "distributed igraph networkx numba ortools pandas pyarrow pysat rdkit scipy"
    assert imported & {"numpy", *heavy.split()} == {"numpy"}
