"""A picture of one pattern."""

from collections.abc import Sequence
from typing import Any

import numpy as np
lazy import igraph
lazy from rdkit.Chem.Draw import rdMolDraw2D

from cpmine.data.numbers import Numbers
from cpmine.jit import Array
from cpmine.languages.blocks.trends import TrendSpace
from cpmine.languages.names import read_groups
from cpmine.languages.space import Space
from cpmine.languages.subgraph.notation import parse_pattern
from cpmine.report.svg import COLOURS, FAINT, INK, LETTER_WIDTH, Axis, Canvas, shortened
from cpmine.results.graphs import graph_of
from cpmine.results.stored import NeedsDataError, StoredSpace
lazy from cpmine.languages.subgraph.fragments import molecule_of

_WIDTH, _HEIGHT = 260, 170
_MOST_VERTICES, _MOST_LINES, _MOST_TRENDS = 60, 20, 4


def picture_of(space: Space, code: Array, text: str) -> str | None:
    """SVG, unless the language has no pictures, or the pattern is too large or needs data."""
    try:
        match space.language.name:
            case "subgraph" if "labelling" in space.learnt:
                return _molecule(text)
            case "subgraph" | "vertex_set":
                return _graph(graph_of(space, code, text))
            case "sequence" | "trigger":
                return _steps(read_groups(text), space.language.name == "trigger")
            case "trend_subgraph":
                own, code = (
                    space.in_data(code, "trends")
                    if isinstance(space, StoredSpace)
                    else (space, code)
                )
                return (
                    _trend_lines(own, code)
                    if isinstance(own, TrendSpace) and code is not None
                    else None
                )
    except NeedsDataError:
        pass
    return None


def _molecule(text: str) -> str:
    drawer = rdMolDraw2D.MolDraw2DSVG(_WIDTH, _HEIGHT - 30)
    options, molecule = drawer.drawOptions(), molecule_of(parse_pattern(text))
    options.prepareMolsBeforeDrawing, options.fixedBondLength = False, 26
    drawer.DrawMolecule(
        rdMolDraw2D.PrepareMolForDrawing(molecule, kekulize=False, addChiralHs=False)
    )
    drawer.FinishDrawing()
    drawing = str(drawer.GetDrawingText())
    return drawing[drawing.index("<svg") :]


def _graph(graph: Any) -> str | None:
    if not 0 < len(graph) <= _MOST_VERTICES:
        return None
    numbers, canvas = {vertex: n for n, vertex in enumerate(graph)}, Canvas(_WIDTH, _HEIGHT)
    labels: dict[tuple[int, int], list[str]] = {}
    for tail, head, label in graph.edges(data="label"):
        labels.setdefault((numbers[tail], numbers[head]), []).append(label or "")
    points = _places(len(graph), list(labels)) + np.array([_WIDTH, _HEIGHT]) / 2
    for (tail, head), names in labels.items():
        is_mutual = graph.is_directed() and (head, tail) in labels
        _edge(
            canvas,
            points[tail],
            points[head],
            ", ".join(filter(None, names)),
            graph.is_directed(),
            is_mutual,
        )
    for (x, y), (vertex, label) in zip(points.tolist(), graph.nodes(data="label"), strict=True):
        name = shortened(str(vertex if label is None else label), 10)
        _box(canvas, x, y, [name], COLOURS[0], roundness=9)
    return str(canvas)


def _places(count: int, pairs: list[tuple[int, int]]) -> Array:
    """Around the middle of the picture. Springs would pile up a dense graph, so it gets a ring."""
    room = np.array([_WIDTH, _HEIGHT]) / 2 - (32, 22)
    if count > 4 and 3 * len(pairs) > count * (count - 1):
        angles = np.linspace(0, 2 * np.pi, count, endpoint=False)
        return np.c_[np.cos(angles), np.sin(angles)] * room
    points = np.array(igraph.Graph(count, pairs).layout_kamada_kawai().coords)
    points -= points.mean(axis=0)
    # The longest extent goes across, where there is more room.
    points = points @ np.linalg.svd(points)[2].T
    points -= (points.min(axis=0) + points.max(axis=0)) / 2
    return points * min(70, *(room / (np.abs(points).max(axis=0) + 1e-9)))


def _edge(
    canvas: Canvas, tail: Array, head: Array, label: str, is_arc: bool, is_mutual: bool
) -> None:
    middle = (tail + head) / 2
    if length := float(np.hypot(*(head - tail))):
        along = (head - tail) / length
        across = np.array([-along[1], along[0]])
        tail, head, middle = (
            each + across * is_mutual * gap for each, gap in ((tail, 4), (head, 4), (middle, 9))
        )
        canvas.line([tail, head], "#888", stroke_width=1.3)
        if is_arc:
            tip = tail + along * length * 0.78
            canvas.line([tip - 6 * along + 4 * across, tip, tip - 6 * along - 4 * across], INK)
    else:
        canvas.add("circle", cx=tail[0], cy=tail[1] - 12, r=9, fill="none", stroke="#888")
        middle = middle - [0, 21]
    if label:
        halo: dict[str, Any] = {"stroke": "white", "stroke_width": 3, "paint_order": "stroke"}
        canvas.text(middle[0], middle[1], shortened(label, 14), font_size=9, **halo)


def _box_width(lines: Sequence[str]) -> float:
    return max(18.0, LETTER_WIDTH * max(map(len, lines)) + 8)


def _box(
    canvas: Canvas, x: float, y: float, lines: Sequence[str], colour: str, roundness: int
) -> None:
    width, height = _box_width(lines), 14 * len(lines) + 4
    corner: dict[str, Any] = {"x": x - width / 2, "y": y - height / 2}
    canvas.add(
        "rect", width=width, height=height, rx=roundness, fill="white", stroke=colour, **corner
    )
    for number, line in enumerate(lines):
        canvas.text(x, y + 14 * number - 7 * (len(lines) - 1), line)


def _steps(steps: list[list[str]], ends_in_effect: bool) -> str:
    steps = [[shortened(name, 22) for name in step] for step in steps]
    ends, height = (
        np.cumsum([_box_width(step) + 20 for step in steps]),
        14 * max(map(len, steps)) + 12,
    )
    canvas, y = Canvas(ends[-1] - 16, height), height / 2
    for number, (step, end) in enumerate(zip(steps, ends.tolist(), strict=True), 1):
        is_last = number == len(steps)
        _box(
            canvas, end - 18 - _box_width(step) / 2, y, step, COLOURS[ends_in_effect and is_last], 3
        )
        if not is_last:
            canvas.line(
                [(end - 16, y), (end, y), (end - 5, y - 4), (end, y), (end - 5, y + 4)], INK
            )
    return str(canvas)


def _trend_lines(space: TrendSpace, code: Array) -> str:
    """A panel for each attribute and a line for each vertex, with the pattern's times shaded."""
    table, times = space.domains["trends"].table, space.timeline.times
    trends, vertices = space.members(code, "trends")[:_MOST_TRENDS], space.members(code, "vertices")
    canvas, across = (
        Canvas(_WIDTH + 60, 64 * len(trends) + 18),
        Axis(0, len(times) - 1, 44, _WIDTH + 54),
    )
    for panel, trend in enumerate(trends):
        numbers: Numbers = space.attributes.numbers[str(table["attribute"].values[trend])]
        series = numbers.floats[numbers.codes.reshape(len(times), -1)[:, vertices[:_MOST_LINES]]]
        series = np.where(np.isfinite(series), series, np.nan)
        top = 64 * panel + 16
        up = Axis.over(series, top + 46, top)
        for time in space.members(code, "times"):
            width = across.at(1) - across.at(0)
            canvas.add("rect", x=across.at(time), y=top, width=width, height=46, fill="#fdebc8")
        for values in series.T:
            for run in np.split(np.arange(len(times)), np.flatnonzero(np.isnan(values))):
                known = run[~np.isnan(values[run])]
                canvas.line(
                    zip(across.at(known), up.at(values[known]), strict=True),
                    COLOURS[0],
                    opacity="0.7",
                )
        canvas.line([(44, top), (44, top + 46), (across.end, top + 46)], FAINT)
        canvas.text(44, top - 8, shortened(str(table["name"].values[trend]), 40), "start")
        for value in (np.nanmin(series), np.nanmax(series)):
            canvas.text(40, up.at(value), f"{value:.3g}", "end", font_size=9)
    for time, anchor in ((0, "start"), (len(times) - 1, "end")):
        canvas.text(across.at(time), 64 * len(trends) + 8, str(times[time]), anchor, font_size=9)
    return str(canvas)
