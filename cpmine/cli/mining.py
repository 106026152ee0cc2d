"""The commands that give patterns."""

import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, nullcontext
from functools import cache, partial
from pathlib import Path
from typing import Any

import click

from cpmine.api import load
from cpmine.cli.arguments import (
    PATH,
    assignments,
    given_query,
    takes_data_keys,
    takes_jobs,
    takes_plug_ins,
    takes_query_and_back_end,
)
from cpmine.cli.output import (
    chosen_format,
    conclude,
    send,
    takes_output,
)
from cpmine.options import Options, Prepared
from cpmine.plug_ins import load_plug_ins
from cpmine.preparation import prepare
from cpmine.resources import with_resources
from cpmine.results.files import OutputFile
lazy from cpmine.conflicts import summarise
lazy from cpmine.execution import Execution
lazy from cpmine.explaining import describe_statistics
lazy from cpmine.matching.columns import match_result
lazy from cpmine.results.layout import Delivery, layout_of
lazy from cpmine.results.summary import Summary
lazy from cpmine.results.terminal import ProgressLine


@click.command()
@takes_query_and_back_end
@takes_output
@click.option("--count", is_flag=True, help="Print only the number of patterns.")
@takes_jobs
@click.option("--limit", type=int, metavar="N", help="Stop after this many patterns.")
@click.option("--timeout", type=float, metavar="SECONDS", help="Stop searching after this long.")
@click.option("--memory", metavar="SIZE", help="Stop before using more than this, such as 4GB.")
@click.option(
    "--checkpoint", type=PATH, metavar="DIR", help="Keep the work here, and resume from it."
)
@click.option("--scheduler", metavar="ADDRESS", help="Search on this Dask cluster.")
@click.option("--progress/--no-progress", default=None, help="Default: shown in a terminal.")
@click.option("--no-push", is_flag=True, help="Prune by support alone, and filter by the rest.")
@click.option("--stats", is_flag=True, help="Say where the time went and what was pruned.")
def run(
    query: Path,
    data: Path | None,
    settings: tuple[str, ...],
    plugins: tuple[Path, ...],
    output: Path | None,
    count: bool,
    form: str | None,
    no_push: bool,
    stats: bool,
    progress: bool | None,
    memory: str | None,
    checkpoint: Path | None,
    scheduler: str | None,
    **options: Any,
) -> None:
    """Find the patterns of QUERY."""
    if count and (output or form):
        raise click.UsageError("--count writes no patterns, so it goes without -o and --format.")
    loaded = given_query(query, data, settings, plugins)
    form = chosen_format(output, form, loaded.language.output_formats)
    given = Options(push=not no_push, **options)
    with (
        with_resources(loaded, given, memory, checkpoint, scheduler) as equipped,
        OutputFile(output, loaded.files(), checkpoint) if output else nullcontext() as file,
    ):
        prepared = prepare(loaded, None, equipped)
        execution, summarise = _deliver(prepared, None if count else form, file, progress)
    try:
        summary = summarise()
    except KeyboardInterrupt:
        # The result is whole by now, so Ctrl-C costs only the reason for an empty one.
        summary = execution.summary()
    details = []
    if stats:
        details = [f"{phase}: {seconds:.3f} s" for phase, seconds in summary.seconds.items()]
        details += describe_statistics(prepared.plan, execution.statistics())
    conclude(summary, file, details)


def _deliver(
    prepared: Prepared, form: str | None, file: OutputFile | None, shows_progress: bool | None
) -> tuple[Execution, Callable[[], Summary]]:
    """Search and send the patterns on their way; with no `form`, only their number."""
    progress = ProgressLine()
    streams_to_screen = form not in (None, "table") and not file and sys.stdout.isatty()
    if shows_progress is None:
        shows_progress = sys.stderr.isatty() and not streams_to_screen
    execution = Execution(prepared, (lambda now: progress.show(*now)) if shows_progress else None)
    summary = cache(partial(summarise, execution))
    with _first_interrupt_calls(execution.interrupt), ExitStack() as stack:
        stack.callback(progress.clear)
        batches = stack.enter_context(
            closing(execution.batches(is_slow_to_write=form == "graphml"))
        )
        delivery = Delivery(layout_of(prepared.plan), batches, summary)
        printed = send(delivery, form, file) if form else f"{sum(map(len, batches))}\n"
    click.echo(printed, nl=False)
    if file and execution.stopped_by in ("interrupt", "error"):
        file.spare_existing_file()
    if file and (execution.stopped_by or prepared.stopped_by):
        file.mark_partial(str(summary()))
    return execution, summary


@contextmanager
def _first_interrupt_calls(handler: Callable[[], None]) -> Iterator[None]:
    """A second Ctrl-C abandons the run. One that follows at once is a wrapper's echo."""
    pressed: list[float] = []

    def on_interrupt(*_: Any) -> None:
        pressed.append(time.monotonic())
        if pressed[-1] - pressed[0] > 0.2:
            raise KeyboardInterrupt
        handler()

    # Batch systems and containers send SIGTERM some time before they kill.
    earlier = {each: signal.signal(each, on_interrupt) for each in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, action in earlier.items():
            signal.signal(number, action)


@click.command()
@click.argument("result", type=PATH)
@click.argument("data", type=PATH)
@takes_output
@takes_data_keys
@takes_plug_ins
def match(
    result: Path,
    data: Path,
    output: Path | None,
    form: str | None,
    keys: tuple[str, ...],
    plugins: tuple[Path, ...],
) -> None:
    """Find the patterns of RESULT, a .parquet file from `run`, in other DATA."""
    saved = load(result)
    form = chosen_format(output, form, saved.delivery().layout.space.language.output_formats)
    matched = match_result(saved, data, assignments("--with", keys), load_plug_ins(plugins))
    inputs = result, *matched.delivery().layout.inputs
    with OutputFile(output, inputs) if output else nullcontext() as file:
        click.echo(send(matched.delivery(), form, file), nl=False)
        if file and not matched.complete:
            file.mark_partial(str(matched.summary))
    conclude(matched.summary, file)
