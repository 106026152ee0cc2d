"""What a person sees in a terminal: a table, and a line of progress."""

import shutil
import sys
import textwrap
import time
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from cpmine.patterns.batch import Batch
from cpmine.patterns.ragged import strings
from cpmine.planning.plan import Plan
from cpmine.query.expressions import Listing
from cpmine.query.model import Best
from cpmine.results.cells import PLAIN, column_text

_ROWS = 30
_MOST_RANKED_ROWS = 200
_LISTING_WIDTH = 32
_NARROWEST_PATTERN = 40
_QUIET_SECONDS = 0.25


def table(plan: Plan, batches: Iterable[Batch]) -> str:
    """The first rows of a ranked result, or else the patterns with the highest support."""
    ranked = any(isinstance(step, Best) for step in plan.afterwards)
    has_support = "cover" in plan.query.language.sets
    shown, total = Batch.empty(len(plan.measures)), 0
    for batch in batches:
        total += len(batch)
        shown = Batch.concatenate([shown, batch])
        rows = np.arange(len(shown))[:_MOST_RANKED_ROWS] if ranked else _highest(shown, has_support)
        shown = shown.take(rows)
    if not total:
        return ""
    lines = _layout(plan, shown)
    if total > len(shown):
        which = "first" if ranked else "most frequent" if has_support else "largest"
        lines.append(f"These are the {len(shown)} {which} of {total:,}. Add -o FILE.csv for all.")
    return "\n".join(lines) + "\n"


def _highest(batch: Batch, by_support: bool) -> np.ndarray:
    scores = batch.supports if by_support else batch.codes.lengths
    rows = np.flatnonzero(scores >= np.sort(scores)[-_ROWS:][:1]).tolist()
    rows.sort(key=lambda row: (-scores[row], batch.order_key(row)))
    return np.array(rows[:_ROWS], int)


def _layout(plan: Plan, batch: Batch) -> list[str]:
    columns = []
    for column in plan.query.show:
        cells = strings(column_text(plan, batch, column, replace(PLAIN, undefined="-", digits=4)))
        listed = isinstance(column.expression, Listing)
        cells = [column.text, *(_shortened(cell) for cell in cells)]
        width = max(map(len, cells))
        columns.append([cell.ljust(width) if listed else cell.rjust(width) for cell in cells])
    patterns = ["pattern", *strings(plan.space.text(batch.codes))]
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
    """One line on standard error that rewrites itself."""

    def __init__(self) -> None:
        self._started = self._shown_at = time.monotonic()

    def show(self, visited: int, found: int) -> None:
        now = time.monotonic()
        if now - self._shown_at >= _QUIET_SECONDS:
            self._shown_at = now
            seconds = now - self._started
            line = f"Searching: {visited:,} patterns tried, {found:,} found, {seconds:.0f} s"
            sys.stderr.write(f"\r{line[: shutil.get_terminal_size().columns - 1]}\033[K")
            sys.stderr.flush()

    def clear(self) -> None:
        if self._shown_at > self._started:
            sys.stderr.write("\r\033[K")
