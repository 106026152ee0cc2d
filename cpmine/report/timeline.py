"""A picture of which vertices are in a group at which times."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np

from cpmine.languages.names import read_groups
from cpmine.languages.snapshots.evolution import EVENTS
from cpmine.query.values import as_date
from cpmine.report.svg import COLOURS, FAINT, LETTER_WIDTH, Canvas, Figure, shortened

_MOST_SETS, _MOST_VERTICES = 1500, 100
_ROW_HEIGHT = 11


def _moment(time: Any) -> float:
    date = as_date(time) if isinstance(time, str) else None
    return date.timestamp() if date else float(time)


def timeline_of(texts: Sequence[str], times: Sequence[Any], events: Sequence[str] | None) -> Figure:
    """A row for each vertex. A set is a bar that joins its members at its time."""
    groups = map(read_groups, texts[:_MOST_SETS])
    sets = [
        (_moment(times[row]), row, frozenset(sides[-1] or sides[0]))
        for row, sides in enumerate(groups)
    ]
    sets.sort(key=lambda each: (each[0], -len(each[2]), texts[each[1]]))
    counts = Counter(name for *_, members in sets for name in sorted(members))
    common = dict(counts.most_common(_MOST_VERTICES))
    places = {name: place for place, name in enumerate(name for name in counts if name in common)}
    snapshots = [list(own) for _, own in groupby(sets, key=lambda each: each[0])]
    moments = np.array([own[0][0] for own in snapshots])
    gaps = np.diff(moments)
    # Time without a set is left as a short gap, so that the others have room.
    lefts = np.cumsum([0, *(7 * len(own) + 12 for own in snapshots)])[:-1] + 14 * np.append(
        0, np.cumsum(gaps > gaps.min(initial=np.inf) * 1.5)
    )
    margin = LETTER_WIDTH * min(20, max(map(len, places))) + 14
    stretch = max(1.0, 800 / (lefts[-1] + 7 * len(snapshots[-1]) + 12))
    lefts, bottom = margin + 6 + stretch * lefts, 26 + _ROW_HEIGHT * len(places)
    width = lefts[-1] + stretch * 7 * len(snapshots[-1]) + 70
    canvas = Canvas(width, bottom + 80)
    for name, place in places.items():
        canvas.line([(margin, y := 26 + _ROW_HEIGHT * place), (width - 60, y)], "#eee")
        canvas.text(margin - 4, y - 1, shortened(name, 20), "end", font_size=9)
    for number, event in enumerate(EVENTS if events else ()):
        canvas.text(margin + 90 * number, 8, f"● {event}", "start", fill=COLOURS[number])
    earlier: list[tuple[frozenset[str], int]] = []
    fresh, labelled = 0, -np.inf
    for left, own in zip(lefts.tolist(), snapshots, strict=True):
        canvas.line([(left - 6, 18), (left - 6, bottom)], FAINT, stroke_dasharray="2 3")
        if left - labelled >= 20:
            labelled, label = left, str(times[own[0][1]]).replace("T", " ").removesuffix(":00")
            canvas.text(
                0,
                0,
                label,
                "start",
                font_size=9,
                transform=f"translate({left:.0f} {bottom + 4}) rotate(50)",
            )
        current = []
        for offset, (_, row, members) in enumerate(own):
            share, colour = max(
                ((len(members & m) / len(members | m), c) for m, c in earlier), default=(0, 0)
            )
            if share < 0.5:
                colour, fresh = fresh % len(COLOURS), fresh + 1
            current.append((members, colour))
            ink, x = (
                COLOURS[EVENTS.index(events[row]) if events else colour],
                left + stretch * 7 * offset,
            )
            ys = sorted(26 + _ROW_HEIGHT * places[name] for name in members if name in places)
            hint = f"{times[row]}: {shortened(texts[row], 300)}"
            canvas.line([(x, y) for y in ys], ink, hint, stroke_width=1.5, opacity="0.6")
            for y in ys:
                canvas.add("circle", hint, cx=x, cy=y, r=3, fill=ink)
        earlier = current
    caption = "Each bar joins the members of a set at its time"
    caption += "." if events else ", and keeps its colour while it keeps half of them."
    caption += f" It has the first {_MOST_SETS:,} sets of the table." * (len(texts) > _MOST_SETS)
    caption += f" It has the {len(places)} most common of {len(counts):,} vertices." * (
        len(counts) > len(places)
    )
    return Figure(str(canvas), caption)
