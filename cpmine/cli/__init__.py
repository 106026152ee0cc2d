"""The command line."""

import gc
import logging
import os
import signal
import sys

import click

from cpmine.cli.inspecting import check, estimate, explain, export
from cpmine.cli.mining import match, run
from cpmine.cli.output import BAD_INPUT, INTERRUPTED, STOPPED_EARLY
from cpmine.cli.starting import init, list_, schema
from cpmine.errors import CpmineError


@click.group(
    commands=[run, match, estimate, explain, check, export, init, schema, list_],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="cpmine")
def commands() -> None:
    """Mine the patterns that a YAML query describes.

    Exit status: 0 complete, 2 bad query or data, 3 stopped early, 130 interrupted.
    """


def main() -> None:
    # Idle BLAS threads spin, and collecting garbage often, as modules and data load, finds none.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(20_000)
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
        sys.exit(STOPPED_EARLY)
    except OSError as failure:
        click.echo(f"Cannot read or write: {failure.strerror}.", err=True)
        sys.exit(BAD_INPUT)
    except click.Abort:
        click.echo("Interrupted. No result file was written.", err=True)
        sys.exit(INTERRUPTED)
    finally:
        gc.freeze()
