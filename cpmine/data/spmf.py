"""Sequences in the text format of SPMF: -1 ends a step, and -2 a sequence."""

from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cpmine.data.coded import Integers
from cpmine.data.item_lines import read_item_lines
from cpmine.data.transactions import Entries
from cpmine.errors import DataError, Place
from cpmine.text_files import read_text

_COMMENTS = ("@", "#", "%")


def read_spmf(path: Path) -> tuple[Entries, Integers, int]:
    """The entries, the step of each in its sequence, and the number of sequences."""
    words = read_item_lines(path)
    lines, (codes, names) = words.transactions, words.items

    def are(*starts: str, whole: bool = True) -> NDArray[np.bool_]:
        flags = [name in starts if whole else name.startswith(starts) for name in names]
        return np.array(flags, bool)[codes]

    def refuse(faults: NDArray[np.bool_], cause: str) -> None:
        for line in lines[faults & is_data][:1].tolist():
            filled = (n for n, text in enumerate(read_text(path).split("\n"), 1) if text.strip())
            raise DataError(cause, Place(str(path), next(islice(filled, line, None), None)))

    is_first, is_last = np.diff(lines, prepend=-1) > 0, np.diff(lines, append=len(lines) + 1) > 0
    is_data = ~are(*_COMMENTS, whole=False)[is_first][lines]
    ends_step, ends_sequence = are("-1"), are("-2")
    refuse(ends_sequence & ~is_last, "-2 ends a sequence, and a line holds only one.")
    if (ends_sequence & is_data).any():
        refuse(is_last & ~ends_sequence, "this line does not end in -2, as others do.")
    elif not (ends_step & is_data).any():
        refuse(is_first, "steps end in -1, and this file has none. A table needs `format: long`.")
    refuse(are("<", whole=False), "times such as <1> are not read. Give them in `format: long`.")
    rows = np.flatnonzero(is_data & ~ends_step & ~ends_sequence)
    steps: Integers = np.cumsum(ends_step) - ends_step
    owners = np.cumsum(is_first & is_data) - 1
    entries = Entries(owners[rows], words.items.take(rows))
    return entries, (steps - steps[is_first][lines])[rows], int((is_first & is_data).sum())
