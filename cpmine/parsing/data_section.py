"""The `data` key of a query."""

from collections import defaultdict
from collections.abc import Callable
from fractions import Fraction
from pathlib import Path

from cpmine.errors import Place, QueryError
from cpmine.parsing.network_keys import read_attribute_keys, read_time_keys
from cpmine.parsing.resolve import Resolver
from cpmine.parsing.source import parse_expression
from cpmine.query.document import Node
from cpmine.query.expressions import speaks_of_pattern
from cpmine.query.model import DATA_ROW, Bins, Clause, DataSpec, FileSpec, Query, Region
from cpmine.query.values import as_whole
from cpmine.query.vocabulary import Language

ATOM_FEATURES = ("element", "charge", "aromatic", "ring")
BOND_FEATURES = ("order", "ring")
_MOST_BINS = 10_000
FILE_KEYS = ("path", "columns", "delimiter", "decimal", "sheet", "header_row", "totals")


def read_data_section(
    node: Node,
    folder: Path,
    language: Language,
    resolver: Resolver,
    read_query: Callable[[Node], Query],
) -> DataSpec:
    allowed = keys_beside_a_path(language)
    if isinstance(node.content, dict) and "query" in node.content:
        if not language.takes_queries:
            raise node.error(f"`find: {language.name}` cannot mine the result of a query.")
        allowed = ("query", "save", "where", "tables") if language.formats else ("query",)
    elif not language.formats:
        raise node.error(f"`find: {language.name}` reads a result. Write `data: {{query: FILE}}`.")
    given = _keys(node, "data", allowed)
    keys = defaultdict(lambda: Node(None, node.place), given)
    tables = keys["tables"].mapping("tables", None if language.column_set else language.tables)
    return DataSpec(
        _read_file(given, node, folder),
        keys["format"].choice("format", language.formats) if "format" in given else None,
        keys["directed"].flag("directed") if "directed" in given else None,
        _features(given.get("atoms"), "atom feature", ATOM_FEATURES),
        _features(given.get("bonds"), "bond feature", BOND_FEATURES),
        tuple(_row_filter(each, resolver) for each in keys["where"].items()),
        {name: _read_table(table, folder, given.get("decimal")) for name, table in tables.items()},
        tuple(each.text("a column") for each in keys["metadata"].items()),
        _read_bins(keys["bins"], resolver),
        read_query(keys["query"]) if "query" in given else None,
        folder / keys["save"].text("save") if "save" in given else None,
        read_time_keys(given, resolver),
        read_attribute_keys(given, resolver),
    )


def keys_beside_a_path(language: Language) -> tuple[str, ...]:
    return *FILE_KEYS, "format", *language.data_keys, "where", "tables"


def _read_bins(node: Node, resolver: Resolver) -> dict[str | None, Bins]:
    def read(entry: Node) -> Bins:
        numbers = list(map(resolver.constant, entry.items()))
        cuts = tuple(each for each in numbers if isinstance(each, Fraction))
        if cuts and len(cuts) == len(numbers):
            if isinstance(entry.content, list):
                return tuple(sorted(set(cuts)))
            if cuts[0].denominator == 1 and 2 <= cuts[0] <= _MOST_BINS:
                return int(cuts[0])
        raise entry.error(f"give a number of bins from 2 to {_MOST_BINS}, or a list of cuts.")

    if isinstance(node.content, dict | None):
        return {column: read(entry) for column, entry in node.mapping("bins").items()}
    return {None: read(node)}


def _keys(node: Node, what: str, allowed: tuple[str, ...]) -> dict[str, Node]:
    return node.mapping(what, allowed) if isinstance(node.content, dict | None) else {"path": node}


def _read_table(node: Node, folder: Path, decimal: Node | None) -> FileSpec:
    keys = _keys(node, "table", FILE_KEYS)
    if "path" not in keys:
        raise node.error("a table needs a path.")
    return _read_file({"decimal": decimal, **keys} if decimal else keys, node, folder)


def _read_file(keys: dict[str, Node], node: Node, folder: Path) -> FileSpec:
    columns = keys["columns"].mapping("columns") if "columns" in keys else {}
    if "path" in keys and "\n" in keys["path"].text("path"):
        raise QueryError("this must be the path of a file.", Place(keys["path"].place.source))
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
        "decimal" in keys,
        Region(
            keys["sheet"].text("sheet") if "sheet" in keys else None,
            _row_number(keys["header_row"]) if "header_row" in keys else None,
            keys["totals"].choice("value of totals", ("skip", "keep"))
            if "totals" in keys
            else None,
        ),
    )


def _row_number(node: Node) -> int:
    if (row := as_whole(node.content, 1)) is None or row >= 2**31:
        raise node.error("a row is a whole number from 1 on.")
    return row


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
    if speaks_of_pattern(condition):
        raise node.error("the `where` of `data` tests rows of the data, not patterns.")
    return Clause(source.text, node.place, condition)
