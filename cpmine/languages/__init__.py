"""The pattern languages, one for each value of `find`."""

from cpmine.languages.sets import ITEMSET, RULE, VERTEX_SET
from cpmine.languages.subgraph import SUBGRAPH

LANGUAGES = {language.name: language for language in (ITEMSET, RULE, SUBGRAPH, VERTEX_SET)}
