"""gSpan text: `t # id` starts a graph, `v id label` is a vertex, `e id id label` an edge."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cpmine.data.coded import Coded
from cpmine.data.graphs import GraphDatabase, assemble
from cpmine.data.table import Table
from cpmine.data.words import (
    NEEDS_ROOM,
    NEWLINE,
    SPACE,
    Words,
    needs_room,
    read_lines,
    read_word,
    scan_words,
    skip_blanks,
)
from cpmine.errors import DataError, Place
from cpmine.jit import Array, kernel, record
from cpmine.text_files import suffix_of

_GRAPH, _VERTEX, _EDGE, _HASH, _PERCENT = b"tve#%"
_FINE, _STRANGE_LINE, _OUTSIDE_GRAPH, _NO_ID, _REPEATED_VERTEX, _UNKNOWN_VERTEX = range(6)
_CAUSES = {
    _STRANGE_LINE: "a line of gSpan text starts with t, v or e, then a space.",
    _OUTSIDE_GRAPH: "this comes before any graph. Start one with a line like `t # 0`.",
    _NO_ID: "an id is missing. Write `v id label` or `e id id label`.",
    _REPEATED_VERTEX: "this graph already has a vertex with that id.",
    _UNKNOWN_VERTEX: "this edge names a vertex that no earlier `v` line of its graph declares.",
}

_PROGRESS = record(position="i8", graphs="i8", vertices="i8", edges="i8")
# A graph, with the stretch of the text that is its id.
_HEADER = record(start="i8", end="i8", first_vertex="i8")


class _Scan(NamedTuple):
    progress: Array
    headers: Array
    vertex_ids: Array
    vertex_labels: Array
    sources: Array
    targets: Array
    edge_labels: Array


def read_gspan(path: Path, directed: bool) -> GraphDatabase:
    parsed = _parse(path)
    return assemble(directed, parsed[0], Table(str(path), len(parsed[0])), *parsed[1:])


def _parse(path: Path) -> tuple[list[str], Array, Coded, Coded, tuple[Array, Array], Coded]:
    text = read_lines(path)
    # In a file of one graph, the `t` line is often a comment or left out.
    added = suffix_of(path) == ".lg" and not text.isspace()
    added = added and not re.search(rb"^\s*t\b", text, re.MULTILINE)
    text = b"t # 0\n" * added + text
    lines = text.count(b"\n")
    columns = (np.empty(lines, np.int32) for _ in range(5))
    scan = _Scan(np.zeros(1, _PROGRESS), np.empty(lines, _HEADER), *columns)
    fault, names = scan_words(text, lambda words: _scan_lines(words, scan))
    position, graphs, vertices, edges = scan.progress[0].tolist()
    if fault != _FINE:
        start = text.rfind(b"\n", 0, position) + 1
        line = text[start : text.index(b"\n", position)].decode()
        raise DataError(
            _CAUSES[fault], Place(str(path), text.count(b"\n", 0, start) + 1 - added, line)
        )
    headers = scan.headers[:graphs]
    sizes = np.diff(headers["first_vertex"], append=vertices)
    ids = [text[start:end].decode() for start, end, _ in headers.tolist()]
    # `t # -1` marks the end of a file.
    real = [row for row, each in enumerate(ids) if each != "-1" or sizes[row]]
    return (
        [ids[row] or str(row) for row in real],
        sizes[real],
        Coded(scan.vertex_ids[:vertices], names),
        Coded(scan.vertex_labels[:vertices], names),
        (scan.sources[:edges], scan.targets[:edges]),
        Coded(scan.edge_labels[:edges], names),
    )


@kernel
def _scan_lines(words: Words, scan: _Scan) -> int:
    text, progress = words.text, scan.progress[0]
    progress.graphs = progress.vertices = progress.edges = 0
    position, first_vertex = 0, 0
    while position < len(text):
        progress.position = position = skip_blanks(text, position)
        if needs_room(words):
            return NEEDS_ROOM
        tag = text[position]
        if tag in (_VERTEX, _EDGE):
            if text[position + 1] > SPACE:
                return _STRANGE_LINE
            if progress.graphs == 0:
                return _OUTSIDE_GRAPH
            position += 1
            for end in range(1 if tag == _VERTEX else 2):
                name, position = read_word(words, position, False)
                word = words.words[name]
                # A word's note is 1 more than the last vertex that had it as its id.
                if word.length == 0:
                    return _NO_ID
                if (word.note > first_vertex) == (tag == _VERTEX):
                    return _REPEATED_VERTEX if tag == _VERTEX else _UNKNOWN_VERTEX
                if tag == _VERTEX:
                    scan.vertex_ids[progress.vertices] = name
                    word.note = progress.vertices + 1
                else:
                    (scan.targets if end else scan.sources)[progress.edges] = word.note - 1
            label, position = read_word(words, position, True)
            if tag == _VERTEX:
                scan.vertex_labels[progress.vertices] = label
                progress.vertices += 1
            else:
                scan.edge_labels[progress.edges] = label
                progress.edges += 1
        elif tag == _GRAPH and (text[position + 1] <= SPACE or text[position + 1] == _HASH):
            position = skip_blanks(text, position + 1)
            position = skip_blanks(text, position + (text[position] == _HASH))
            header = scan.headers[progress.graphs]
            header.start = position
            while text[position] > SPACE:
                position += 1
            header.end = position
            header.first_vertex = first_vertex = progress.vertices
            progress.graphs += 1
        elif tag not in (NEWLINE, _HASH, _PERCENT):
            return _STRANGE_LINE
        while text[position] != NEWLINE:
            position += 1
        position += 1
    return _FINE
