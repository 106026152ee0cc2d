"""A result in any format. A writer is imported when it is needed."""

from pkgutil import resolve_name
from typing import BinaryIO

from cpmine.results.formats import write_lines
from cpmine.results.layout import Delivery

_WRITERS = {
    "parquet": "cpmine.results.parquet:write_parquet",
    "graphml": "cpmine.results.graphml:write_graphml",
    "html": "cpmine.report.page:write_page",
}


def write(stream: BinaryIO, format_name: str, delivery: Delivery) -> None:
    if format_name in _WRITERS:
        resolve_name(_WRITERS[format_name])(stream, delivery)
    else:
        write_lines(stream, format_name, delivery)
