"""What a person sees in a terminal: a table, and a line of progress."""

import shutil
import sys
import textwrap
import time
from collections.abc import Iterable
from dataclasses import replace

from cpmine.patterns.batch import Batch
from cpmine.patterns.ragged import strings
from cpmine.results.cells import PLAIN, column_text
from cpmine.results.layout import Layout
from cpmine.results.leading import leading

_ROWS = 30
_MOST_RANKED_ROWS = 200
_LISTING_WIDTH = 32
_NARROWEST_PATTERN = 40
_QUIET_SECONDS = 0.25


def table(layout: Layout, batches: Iterable[Batch]) -> str:
    shown, total = leading(layout, batches, _MOST_RANKED_ROWS if layout.order == "first" else _ROWS)
    if not total:
        return ""
    lines = _lines(layout, shown)
    if total > len(shown):
        which = f"{len(shown)} {layout.order}"
        lines.append(f"These are the {which} of {total:,}. Add -o FILE.csv for all.")
    return "\n".join(lines) + "\n"


def _lines(layout: Layout, batch: Batch) -> list[str]:
    columns = []
    for column in layout.columns:
        cells = strings(column_text(layout, batch, column, replace(PLAIN, undefined="-", digits=4)))
        cells = [column.name, *(_shortened(cell) for cell in cells)]
        width = max(map(len, cells))
        columns.append(
            [cell.ljust(width) if column.listing else cell.rjust(width) for cell in cells]
        )
    patterns = ["pattern", *strings(layout.space.text(batch.codes))]
    lines = []
    for *cells, pattern in zip(*columns, patterns, strict=True):
        lead = "".join(f"{cell}  " for cell in cells)
        width = max(shutil.get_terminal_size().columns, len(lead) + _NARROWEST_PATTERN)
        # Lines break only after a comma, so an edge stays in one piece.
        joined = pattern.replace(" ", "\0").replace(",\0", ", ")
        wrapped = textwrap.wrap(
            joined,
            width,
            initial_indent=lead,
            subsequent_indent=" " * (len(lead) + 2),
            break_long_words=False,
            break_on_hyphens=False,
        )
        lines += [line.replace("\0", " ") for line in wrapped]
    return lines


def _shortened(cell: str) -> str:
    printable = "".join(
        letter if letter.isprintable() else "?" for letter in cell[: _LISTING_WIDTH + 1]
    )
    return printable if len(cell) <= _LISTING_WIDTH else printable[: _LISTING_WIDTH - 3] + "..."


class ProgressLine:
    """One line on standard error that rewrites itself. A log gets a new one now and then."""

    def __init__(self) -> None:
        self._started, self._is_shown, self._next_line = time.monotonic(), False, 1.0

    def show(self, visited: int, found: int, share: float | None) -> None:
        if (seconds := time.monotonic() - self._started) >= _QUIET_SECONDS:
            self._is_shown = True
            done = "" if share is None else f"about {share:.0%} done, "
            line = f"Searching: {done}{visited:,} patterns tried, {found:,} found, {seconds:.0f} s"
            if sys.stderr.isatty():
                sys.stderr.write(f"\r{line[: shutil.get_terminal_size().columns - 1]}\033[K")
            elif seconds >= self._next_line:
                self._next_line = seconds + min(60, max(1, seconds / 4))
                sys.stderr.write(f"{line}\n")
            sys.stderr.flush()

    def clear(self) -> None:
        if self._is_shown and sys.stderr.isatty():
            sys.stderr.write("\r\033[K")
