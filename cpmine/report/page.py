"""The report: one HTML file that needs no network. Its script builds the table from JSON."""

import base64
import hashlib
import json
import math
from html import escape
from importlib import resources
from string import Template
from typing import Any, BinaryIO

from cpmine.errors import counted
from cpmine.report.contents import MOST_ROWS, contents_of
from cpmine.results.layout import Delivery

_MOST_PICTURES = 500


def write_page(stream: BinaryIO, delivery: Delivery) -> None:
    layout, contents = delivery.layout, contents_of(delivery, MOST_ROWS, _MOST_PICTURES)
    origin, is_complete = layout.origin(), contents.summary.stopped_by is None
    columns = [
        {
            "name": c.name,
            "kind": c.kind,
            "cells": contents.cells[c.name],
            "keys": list(map(_finite, contents.keys[c.name])),
        }
        for c in layout.columns
    ]
    patterns = {"name": "pattern", "kind": "pattern", "cells": contents.texts}
    data = json.dumps(
        {"columns": [patterns, *columns], "pictures": contents.pictures},
        ensure_ascii=False,
        separators=(",", ":"),
    )
    page, style, script = (
        resources.files("cpmine.report").joinpath(f"page.{suffix}").read_text(encoding="utf-8")
        for suffix in ("html", "css", "js")
    )
    figures = (
        f"<figure>{each.svg}<figcaption>{escape(each.caption)}</figcaption></figure>"
        for each in contents.figures
    )
    filled = Template(page).substitute(
        title=escape(f"{counted(contents.total, 'pattern')}: {origin.language}"),
        state="complete" if is_complete else "partial",
        verdict="Complete" if is_complete else "Partial result",
        summary=escape(str(contents.summary)),
        query=escape(origin.query),
        versions=escape(", ".join(f"{name} {number}" for name, number in origin.versions.items())),
        figures="".join(figures),
        notice=escape(contents.notice(layout)),
        # No text of the data can then end the element that holds it.
        data=data.replace("<", "\\u003c"),
        style=style,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    stream.write(filled.encode(errors="replace"))


def _finite(key: Any) -> Any:
    """JSON has no infinity."""
    return math.copysign(1e308, key) if isinstance(key, float) and math.isinf(key) else key
