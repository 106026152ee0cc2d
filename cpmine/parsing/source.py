"""The text of an expression, parsed by Python's parser and never run by it."""

import ast
import keyword
import re
import warnings
from dataclasses import dataclass
from fractions import Fraction

from cpmine.errors import Place, QueryError
from cpmine.query.document import QUOTING_HINT, Node
from cpmine.query.values import Value, parse_number

LONGEST_EXPRESSION = 100_000


@dataclass(frozen=True)
class Source:
    text: str
    tree: ast.expr
    start: Place

    def segment(self, part: ast.expr) -> str:
        return self.text.encode()[part.col_offset : part.end_col_offset].decode()

    def locate(self, part: ast.expr) -> Place:
        offset = len(self.text.encode()[: part.col_offset].decode())
        return self.start.within(offset, len(self.segment(part)))

    def error(self, cause: str, part: ast.expr) -> QueryError:
        return QueryError(cause, self.locate(part))

    def literal(self, part: ast.Constant) -> Value:
        if isinstance(part.value, bool | str):
            return part.value
        if isinstance(part.value, int | float):
            whole = isinstance(part.value, int) and part.value.bit_length() < 900
            written = self.segment(part).replace("_", "")
            number = Fraction(part.value) if whole else parse_number(written)
            if number is None:
                raise self.error("this number is out of range; the limit is 1e300.", part)
            return number
        raise self.error("only numbers, text, true and false can be written here.", part)


def parse_expression(node: Node, what: str = "an expression") -> Source:
    text = re.sub(r"\s*[\r\n]\s*", " ", node.text(what)).strip()
    column = node.place.text.find(text, node.place.column)
    line = node.place.text if column >= 0 else text
    start = Place(node.place.source, node.place.line, line, max(column, 0))
    if len(text) > LONGEST_EXPRESSION:
        raise QueryError(f"an expression may have {LONGEST_EXPRESSION:,} characters.", start)
    try:
        with warnings.catch_warnings(action="ignore"):
            return Source(text, ast.parse(text, mode="eval").body, start)
    except SyntaxError as failure:
        place = start.within((failure.offset or len(text) + 1) - 1, 1)
        raise QueryError(f"{failure.msg.split('. ')[0]}. {_advice(text)}", place) from None
    except RecursionError, MemoryError, ValueError:
        raise QueryError("this expression is too deeply nested or is not text.", start) from None


def _advice(text: str) -> str:
    bare = re.sub(r""""[^"]*"|'[^']*'""", '""', text)
    if bare.count("(") > bare.count(")") or bare.count("[") > bare.count("]"):
        return f"Inside [...] or {{...}}, YAML cuts text at a comma. {QUOTING_HINT}"
    if re.search(r"=>|=<", bare):
        return "Write >= or <=."
    if re.search(r"(?<![<>=!])=(?!=)", bare):
        return "Write == to compare."
    if re.search(r"&&|\|\||!(?!=)", bare):
        return "Write and, or, not."
    if re.search(r"\d\s*%\s*($|\))", bare):
        return "Write a share as a fraction, such as frequency >= 0.1."
    if any(map(keyword.iskeyword, re.findall(r"\.(\w+)", bare))):
        return "A column named like a Python keyword needs another name in `columns`."
    return "Expressions are written as in Python, such as support >= 20."
