"""A YAML file or a dict as a tree whose every node knows its place."""

import math
import os
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path
from typing import Any

import yaml

from cpmine.errors import Place, QueryError, quoted, unknown
from cpmine.query.values import Value, as_text, from_python, parse_number
from cpmine.text_files import read_text

MOST_NODES = 100_000
DEEPEST_NESTING = 50
QUOTING_HINT = "If this is an expression, put all of it in single quotes."

_WORDS: dict[str, Value] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
    **dict.fromkeys((".inf", ".Inf", ".INF", "+.inf"), math.inf),
    **dict.fromkeys(("-.inf", "-.Inf", "-.INF"), -math.inf),
}
_SPELLINGS: dict[Value, str] = {None: "null", math.inf: ".inf", -math.inf: "-.inf"}


@dataclass(frozen=True)
class Node:
    content: Value | list[Node] | dict[str, Node]
    place: Place
    written: str = ""
    """A scalar as it was written, so that a name such as 007 stays whole."""
    key_place: Place | None = None

    def error(self, cause: str) -> QueryError:
        return QueryError(cause, self.place)

    def mapping(self, what: str, keys: Collection[str] | None = None) -> dict[str, Node]:
        if self.content is None:
            return {}
        if not isinstance(self.content, dict):
            raise self.error(f"{what} must be a mapping of `name: value` pairs.")
        for key, node in self.content.items():
            if keys is not None and key not in keys:
                hint = f" {QUOTING_HINT}" if key.count("(") != key.count(")") else ""
                raise QueryError(unknown(f"{what} key", key, keys) + hint, node.key_place)
        return self.content

    def items(self) -> list[Node]:
        """A list. One entry may stand without brackets."""
        if self.content is None:
            return []
        return self.content if isinstance(self.content, list) else [self]

    def text(self, what: str) -> str:
        if self.content is None:
            raise self.error(f"{what} is empty.")
        if isinstance(self.content, list | dict):
            shape = "list" if isinstance(self.content, list) else "mapping"
            raise self.error(f"{what} must be one value, not a {shape}. {QUOTING_HINT}")
        return self.written

    def choice(self, what: str, choices: Collection[str]) -> str:
        if (text := self.text(what)) not in choices:
            raise self.error(unknown(what, text, choices))
        return text

    def flag(self, what: str) -> bool:
        if not isinstance(self.content, bool):
            raise self.error(f"{what} must be true or false.")
        return self.content


def read_yaml(path: Path) -> Node:
    return parse_yaml(read_text(path, QueryError), str(path))


def parse_yaml(text: str, source: str) -> Node:
    lines = [*text.split("\n"), ""]

    def locate(start: Any, end: Any = None) -> Place:
        line = lines[min(start.line, len(lines) - 1)]
        width = end.column - start.column if end and end.line == start.line else 1
        return Place(source, start.line + 1, line, start.column, width)

    try:
        root = yaml.compose(text, Loader=yaml.BaseLoader)
    except yaml.MarkedYAMLError as failure:
        place = locate(failure.problem_mark)
        hint = "Indent with spaces, not tabs." if "\t" in place.text else QUOTING_HINT
        raise QueryError(f"this is not valid YAML: {failure.problem}. {hint}", place) from None
    except yaml.reader.ReaderError as failure:
        place = Place(source, text.count("\n", 0, failure.position) + 1)
        raise QueryError("this holds a control character. Save it as UTF-8.", place) from None
    except RecursionError:
        raise QueryError(f"this is nested over {DEEPEST_NESTING} deep.", Place(source)) from None
    budget = _Budget()

    def convert(node: yaml.Node, depth: int) -> Node:
        place = locate(node.start_mark, node.end_mark)
        budget.spend(depth, place)
        if node.tag.rpartition(":")[2] not in ("str", "seq", "map"):
            raise QueryError(f"YAML tags have no meaning here. {QUOTING_HINT}", place)
        if isinstance(node, yaml.ScalarNode):
            return Node(node.value if node.style else _plain_scalar(node.value), place, node.value)
        if isinstance(node, yaml.SequenceNode):
            return Node([convert(item, depth + 1) for item in node.value], place)
        content: dict[str, Node] = {}
        for key_node, value_node in node.value:
            key = convert(key_node, depth + 1)
            if (name := key.text("a key")) in content:
                raise key.error(f"the key {quoted(name)} is given twice.")
            content[name] = replace(convert(value_node, depth + 1), key_place=key.place)
        return Node(content, place)

    return Node(None, Place(source)) if root is None else convert(root, 0)


def from_object(value: Any, source: str) -> Node:
    budget = _Budget()

    def convert(item: Any, place: Place, depth: int) -> Node:
        budget.spend(depth, place)
        if isinstance(item, Mapping):
            children = {
                str(key): convert(each, Place(f"{place}[{key!r}]"), depth + 1)
                for key, each in item.items()
            }
            return Node(children, place, key_place=place)
        if isinstance(item, list | tuple | set | frozenset):
            items = [
                convert(each, Place(f"{place}[{i}]"), depth + 1) for i, each in enumerate(item)
            ]
            return Node(items, place, key_place=place)
        scalar = from_python(os.fspath(item) if isinstance(item, os.PathLike) else item)
        return Node(scalar, place, as_text(scalar), place)

    return convert(value, Place(source), 0)


def to_yaml(root: Node) -> str:
    """Text that `parse_yaml` reads as the same values."""
    tags = yaml.resolver.BaseResolver

    def convert(node: Node) -> yaml.Node:
        if isinstance(node.content, dict):
            pairs = [
                (yaml.ScalarNode(tags.DEFAULT_SCALAR_TAG, key), convert(each))
                for key, each in node.content.items()
            ]
            return yaml.MappingNode(tags.DEFAULT_MAPPING_TAG, pairs)
        if isinstance(node.content, list):
            items = [convert(each) for each in node.content]
            is_short = all(re.fullmatch(r"[\w.]{1,20}", each.written) for each in node.content)
            return yaml.SequenceNode(tags.DEFAULT_SEQUENCE_TAG, items, flow_style=is_short)
        is_mistakable = (
            isinstance(node.content, str) and _plain_scalar(node.written) != node.content
        )
        text = _SPELLINGS.get(node.content, node.written)
        return yaml.ScalarNode(tags.DEFAULT_SCALAR_TAG, text, style="'" if is_mistakable else None)

    return yaml.serialize(convert(root), None, yaml.BaseDumper, allow_unicode=True, width=10**9)


def _plain_scalar(text: str) -> Value:
    """The core schema of YAML 1.2, with exact numbers."""
    if text in _WORDS:
        return _WORDS[text]
    if re.fullmatch(r"0x[0-9a-fA-F]{1,200}|0o[0-7]{1,200}", text):
        return Fraction(int(text, 0))
    number = parse_number(text)
    return text if number is None else number


class _Budget:
    """Aliases can make a small file stand for a huge or endless tree."""

    def __init__(self) -> None:
        self._left = MOST_NODES

    def spend(self, depth: int, place: Place) -> None:
        self._left -= 1
        if self._left < 0:
            raise QueryError(f"the query holds over {MOST_NODES:,} values.", place)
        if depth > DEEPEST_NESTING:
            raise QueryError(f"this is nested over {DEEPEST_NESTING} deep.", place)
