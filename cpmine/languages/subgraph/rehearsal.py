"""Compiling, on the first run, the kernels that only some queries need."""

import tempfile
from pathlib import Path

import numpy as np

from cpmine.data.gspan import read_gspan
from cpmine.languages.dominance import find_dominated
from cpmine.languages.subgraph import lookup
from cpmine.languages.subgraph.dominance import containment_of
from cpmine.languages.subgraph.kinds import classify_edges
from cpmine.languages.subgraph.steps import forward_step
from cpmine.patterns.batch import Batch
from cpmine.patterns.ragged import Ragged, Text, strings


def rehearse() -> None:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "edge.gspan")).write_text("t\nv 0\nv 1\ne 0 1\n")
        database = read_gspan(path, directed=False)
    kinds = classify_edges(database)
    codes = Ragged.of_lengths([1], np.array([forward_step(0, 1, 0)]))
    lookup.Host(database, kinds).cover(codes[0])
    lookup.contains(codes[0], codes[0], kinds)
    find_dominated(Batch.empty(0), "minimal", containment_of(Batch.empty(0).codes, kinds))
    strings([Text.spell(codes, str)])
