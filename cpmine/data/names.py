"""Names in the data that look alike."""

from collections.abc import Sequence
from unicodedata import normalize

from cpmine.errors import quoted


def lookalikes(names: Sequence[str]) -> list[str]:
    """A note on the first two names that are probably one name typed two ways."""
    first_of: dict[str, str] = {}
    for name in dict.fromkeys(names):
        first = first_of.setdefault(normalize("NFKC", name).casefold().rstrip("."), name)
        if first != name:
            return [f"{quoted(first)} and {quoted(name)} count as different names"]
    return []
