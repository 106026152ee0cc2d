"""Where patterns go, and how a command that gives some ends."""

import os
import sys
import threading
from collections.abc import Callable, Iterable
from pathlib import Path

import click

from cpmine.cli.arguments import PATH
from cpmine.results.files import FORMAT_OF_SUFFIX, OutputFile, format_of
lazy from cpmine import writing
lazy from cpmine.results import terminal
lazy from cpmine.results.layout import Delivery
lazy from cpmine.results.summary import Summary

BAD_INPUT, STOPPED_EARLY, INTERRUPTED = 2, 3, 130
_FORMATS = click.Choice(["table", *dict.fromkeys(FORMAT_OF_SUFFIX.values())])


def takes_output(command: Callable[..., None]) -> Callable[..., None]:
    files = "Write a .csv, .jsonl, .parquet, .html, .graphml or .gspan file."
    default = "Default: a table in a terminal, else CSV."
    command = click.option("--format", "form", type=_FORMATS, help=default)(command)
    return click.option("-o", "--output", type=PATH, help=files)(command)


def chosen_format(output: Path | None, form: str | None, formats: tuple[str, ...]) -> str:
    if output and form == "table":
        raise click.UsageError("A table is for the terminal. Leave out -o or --format.")
    on_screen = not output and sys.stdout.isatty()
    form = form or (format_of(output, formats) if output else "table" if on_screen else "csv")
    if form not in ("table", *formats):
        raise click.UsageError(f"These patterns are written as {' or '.join(formats)}.")
    if form == "parquet" and on_screen:
        raise click.UsageError("Parquet is not text. Add -o FILE.parquet.")
    return form


def send(delivery: Delivery, form: str, file: OutputFile | None) -> str:
    """Write the patterns, or return the table to print."""
    if form == "table":
        return terminal.table(delivery.layout, delivery.batches)
    delivery = delivery._replace(folder=file.path.parent) if file else delivery
    writing.write(file.stream if file else sys.stdout.buffer, form, delivery)
    return ""


def conclude(summary: Summary, file: OutputFile | None, details: Iterable[str] = ()) -> None:
    click.echo(str(summary) + (f"\nWritten to {file.path}." if file else ""), err=True)
    for line in details:
        click.echo(f"  {line}", err=True)
    if summary.stopped_by:
        is_interrupted = summary.stopped_by == "interrupt" and not summary.is_match
        status = INTERRUPTED if is_interrupted else STOPPED_EARLY
        if any(not each.daemon for each in threading.enumerate()[1:]):
            # All is written, and a solver that has not yet heard its stop is not worth the wait.
            sys.stdout.flush()
            os._exit(status)
        sys.exit(status)
