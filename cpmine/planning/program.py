"""The bounds program: a query as arrays that one kernel interprets.

A search fills the registers of the set sizes and the primitives, and the tallies; `run` then
bounds every expression of the query. A new constraint is new data here, never new code.
"""

import math
from typing import NamedTuple

from cpmine.jit import Array, Record, inlined, kernel, record, subroutine
from cpmine.patterns.batch import MOST_RESOLUTION
from cpmine.planning import intervals, tallies
from cpmine.planning.intervals import assign, assign_undefined, is_empty

(
    ADD,
    MULTIPLY,
    DIVIDE,
    LEAST,  # also `and`
    GREATEST,  # also `or`
    AT_LEAST,
    ABOVE,
    NEGATE,
    NOT,
    ABSOLUTE,
    FLOOR,
    SQUARE_ROOT,
    LOGARITHM,
    CHOOSE,  # `left` if `test` else `right`
    AGGREGATE,  # of tally `left`, by function `right`
) = range(15)

# An operation with one operand has it as both `left` and `right`.
INSTRUCTION = record(operation="i4", result="i4", left="i4", right="i4", test="i4")
# A constraint, with how many patterns met it, and how many were not grown because of it.
# One that is `final` fails for all that grows from a pattern for which it fails.
CHECK = record(register="i8", met="i8", pruned="i8", final="?")
# `prefix(x)`: `target` gets the value that `source` had one element earlier in the order. If it
# `accumulates`, the source is a condition that includes the target.
DELAY = record(source="i8", target="i8", accumulates="?")
# What a ranking asks: to reach a bar, and to escape the first `front_size` points of the front.
GOAL = record(reaches_bar="i8", beats_bar="i8", front_size="i8", has_bar="?")
MOST_FRONT_POINTS = 512

# What a register is wanted for.
FOR_OUTPUTS, FOR_CHECKS, FOR_CLAIMS = 1, 2, 4

FALSE, UNSURE, TRUE = range(3)


class Program(NamedTuple):
    instructions: Array
    registers: Array
    """The first hold the sizes of the language's sets, in its order."""
    tallies: Array
    pools: Array
    """For each tally, one with all the elements that a pattern may have, open."""
    values: Array
    stamps: Array
    checks: Array
    outputs: Array
    """The registers of the measures to report."""
    wanted: Array
    delays: Array
    goal: Array
    axes: Array
    """The registers of a skyline's measures."""
    front: Array

    def for_one_thread(self) -> Program:
        written = ("registers", "tallies", "pools", "stamps", "checks", "goal", "front")
        return self._replace(**{name: getattr(self, name).copy() for name in written})


@inlined
def _choose(result: Record, test: Record, left: Record, right: Record) -> None:
    left = left if test.high > 0 else right
    right = right if test.low < 1 else left
    low, high = min(left.low, right.low), max(left.high, right.high)
    undefined = left.may_be_undefined or right.may_be_undefined
    assign(result, low, high, intervals.common_denominator(left, right), undefined)


@inlined
def _calculate(operation: int, result: Record, left: Record, right: Record) -> None:
    undefined = left.may_be_undefined or right.may_be_undefined
    compares = operation in (AT_LEAST, ABOVE)
    denominator = intervals.common_denominator(left, right)
    if is_empty(left) or is_empty(right):
        assign_undefined(result)
        if compares:
            assign(result, 0.0, 0.0, 1.0, False)
    elif compares:
        intervals.compare(result, left, right, operation == ABOVE, undefined)
    elif operation == ADD:
        intervals.add(result, left, right, undefined)
    elif operation == MULTIPLY:
        intervals.multiply(result, left, right, undefined)
    elif operation == DIVIDE:
        intervals.divide(result, left, right, undefined)
    elif operation == LEAST:
        assign(result, min(left.low, right.low), min(left.high, right.high), denominator, undefined)
    elif operation == GREATEST:
        assign(result, max(left.low, right.low), max(left.high, right.high), denominator, undefined)
    elif operation == NEGATE:
        assign(result, 0.0 - left.high, 0.0 - left.low, denominator, undefined)
    elif operation == NOT:
        assign(result, 1 - left.high, 1 - left.low, 1.0, False)
    elif operation == ABSOLUTE:
        low, high = max(0.0, left.low, -left.high), max(left.high, -left.low)
        assign(result, low, high, denominator, undefined)
    elif operation == FLOOR:
        intervals.floor(result, left, undefined)
    else:
        intervals.root_or_logarithm(result, left, operation == LOGARITHM, undefined)


@subroutine
def run(instructions: Array, registers: Array, filled: Array) -> None:
    for number in range(len(instructions)):
        step = instructions[number]
        result = registers[step.result]
        if step.operation == AGGREGATE:
            tallies.bound_aggregate(result, filled[step.left], step.right)
        elif step.operation == CHOOSE:
            _choose(result, registers[step.test], registers[step.left], registers[step.right])
        else:
            _calculate(step.operation, result, registers[step.left], registers[step.right])


@inlined
def judge_pattern(program: Program) -> int:
    """Whether the one pattern that the program was run on meets every check."""
    verdict = TRUE
    for number in range(len(program.checks)):
        check = program.checks[number]
        truth = program.registers[check.register]
        verdict = min(verdict, int(truth.low + truth.high))
        check.met += truth.high > 0
    return verdict


@inlined
def may_hold(program: Program) -> bool:
    """Whether the range that the program was run on may have a pattern that meets every check."""
    for number in range(len(program.checks)):
        check = program.checks[number]
        if program.registers[check.register].high == 0:
            check.pruned += 1
            return False
    return True


@inlined
def fails_for_good(program: Program) -> bool:
    """Whether the pattern that the program was run on fails a check that nothing can mend."""
    for number in range(len(program.checks)):
        check = program.checks[number]
        if check.final and program.registers[check.register].high == 0:
            check.pruned += 1
            return True
    return False


@inlined
def may_be_kept(program: Program, loses_ties: bool) -> bool:
    """Whether the pattern or range that the program was run on may survive the ranking."""
    goal, width = program.goal[0], len(program.axes)
    for point in range(goal.front_size):
        matched, beaten = True, False
        for axis in range(width):
            best, rival = (
                program.registers[program.axes[axis]].high,
                program.front[point * width + axis],
            )
            matched &= rival >= best
            beaten |= rival > best
        if matched and beaten:
            return False
    register = goal.beats_bar if loses_ties else goal.reaches_bar
    return bool(not goal.has_bar or program.registers[register].high > 0)


@inlined
def read_measure(measure: Record, interval: Record) -> bool:
    """Narrow the interval of one pattern to a value. Is that close enough to report?"""
    value = intervals.numerator(interval) / interval.denominator
    error = 0.0
    if is_empty(interval):
        value = math.nan
    elif interval.low == interval.high and math.isinf(interval.low):
        value = interval.low
    elif math.isnan(value):
        value, error = interval.low / 2 + interval.high / 2, interval.high - interval.low
        error += abs(value) * intervals.EPSILON
    elif abs(value) * interval.denominator**2 > MOST_RESOLUTION:
        error = abs(value) * intervals.EPSILON
    measure.value, measure.error = value + 0.0, error
    precise = error <= abs(value) * 1e-9 and math.isfinite(error)
    return is_empty(interval) or (precise and not interval.may_be_undefined)


@subroutine
def refute(program: Program, forced_set: int, forced_row: int) -> int:
    """Run on all patterns of the sizes in the registers; if a set is given, on those with a row.

    Return the register of the first check that none of them meets, or -1.
    """
    for number in range(len(program.tallies)):
        tally = program.tallies[number]
        size = program.registers[tally.set]
        tallies.clear(tally)
        forced = tally.set == forced_set
        if forced:
            value = program.values[tally.first_value + forced_row]
            tallies.add_sure(tally, program.stamps, value, 1.0)
        tallies.add_pool(tally, program.pools[number])
        tallies.choose(tally, size.low - forced, size.high - forced)
    run(program.instructions, program.registers, program.tallies)
    for number in range(len(program.checks)):
        if program.registers[program.checks[number].register].high == 0:
            return int(program.checks[number].register)
    return -1


@kernel
def refute_each(program: Program, forced_set: int, rows: Array) -> None:
    """Replace each row by what `refute` says of it."""
    for position in range(len(rows)):
        rows[position] = refute(program, forced_set, rows[position])
