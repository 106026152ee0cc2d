"""The command line."""

import gc
import json
import logging
import os
import shlex
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, nullcontext
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from cpmine.api import ESTIMATE_SECONDS, load
from cpmine.backends import BACK_ENDS
from cpmine.checking import PROOF_SECONDS, check_query
from cpmine.errors import CpmineError, DataError, Place
from cpmine.exporting import export_model
from cpmine.languages import LANGUAGES
from cpmine.options import Options, Prepared
from cpmine.plug_ins import load_plug_ins
from cpmine.preparation import prepare, with_data_path
from cpmine.query.document import Node, parse_yaml
from cpmine.query.load import load_query
from cpmine.query.model import Query
from cpmine.resources import with_resources
from cpmine.results.files import FORMAT_OF_SUFFIX, OutputFile, format_of

if TYPE_CHECKING:
    from cpmine.execution import Execution
    from cpmine.results.layout import Delivery
    from cpmine.results.summary import Summary

BAD_INPUT, STOPPED_BY_LIMIT, INTERRUPTED = 2, 3, 130
_SCHEMA_FILE = "cpmine.schema.json"
_STARTERS = [name for name, language in LANGUAGES.items() if language.formats]
_PATH = click.Path(path_type=Path, readable=False)
_FORMATS = click.Choice(["table", *dict.fromkeys(FORMAT_OF_SUFFIX.values())])


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="cpmine")
def commands() -> None:
    """Mine the patterns that a YAML query describes.

    Exit status: 0 complete, 2 bad query or data, 3 stopped early, 130 interrupted.
    """


def _takes_query(command: Callable[..., None]) -> Callable[..., None]:
    choice = click.Choice(BACK_ENDS)
    option = click.option("--backend", type=choice, default="auto", help="What searches.")
    return _takes_source(option(command))


def _takes_source(command: Callable[..., None]) -> Callable[..., None]:
    for decorate in (
        click.option(
            "--set", "settings", multiple=True, metavar="NAME=VALUE", help="Change a param."
        ),
        click.option(
            "--plugin", "plugins", multiple=True, type=_PATH, help="Load Python measures."
        ),
        click.option("--data", type=_PATH, help="Read this instead of the query's data path."),
        click.argument("query", type=_PATH),
    ):
        command = decorate(command)
    return command


def _load(
    query: Path, data: Path | None, settings: tuple[str, ...], plugins: tuple[Path, ...]
) -> Query:
    loaded = load_query(query, _assignments("--set", settings), load_plug_ins(plugins))
    return with_data_path(loaded, data) if data else loaded


def _assignments(option: str, settings: tuple[str, ...]) -> dict[str, Node]:
    values = {}
    for setting in settings:
        name, equals, text = (part.strip() for part in setting.partition("="))
        place = Place(f"{option} {setting}")
        if not equals or not text:
            raise CpmineError(f"write it as {option} NAME=VALUE.", place)
        values[name] = replace(parse_yaml(text, place.source), place=place, key_place=place)
    return values


def _takes_output(command: Callable[..., None]) -> Callable[..., None]:
    files = "Write a .csv, .jsonl, .parquet, .html, .graphml or .gspan file."
    default = "Default: a table in a terminal, else CSV."
    command = click.option("--format", "form", type=_FORMATS, help=default)(command)
    return click.option("-o", "--output", type=_PATH, help=files)(command)


def _format(output: Path | None, form: str | None, formats: tuple[str, ...]) -> str:
    if output and form == "table":
        raise click.UsageError("A table is for the terminal. Leave out -o or --format.")
    on_screen = not output and sys.stdout.isatty()
    form = form or (format_of(output, formats) if output else "table" if on_screen else "csv")
    if form not in ("table", *formats):
        raise click.UsageError(f"These patterns are written as {' or '.join(formats)}.")
    if form == "parquet" and on_screen:
        raise click.UsageError("Parquet is not text. Add -o FILE.parquet.")
    return form


def _send(delivery: "Delivery", form: str, file: OutputFile | None) -> str:
    """Write the patterns, or return the table to print."""
    from cpmine import writing
    from cpmine.results import terminal

    if form == "table":
        return terminal.table(delivery.layout, delivery.batches)
    delivery = delivery._replace(folder=file.path.parent) if file else delivery
    writing.write(file.stream if file else sys.stdout.buffer, form, delivery)
    return ""


def _conclude(summary: "Summary", file: OutputFile | None, details: Iterable[str] = ()) -> None:
    click.echo(str(summary) + (f"\nWritten to {file.path}." if file else ""), err=True)
    for line in details:
        click.echo(f"  {line}", err=True)
    if summary.stopped_by:
        is_interrupted = summary.stopped_by == "interrupt" and not summary.is_match
        status = INTERRUPTED if is_interrupted else STOPPED_BY_LIMIT
        if any(not each.daemon for each in threading.enumerate()[1:]):
            # All is written, and a solver that has not yet heard its stop is not worth the wait.
            sys.stdout.flush()
            os._exit(status)
        sys.exit(status)


@commands.command()
@_takes_query
@_takes_output
@click.option("--count", is_flag=True, help="Print only the number of patterns.")
@click.option("--jobs", type=int, metavar="N", help="Threads. Default: one for each core.")
@click.option("--limit", type=int, metavar="N", help="Stop after this many patterns.")
@click.option("--timeout", type=float, metavar="SECONDS", help="Stop searching after this long.")
@click.option("--memory", metavar="SIZE", help="Stop before using more than this, such as 4GB.")
@click.option(
    "--checkpoint", type=_PATH, metavar="DIR", help="Keep the work here, and resume from it."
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
    loaded = _load(query, data, settings, plugins)
    form = _format(output, form, loaded.language.output_formats)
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
        from cpmine.planning.explain import describe_statistics

        details = [f"{phase}: {seconds:.3f} s" for phase, seconds in summary.seconds.items()]
        details += describe_statistics(prepared.plan, execution.statistics())
    _conclude(summary, file, details)


def _deliver(
    prepared: Prepared, form: str | None, file: OutputFile | None, shows_progress: bool | None
) -> tuple["Execution", Callable[[], "Summary"]]:
    """Search and send the patterns on their way; with no `form`, only their number."""
    from cpmine.conflicts import summarise
    from cpmine.execution import Execution
    from cpmine.results.layout import Delivery, layout_of
    from cpmine.results.terminal import ProgressLine

    progress = ProgressLine()
    streams_to_screen = form not in (None, "table") and not file and sys.stdout.isatty()
    if shows_progress is None:
        shows_progress = sys.stderr.isatty() and not streams_to_screen
    execution = Execution(prepared, (lambda now: progress.show(*now)) if shows_progress else None)
    summary = cache(partial(summarise, execution))
    gc.freeze()
    gc.enable()
    with _first_interrupt_calls(execution.interrupt), ExitStack() as stack:
        stack.callback(progress.clear)
        batches = stack.enter_context(
            closing(execution.batches(is_slow_to_write=form == "graphml"))
        )
        delivery = Delivery(layout_of(prepared.plan), batches, summary)
        printed = _send(delivery, form, file) if form else f"{sum(map(len, batches))}\n"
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


@commands.command()
@_takes_source
@click.option("--jobs", type=int, metavar="N", help="Threads. Default: one for each core.")
@click.option(
    "--timeout",
    type=float,
    default=ESTIMATE_SECONDS,
    show_default=True,
    metavar="SECONDS",
    help="How long to sample.",
)
def estimate(jobs: int | None, timeout: float, **source: Any) -> None:
    """Predict how many patterns QUERY has, and how long the native search takes."""
    query = _load(**source)
    from cpmine.estimating import estimate_query

    click.echo(estimate_query(query, None, Options(jobs=jobs, timeout=timeout)))


@commands.command()
@_takes_query
def explain(backend: str, **source: Any) -> None:
    """Show the class of each constraint and how the search uses it."""
    prepared = prepare(_load(**source), None, Options(backend))
    prepared = prepared.sample or prepared
    from cpmine.planning import explain as words

    click.echo(words.explain(prepared.plan, prepared.back_end))


@commands.command()
@_takes_query
@click.option(
    "--timeout",
    type=float,
    default=PROOF_SECONDS,
    show_default=True,
    metavar="SECONDS",
    help="How long to try for proofs.",
)
def check(backend: str, timeout: float, **source: Any) -> None:
    """Validate QUERY and its data, and prove or refute the properties that it declares."""
    checked = check_query(_load(**source), None, Options(backend, timeout=timeout))
    click.echo(f"{source['query']} is valid. {checked}")


@commands.command()
@_takes_source
@click.option("-o", "--output", type=_PATH, required=True, help="A .cnf, .pb or .pbtxt file.")
def export(output: Path, **source: Any) -> None:
    """Write the model of QUERY as DIMACS or as a CP-SAT proto, and a map of its variables."""
    click.echo(export_model(_load(**source), None, output), err=True)


_takes_data_keys = click.option(
    "--with", "keys", multiple=True, metavar="KEY=VALUE", help="A key of `data`, such as sheet=May."
)


@commands.command()
@click.argument("result", type=_PATH)
@click.argument("data", type=_PATH)
@_takes_output
@_takes_data_keys
@click.option("--plugin", "plugins", multiple=True, type=_PATH, help="Load Python measures.")
def match(
    result: Path,
    data: Path,
    output: Path | None,
    form: str | None,
    keys: tuple[str, ...],
    plugins: tuple[Path, ...],
) -> None:
    """Find the patterns of RESULT, a .parquet file from `run`, in other DATA."""
    from cpmine.matching.columns import match_result

    saved = load(result)
    form = _format(output, form, saved.delivery().layout.space.language.output_formats)
    matched = match_result(saved, data, _assignments("--with", keys), load_plug_ins(plugins))
    inputs = result, *matched.delivery().layout.inputs
    with OutputFile(output, inputs) if output else nullcontext() as file:
        click.echo(_send(matched.delivery(), form, file), nl=False)
        if file and not matched.complete:
            file.mark_partial(str(matched.summary))
    _conclude(matched.summary, file)


@commands.command()
@click.argument("data", type=_PATH)
@click.option("-o", "--output", type=_PATH, help="Write the query here, with a schema beside it.")
@click.option("--find", type=click.Choice(_STARTERS), help="The language. Default: by the data.")
@_takes_data_keys
def init(data: Path, output: Path | None, find: str | None, keys: tuple[str, ...]) -> None:
    """Describe DATA, and write a query to start from."""
    if output and output.exists():
        raise CpmineError("this exists already. Remove it, or write elsewhere.", Place(str(output)))
    from cpmine.starter.writing import starter_for

    with OutputFile(output, ()) if output else nullcontext() as file:
        try:
            starter = starter_for(
                data, find, _assignments("--with", keys), output.parent if output else Path()
            )
        except DataError as failure:
            hint = " Here, give a key of `data` as --with KEY=VALUE." * ("`" in failure.cause)
            raise DataError(failure.cause + hint, failure.place) from None
        click.echo(starter.description, err=True)
        if file is None:
            click.echo(starter.query, nl=False)
            return
        file.stream.write(
            f"# yaml-language-server: $schema={_SCHEMA_FILE}\n{starter.query}".encode()
        )
        with OutputFile(file.path.with_name(_SCHEMA_FILE), [data]) as beside:
            beside.stream.write(_schema_text().encode())
    click.echo(f"Written to {output}. Next: cpmine run {shlex.quote(str(output))}", err=True)


def _schema_text() -> str:
    from cpmine.query.schema import query_schema

    return json.dumps(query_schema(), indent=1) + "\n"


@commands.command()
def schema() -> None:
    """Print a JSON Schema of queries, with which an editor completes them."""
    click.echo(_schema_text(), nl=False)


@commands.command("list")
@click.argument("language", type=click.Choice(list(LANGUAGES)), required=False)
def list_(language: str | None) -> None:
    """List the pattern languages, with their sets, measures and constraints."""
    from cpmine.catalogue import describe

    click.echo(
        "\n\n".join(describe(LANGUAGES[name]) for name in ([language] if language else LANGUAGES))
    )


def main() -> None:
    # Idle BLAS threads spin, and collecting garbage while Numba loads finds none.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.disable()
    # The summary says what became of a cluster, which Dask would say with tracebacks.
    logging.getLogger("distributed.client").disabled = True
    # Leaving by an exception removes the unfinished output file.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    try:
        commands.main(prog_name="cpmine", standalone_mode=False)
    except click.ClickException as failure:
        failure.show()
        sys.exit(failure.exit_code)
    except CpmineError as failure:
        click.echo(str(failure), err=True)
        sys.exit(BAD_INPUT)
    except MemoryError:
        click.echo("Out of memory. Raise the least support, or cap the size.", err=True)
        sys.exit(STOPPED_BY_LIMIT)
    except OSError as failure:
        click.echo(f"Cannot write the result: {failure.strerror}.", err=True)
        sys.exit(BAD_INPUT)
    except click.Abort:
        click.echo("Interrupted. No result file was written.", err=True)
        sys.exit(INTERRUPTED)
    finally:
        gc.freeze()
