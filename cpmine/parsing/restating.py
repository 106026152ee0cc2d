"""A query as one document that needs no other query or file of definitions."""

import os
from pathlib import Path

from cpmine.query.document import Node
from cpmine.query.model import Query

_LAST_KEYS = ("params", "define", "where", "keep", "show")


def restated(query: Query, folder: Path, in_memory: bool) -> Node:
    """Its paths are relative to `folder`. If the data was `in_memory`, it has no path."""
    spec, place = query.data, query.data.file.place

    def with_path(node: Node | None, path: Path | None) -> dict[str, Node]:
        keys = node.content if node and isinstance(node.content, dict) else {}
        others = {key: each for key, each in keys.items() if key not in ("path", "save")}
        text = path and Path(os.path.relpath(path, folder)).as_posix()
        return {"path": Node(text, place, text), **others} if text else others

    data = with_path(query.keys.get("data"), None if in_memory else spec.file.path)
    if spec.query:
        data["query"] = restated(spec.query, folder, in_memory)
    if spec.tables:
        given = data["tables"].mapping("tables")
        tables = {k: Node(with_path(given[k], t.path), place) for k, t in spec.tables.items()}
        data["tables"] = Node(tables, place)
    keys = {key: node for key, node in query.keys.items() if key not in ("data", *_LAST_KEYS)}
    keys = {"data": Node(data, place), **keys} if data else keys
    return Node(keys | {key: query.keys[key] for key in _LAST_KEYS if key in query.keys}, place)
