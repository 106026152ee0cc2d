"""The command line."""

import gc
import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from cpmine.backends import BACK_ENDS
from cpmine.checking import PROOF_SECONDS, check_query
from cpmine.errors import CpmineError, Place
from cpmine.exporting import export_model
from cpmine.languages import LANGUAGES
from cpmine.options import Options, Prepared
from cpmine.plug_ins import load_plug_ins
from cpmine.preparation import prepare, with_data_path
from cpmine.query.document import parse_yaml
from cpmine.query.load import load_query
from cpmine.query.model import Query
from cpmine.results.files import FORMAT_OF_SUFFIX, OutputFile, format_of

if TYPE_CHECKING:
    from cpmine.execution import Execution

BAD_INPUT, STOPPED_BY_LIMIT, INTERRUPTED = 2, 3, 130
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
    values = {}
    for setting in settings:
        name, equals, text = (part.strip() for part in setting.partition("="))
        place = Place(f"--set {setting}")
        if not equals or not text:
            raise CpmineError("write it as --set NAME=VALUE.", place)
        values[name] = replace(parse_yaml(text, place.source), place=place)
    loaded = load_query(query, values, load_plug_ins(plugins))
    return with_data_path(loaded, data) if data else loaded


@commands.command()
@_takes_query
@click.option("-o", "--output", type=_PATH, help="Write a .csv, .jsonl or .gspan file.")
@click.option("--count", is_flag=True, help="Print only the number of patterns.")
@click.option("--format", "form", type=_FORMATS, help="Default: a table in a terminal, else CSV.")
@click.option("--jobs", type=int, metavar="N", help="Threads. Default: one for each core.")
@click.option("--limit", type=int, metavar="N", help="Stop after this many patterns.")
@click.option("--timeout", type=float, metavar="SECONDS", help="Stop searching after this long.")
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
    **options: Any,
) -> None:
    """Find the patterns of QUERY."""
    if count and (output or form):
        raise click.UsageError("--count writes no patterns, so it goes without -o and --format.")
    if output and form == "table":
        raise click.UsageError("A table is for the terminal. Leave out -o or --format.")
    loaded = _load(query, data, settings, plugins)
    formats = loaded.language.output_formats
    form = form or (
        format_of(output, formats) if output else "table" if sys.stdout.isatty() else "csv"
    )
    if form not in ("table", *formats):
        raise click.UsageError(f"A {loaded.language.name} is written as {' or '.join(formats)}.")
    with ExitStack() as stack:
        file = stack.enter_context(OutputFile(output, loaded.files())) if output else None
        prepared = prepare(loaded, None, Options(push=not no_push, **options))
        execution = _deliver(prepared, None if count else form, file)
    from cpmine.conflicts import summarise

    try:
        summary = summarise(execution)
    except KeyboardInterrupt:
        # The result is whole by now, so Ctrl-C costs only the reason for an empty one.
        summary = execution.summary()
    click.echo(str(summary) + (f"\nWritten to {file.path}." if file else ""), err=True)
    if stats:
        from cpmine.planning.explain import describe_statistics

        times = [f"{phase}: {seconds:.3f} s" for phase, seconds in summary.seconds.items()]
        for line in (*times, *describe_statistics(prepared.plan, execution.statistics())):
            click.echo(f"  {line}", err=True)
    if summary.stopped_by:
        sys.exit(INTERRUPTED if summary.stopped_by == "interrupt" else STOPPED_BY_LIMIT)


def _deliver(prepared: Prepared, form: str | None, file: OutputFile | None) -> "Execution":
    """Search and send the patterns on their way; with no `form`, only their number."""
    from cpmine.execution import Execution
    from cpmine.results import formats, terminal

    progress = terminal.ProgressLine()
    streams_to_screen = form not in (None, "table") and not file and sys.stdout.isatty()
    execution = Execution(
        prepared, progress.show if sys.stderr.isatty() and not streams_to_screen else None
    )
    gc.freeze()
    gc.enable()
    printed = ""
    with _first_interrupt_calls(execution.interrupt), ExitStack() as stack:
        stack.callback(progress.clear)
        batches = stack.enter_context(closing(execution.batches()))
        if form is None:
            printed = f"{sum(map(len, batches))}\n"
        elif form == "table":
            printed = terminal.table(prepared.plan, batches)
        else:
            formats.write(file.stream if file else sys.stdout.buffer, form, prepared.plan, batches)
    click.echo(printed, nl=False)
    if file and execution.stopped_by in ("interrupt", "error"):
        file.spare_existing_file()
    return execution


@contextmanager
def _first_interrupt_calls(handler: Callable[[], None]) -> Iterator[None]:
    """A second Ctrl-C abandons the run. One that follows at once is a wrapper's echo."""
    pressed: list[float] = []

    def on_interrupt(*_: Any) -> None:
        pressed.append(time.monotonic())
        if pressed[-1] - pressed[0] > 0.2:
            raise KeyboardInterrupt
        handler()

    earlier = signal.signal(signal.SIGINT, on_interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, earlier)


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
