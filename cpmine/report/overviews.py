"""A picture of a whole result: its measures against each other, or its sets over time."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from itertools import combinations, groupby, islice
from typing import Any, NamedTuple

import numpy as np

from cpmine.languages.names import read_groups
from cpmine.languages.snapshots.evolution import EVENTS
from cpmine.report.svg import COLOURS, FAINT, LETTER_WIDTH, Axis, Canvas, shortened
from cpmine.results.layout import Layout

_MOST_POINTS, _MOST_SETS, _MOST_VERTICES, _MOST_PLOTS = 2000, 1500, 100, 6
_ROW_HEIGHT = 11


class Figure(NamedTuple):
    svg: str
    caption: str


def overviews(
    layout: Layout, texts: Sequence[str], cells: Mapping[str, Sequence[Any]]
) -> list[Figure]:
    if not texts:
        return []
    if (
        "time" in layout.space.language.label_columns
        and layout.space.language.name != "covariation"
    ):
        return [_timeline(texts, cells["time"], cells.get("event"))]
    measures = {
        c.name: np.array(cells[c.name], float)
        for c in layout.columns
        if c.kind in ("whole", "number")
    }
    # A skyline prefers a measure low by negating it, and the table has it as it is.
    signs = {
        name if name in measures else name.lstrip("- "): 1 if name in measures else -1
        for name in layout.skyline
    }
    if len(signs) > 1 and measures.keys() >= signs.keys():
        title, pairs = "The skyline", list(combinations(signs, 2))[:_MOST_PLOTS]
    else:
        names = sorted(measures, key=lambda name: name == "size")
        telling = (pair for pair in combinations(names, 2) if _differ(*map(measures.get, pair)))
        title, pairs, signs = "The patterns", list(islice(telling, 1)), {}
    steps = list(signs.values()) * (len(signs) == 2)
    plots = (
        _scatter(texts, {name: measures[name] for name in pair}, title, steps) for pair in pairs
    )
    return list(filter(None, plots))


def _differ(xs: Any, ys: Any) -> bool:
    """Whether the points are off one line, as those of support and frequency are not."""
    points = np.c_[xs, ys][np.isfinite(xs) & np.isfinite(ys)]
    if len(points) < 3 or not np.ptp(points, axis=0).all():
        return False
    return bool(abs(np.corrcoef((points / np.abs(points).max(axis=0)).T)[0, 1]) < 1 - 1e-9)


def _scatter(
    texts: Sequence[str], measures: Mapping[str, Any], caption: str, signs: Sequence[int]
) -> Figure | None:
    """With `signs`, which say the better way on each axis, steps bound what the points beat."""
    (x_name, y_name), points = measures, np.array(list(measures.values())).T
    rows = np.flatnonzero(np.isfinite(points).all(axis=1) & (np.abs(points) < 1e150).all(axis=1))
    if not len(rows):
        return None
    _, firsts, counts = np.unique(points[rows], axis=0, return_index=True, return_counts=True)
    chosen = np.argsort(firsts)[:_MOST_POINTS]
    shown, canvas = points[rows[firsts[chosen]]], Canvas(560, 320)
    across, up = Axis.over(shown[:, 0], 70, 545), Axis.over(shown[:, 1], 275, 12)
    for tick in across.ticks():
        canvas.line([(across.at(tick), up.start), (across.at(tick), up.end)], "#eee")
        canvas.text(across.at(tick), up.start + 11, f"{tick:.6g}")
    for tick in up.ticks():
        canvas.line([(across.start, up.at(tick)), (across.end, up.at(tick))], "#eee")
        canvas.text(across.start - 5, up.at(tick), f"{tick:.6g}", "end")
    canvas.line([(across.start, up.end), (across.start, up.start), (across.end, up.start)], FAINT)
    canvas.text(307, 306, shortened(x_name, 70))
    canvas.text(-143, 10, shortened(y_name, 40), transform="rotate(-90)")
    if signs:
        xs, ys = shown[np.argsort(signs[0] * shown[:, 0])].T
        canvas.line(
            zip(across.at(np.repeat(xs, 2)[:-1]), up.at(np.repeat(ys, 2)[1:]), strict=True),
            COLOURS[1],
        )
    for (x, y), row, count in zip(
        shown.tolist(), rows[firsts[chosen]], counts[chosen], strict=True
    ):
        hint = shortened(texts[row], 200) + f" and {count - 1:,} more" * bool(count > 1)
        canvas.add(
            "circle", hint, cx=across.at(x), cy=up.at(y), r=3.5, fill=COLOURS[0], opacity="0.7"
        )
    drawn = int(counts[chosen].sum())
    some = f" It has {drawn:,} of the {len(texts):,} in the table." * (drawn < len(texts))
    return Figure(str(canvas), f"{caption}: {y_name} against {x_name}.{some}")


def _moment(time: Any) -> float:
    if not isinstance(time, str):
        return float(time)
    date = datetime.fromisoformat(time)
    return date.replace(tzinfo=date.tzinfo or UTC).timestamp()


def _timeline(texts: Sequence[str], times: Sequence[Any], events: Sequence[str] | None) -> Figure:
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
