"""The commands that help to write a query."""

import json
import shlex
from contextlib import nullcontext
from pathlib import Path

import click

from cpmine.cli.arguments import PATH, assignments, takes_data_keys
from cpmine.errors import CpmineError, DataError, Place
from cpmine.languages import LANGUAGES
from cpmine.results.files import OutputFile
lazy from cpmine.catalogue import describe
lazy from cpmine.parsing.schema import query_schema
lazy from cpmine.starter.writing import starter_for

_SCHEMA_FILE = "cpmine.schema.json"
_STARTERS = [name for name, language in LANGUAGES.items() if language.formats]


@click.command()
@click.argument("data", type=PATH)
@click.option("-o", "--output", type=PATH, help="Write the query here, with a schema beside it.")
@click.option("--find", type=click.Choice(_STARTERS), help="The language. Default: by the data.")
@takes_data_keys
def init(data: Path, output: Path | None, find: str | None, keys: tuple[str, ...]) -> None:
    """Describe DATA, and write a query to start from."""
    if output and output.exists():
        raise CpmineError("this exists already. Remove it, or write elsewhere.", Place(str(output)))
    with OutputFile(output, ()) if output else nullcontext() as file:
        try:
            starter = starter_for(
                data, find, assignments("--with", keys), output.parent if output else Path()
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
    return json.dumps(query_schema(), indent=1) + "\n"


@click.command()
def schema() -> None:
    """Print a JSON Schema of queries, with which an editor completes them."""
    click.echo(_schema_text(), nl=False)


@click.command("list")
@click.argument("language", type=click.Choice(list(LANGUAGES)), required=False)
def list_(language: str | None) -> None:
    """List the pattern languages, with their sets, measures and constraints."""
    click.echo(
        "\n\n".join(describe(LANGUAGES[name]) for name in ([language] if language else LANGUAGES))
    )
