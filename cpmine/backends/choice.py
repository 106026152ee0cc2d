"""Which back end runs a plan, and why."""

from contextlib import suppress
from functools import partial

from cpmine.backends import BackEnd
from cpmine.errors import TooLargeError
from cpmine.languages.covariation.space import CovariationSpace
from cpmine.languages.space import counted_sets
from cpmine.planning.plan import Plan
from cpmine.planning.program import FOR_CHECKS
from cpmine.planning.prospects import count_sets
from cpmine.query.model import Best
lazy from cpmine.backends.cpsat.formulation import Formulation
lazy from cpmine.backends.cpsat.search import CpSatSearch, RankedCpSatSearch
lazy from cpmine.backends.native.listed import ListedSearch
lazy from cpmine.backends.native.motifs.search import MotifSearch
lazy from cpmine.backends.native.sequences.search import SequenceSearch
lazy from cpmine.backends.native.sets.search import SetSearch
lazy from cpmine.backends.native.subgraphs.search import SubgraphSearch
lazy from cpmine.backends.sat.search import SatSearch
lazy from cpmine.backends.sat.structure import Structure, is_mostly_clauses

# The native search tries this many sets in about the time that CP-SAT takes to start.
_FEW_SETS = 10**7
_MOST_BEST = 20
_MOST_TERMS_UNASKED = 2_000_000


def choose_back_end(plan: Plan, wanted: str) -> BackEnd:
    if (language := plan.query.language).member_set is None:
        return _native(plan, f"the only one for `find: {language.name}`")
    if wanted != "auto":
        return {"native": _native, "sat": _sat, "cpsat": _cpsat}[wanted](plan, "as asked")
    if not plan.pushed or plan.limits.refuted_by is not None:
        return _native(plan, "because nothing is left to a solver")
    if reason := _why_search_suits(plan):
        return _native(plan, f"because {reason}")
    step = plan.ranking and plan.ranking.step
    if not isinstance(step, Best) or step.count > _MOST_BEST or plan.extremal:
        choice = _native(plan, "because it lists many patterns faster than a solver does")
    elif "cover" in plan.limits.sizes and _reads_cover(plan):
        choice = _native(plan, "because the cover shrinks fast, and bounds on it cut the search")
    else:
        choice = _cpsat_if_linear(plan)
    if choice.name == "native" and is_mostly_clauses(plan):
        with suppress(TooLargeError):
            return _sat(plan, "because it is mostly Boolean structure, where learnt clauses pay")
    return choice


def _why_search_suits(plan: Plan) -> str | None:
    allowed = plan.limits.allowed[plan.query.language.member_set or ""]
    if plan.limits.floor:
        return "the least support cuts the search"
    if not plan.query.language.is_one_set or isinstance(plan.space, CovariationSpace):
        return "the data leaves few of the sets that a solver would choose among"
    if plan.driver.radius == 1 or plan.driver.least_edges is not None or plan.reads_order:
        return "a constraint drives the search"
    if count_sets(int(allowed.sum()), plan.most_members) < _FEW_SETS:
        return "there are few sets to try"
    return None


def _reads_cover(plan: Plan) -> bool:
    return bool(plan.program.wanted[plan.compiler.set_names.index("cover")] & FOR_CHECKS)


def _cpsat_if_linear(plan: Plan) -> BackEnd:
    if any(plan.program.wanted[register] & FOR_CHECKS for register in plan.primitives):
        return _native(plan, "because the query is not linear")
    try:
        formulation = Formulation(plan, _MOST_TERMS_UNASKED)
    except TooLargeError:
        return _native(plan, "because a model for CP-SAT would be too large")
    if formulation.left_out or not formulation.is_linear:
        return _native(plan, "because the query is not linear")
    if formulation.objective is None and plan.limits.capped:
        return _native(plan, "because it ranks small sets by a measure that is not linear")
    reason = "because it picks the best of very many sets, and linear bounds can prove that"
    return _cpsat(plan, reason, formulation)


def _native(plan: Plan, reason: str) -> BackEnd:
    if (search := plan.query.language.search) == "sets":
        return BackEnd("native", reason, partial(SetSearch, plan))
    if search == "sequences":
        return BackEnd("native", reason, partial(SequenceSearch, plan))
    if search == "events":
        return BackEnd("native", reason, lambda means: ListedSearch(plan))
    if counted_sets(plan.space):
        return BackEnd("native", reason, partial(MotifSearch, plan))
    return BackEnd("native", reason, partial(SubgraphSearch, plan))


def _sat(plan: Plan, reason: str) -> BackEnd:
    structure = Structure(plan)
    ranking = "in the search: the best patterns so far are a bound that is propagated"
    return BackEnd("sat", reason, lambda means: SatSearch(structure), structure.uses, ranking)


def _cpsat(plan: Plan, reason: str, built: Formulation | None = None) -> BackEnd:
    formulation = built or Formulation(plan)
    search = RankedCpSatSearch if formulation.axes else CpSatSearch
    ranking = "in the model: optimised until it is proved that no pattern is better"
    if plan.ranking and not formulation.axes:
        parts = map(formulation.left_out.get, plan.ranking.step.measures)
        part = next(filter(None, parts))
        ranking = f"on each solution, as the model cannot hold {part}"
    return BackEnd("cpsat", reason, lambda means: search(formulation), formulation.uses, ranking)
