"""The query of a result, made fit for other data."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from cpmine.data.table_files import TABLE_SUFFIXES
from cpmine.errors import Place, QueryError
from cpmine.parsing.load import Written, load_query
from cpmine.preparation import with_data_path
from cpmine.query.document import Node, parse_yaml
from cpmine.query.model import Query
from cpmine.query.vocabulary import PrimitiveInfo
from cpmine.results.origin import Origin
from cpmine.text_files import suffix_of

_KEYS_OF_A_FORMAT = ("delimiter", "decimal", "sheet")
# Other records may have the same ids, and would get attributes that are not theirs.
_TABLES_OF_RECORDS = ("graphs", "transactions", "sequences")


def adapted_query(
    origin: Origin, data: Any, keys: Mapping[str, Node], plug_ins: Mapping[str, PrimitiveInfo]
) -> Query:
    """`keys` replace those of the innermost `data`."""
    path = Path(data) if isinstance(data, str | os.PathLike) else None
    document = _adapted(parse_yaml(origin.query, "the saved query"), origin.folder, path, keys)
    query = load_query(Written(document, origin.folder), {}, plug_ins)
    if query.settings.per_time or query.language.search == "events":
        cause = "these patterns belong to their snapshots, so no other data has them."
        raise QueryError(cause, Place("the saved query"))
    return lenient(
        with_data_path(query, path) if path else query, codings=origin.learnt.get("codings")
    )


def lenient(query: Query, **changes: Any) -> Query:
    """A query whose innermost data may lack columns, with more `changes` to that data."""
    spec = query.data
    if spec.query:
        return replace(query, data=replace(spec, query=lenient(spec.query, **changes)))
    return replace(query, data=replace(spec, file=replace(spec.file, is_lenient=True), **changes))


def _adapted(document: Node, folder: Path, path: Path | None, keys: Mapping[str, Node]) -> Node:
    whole = document.mapping("query")
    data = dict(whole["data"].mapping("data")) if "data" in whole else {}
    old = folder / data["path"].written if "path" in data else None
    is_same = bool(path and old and old.resolve() == path.resolve())
    if "query" in data:
        data["query"], keys = _adapted(data["query"], folder, path, keys), {}
    if not is_same:
        data = {key: node for key, node in data.items() if key not in _keys_of_the_file(old, path)}
        if tables := data.get("tables"):
            sides = tables.mapping("tables").items()
            kept = {name: table for name, table in sides if name not in _TABLES_OF_RECORDS}
            data["tables"] = replace(tables, content=kept)
    section = Node({**data, **_from_here(keys)}, document.place)
    return replace(document, content={**whole, "data": section})


def _keys_of_the_file(old: Path | None, new: Path | None) -> tuple[str, ...]:
    """Those that do not carry over. None stands for data in memory."""
    before, after = (path and suffix_of(path) for path in (old, new))
    if before == after:
        return ()
    is_same_layout = {before, after} <= {*TABLE_SUFFIXES, None}
    return _KEYS_OF_A_FORMAT if is_same_layout else (*_KEYS_OF_A_FORMAT, "format")


def _from_here(keys: Mapping[str, Node]) -> dict[str, Node]:
    """The paths in given keys are relative to the working directory."""

    def absolute(node: Node) -> Node:
        if isinstance(node.content, dict):
            return replace(
                node,
                content={k: absolute(n) if k == "path" else n for k, n in node.content.items()},
            )
        text = str(Path(node.text("a path")).expanduser().absolute())
        return replace(node, content=text, written=text)

    if "tables" not in keys:
        return dict(keys)
    tables = {name: absolute(node) for name, node in keys["tables"].mapping("tables").items()}
    return {**keys, "tables": replace(keys["tables"], content=tables)}
