"""The commands that say something of a query without giving its patterns."""

from pathlib import Path
from typing import Any

import click

from cpmine.api import ESTIMATE_SECONDS
from cpmine.checking import PROOF_SECONDS, check_query
from cpmine.cli.arguments import (
    PATH,
    given_query,
    takes_jobs,
    takes_query,
    takes_query_and_back_end,
)
from cpmine.exporting import export_model
from cpmine.options import Options
lazy from cpmine.estimating import estimate_query
lazy from cpmine.explaining import explain_query


@click.command()
@takes_query
@takes_jobs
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
    query = given_query(**source)
    click.echo(estimate_query(query, None, Options(jobs=jobs, timeout=timeout)))


@click.command()
@takes_query_and_back_end
def explain(backend: str, **source: Any) -> None:
    """Show the class of each constraint and how the search uses it."""
    query = given_query(**source)
    click.echo(explain_query(query, None, backend))


@click.command()
@takes_query_and_back_end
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
    checked = check_query(given_query(**source), None, Options(backend, timeout=timeout))
    click.echo(f"{source['query']} is valid. {checked}")


@click.command()
@takes_query
@click.option("-o", "--output", type=PATH, required=True, help="A .cnf, .pb or .pbtxt file.")
def export(output: Path, **source: Any) -> None:
    """Write the model of QUERY as DIMACS or as a CP-SAT proto, and a map of its variables."""
    click.echo(export_model(given_query(**source), None, output), err=True)
