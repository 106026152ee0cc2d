"""Names from the data inside pattern text: bare where that is safe, else as JSON strings."""

import json
import re
from collections.abc import Sequence
from unicodedata import normalize

from cpmine.errors import quoted

_BARE = r'[^\s()\[\]{},"\\]+'
NAME = rf'(?:"(?:[^"\\]|\\.)*"|{_BARE})'


def write_name(name: str) -> str:
    return name if name.isprintable() and re.fullmatch(_BARE, name) else quoted(name)


def read_name(written: str) -> str:
    return str(json.loads(written)) if written.startswith('"') else written


def lookalikes(names: Sequence[str]) -> list[str]:
    """A note on the first two names that are probably one name typed two ways."""
    first_of: dict[str, str] = {}
    for name in names:
        first = first_of.setdefault(normalize("NFKC", name).casefold().rstrip("."), name)
        if first != name:
            return [f"{quoted(first)} and {quoted(name)} count as different names"]
    return []
