"""The faults of rules.txt, and where each goes."""

import re
from pathlib import Path
from typing import NamedTuple

_MARKED = re.compile(r"(.*?)\[\[(.*) => (.*)\]\](.*)")


class Rule(NamedTuple):
    file: str
    tests: str
    text: str

    @property
    def fault(self):
        return _MARKED.fullmatch(self.text)[3]

    def span_in(self, source):
        """Of the expression, however the lines are broken."""
        before, right, _, after = (
            r"\s*".join(map(re.escape, re.findall(r"\w+|\S", part)))
            for part in _MARKED.fullmatch(self.text).groups()
        )
        spans = [each.span(1) for each in re.finditer(rf"{before}\s*({right})\s*{after}", source)]
        assert len(spans) == 1, f"{self.file} has this {len(spans)} times: {self.text}"
        return spans[0]


def read_rules():
    rules = []
    for line in Path(__file__).with_name("rules.txt").read_text().splitlines():
        if line.startswith("## "):
            file, tests = line[3:].split(": ")
        elif line and not line.startswith("#"):
            rules.append(Rule(file, tests, line))
    return rules
