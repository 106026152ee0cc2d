"""gSpan text: `t # id` starts a graph, `v id label` is a vertex, `e id id label` an edge."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from cpmine.data.graphs import Coded, GraphDatabase, assemble
from cpmine.data.table import Table
from cpmine.errors import DataError, Place, read_text
from cpmine.jit import Array, inlined, kernel, record

_NEWLINE, _SPACE = b"\n "
_GRAPH, _VERTEX, _EDGE, _HASH, _PERCENT = b"tve#%"
_FINE, _TOO_MANY_WORDS = range(2)
_STRANGE_LINE, _OUTSIDE_GRAPH, _NO_ID, _REPEATED_VERTEX, _UNKNOWN_VERTEX = range(2, 7)
_CAUSES = {
    _STRANGE_LINE: "a line of gSpan text starts with t, v or e, then a space.",
    _OUTSIDE_GRAPH: "this comes before any graph. Start one with a line like `t # 0`.",
    _NO_ID: "an id is missing. Write `v id label` or `e id id label`.",
    _REPEATED_VERTEX: "this graph already has a vertex with that id.",
    _UNKNOWN_VERTEX: "this edge names a vertex that no earlier `v` line of its graph declares.",
}

# A different stretch of the text. `vertex` is 1 more than the last vertex that had it as its id.
_WORD = record(start="i8", length="i4", vertex="i4")
_PROGRESS = record(position="i8", words="i8", graphs="i8", vertices="i8", edges="i8")
# A graph, with the stretch of the text that is its id.
_HEADER = record(start="i8", end="i8", first_vertex="i8")


class _Scan(NamedTuple):
    text: Array
    progress: Array
    slots: Array
    """A hash table of 1 more than each word's number."""
    words: Array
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
    text = (read_text(path) + "\n").encode()
    lines = text.count(b"\n")
    fault, slots = _TOO_MANY_WORDS, 1 << 12
    while fault == _TOO_MANY_WORDS:
        slots <<= 4
        scan = _Scan(
            np.frombuffer(text, np.uint8),
            np.zeros(1, _PROGRESS),
            np.zeros(slots, np.int32),
            np.empty(slots // 2, _WORD),
            np.empty(lines, _HEADER),
            *(np.empty(lines, np.int32) for _ in range(5)),
        )
        fault = _scan_lines(scan)
    position, words, graphs, vertices, edges = scan.progress[0].tolist()
    if fault != _FINE:
        start = text.rfind(b"\n", 0, position) + 1
        line = text[start : text.index(b"\n", position)].decode()
        raise DataError(_CAUSES[fault], Place(str(path), text.count(b"\n", 0, start) + 1, line))
    names = [text[start : start + size].decode() for start, size, _ in scan.words[:words].tolist()]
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


@inlined
def _skip_blanks(text: Array, position: int) -> int:
    while text[position] <= _SPACE and text[position] != _NEWLINE:
        position += 1
    return position


@inlined
def _read_word(scan: _Scan, position: int, to_line_end: bool) -> tuple[int, int]:
    """The number of the next word, which may be empty, and the position after it."""
    text = scan.text
    end = position = start = _skip_blanks(text, position)
    code = word_code = 0
    while text[position] > _SPACE or (to_line_end and text[position] != _NEWLINE):
        code = code * 1000003 + text[position]
        position += 1
        if text[position - 1] > _SPACE:
            end, word_code = position, code
    slot = word_code & (len(scan.slots) - 1)
    while scan.slots[slot]:
        word = scan.words[scan.slots[slot] - 1]
        same = 0
        if word.length == end - start:
            while same < word.length and text[word.start + same] == text[start + same]:
                same += 1
            if same == word.length:
                return scan.slots[slot] - 1, position
        slot = (slot + 7919) & (len(scan.slots) - 1)
    number = scan.progress[0].words
    word = scan.words[number]
    word.start, word.length, word.vertex = start, end - start, 0
    scan.slots[slot] = scan.progress[0].words = number + 1
    return number, position


@kernel
def _scan_lines(scan: _Scan) -> int:
    text, progress = scan.text, scan.progress[0]
    position, first_vertex = 0, 0
    while position < len(text):
        progress.position = position = _skip_blanks(text, position)
        if progress.words + 3 > len(scan.words):
            return _TOO_MANY_WORDS
        tag = text[position]
        if tag in (_VERTEX, _EDGE):
            if text[position + 1] > _SPACE:
                return _STRANGE_LINE
            if progress.graphs == 0:
                return _OUTSIDE_GRAPH
            position += 1
            for end in range(1 if tag == _VERTEX else 2):
                name, position = _read_word(scan, position, False)
                word = scan.words[name]
                if word.length == 0:
                    return _NO_ID
                if (word.vertex > first_vertex) == (tag == _VERTEX):
                    return _REPEATED_VERTEX if tag == _VERTEX else _UNKNOWN_VERTEX
                if tag == _VERTEX:
                    scan.vertex_ids[progress.vertices] = name
                    word.vertex = progress.vertices + 1
                else:
                    (scan.targets if end else scan.sources)[progress.edges] = word.vertex - 1
            label, position = _read_word(scan, position, True)
            if tag == _VERTEX:
                scan.vertex_labels[progress.vertices] = label
                progress.vertices += 1
            else:
                scan.edge_labels[progress.edges] = label
                progress.edges += 1
        elif tag == _GRAPH and (text[position + 1] <= _SPACE or text[position + 1] == _HASH):
            position = _skip_blanks(text, position + 1)
            position = _skip_blanks(text, position + (text[position] == _HASH))
            header = scan.headers[progress.graphs]
            header.start = position
            while text[position] > _SPACE:
                position += 1
            header.end = position
            header.first_vertex = first_vertex = progress.vertices
            progress.graphs += 1
        elif tag not in (_NEWLINE, _HASH, _PERCENT):
            return _STRANGE_LINE
        while text[position] != _NEWLINE:
            position += 1
        position += 1
    return _FINE
