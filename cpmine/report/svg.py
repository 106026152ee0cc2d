"""Drawing as SVG. ElementTree writes it, so names from the data stay text."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple
from xml.etree import ElementTree

import numpy as np

from cpmine.results.cells import as_xml_text

INK, FAINT = "#222", "#bbb"
# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555")
LETTER_WIDTH = 6.5


class Figure(NamedTuple):
    svg: str
    caption: str


class Canvas:
    def __init__(self, width: float, height: float) -> None:
        size = {"width": f"{width:.0f}", "height": f"{height:.0f}"}
        style = {"font-family": "sans-serif", "font-size": "11", "fill": INK}
        box = f"0 0 {width:.0f} {height:.0f}"
        self._root = ElementTree.Element(
            "svg", size | style, xmlns="http://www.w3.org/2000/svg", viewBox=box
        )
        self.add("rect", width=width, height=height, fill="white")

    def add(self, tag: str, hint: str = "", **attributes: Any) -> ElementTree.Element:
        """`hint` shows under the pointer."""
        written = {
            name.replace("_", "-"): f"{value:.1f}" if isinstance(value, float) else str(value)
            for name, value in attributes.items()
        }
        element = ElementTree.SubElement(self._root, tag, written)
        if hint:
            ElementTree.SubElement(element, "title").text = as_xml_text(hint)
        return element

    def text(self, x: float, y: float, text: str, anchor: str = "middle", **style: Any) -> None:
        """`y` is the middle of the letters."""
        self.add("text", x=x, y=y + 4, text_anchor=anchor, **style).text = as_xml_text(text)

    def line(
        self, points: Iterable[Sequence[float]], colour: str, hint: str = "", **style: Any
    ) -> None:
        written = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
        self.add("polyline", hint, points=written, stroke=colour, fill="none", **style)

    def __str__(self) -> str:
        return ElementTree.tostring(self._root, "unicode")


class Axis(NamedTuple):
    """Maps the values from `low` to `high` onto the pixels from `start` to `end`."""

    low: float
    high: float
    start: float
    end: float

    @staticmethod
    def over(values: Any, start: float, end: float) -> Axis:
        low, high = float(np.nanmin(values)), float(np.nanmax(values))
        margin = (high - low) / 20 or abs(low) / 10 or 1
        return Axis(low - margin, high + margin, start, end)

    def at(self, value: Any) -> Any:
        return self.start + (value - self.low) / (self.high - self.low) * (self.end - self.start)

    def ticks(self, most: int = 7) -> list[float]:
        least_step = (self.high - self.low) / most
        power = 10.0 ** np.floor(np.log10(least_step))
        step = next(power * each for each in (1, 2, 5, 10) if power * each >= least_step)
        return [
            float(n * step) + 0.0 for n in np.arange(np.ceil(self.low / step), self.high / step)
        ]


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"
