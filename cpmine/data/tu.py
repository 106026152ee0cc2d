"""A folder in the format of the TU collection: NAME_A.txt, NAME_graph_indicator.txt and labels."""

import io
import re
from pathlib import Path
from typing import Any

import numpy as np

from cpmine.data.coded import Coded, Integers, encode
from cpmine.data.graphs import GraphDatabase, assemble
from cpmine.data.table import Table
from cpmine.data.text_columns import text_column
from cpmine.errors import DataError, Place
from cpmine.text_files import read_text


def read_tu(folder: Path, directed: bool) -> GraphDatabase:
    found = sorted(path for path in folder.glob("*_A.txt") if not path.name.startswith("."))
    if len(found) != 1:
        cause = f"a TU folder holds one file named NAME_A.txt, but this has {len(found)}."
        raise DataError(cause, Place(str(folder)))

    def part(name: str) -> Path:
        return found[0].with_name(found[0].name.removesuffix("A.txt") + name + ".txt")

    graph_of = _read_integers(part("graph_indicator"), 1)[:, 0] - 1
    ends = _read_integers(part("A"), 2) - 1
    _refuse(part("graph_indicator"), graph_of < 0, "graphs are numbered from 1.")
    _refuse(part("graph_indicator"), graph_of > len(graph_of) + 10**6, "this number is too high.")
    outside = ((ends < 0) | (ends >= len(graph_of))).any(axis=1)
    _refuse(part("A"), outside, f"vertices are numbered from 1 to {len(graph_of)}.")
    crossing = graph_of[ends[:, 0]] != graph_of[ends[:, 1]]
    _refuse(part("A"), crossing, "this edge joins two different graphs.")
    sizes = np.bincount(graph_of)
    columns = {}
    for name, file in (("label", part("graph_labels")), ("value", part("graph_attributes"))):
        if file.exists():
            cells = _read_cells(file, len(sizes), "graphs")
            columns[name] = text_column(encode(cells), str(file), _line_numbers(file), ".")
    order = np.argsort(graph_of, kind="stable")
    new_number = np.argsort(order, kind="stable")
    return assemble(
        directed,
        range(1, len(sizes) + 1),
        Table(str(folder), len(sizes), columns),
        sizes,
        Coded(order, range(1, len(order) + 1)),
        _read_labels(part("node_labels"), len(order), "vertices").take(order),
        (new_number[ends[:, 0]], new_number[ends[:, 1]]),
        _read_labels(part("edge_labels"), len(ends), "edges"),
    )


def _line_numbers(path: Path) -> list[int]:
    return [number for number, line in enumerate(read_text(path).split("\n"), 1) if line.strip()]


def _refuse(path: Path, bad_rows: Any, cause: str) -> None:
    if bad_rows.any():
        raise DataError(cause, Place(str(path), _line_numbers(path)[int(bad_rows.argmax())]))


def _read_integers(path: Path, width: int) -> Integers:
    text = read_text(path).replace(",", " ")
    if not text.strip():
        return np.zeros((0, width), int)
    try:
        table = np.loadtxt(io.StringIO(text), np.int64, comments=None, ndmin=2)
        if table.shape[1] == width:
            return table
    except ValueError:
        pass
    valid = re.compile(rf"\s*(-?[0-9]{{1,18}}(\s+|$)){{{width}}}|\s*")
    lines = enumerate(text.split("\n"), 1)
    line = next((number for number, line in lines if not valid.fullmatch(line)), None)
    wanted = "one whole number" if width == 1 else "two whole numbers, as in `1, 2`"
    raise DataError(f"each line must hold {wanted}.", Place(str(path), line))


def _read_cells(path: Path, count: int, what: str) -> list[str]:
    cells = list(filter(None, map(str.strip, read_text(path).split("\n"))))
    if len(cells) != count:
        raise DataError(f"it has {len(cells):,} lines for {count:,} {what}.", Place(str(path)))
    return cells


def _read_labels(path: Path, count: int, what: str) -> Coded:
    if not path.exists():
        return Coded(np.zeros(count, np.int32), [""])
    return encode(_read_cells(path, count, what))
