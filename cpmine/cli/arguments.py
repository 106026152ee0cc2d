"""The arguments that name a query and its data."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import click

from cpmine.backends import BACK_ENDS
from cpmine.errors import CpmineError, Place
from cpmine.parsing.load import load_query
from cpmine.plug_ins import load_plug_ins
from cpmine.preparation import with_data_path
from cpmine.query.document import Node, parse_yaml
from cpmine.query.model import Query

PATH = click.Path(path_type=Path, readable=False)


def takes_query_and_back_end(command: Callable[..., None]) -> Callable[..., None]:
    choice = click.Choice(BACK_ENDS)
    option = click.option("--backend", type=choice, default="auto", help="What searches.")
    return takes_query(option(command))


def takes_query(command: Callable[..., None]) -> Callable[..., None]:
    for decorate in (
        click.option(
            "--set", "settings", multiple=True, metavar="NAME=VALUE", help="Change a param."
        ),
        takes_plug_ins,
        click.option("--data", type=PATH, help="Read this instead of the query's data path."),
        click.argument("query", type=PATH),
    ):
        command = decorate(command)
    return command


def given_query(
    query: Path, data: Path | None, settings: tuple[str, ...], plugins: tuple[Path, ...]
) -> Query:
    loaded = load_query(query, assignments("--set", settings), load_plug_ins(plugins))
    return with_data_path(loaded, data) if data else loaded


def assignments(option: str, settings: tuple[str, ...]) -> dict[str, Node]:
    values = {}
    for setting in settings:
        name, equals, text = (part.strip() for part in setting.partition("="))
        place = Place(f"{option} {setting}")
        if not equals or not text:
            raise CpmineError(f"write it as {option} NAME=VALUE.", place)
        values[name] = replace(parse_yaml(text, place.source), place=place, key_place=place)
    return values


takes_data_keys = click.option(
    "--with", "keys", multiple=True, metavar="KEY=VALUE", help="A key of `data`, such as sheet=May."
)
takes_plug_ins = click.option(
    "--plugin", "plugins", multiple=True, type=PATH, help="Load Python measures."
)
takes_jobs = click.option(
    "--jobs", type=int, metavar="N", help="Threads. Default: one for each core."
)
