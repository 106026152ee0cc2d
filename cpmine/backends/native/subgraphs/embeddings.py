"""Embeddings, produced only when someone asks for them.

One embedding proves that a graph holds a pattern, so a stream yields its next row only when the
rows so far fail to show some extension. To do so it extends its parent's next row, which may in
turn have to be produced. Embeddings that differ only in which of several like leaves they use are
produced once: swapping those leaves is a symmetry of the graph.
"""

from cpmine.backends.native.control import RUNNING
from cpmine.backends.native.subgraphs import hooks, packed
from cpmine.backends.native.subgraphs.index import Index
from cpmine.backends.native.subgraphs.state import (
    ROWS_FULL,
    STREAMS_FULL,
    Frontier,
    Store,
)
from cpmine.jit import Record, implements, inlined, int64
from cpmine.jit.intrinsics import HASH_FACTOR, lowest_bit
from cpmine.languages.subgraph.shape import NONE
from cpmine.languages.subgraph.steps import is_forward, unpack

# Links that name no row; chunk 0 is never used, so no row has these numbers.
START, PENDING, END = 0, 1, 2


@inlined
def _image_slot(store: Store, row: int, vertex: int) -> int:
    return ((2 * row + 3) << (store.image_shift - 1)) + vertex


@inlined
def image(store: Store, row: int, vertex: int) -> int:
    return int64(store.images[_image_slot(store, row, vertex)])


@inlined
def preimage(store: Store, row: int, vertex_count: int, target: int) -> int:
    """The pattern vertex that a row maps to a vertex of the graph, or NONE."""
    if store.words[row] >> (target & 63) & 1:
        vertex = vertex_count - 1
        while vertex >= 0 and image(store, row, vertex) != target:
            vertex -= 1
        return vertex
    return NONE


@inlined
def next_arc(
    index: Index, store: Store, stream: Record, row: int, step: int, arc: int, end: int
) -> int:
    """The first arc from `arc` to `end` along which a row can take a step, or `end`."""
    _, target, kind = unpack(step)
    if is_forward(step):
        used = store.words[row]
        while arc < end:
            vertex = int64(index.arcs[arc].target)
            free = used >> (vertex & 63) & 1 == 0
            if (index.arcs[arc].kind == kind) & (free | (not stream.is_packed)) and (
                free or preimage(store, row, target, vertex) == NONE
            ):
                break
            arc += 1
    else:
        vertex = image(store, row, target)
        while arc < end and (index.arcs[arc].kind != kind or index.arcs[arc].target != vertex):
            arc += 1
    return arc


@inlined
def arcs_of(index: Index, store: Store, stream: Record, row: int, vertex: int) -> tuple[int, int]:
    """The range of arcs that leave the image of a pattern vertex."""
    entry = stream.base + image(store, row, vertex)
    return int64(index.vertices[entry].first_arc), int64(index.vertices[entry + 1].first_arc)


@inlined
def _targets(
    index: Index, store: Store, stream: Record, row: int, step: int, only_leaves: bool
) -> int:
    """In a packed graph, a mask of the vertices to which a row can take a step."""
    source, target, kind = unpack(step)
    allowed = ~store.words[row] if is_forward(step) else 1 << image(store, row, target)
    word = index.packed[stream.base + image(store, row, source)]
    return int(
        packed.targets_by_code(word, packed.code_of(index.kinds, kind), only_leaves) & allowed
    )


@inlined
def _link(store: Store, stream: Record, row: int) -> None:
    if stream.tail == START:
        stream.head = row
    else:
        store.links[2 * stream.tail + 2] = row


@inlined
def _following(store: Store, stream: Record, row: int) -> int:
    return int64(stream.head if row == START else store.links[2 * row + 2])


@inlined
def _append_row(store: Store, level: Record, stream: Record, original: int, vertex: int) -> bool:
    """Add a copy of a row, with `vertex` as the image of the pattern's last vertex."""
    if level.free_word + level.row_words > level.end_word:
        control = store.control[0]
        chunk = control.free_chunk
        if chunk != NONE:
            control.free_chunk = store.next_chunk[chunk]
        elif control.fresh_chunk < len(store.next_chunk):
            chunk = control.fresh_chunk
            control.fresh_chunk += 1
        else:
            control.status = ROWS_FULL
            return False
        store.next_chunk[chunk] = level.chunk
        level.chunk = chunk
        level.free_word = chunk * control.chunk_words
        level.end_word = level.free_word + control.chunk_words
    row = level.free_word
    word = level.row_words
    level.free_word += word
    # Going down, with the exit test last, keeps LLVM from vectorising so short a copy.
    while True:
        word -= 1
        store.words[row + word] = store.words[original + word]
        if word <= 1:
            break
    store.words[row] = store.words[original] | 1 << (vertex & 63)
    store.links[2 * row + 2] = PENDING
    store.images[_image_slot(store, row, level.vertex_count - 1)] = vertex
    _link(store, stream, row)
    stream.tail = row
    return True


@inlined
def _extend_row(index: Index, store: Store, level: Record, stream: Record, row: int) -> bool:
    """Append each way in which a row of the parent takes the level's step. Was there one?"""
    step = level.step
    source, _, _ = unpack(step)
    extended = took_leaf = False
    if stream.is_packed:
        targets = _targets(index, store, stream, row, step, False)
        if targets & (targets - 1):
            leaves = _targets(index, store, stream, row, step, True)
            targets ^= leaves & (leaves - 1)
        while targets:
            last = lowest_bit(targets) if is_forward(step) else image(store, row, source)
            extended = _append_row(store, level, stream, row, last)
            targets &= targets - 1
        return extended
    arc, end = arcs_of(index, store, stream, row, source)
    while True:
        arc = next_arc(index, store, stream, row, step, arc, end)
        if arc == end:
            return extended
        leaf = index.arcs[arc].leaf
        if not (leaf and took_leaf):
            took_leaf |= leaf
            last = int64(index.arcs[arc].target)
            if not is_forward(step):
                last = image(store, row, source)
            extended = _append_row(store, level, stream, row, last)
        arc += 1


@inlined
def _produce(index: Index, store: Store, depth: int, stream: Record) -> None:
    """Append at least one row to a stream, or end it."""
    wanted_depth = depth
    while store.control[0].status == RUNNING:
        parent = store.streams[stream.parent]
        row = _following(store, parent, int64(stream.cursor))
        if row == PENDING:
            stream = parent
            depth -= 1
            continue
        if row == END:
            _link(store, stream, END)
        else:
            stream.cursor = row
            if not _extend_row(index, store, store.levels[depth], stream, row):
                continue
        if depth == wanted_depth:
            return
        stream = store.streams[stream.child]
        depth += 1


@inlined
def next_row(index: Index, store: Store, depth: int, stream: Record, row: int) -> int:
    """The row after another, or after START. At most END when there is none or the run halts."""
    if _following(store, stream, row) == PENDING:
        _produce(index, store, depth, stream)
    return _following(store, stream, row)


@inlined
def find_witness(index: Index, store: Store, depth: int, stream: Record, step: int) -> int:
    """The row before the first that can take a step, or NONE."""
    source, _, kind = unpack(step)
    bit = index.kind_bits[kind]
    before = int64(START)
    while True:
        row = next_row(index, store, depth, stream, before)
        if row <= END:
            return NONE
        if stream.is_packed:
            if _targets(index, store, stream, row, step, False):
                return before
        elif index.vertices[stream.base + image(store, row, source)].kind_bits & bit:
            arc, end = arcs_of(index, store, stream, row, source)
            if next_arc(index, store, stream, row, step, arc, end) < end:
                return before
        before = row


@inlined
def _reset_level(store: Store, level: Record, vertex_count: int, first_stream: int) -> None:
    control = store.control[0]
    while level.chunk != NONE:
        chunk = level.chunk
        level.chunk = store.next_chunk[chunk]
        store.next_chunk[chunk] = control.free_chunk
        control.free_chunk = chunk
    level.free_word = level.end_word = 0
    level.vertex_count = vertex_count
    level.row_words = (_image_slot(store, 0, vertex_count - 1) >> store.image_shift) + 1
    level.first_stream = level.end_stream = first_stream
    level.opened = False


@inlined
def _first_root_from(index: Index, entry: int, end: int, vertex: int) -> int:
    """The first of these entries of `roots` that is at or after a vertex, or `end`."""
    middle = entry
    while entry < end:
        if max(index.roots[middle], ~index.roots[middle]) < vertex:
            entry = middle + 1
        else:
            end = middle
        middle = (entry + end) >> 1
    return entry


@implements(hooks.start_root, Index)
def _start_root(index: Index, store: Store) -> None:
    """Fill level 0, a lone vertex, with the places where the task's first step can start."""
    control, level = store.control[0], store.levels[0]
    _reset_level(store, level, 1, 0)
    store.words[START] = 0
    edge_type = control.root_kind >> 1
    entry, end = int64(index.root_starts[edge_type]), int64(index.root_starts[edge_type + 1])
    for number in range(control.task_graphs):
        graph, stream = index.graphs[store.task_graphs[number]], store.streams[level.end_stream]
        entry, previous = _first_root_from(index, entry, end, int64(graph.base)), NONE
        while entry < end and index.roots[entry] < graph.base + graph.vertex_count:
            vertex, entry = index.roots[entry], entry + 1
            if vertex <= previous:
                continue
            if previous == NONE:
                level.end_stream += 1
                stream.graph, stream.base = graph.number, graph.base
                stream.is_packed = graph.is_packed
                stream.parent, stream.child, stream.tail = NONE, 0, START
            previous = vertex
            if not _append_row(store, level, stream, int64(START), vertex - graph.base):
                return
            _link(store, stream, END)


@implements(hooks.start_level, Index)
def _start_level(
    index: Index, store: Store, frontier: Frontier, depth: int, candidate: Record
) -> None:
    """Give the pattern that a candidate makes one empty stream for each graph that holds it."""
    above, level = store.levels[depth - 1], store.levels[depth]
    _reset_level(store, level, above.vertex_count + is_forward(candidate.step), above.end_stream)
    level.step = candidate.step
    if level.first_stream + candidate.support > len(store.streams):
        store.control[0].status = STREAMS_FULL
        return
    cover_hash = 0
    for offset in range(candidate.support):
        hit = frontier.hits[candidate.first_hit + offset]
        parent, stream = store.streams[hit.stream], store.streams[level.first_stream + offset]
        stream.head, stream.tail, stream.cursor = PENDING, START, hit.before
        stream.parent, stream.child = hit.stream, 0
        stream.base, stream.graph, stream.is_packed = parent.base, parent.graph, parent.is_packed
        parent.child = level.first_stream + offset
        cover_hash = (cover_hash + parent.graph + 1) * HASH_FACTOR
    level.end_stream += candidate.support
    level.cover_hash, level.least_support, level.support = (
        cover_hash,
        candidate.support,
        candidate.support,
    )
