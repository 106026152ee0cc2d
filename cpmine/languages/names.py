"""Names from the data inside pattern text: bare where that is safe, else as JSON strings."""

import json
import re

from cpmine.errors import quoted

_BARE = r'[^\s()\[\]{},"\\]+'
NAME = rf'(?:"(?:[^"\\]|\\.)*"|{_BARE})'


def write_name(name: str) -> str:
    return name if name.isprintable() and re.fullmatch(_BARE, name) else quoted(name)


def read_name(written: str) -> str:
    return str(json.loads(written)) if written.startswith('"') else written


def read_groups(text: str) -> list[list[str]]:
    """The names in each pair of braces. A last name outside them is one more group."""
    groups: list[list[str]] = []
    is_inside, tokens = False, re.findall(rf"[{{}}]|{NAME}", text)
    for token in tokens:
        if token in "{}":
            is_inside = token == "{"
            groups += [[]] * is_inside
        elif is_inside:
            groups[-1].append(read_name(token))
    return groups if text.endswith("}") else [*groups, [read_name(tokens[-1])]]
