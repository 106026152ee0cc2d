"""Baskets as lines of items with spaces between them, as in the FIMI collection."""

from pathlib import Path

import numpy as np

from cpmine.data.coded import Coded
from cpmine.data.transactions import Entries
from cpmine.data.words import (
    NEEDS_ROOM,
    NEWLINE,
    Words,
    needs_room,
    read_lines,
    read_word,
    scan_words,
    skip_blanks,
)
from cpmine.jit import Array, boolean, kernel


def read_item_lines(path: Path) -> Entries:
    text = read_lines(path)
    owners, items = (np.empty(len(text) // 2 + 1, np.int32) for _ in range(2))
    count, names = scan_words(text, lambda words: _scan_lines(words, owners, items))
    return Entries(owners[:count], Coded(items[:count], names))


@kernel
def _scan_lines(words: Words, owners: Array, items: Array) -> int:
    position = count = basket = 0
    while position < len(words.text):
        position = skip_blanks(words.text, position)
        if words.text[position] == NEWLINE:
            basket += count > 0 and owners[count - 1] == basket
            position += 1
        elif needs_room(words):
            return NEEDS_ROOM
        else:
            item, position = read_word(words, position, boolean(False))
            owners[count], items[count] = basket, item
            count += 1
    return count
