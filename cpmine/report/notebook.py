"""A result as a notebook shows it: plain HTML, with no script."""

import base64
from html import escape

from cpmine.report.contents import contents_of
from cpmine.report.svg import shortened
from cpmine.results.layout import Delivery

_ROWS = 20


def preview(delivery: Delivery) -> str:
    contents = contents_of(delivery, _ROWS, _ROWS)
    columns = {"picture": list(map(_image, contents.pictures))} if contents.pictures else {}
    for name, cells in {"pattern": contents.texts, **contents.cells}.items():
        columns[name] = [_as_text(shortened(cell, 200)) for cell in cells]
    headings = "".join(f"<th>{_as_text(name)}</th>" for name in columns)
    rows = (
        "".join(f"<td>{cell}</td>" for cell in row) for row in zip(*columns.values(), strict=True)
    )
    return "\n".join(
        (
            f"<p>{_as_text(str(contents.summary))}</p>",
            *(
                f"<p>{_image(each.svg)}<br>{_as_text(each.caption)}</p>"
                for each in contents.figures
            ),
            f"<table><tr>{headings}</tr>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>",
            f"<p>{contents.notice(delivery.layout)}</p>",
        )
    )


def _as_text(text: str) -> str:
    """A notebook would typeset what lies between two dollar signs of one text node."""
    return escape(text).replace("$", "<span>$</span>")


def _image(svg: str | None) -> str:
    return (
        f'<img src="data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}">'
        if svg
        else ""
    )
