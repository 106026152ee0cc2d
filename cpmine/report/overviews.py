"""A picture of a whole result: its measures against each other, or its sets over time."""

from collections.abc import Mapping, Sequence
from itertools import combinations, islice
from typing import Any

import numpy as np

from cpmine.report.svg import COLOURS, FAINT, Axis, Canvas, Figure, shortened
from cpmine.report.timeline import timeline_of
from cpmine.results.layout import Layout

_MOST_POINTS, _MOST_PLOTS = 2000, 6


def overviews(
    layout: Layout, texts: Sequence[str], cells: Mapping[str, Sequence[Any]]
) -> list[Figure]:
    if not texts:
        return []
    language = layout.space.language
    # The members of a covariation are attributes, which a timeline of vertices has no rows for.
    if "time" in language.label_columns and language.name != "covariation":
        return [timeline_of(texts, cells["time"], cells.get("event"))]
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
