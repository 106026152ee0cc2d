"""The `data` key of a query."""

from pathlib import Path

from cpmine.errors import Place
from cpmine.languages.vocabulary import Language
from cpmine.query.document import Node
from cpmine.query.expressions import Aggregate, Primitive, walk
from cpmine.query.model import DATA_ROW, Clause, DataSpec, FileSpec
from cpmine.query.resolve import Resolver
from cpmine.query.source import parse_expression

ATOM_FEATURES = ("element", "charge", "aromatic", "ring")
BOND_FEATURES = ("order", "ring")
_FILE_KEYS = ("path", "columns", "delimiter", "decimal")


def read_data_section(
    node: Node | None, query_place: Place, folder: Path, language: Language, resolver: Resolver
) -> DataSpec:
    if node is None:
        return DataSpec(FileSpec(None, query_place))
    keys = _keys(node, "data", (*_FILE_KEYS, "format", "where", "tables", *language.data_keys))
    tables = keys["tables"].mapping("tables", language.tables) if "tables" in keys else {}
    return DataSpec(
        _read_file(keys, node, folder),
        keys["format"].choice("format", language.formats) if "format" in keys else None,
        keys["directed"].flag("directed") if "directed" in keys else None,
        _features(keys.get("atoms"), "atom feature", ATOM_FEATURES),
        _features(keys.get("bonds"), "bond feature", BOND_FEATURES),
        tuple(
            _row_filter(each, resolver) for each in keys.get("where", Node([], node.place)).items()
        ),
        {name: _read_table(table, folder) for name, table in tables.items()},
    )


def _keys(node: Node, what: str, allowed: tuple[str, ...]) -> dict[str, Node]:
    return node.mapping(what, allowed) if isinstance(node.content, dict | None) else {"path": node}


def _read_table(node: Node, folder: Path) -> FileSpec:
    keys = _keys(node, "table", _FILE_KEYS)
    if "path" not in keys:
        raise node.error("a table needs a path.")
    return _read_file(keys, node, folder)


def _read_file(keys: dict[str, Node], node: Node, folder: Path) -> FileSpec:
    columns = keys["columns"].mapping("columns") if "columns" in keys else {}
    delimiter = None
    if "delimiter" in keys:
        delimiter = keys["delimiter"].text("delimiter")
        delimiter = "\t" if delimiter in ("tab", "\\t") else delimiter
        if len(delimiter) != 1 or delimiter in '"\r\n':
            raise keys["delimiter"].error('a delimiter is one character, such as ";", or tab.')
    return FileSpec(
        folder / Path(keys["path"].text("path")).expanduser() if "path" in keys else None,
        keys.get("path", node).place,
        {role: _column_names(entry) for role, entry in columns.items()},
        delimiter,
        keys["decimal"].choice("decimal mark", (".", ",")) if "decimal" in keys else ".",
    )


def _column_names(node: Node) -> tuple[str, ...]:
    return () if node.written == "none" else tuple(each.text("a column") for each in node.items())


def _features(node: Node | None, what: str, known: tuple[str, ...]) -> tuple[str, ...] | None:
    if node is None:
        return None
    chosen = {each.choice(what, known) for each in node.items()}
    return tuple(feature for feature in known if feature in chosen)


def _row_filter(node: Node, resolver: Resolver) -> Clause:
    source = parse_expression(node)
    condition = resolver.condition(source, DATA_ROW)
    for part in walk(condition):
        of_pattern = isinstance(part, Aggregate) and part.element.set_name != DATA_ROW.set_name
        if of_pattern or isinstance(part, Primitive):
            raise node.error("the `where` of `data` tests rows of the data, not patterns.")
    return Clause(source.text, node.place, condition)
