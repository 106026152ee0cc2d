"""Rules that random queries on tiny data seldom reach. `make mutant-test` shows which those are."""

from tests.helpers import ROOT
from tests.mutants.rules import read_rules


def test_each_deliberate_fault_still_has_its_place():
    for rule in read_rules():
        assert rule.span_in((ROOT / "cpmine" / rule.file).read_text())
