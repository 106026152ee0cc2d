"""GraphML, written as the patterns arrive. NetworkX would hold them all, at 100 kB each."""

import shutil
import tempfile
from collections.abc import Mapping
from typing import Any, BinaryIO
from xml.sax.saxutils import escape, quoteattr

from cpmine.results.cells import as_json, as_xml_text
from cpmine.results.graphs import facts_of, pieces_of
from cpmine.results.layout import Delivery

_NAMESPACE = "http://graphml.graphdrawing.org/xmlns"
_TYPES = {
    frozenset([bool]): "boolean",
    frozenset([int]): "long",
    frozenset([float]): "double",
    frozenset([int, float]): "double",
}


def write_graphml(stream: BinaryIO, delivery: Delivery) -> None:
    """The types of the attributes come first in the file, so the rest waits in another."""
    keys, ids, edge_count, is_directed = _Keys(), dict[str, str](), 0, False
    with tempfile.TemporaryFile(dir=delivery.folder) as body:
        for number, piece in enumerate(pieces_of(delivery.layout, delivery.batches)):
            lines, own = [], dict[str, str]()
            for vertex, attributes in piece.vertices:
                if vertex not in ids:
                    own[vertex] = f"n{number}.{len(own)}"
                    lines += [f'<node id="{own[vertex]}">{keys.data("node", attributes)}</node>\n']
            ids |= {vertex: name for vertex, name in own.items() if vertex in piece.shared}
            for tail, head, attributes in piece.edges:
                ends = (
                    f'source="{own.get(tail) or ids[tail]}" target="{own.get(head) or ids[head]}"'
                )
                lines += [
                    f'<edge id="e{edge_count}" {ends}>{keys.data("edge", attributes)}</edge>\n'
                ]
                edge_count += 1
            is_directed |= piece.is_directed
            body.write("".join(lines).encode())
        facts = keys.data("graph", facts_of(delivery.layout, delivery.summary()))
        stream.write(
            f'<?xml version="1.0" encoding="utf-8"?>\n<graphml xmlns="{_NAMESPACE}">\n{keys}'
            f'<graph edgedefault="{"un" * (not is_directed)}directed">{facts}\n'.encode()
        )
        body.seek(0)
        shutil.copyfileobj(body, stream)
    stream.write(b"</graph>\n</graphml>\n")


class _Keys:
    def __init__(self) -> None:
        self._seen: dict[tuple[str, str], tuple[int, set[type]]] = {}

    def data(self, scope: str, attributes: Mapping[str, Any]) -> str:
        written = ""
        for name, value in attributes.items():
            if value is not None:
                number, types = self._seen.setdefault((scope, name), (len(self._seen), set()))
                types.add(type(value))
                text = value if isinstance(value, str) else as_json(value)
                written += f'<data key="d{number}">{escape(as_xml_text(text))}</data>'
        return written

    def __str__(self) -> str:
        return "".join(
            f'<key id="d{number}" for="{scope}" attr.name={quoteattr(as_xml_text(name))} '
            f'attr.type="{_TYPES.get(frozenset(types), "string")}"/>\n'
            for (scope, name), (number, types) in self._seen.items()
        )
