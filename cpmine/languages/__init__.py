"""The pattern languages, one for each value of `find`."""

from cpmine.languages.blocks import NSET, TREND_SUBGRAPH
from cpmine.languages.covariation import COVARIATION
from cpmine.languages.episode import EPISODE
from cpmine.languages.sequence import SEQUENCE, TRIGGER
from cpmine.languages.sets import ITEMSET, RULE, VERTEX_SET
from cpmine.languages.snapshots import EVOLUTION
from cpmine.languages.subgraph import SUBGRAPH

_ALL = (
    ITEMSET,
    RULE,
    SUBGRAPH,
    VERTEX_SET,
    EVOLUTION,
    COVARIATION,
    TREND_SUBGRAPH,
    SEQUENCE,
    TRIGGER,
    NSET,
    EPISODE,
)
LANGUAGES = {language.name: language for language in _ALL}
