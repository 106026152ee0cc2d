"""Numbering the different words of a large text inside a kernel."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cpmine.jit import Array, inlined, record
from cpmine.text_files import read_text

NEWLINE, SPACE = b"\n "
NEEDS_ROOM = -1

# A different stretch of the text. `note` is for the reader's own use.
_WORD = record(start="i8", length="i4", note="i4")


class Words(NamedTuple):
    text: Array
    slots: Array
    """A hash table of 1 more than each word's number."""
    words: Array
    word_count: Array


def read_lines(path: Path) -> bytes:
    return (read_text(path) + "\n").encode()


def scan_words(text: bytes, scan: Callable[[Words], int]) -> tuple[int, list[str]]:
    """Run a scan, again while it says NEEDS_ROOM. Return its outcome and the words it met."""
    outcome, slots = NEEDS_ROOM, 1 << 12
    while outcome == NEEDS_ROOM:
        slots <<= 4
        table = np.zeros(slots, np.int32), np.empty(slots // 2, _WORD), np.zeros(1, np.int64)
        outcome = scan(words := Words(np.frombuffer(text, np.uint8), *table))
    found = words.words[: words.word_count[0]].tolist()
    return outcome, [text[start : start + size].decode() for start, size, _ in found]


@inlined
def needs_room(scan: Words) -> bool:
    """Whether three more words may not fit."""
    return bool(scan.word_count[0] + 3 > len(scan.words))


@inlined
def skip_blanks(text: Array, position: int) -> int:
    while text[position] <= SPACE and text[position] != NEWLINE:
        position += 1
    return position


@inlined
def read_word(scan: Words, position: int, to_line_end: bool) -> tuple[int, int]:
    """The number of the next word, which may be empty, and the position after it."""
    text = scan.text
    end = position = start = skip_blanks(text, position)
    code = word_code = 0
    while text[position] > SPACE or (to_line_end and text[position] != NEWLINE):
        code = code * 1000003 + text[position]
        position += 1
        if text[position - 1] > SPACE:
            end, word_code = position, code
    slot = word_code & (len(scan.slots) - 1)
    while scan.slots[slot]:
        word = scan.words[scan.slots[slot] - 1]
        same = 0
        if word.length == end - start:
            while same < word.length and text[word.start + same] == text[start + same]:
                same += 1
            if same == word.length:
                return scan.slots[slot] - 1, position
        slot = (slot + 7919) & (len(scan.slots) - 1)
    number = scan.word_count[0]
    word = scan.words[number]
    word.start, word.length, word.note = start, end - start, 0
    scan.slots[slot] = scan.word_count[0] = number + 1
    return number, position
