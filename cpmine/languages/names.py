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
