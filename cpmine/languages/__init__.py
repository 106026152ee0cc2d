"""The pattern languages, one for each value of `find`."""

from cpmine.languages.subgraph import SUBGRAPH

LANGUAGES = {language.name: language for language in (SUBGRAPH,)}
